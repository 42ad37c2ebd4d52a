#pragma once

#include <cstdint>

#include "../core/cube.hpp"
#include "../detail/checks.hpp"
#include "../detail/config.hpp"

namespace lodkit {

enum class Shape : std::uint8_t {
  ball,
  disc,      ///< One flat layer, for a 2D grid. Its cubes are always 0 along `up`.
  cylinder,  ///< Round across `up`.
  box,
};

enum class Axis : std::uint8_t { x, y, z };

}  // namespace lodkit

namespace lodkit::detail {

/// A vector's component on an axis.
constexpr auto& along(Axis axis, auto& vector) {
  if (axis == Axis::x) return vector.x;
  return axis == Axis::y ? vector.y : vector.z;
}

/// What the rest of the library may reach in a Bubble, its settings and an Observer.
struct BubbleAccess {
  LODKIT_INLINE static const auto& tables(const auto& bubble) { return *bubble.tables_; }
  /// Without the copy that `Bubble::settings` makes.
  LODKIT_INLINE static const auto& settings(const auto& bubble) { return bubble.tables_->columns.settings; }

  /// Of an Observer.
  LODKIT_INLINE static auto& journey(auto& observer) { return observer.journey_; }

  template <class Settings>
  static auto make_within_limits(const auto& radii, const auto& options) {
    return Settings::make_within_limits(radii, options);
  }
};

}  // namespace lodkit::detail

namespace lodkit {

struct BubbleOptions {
  double cube_size = 1;
  /// The centre cube stays until the observer is this far outside it, on some axis. In world units.
  double margin = 0;
  Shape shape = Shape::ball;
  Axis up = Axis::y;
  int half_height = -1;  ///< Of a cylinder or a box, in cubes above and below the centre. -1 means each level's radius.
  CubeBox bounds{};      ///< No cube outside these is ever held.
  bool nearest_first = false;  ///< Lists of additions and upgrades come in order of distance from the centre.

  friend constexpr bool operator==(const BubbleOptions&, const BubbleOptions&) = default;
};

/// All that defines a bubble. Unlike a Bubble, it is cheap to make.
struct BubbleSettings {
  static constexpr std::size_t max_levels = 8;
  static constexpr int max_radius = 128;

  int radii[max_levels]{};
  std::size_t level_count = 0;
  BubbleOptions options{};

  /// `radii` are in cubes, finest first, and do not descend. A level whose radius equals the last has no cubes.
  template <class Radii = std::initializer_list<int>>
  static Result<BubbleSettings> make(const Radii& radii, const BubbleOptions& options = {}) {
    static_assert(std::is_integral_v<detail::Element<const Radii>>, "radii are whole numbers of cubes");
    const Result<BubbleSettings> settings = make_within_limits(radii, options);
    if (!settings) return settings;
    if (const auto valid = check_shape(options); !valid) return valid.error();
    return settings;
  }

  friend constexpr bool operator==(const BubbleSettings&, const BubbleSettings&) = default;

 private:
  friend detail::BubbleAccess;

  /// All that wire format 1 asks of a bubble.
  template <class Radii>
  static Result<BubbleSettings> make_within_limits(const Radii& radii, const BubbleOptions& options) {
    BubbleSettings settings{.options = options};
    for (const auto radius : radii) {
      const std::size_t at = settings.level_count++;
      if (at == max_levels) return Error{ErrorCode::too_many_radii, "radii", at};
      if (static_cast<double>(radius) < 0) return Error{ErrorCode::negative, "radii", at};
      if (static_cast<double>(radius) > max_radius) return Error{ErrorCode::above_max_radius, "radii", at};
      settings.radii[at] = static_cast<int>(radius);
      if (at > 0 && settings.radii[at] < settings.radii[at - 1]) return Error{ErrorCode::not_ascending, "radii", at};
    }
    if (settings.level_count == 0) return Error{ErrorCode::empty, "radii"};
    if (const auto valid = check_options(options); !valid) return valid.error();
    return settings;
  }

  /// Refuses options that do not suit the shape.
  static Result<> check_shape(const BubbleOptions& options) {
    const bool has_height = options.shape == Shape::cylinder || options.shape == Shape::box;
    if (!has_height && options.half_height >= 0) return Error{ErrorCode::no_effect, "half_height"};
    const bool has_layer_0 =
        detail::along(options.up, options.bounds.low) <= 0 && detail::along(options.up, options.bounds.high) >= 0;
    if (options.shape == Shape::disc && !has_layer_0) return Error{ErrorCode::excludes_the_disc, "bounds"};
    return {};
  }

  static Result<> check_options(const BubbleOptions& options) {
    if (const auto valid = detail::check_finite_positive(options.cube_size, "cube_size"); !valid) return valid;
    if (!detail::is_finite(options.margin)) return detail::check_finite_positive(options.margin, "margin");
    if (options.margin < 0) return Error{ErrorCode::negative, "margin"};
    if (options.shape > Shape::box) return Error{ErrorCode::out_of_range, "shape"};
    if (options.up > Axis::z) return Error{ErrorCode::out_of_range, "up"};
    if (options.half_height < -1) return Error{ErrorCode::negative, "half_height"};
    if (options.half_height > max_radius) return Error{ErrorCode::above_max_radius, "half_height"};
    if (options.bounds.empty()) return Error{ErrorCode::empty, "bounds"};
    return {};
  }
};

/// `radii` would end with a temporary Result.
template <>
inline constexpr bool detail::lends_lists<BubbleSettings> = true;

}  // namespace lodkit
