#pragma once

#include <memory>

#include "../detail/bubble/cube_diff.hpp"
#include "../detail/containers/make_shared.hpp"
#include "../detail/simd/isa.hpp"

namespace lodkit::detail {

/// What a bubble works out once, for all of its observers.
struct BubbleTables {
  /// A step is -1, 0 or 1 along each axis. Steps are numbered in base 3, by x, then y, then z.
  static constexpr int step_count = 3 * 3 * 3;
  static constexpr int index_of(Cube step) { return ((step.x + 1) * 3 + step.y + 1) * 3 + step.z + 1; }
  static constexpr Cube step_at(int index) { return {index / 3 / 3 - 1, index / 3 % 3 - 1, index % 3 - 1}; }

  Columns columns;
  Array<CubeDiff> steps;   ///< What each step gains. The place of the step that goes nowhere holds an arrival.
  CubeDiff nearest_first;  ///< An arrival in the order in which send queues work.

  BubbleTables(const BubbleSettings& settings, Allocator allocator)
      : columns(settings, allocator), steps(allocator), nearest_first(allocator) {
    steps.reserve(step_count);
    for (int index = 0; index < step_count; ++index) {
      const Cube by = step_at(index);
      const Cube back{-by.x, -by.y, -by.z};
      const CubeDiff::Part all{relative_to({}, {}), back == Cube() ? nowhere : back};
      const bool can_happen = center_for(settings, back) == back;  // A disc never steps along `up`.
      CubeDiff& diff = steps.emplace_back(allocator);
      diff.compute(columns, columns, {&all, can_happen ? 1U : 0U});
      if (settings.options.nearest_first) diff.sort_nearest_first();
      diff.trim();
    }
    nearest_first = arrival();
    nearest_first.sort_nearest_first();
    nearest_first.trim();
  }

  [[nodiscard]] const CubeDiff& arrival() const { return step({}); }
  [[nodiscard]] const CubeDiff& step(Cube by) const { return *(steps.begin() + index_of(by)); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(columns, steps, nearest_first); }

  /// A true division: multiplying by a reciprocal would put some edges in the wrong cube.
  [[nodiscard]] LODKIT_INLINE Point<double> in_cubes(const Point<double>& at) const {
    const double size = columns.settings.options.cube_size;
    return {isa::quotient(at.x, size), isa::quotient(at.y, size), isa::quotient(at.z, size)};
  }
};

}  // namespace lodkit::detail

namespace lodkit {

/// Nested shapes round a centre cube. A cube's level is the first whose radius reaches it.
/// A Bubble is a cheap handle to immutable tables, which any number of observers and threads may share.
class Bubble {
 public:
  /// Up to 8 radii, in cubes, from 0 to 128 and not descending. The tables take 8 bytes for each cube of the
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

  /// A copy, so that it may outlive the bubble.
  [[nodiscard]] BubbleSettings settings() const { return tables_->columns.settings; }
  [[nodiscard]] std::size_t level_count() const { return tables_->columns.settings.level_count; }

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
    const Point<double> scaled = tables_->in_cubes(at);
    const auto fits = [](double x) { return x >= INT32_MIN && x < INT32_MAX + 1.0; };
    if (!fits(scaled.x) || !fits(scaled.y) || !fits(scaled.z)) return Error{ErrorCode::past_32_bits, "position"};
    const auto whole = [](double x) {
      return static_cast<std::int32_t>(x) - (x < static_cast<std::int32_t>(x) ? 1 : 0);
    };
    return Cube{whole(scaled.x), whole(scaled.y), whole(scaled.z)};
  }

  /// Held by the tables.
  [[nodiscard]] std::size_t bytes() const { return sizeof(detail::BubbleTables) + tables_->bytes(); }

 private:
  friend detail::BubbleAccess;

  Bubble(const BubbleSettings& checked, Allocator allocator)
      : tables_(detail::make_shared<detail::BubbleTables>(allocator, checked, allocator)) {}

  std::shared_ptr<const detail::BubbleTables> tables_;
};

}  // namespace lodkit
