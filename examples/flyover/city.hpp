#pragma once

#include "flyover/map_set.hpp"

namespace flyover {

inline constexpr float district_side = 1024;

/// A square of districts, each split 2 x 2, 2 x 2, 4 x 4 and 8 x 8 into five levels. Eight a side make 1,066,304
/// entities in 1,025 maps.
MapSet generate_city(unsigned seed = 1, int districts_a_side = 8);

}  // namespace flyover
