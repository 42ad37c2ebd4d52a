#pragma once

#include "../../core/cube.hpp"
#include "../../core/level.hpp"
#include "../containers/array.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// The box round a bubble, with its cubes numbered by x, then y, then z. It lies within the 32-bit range.
/// Its cells wrap round like those of a ring buffer, so no data moves when the box does.
class ScrollingGrid {
 public:
  ScrollingGrid() = default;
  constexpr ScrollingGrid(Cube center, Cube extent)
      : box{{center.x - extent.x, center.y - extent.y, center.z - extent.z},
            {center.x + extent.x, center.y + extent.y, center.z + extent.z}},
        depth_(static_cast<std::uint32_t>(2 * extent.z + 1)),
        slab_(static_cast<std::uint32_t>(2 * extent.y + 1) * depth_),
        volume_(static_cast<std::uint32_t>(2 * extent.x + 1) * slab_) {
    const std::int64_t corner = std::int64_t{box.low.x} * slab_ + std::int64_t{box.low.y} * depth_ + box.low.z;
    base_ = static_cast<std::uint32_t>((corner % volume_ + volume_) % volume_);
  }

  CubeBox box{{0, 0, 0}, {-1, -1, -1}};

  [[nodiscard]] constexpr std::uint32_t volume() const { return volume_; }

  [[nodiscard]] LODKIT_INLINE constexpr std::uint32_t index_of(Cube cube) const {
    const auto from_low = [](std::int32_t at, std::int32_t low) {
      return static_cast<std::uint32_t>(at) - static_cast<std::uint32_t>(low);
    };
    return from_low(cube.x, box.low.x) * slab_ + from_low(cube.y, box.low.y) * depth_ + from_low(cube.z, box.low.z);
  }

  [[nodiscard]] LODKIT_INLINE constexpr Cube cube_at(std::uint32_t index) const {
    const std::uint32_t in_slab = index % slab_;
    return {box.low.x + static_cast<std::int32_t>(index / slab_),
            box.low.y + static_cast<std::int32_t>(in_slab / depth_),
            box.low.z + static_cast<std::int32_t>(in_slab % depth_)};
  }

  /// A place below `volume()` that a cube keeps for as long as the box moves over it.
  [[nodiscard]] LODKIT_INLINE constexpr std::uint32_t cell_at(std::uint32_t index) const {
    return lesser(base_ + index, base_ + index - volume_);
  }
  [[nodiscard]] LODKIT_INLINE constexpr std::uint32_t cell_of(Cube cube) const { return cell_at(index_of(cube)); }
  /// The inverse of `cell_of`.
  [[nodiscard]] constexpr Cube cube_in(std::uint32_t cell) const { return cube_at((cell + volume_ - base_) % volume_); }

 private:
  std::uint32_t depth_ = 0;  ///< Cubes in a column.
  std::uint32_t slab_ = 0;   ///< Cubes at one x.
  std::uint32_t volume_ = 0;
  std::uint32_t base_ = 0;  ///< The cell of the low corner.
};

/// The level at which a client holds each cell of a ScrollingGrid, in half a byte.
class HeldLevels {
 public:
  explicit HeldLevels(Allocator allocator) : pairs_(allocator) {}

  /// Nothing is held.
  void reset(std::uint32_t volume) { pairs_.assign((volume + 1) / 2, 0xff); }
  [[nodiscard]] bool empty() const { return pairs_.empty(); }

  LODKIT_INLINE Level operator[](std::uint32_t cell) const {
    const auto level = static_cast<Level>(pairs_[cell / 2] >> shift_of(cell) & nibble);
    return level == nibble ? no_level : level;
  }

  LODKIT_INLINE void set(std::uint32_t cell, Level level) {
    std::uint8_t& pair = pairs_[cell / 2];
    const int flipped = (pair >> shift_of(cell) ^ level) & nibble;
    pair = static_cast<std::uint8_t>(pair ^ flipped << shift_of(cell));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(pairs_); }

 private:
  static constexpr int nibble = 0xf;  ///< The mask of a cell, and how `no_level` is stored.
  LODKIT_INLINE static std::uint32_t shift_of(std::uint32_t cell) { return cell % 2 * 4; }

  Array<std::uint8_t> pairs_;
};

/// Field by field, because a change that is built on the stack and then copied whole stalls the processor.
LODKIT_INLINE void append(Array<CubeChange>& changes, Cube cube, Level from, Level to) {
  CubeChange& change = changes.emplace_back();
  change.cube = cube;
  change.from = from;
  change.to = to;
}

}  // namespace lodkit::detail
