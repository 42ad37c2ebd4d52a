#pragma once

#include "../../tiles/cell.hpp"
#include "../checks.hpp"
#include "../select/measure.hpp"

namespace lodkit::detail {

/// Where cells lie, and which of them exist.
class CellGrid {
 public:
  static constexpr int most_levels = 24;
  /// For one eye, by an estimate that errs high.
  static constexpr double most_cells = 4e6;
  /// The root of 3. With any less, neighbours could differ by two levels.
  static constexpr double least_reach = 1.7320508075688774;

  static Result<> check_options(const CellOptions& options) {
    const auto valid =
        first_error({check_finite_positive(options.cell_size, "cell_size"),
                     check_finite_positive(options.view_distance, "view_distance"),
                     check_finite_positive(options.reach, "reach"), check_hysteresis(options.hysteresis)});
    if (!valid) return valid;
    if (options.levels < 1 || options.levels > most_levels) return Error{ErrorCode::out_of_range, "levels"};
    if (options.cell_size < 1e-30 || options.cell_size > 1e30) return Error{ErrorCode::out_of_range, "cell_size"};
    if (options.initial_mesh > Mesh::empty) return Error{ErrorCode::out_of_range, "initial_mesh"};
    if (is_nan(options.lowest_ground)) return Error{ErrorCode::not_a_number, "lowest_ground"};
    if (is_nan(options.highest_ground)) return Error{ErrorCode::not_a_number, "highest_ground"};
    if (options.highest_ground < options.lowest_ground) return Error{ErrorCode::out_of_range, "highest_ground"};
    const CellGrid grid(options);
    if (grid.bounds_.empty()) return Error{ErrorCode::empty, "bounds"};
    if (grid.cell_count(least_reach) > most_cells) return Error{ErrorCode::too_many_cells, "view_distance"};
    if (grid.cell_count(options.reach) > most_cells) return Error{ErrorCode::too_many_cells, "reach"};
    return {};
  }

  explicit CellGrid(const CellOptions& given) : options(given), bounds_(given.bounds) {
    bounds_.low.y = options.flat ? 0 : greater(bounds_.low.y, -y_limit);
    bounds_.high.y = options.flat ? 0 : lesser(bounds_.high.y, y_limit - 1);
    constexpr double growth = 1.05;
    constexpr double ample_reach = 1e9;
    for (most_reach_ = greater(options.reach, least_reach); most_reach_ < ample_reach; most_reach_ *= growth) {
      if (cell_count(most_reach_ * growth) > most_cells) break;
    }
  }

  CellOptions options;

  [[nodiscard]] Level top() const { return static_cast<Level>(options.levels - 1); }
  [[nodiscard]] LODKIT_INLINE double side(Level level) const { return options.cell_size * (1 << level); }
  /// A bit for each Face that cells have.
  [[nodiscard]] LODKIT_INLINE unsigned faces() const { return options.flat ? 0b110011 : 0b111111; }

  /// In sides, for a view's detail.
  [[nodiscard]] double reach_at(float detail) const {
    return clamped(options.reach * detail, least_reach, most_reach_);
  }

  /// An eye's y as `distance` takes it. For a flat tree that is how far it is from the ground's slab.
  [[nodiscard]] double height_of(double y) const {
    if (!options.flat) return y;
    const double below = is_finite(options.lowest_ground) ? options.lowest_ground - y : 0;
    const double above = is_finite(options.highest_ground) ? y - options.highest_ground : 0;
    return clamped(greater(below, above), 0.0, 1e100);
  }

  [[nodiscard]] LODKIT_INLINE double distance(const Cell& cell, const Point<double>& eye) const {
    const double size = side(cell.level);
    const auto gap = [size](std::int32_t index, double at) {
      const double low = pinned(index * size);
      const double high = pinned((index + 1.0) * size);  // Rounds as its parent's does, so a child is never nearer.
      const double outside = greater(low - at, at - high);
      return (outside + magnitude(outside)) / 2;  // Or 0 if it is negative, with no branch to mispredict.
    };
    return length(Point<double>(gap(cell.cube.x, eye.x), options.flat ? eye.y : gap(cell.cube.y, eye.y),
                                gap(cell.cube.z, eye.z)));
  }

  /// The cubes of a level that exist.
  [[nodiscard]] LODKIT_INLINE CubeBox cubes_of(Level level) const {
    return {shifted(bounds_.low, level), shifted(bounds_.high, level)};
  }

  [[nodiscard]] LODKIT_INLINE Cell root_of(const Cell& cell) const {
    return {shifted(cell.cube, top() - cell.level), top()};
  }

