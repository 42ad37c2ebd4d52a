#pragma once

#include <algorithm>
#include <span>

#include "../core/assert.hpp"
#include "../detail/containers/array.hpp"
#include "../detail/simd/dispatch.hpp"
#include "../detail/simd/rows.hpp"
#include "lodfi.hpp"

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

namespace lodkit {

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

/// A list of records sorted by where each appears, so that moving the slider costs only a search. Make one for each
/// region that loads as a whole. Results are indices into that list, and last as long as the index.
class LodfiIndex {
 public:
  struct Delta {
    std::span<const std::uint32_t> unload, load;
  };

  /// `projection(item)` gives a LodfiObject. It takes n log n. It holds up to 2^32 - 1 records; more trip the assert
  /// hook and leave it empty.
  template <class Items, class Projection = Identity>
  LodfiIndex(const Items& items, std::uint64_t world_seed, const Projection& projection = {}, Allocator allocator = {})
      : thresholds_(allocator), order_(allocator) {
    if (!LODKIT_EXPECT(std::size(items) <= UINT32_MAX, "a LodfiIndex holds at most 2^32 - 1 records")) return;
    detail::Array<std::uint64_t> keys(allocator);
    keys.reserve(std::size(items));
    for (const auto& item : items) {
      const LodfiObject object = detail::project(projection, item);
      const float threshold = appears_at(object.lodfi, lodfi_roll(object.id, world_seed));
      keys.push_back(static_cast<std::uint64_t>(detail::bits(threshold)) << 32 | keys.size());
    }
    std::sort(keys.begin(), keys.end());
    thresholds_.reserve(keys.size());
    order_.reserve(keys.size());
    for (const std::uint64_t key : keys) {
      thresholds_.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(key >> 32)));
      order_.push_back(static_cast<std::uint32_t>(key));
    }
  }

  /// In the order in which they appear as the slider rises.
  [[nodiscard]] std::span<const std::uint32_t> loaded_at(float object_detail) const& {
    const auto end = std::upper_bound(thresholds_.begin(), thresholds_.end(), detail::slider_position(object_detail));
    return {order_.data(), static_cast<std::size_t>(end - thresholds_.begin())};
  }

  /// What changes when the slider moves. At least one of the two lists is empty.
  [[nodiscard]] Delta between(float from_detail, float to_detail) const& {
    const std::span<const std::uint32_t> before = loaded_at(from_detail), after = loaded_at(to_detail);
    const std::size_t kept = detail::lesser(before.size(), after.size());
    return {before.subspan(kept), after.subspan(kept)};
  }

  // A temporary's lists would dangle.
  void loaded_at(float object_detail) const&& = delete;
  void between(float from_detail, float to_detail) const&& = delete;

  [[nodiscard]] std::size_t bytes() const { return bytes_of(thresholds_, order_); }

 private:
  detail::Array<float> thresholds_;
  detail::Array<std::uint32_t> order_;
};

}  // namespace lodkit
