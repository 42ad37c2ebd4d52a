#pragma once

#include "../../residency.hpp"

namespace lodkit::detail {

/// What only the library's own stages need of a Residency.
struct ResidencyAccess {
  static auto& cache(auto& residency) { return residency.cache_; }
};

}  // namespace lodkit::detail