  [[nodiscard]] LODKIT_INLINE std::optional<Cell> beside(Cell cell, unsigned face) const {
    const CubeBox box = cubes_of(cell.level);
    const auto axis = axes[face / 2];
    const bool is_high = face % 2 != 0;
    if (cell.cube.*axis == (is_high ? box.high : box.low).*axis) return std::nullopt;
    cell.cube.*axis += is_high ? 1 : -1;
    return cell;
  }

  /// A bit for each Face of a cell that is also one of its parent's.
  [[nodiscard]] LODKIT_INLINE unsigned outer_faces(const Cell& cell) const {
    // On each axis an even cell has the low face, and an odd one the high face, which is the next bit.
    return ((1U << (cell.cube.x & 1)) | (4U << (cell.cube.y & 1)) | (16U << (cell.cube.z & 1))) & faces();
  }

  /// Calls `visit(Cell)` for each that exists.
  LODKIT_INLINE void for_each_child(const Cell& cell, const auto& visit) const {
    const auto level = static_cast<Level>(cell.level - 1);
    const CubeBox box = cubes_of(level);
    for (int corner = 0; corner < (options.flat ? 4 : 8); ++corner) {
      const Cube cube{2 * cell.cube.x + (corner & 1), 2 * cell.cube.y + (corner >> 2),
                      2 * cell.cube.z + (corner >> 1 & 1)};
      if (box.contains(cube)) visit(Cell{cube, level});
    }
  }

  /// Calls `visit(Cell)` for each cell of the top level whose box is within `radius` of `eye` along every axis.
  void for_each_root_near(const Point<double>& eye, double radius, const auto& visit) const {
    const CubeBox box = cubes_of(top());
    const double at[3]{eye.x, eye.y, eye.z};
    const auto index_at = [&](double position, double least, double most) {
      return static_cast<std::int64_t>(std::floor(clamped(position / side(top()), least, most)));
    };
    std::int64_t first[3]{};
    std::int64_t last[3]{};
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == 1 && options.flat) continue;
      const double low = box.low.*axes[axis];
      const double high = box.high.*axes[axis];
      first[axis] = index_at(at[axis] - radius, low, high + 1);
      last[axis] = index_at(at[axis] + radius, low - 1, high);
    }
    const auto narrow = [](std::int64_t index) { return static_cast<std::int32_t>(index); };
    for (std::int64_t y = first[1]; y <= last[1]; ++y) {
      for (std::int64_t z = first[2]; z <= last[2]; ++z) {
        for (std::int64_t x = first[0]; x <= last[0]; ++x) visit(Cell{{narrow(x), narrow(y), narrow(z)}, top()});
      }
    }
  }

  /// The same cell always has the same id, so that a fade can turn back.
  LODKIT_INLINE static PlacementId id_of(const Cell& cell) {
    const auto bits_of = [](std::int32_t index) { return static_cast<std::uint32_t>(index); };
    return {std::uint64_t{bits_of(cell.cube.x)} << 32 | bits_of(cell.cube.z),
            bits_of(cell.cube.y) << level_bits | cell.level};
  }

  [[nodiscard]] LODKIT_INLINE bool exists(const Cell& cell) const {
    return cell.level <= top() && cubes_of(cell.level).contains(cell.cube);
  }

 private:
  /// An id has 32 bits for a cell's y and its level.
  static constexpr int level_bits = 5;
  static constexpr std::int32_t y_limit = 1 << (31 - level_bits);
  static constexpr std::int32_t Cube::*axes[3]{&Cube::x, &Cube::y, &Cube::z};

  LODKIT_INLINE static Cube shifted(const Cube& cube, int by) { return {cube.x >> by, cube.y >> by, cube.z >> by}; }

  [[nodiscard]] double cell_count(double reach) const {
    const double stretch = 1 + double{options.hysteresis};
    const double root_span = pinned(2 * options.view_distance * stretch) + pinned(2 * side(top()));
    double total = 0;
    for (Level level = 0; level <= top(); ++level) {
      const CubeBox box = cubes_of(level);
      double across = root_span / side(level);
      if (level < top()) across = lesser(across, pinned(4 * reach * stretch) + 4);
      double count = 1;
      for (const auto axis : axes) count *= lesser(across, static_cast<double>(box.high.*axis) - box.low.*axis + 1);
      total += pinned(count);
    }
    return total;
  }

  CubeBox bounds_;
  double most_reach_;  ///< With more, the cells would pass their limit.
};

}  // namespace lodkit::detail
