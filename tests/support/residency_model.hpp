#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <vector>

namespace testing {

/// A model's index, and a level.
using AssetName = std::pair<std::uint32_t, std::size_t>;

/// Which assets the memory limit has room for, from scratch and with no history. Sizes fall with coarseness.
inline std::set<AssetName> plan_memory(const std::vector<std::vector<std::uint64_t>>& sizes,
                                       const std::map<AssetName, double>& urgencies, std::uint64_t room) {
  std::set<AssetName> granted;
  const auto grant = [&](AssetName asset) {
    const std::uint64_t size = granted.contains(asset) ? 0 : sizes[asset.first][asset.second];
    if (size > room) return false;
    room -= size;
    granted.insert(asset);
    return true;
  };
  const auto most_urgent_first = [](const std::map<AssetName, double>& all) {
    std::vector<std::pair<AssetName, double>> list(all.begin(), all.end());
    std::stable_sort(list.begin(), list.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
    return list;
  };
  const auto smallest_of = [&](std::uint32_t model) { return AssetName{model, sizes[model].size() - 1}; };

  std::map<AssetName, double> covers;
  for (const auto& [asset, urgency] : urgencies) covers[smallest_of(asset.first)] += urgency;
  for (const auto& [cover, urgency] : most_urgent_first(covers)) grant(cover);
  for (auto [asset, urgency] : most_urgent_first(urgencies)) {
    if (!granted.contains(smallest_of(asset.first))) continue;
    while (!grant(asset)) ++asset.second;
  }
  return granted;
}

}  // namespace testing
