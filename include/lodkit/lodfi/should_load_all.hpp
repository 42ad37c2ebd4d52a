#pragma once

#include <span>

#include "../core/assert.hpp"
#include "../detail/lodfi/lodfi_kernel.hpp"
#include "lodfi.hpp"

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

}  // namespace lodkit
