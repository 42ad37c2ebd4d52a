#pragma once

#include <cstddef>

namespace lodkit::detail {

/// The library's own way into the hierarchies, EntityRange and WorldFader.
struct WorldAccess {
  static auto& hierarchy(auto& world) { return world.hierarchy_; }
  static const auto& rules(const auto& world) { return world.rules_; }
  static auto frame(const auto& world) { return world.frame_; }
  static auto& engine(auto& tree) { return tree.engine_; }
  static auto subsets(const auto& range) { return range.subsets_; }
  static const auto& fades(const auto& fader) { return fader.fades_; }

  template <class Range>
  static Range make_range(const auto& subsets, std::size_t count) {
    return Range(subsets, count);
  }
};

}  // namespace lodkit::detail
