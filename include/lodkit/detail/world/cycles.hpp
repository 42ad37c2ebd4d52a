#pragma once

#include "../containers/array.hpp"

namespace lodkit::detail {

/// Calls `visit(i)` once for each loop among `count` items, with an item that lies on it. `parent_of(i)` is an item or
/// `none`. It takes linear time and no recursion.
void for_each_cycle(std::size_t count, Allocator allocator, const auto& parent_of, const auto& visit) {
  Array<std::uint32_t> walk_of(allocator);
  walk_of.assign(count, none);
  for (std::uint32_t start = 0; start < count; ++start) {
    std::uint32_t at = start;
    for (; at != none && walk_of[at] == none; at = parent_of(at)) walk_of[at] = start;
    if (at != none && walk_of[at] == start) visit(at);
  }
}

}  // namespace lodkit::detail
