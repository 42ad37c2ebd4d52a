#pragma once

#include <span>

#include "../core/cube.hpp"
#include "../detail/checks.hpp"

namespace lodkit {

enum class Shape : std::uint8_t {
  ball,
  disc,      ///< One flat layer, for a 2D grid. Its cubes are always 0 along `up`.
  cylinder,  ///< Round across `up`.
  box,
};

enum class Axis : std::uint8_t { x, y, z };

namespace detail {
constexpr auto& along(Axis axis, auto& vector) {
  return axis == Axis::x ? vector.x : axis == Axis::y ? vector.y : vector.z;
}
}  // namespace detail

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

  /// `radii` are in cubes, finest first, and ascend strictly.
  template <class Radii = std::initializer_list<int>>
  static Result<BubbleSettings> make(const Radii& radii, const BubbleOptions& options = {}) {
    static_assert(std::is_integral_v<detail::Element<const Radii>>, "radii are whole numbers of cubes");
    BubbleSettings settings{.options = options};
    for (const auto radius : radii) {
      const std::size_t at = settings.level_count++;
      if (at == max_levels) return Error{ErrorCode::too_many_radii, "radii", at};
      if (static_cast<double>(radius) < 0) return Error{ErrorCode::negative, "radii", at};
      if (static_cast<double>(radius) > max_radius) return Error{ErrorCode::above_max_radius, "radii", at};
      settings.radii[at] = static_cast<int>(radius);
      if (at > 0 && settings.radii[at] <= settings.radii[at - 1]) return Error{ErrorCode::not_ascending, "radii", at};
    }
    if (settings.level_count == 0) return Error{ErrorCode::empty, "radii"};
    if (const auto valid = check_options(options); !valid) return valid.error();
    return settings;
  }

  /// How far a level reaches from the centre, along each axis.
  [[nodiscard]] constexpr Cube extent(std::size_t level) const {
    const int r = radii[level];
    const int height = options.shape == Shape::disc                              ? 0
                       : options.shape == Shape::ball || options.half_height < 0 ? r
                                                                                 : options.half_height;
    return {options.up == Axis::x ? height : r, options.up == Axis::y ? height : r, options.up == Axis::z ? height : r};
  }
  [[nodiscard]] constexpr Cube extent() const { return extent(level_count - 1); }

  /// Whether a level, or a finer one, holds the cube at this offset from the centre. Bounds play no part.
  [[nodiscard]] constexpr bool reaches(std::size_t level, std::int64_t x, std::int64_t y, std::int64_t z) const {
    const Cube most = extent(level);
    if (x < -most.x || x > most.x || y < -most.y || y > most.y || z < -most.z || z > most.z) return false;
    const std::int64_t height = options.shape != Shape::cylinder ? 0
                                : options.up == Axis::x          ? x
                                : options.up == Axis::y          ? y
                                                                 : z;
    return options.shape == Shape::box || x * x + y * y + z * z - height * height <= radii[level] * radii[level];
  }

  /// The first level that reaches `cube`, or `no_level`.
  [[nodiscard]] constexpr Level level_of(Cube center, Cube cube) const {
    const std::int64_t x = std::int64_t{cube.x} - center.x, y = std::int64_t{cube.y} - center.y,
                       z = std::int64_t{cube.z} - center.z;
    for (Level level = 0; level < level_count; ++level) {
      if (reaches(level, x, y, z)) return options.bounds.contains(cube) ? level : no_level;
    }
    return no_level;
  }

  /// The centre for an observer in this cube, which for a disc lies in the disc's layer.
  [[nodiscard]] constexpr Cube center_for(Cube cube) const {
    if (options.shape == Shape::disc) detail::along(options.up, cube) = 0;
    return cube;
  }

  /// Whether the bubble round this centre stays within the 32-bit range.
  [[nodiscard]] constexpr bool fits(Cube center) const {
    const Cube e = extent();
    return CubeBox{{INT32_MIN + e.x, INT32_MIN + e.y, INT32_MIN + e.z},
                   {INT32_MAX - e.x, INT32_MAX - e.y, INT32_MAX - e.z}}
        .contains(center);
  }

  friend constexpr bool operator==(const BubbleSettings&, const BubbleSettings&) = default;

 private:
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

}  // namespace lodkit
