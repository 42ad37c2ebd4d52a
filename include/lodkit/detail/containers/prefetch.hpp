#pragma once

#include <span>

#include "../simd/isa.hpp"
#include "array.hpp"

namespace lodkit::detail {

LODKIT_INLINE void prefetch_bytes(const void* start, std::size_t size) {
  LODKIT_UNROLL
  for (std::size_t offset = 0; offset < size; offset += cache_line) isa::prefetch(start, offset);
}

/// Calls `visit(Slot)` for each of `items`. Well before that it calls `touch(Slot)`, which should prefetch one line of
/// each page that the item needs, and shortly before it `fetch(Slot)`, for the other lines. Items are touched in
/// bursts, because the processor then looks their pages up together.
LODKIT_INLINE void for_each_prefetched(std::span<const Slot> items, const auto& touch, const auto& fetch,
                                       const auto& visit) {
  constexpr std::size_t burst = 16;
  constexpr std::size_t look_ahead = 2;
  std::size_t touched = 0;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (touched <= at + look_ahead) {
      for (const std::size_t end = lesser(touched + burst, items.size()); touched < end; ++touched)
        touch(items[touched]);
    }
    if (at + look_ahead < items.size()) fetch(items[at + look_ahead]);
    visit(items[at]);
  }
}

}  // namespace lodkit::detail
