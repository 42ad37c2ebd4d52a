#pragma once

#include <span>

#include "../../lodfi/lodfi.hpp"
#include "../simd/rows.hpp"

namespace lodkit::detail {

/// `should_load` on a stretch of the caller's array.
template <class Iterator, class Projection>
struct LodfiKernel {
  Iterator items;
  const Projection& projection;
  float slider;
  std::uint64_t world_seed;
  std::span<std::uint8_t> loads;

  template <int Width>
  LODKIT_INLINE void run() const {
    const LodfiKernel self = *this;  // A store of bytes could alias anything that is read through a pointer.
    std::size_t i = 0;
    if constexpr (Width > 1) {
      constexpr std::size_t block = std::size_t{block_depth} * Width;
      const RollKeys keys(world_seed);
      for (; i + block <= self.loads.size(); i += block) {
        prefetch_block<block>(self.items + static_cast<std::ptrdiff_t>(i));
        Ints<Width> load[block_depth];
        LODKIT_UNROLL
        for (std::size_t part = 0; part < block_depth; ++part)
          load[part] = self.decide<Width>(i + part * Width, keys) & 1;
        store_bytes(&self.loads[i], load);
      }
    }
    for (; i < self.loads.size(); ++i) {
      const LodfiObject object = self.at(i);
      self.loads[i] = should_load(object.lodfi, self.slider, lodfi_roll(object.id, self.world_seed));
    }
  }

  [[nodiscard]] LODKIT_INLINE LodfiObject at(std::size_t i) const {
    return project(projection, items[static_cast<std::ptrdiff_t>(i)]);
  }

  template <int Width>
  LODKIT_INLINE Ints<Width> decide(std::size_t first, RollKeys keys) const {
    WordPair objects[Width];
    LODKIT_UNROLL
    for (std::size_t lane = 0; lane < Width; ++lane) {
      const LodfiObject object = at(first + lane);
      objects[lane] = {object.id, std::bit_cast<std::uint64_t>(object.lodfi)};
    }
    const auto [id_low, id_high, lower, upper] = split_words(objects);
    const auto share = roll_share(roll_bits(unsigned_bits(id_low), unsigned_bits(id_high), keys));
    return lodfi_loads(lower, upper, share, Floats<Width>(slider));
  }
};

}  // namespace lodkit::detail
