#pragma once

#include <span>

#include "../core/assert.hpp"
#include "../detail/simd/rows.hpp"
#include "lodfi.hpp"

namespace lodkit {

/// What the bulk calls need from each of the caller's records.
struct LodfiObject {
  std::uint64_t id = 0;
  Lodfi lodfi{};
};

namespace detail {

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
      constexpr std::size_t block = std::size_t{4} * Width;
      const RollKeys keys(world_seed);
      for (; i + block <= self.loads.size(); i += block) {
        prefetch_block<block>(self.items + static_cast<std::ptrdiff_t>(i));
        Ints<Width> load[4];
        LODKIT_UNROLL
        for (std::size_t part = 0; part < 4; ++part) load[part] = self.decide<Width>(i + part * Width, keys) & 1;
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

}  // namespace detail

/// Sets `loads[i]` to 1 or 0, as `should_load` would for `projection(items[i])`, on the vector path and with no
/// allocation. Lists of different lengths trip the assert hook, and nothing is written.
template <class Items, AnyProjection Projection>
void should_load_all(const Items& items, float object_detail, std::uint64_t world_seed, std::span<std::uint8_t> loads,
                     const Projection& projection, const RunOptions& options = {}) {
  if (!LODKIT_EXPECT(std::size(items) == loads.size(), "should_load_all needs one result for each item")) return;
  detail::run_in_slices(loads.size(), options.executor, [&](std::size_t first, std::size_t count) {
    detail::run_on_lanes(options.widest_path,
                         detail::LodfiKernel<decltype(std::begin(items)), Projection>{
                             std::begin(items) + static_cast<std::ptrdiff_t>(first), projection,
                             detail::slider_position(object_detail), world_seed, loads.subspan(first, count)});
  });
}

template <class Items>
void should_load_all(const Items& items, float object_detail, std::uint64_t world_seed, std::span<std::uint8_t> loads,
                     const RunOptions& options = {}) {
  should_load_all(items, object_detail, world_seed, loads, Identity(), options);
}

}  // namespace lodkit
