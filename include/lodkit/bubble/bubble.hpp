#pragma once

#include <memory>

#include "../detail/bubble/gains.hpp"
#include "../detail/simd/isa.hpp"

namespace lodkit {
namespace detail {

/// What a bubble works out once, for all of its observers.
struct BubbleTables {
  Columns columns;
  Array<Gains> moves;   ///< For each step. The place of the step that goes nowhere holds an arrival.
  Gains nearest_first;  ///< An arrival in the order in which send queues work.

  BubbleTables(const BubbleSettings& settings, Allocator allocator)
      : columns(settings, allocator), moves(allocator), nearest_first(allocator) {
    moves.reserve(27);
    for (int i = 0; i < 27; ++i) {
      const Cube back{1 - i / 9, 1 - i / 3 % 3, 1 - i % 3};
      const Gains::Part all{relative_to({}, {}), back == Cube() ? nowhere : back};
      Gains& gains = moves.emplace_back(allocator);
      gains.find(columns, columns, {&all, settings.center_for(back) == back ? 1U : 0U});
      if (settings.options.nearest_first) gains.sort_nearest_first();
      gains.trim();
    }
    nearest_first = arrival();
    nearest_first.sort_nearest_first();
    nearest_first.trim();
  }

  [[nodiscard]] const Gains& arrival() const { return step({}); }
  [[nodiscard]] const Gains& step(Cube by) const { return *(moves.begin() + (13 + 9 * by.x + 3 * by.y + by.z)); }
};

}  // namespace detail

/// Nested shapes round a centre cube. A cube's level is the first whose radius reaches it.
/// A Bubble is a cheap handle to immutable tables, which any number of observers and threads may share.
class Bubble {
 public:
  /// Up to 8 radii, in cubes, from 0 to 128 and strictly ascending. The tables take 8 bytes for each cube of the
  /// bubble, and 4 for each of its 26 steps.
  template <class Radii = std::initializer_list<int>>
  static Result<Bubble> make(const Radii& radii, const BubbleOptions& options = {}, Allocator allocator = {}) {
    const auto checked = BubbleSettings::make(radii, options);
    if (!checked) return checked.error();
    return Bubble(*checked, allocator);
  }

  // Copying stands in for moving, so that no Bubble is ever empty.
  Bubble(const Bubble&) = default;
  Bubble& operator=(const Bubble&) = default;

  [[nodiscard]] const BubbleSettings& settings() const { return tables_->columns.settings; }
  [[nodiscard]] std::size_t level_count() const { return settings().level_count; }

  /// The cubes of one level, or of all, away from any bounds.
  [[nodiscard]] std::size_t size(std::size_t level) const {
    return level < level_count() ? tables_->arrival().list(detail::not_held, level, level + 1).size() : 0;
  }
  [[nodiscard]] std::size_t size() const {
    return tables_->arrival().list(detail::not_held, 0, detail::not_held).size();
  }

  /// `floor(position / cube_size)`. A position that is not finite, or is past the 32-bit range, is refused.
  template <class V>
  [[nodiscard]] Result<Cube> cube_at(const V& position) const {
    const Point<double> at = detail::point_of(position);
    if (!detail::is_finite(at)) return Error{ErrorCode::not_finite, "position"};
    const Point<double> scaled = in_cubes(at);
    const auto fits = [](double x) { return x >= INT32_MIN && x < INT32_MAX + 1.0; };
    if (!fits(scaled.x) || !fits(scaled.y) || !fits(scaled.z)) return Error{ErrorCode::past_32_bits, "position"};
    const auto whole = [](double x) {
      return static_cast<std::int32_t>(x) - (x < static_cast<std::int32_t>(x) ? 1 : 0);
    };
    return Cube{whole(scaled.x), whole(scaled.y), whole(scaled.z)};
  }

  /// Held by the tables.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = sizeof(detail::BubbleTables) + tables_->columns.bytes() + bytes_of(tables_->moves) +
                        tables_->nearest_first.bytes();
    for (const detail::Gains& gains : tables_->moves) total += gains.bytes();
    return total;
  }

  // For the rest of the library.
  [[nodiscard]] const detail::BubbleTables& tables() const { return *tables_; }

  /// A true division: multiplying by a reciprocal would put some edges in the wrong cube.
  [[nodiscard]] LODKIT_INLINE Point<double> in_cubes(const Point<double>& at) const {
    const double size = settings().options.cube_size;
    return {detail::isa::quotient(at.x, size), detail::isa::quotient(at.y, size), detail::isa::quotient(at.z, size)};
  }

 private:
  Bubble(const BubbleSettings& checked, Allocator allocator)
      : tables_(std::allocate_shared<detail::BubbleTables>(detail::StdAllocator<detail::BubbleTables>(allocator),
                                                           checked, allocator)) {}

  std::shared_ptr<const detail::BubbleTables> tables_;
};

}  // namespace lodkit
