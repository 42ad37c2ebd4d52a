#pragma once

#include <algorithm>
#include <span>

#include "../detail/containers/array.hpp"
#include "should_load_all.hpp"

namespace lodkit {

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
