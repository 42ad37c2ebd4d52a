#pragma once

#include <memory>

#include "../detail/bubble/tables.hpp"
#include "../detail/containers/make_shared.hpp"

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
