#pragma once

#include "../../core/cube.hpp"
#include "../containers/array.hpp"

namespace lodkit::detail {

/// Field by field, because a change that is built on the stack and then copied whole stalls the processor.
LODKIT_INLINE void append(Array<CubeChange>& changes, Cube cube, Level from, Level to) {
  CubeChange& change = changes.emplace_back();
  change.cube = cube;
  change.from = from;
  change.to = to;
}

}  // namespace lodkit::detail
