#pragma once

#include <cstddef>

namespace lodkit::detail {

/// The library's own way into World and EntityRange.
struct WorldAccess {
  static const auto& hierarchy(const auto& world) { return world.hierarchy_; }
  static const auto& rules(const auto& world) { return world.rules_; }

  template <class Range>
  static Range make_range(const auto& subsets, std::size_t count) {
    return Range(subsets, count);
  }
};

}  // namespace lodkit::detail
