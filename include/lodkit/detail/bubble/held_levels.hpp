#pragma once

#include "../../core/level.hpp"
#include "../containers/array.hpp"

namespace lodkit::detail {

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

}  // namespace lodkit::detail
