#pragma once

#include "../../tracker.hpp"

namespace lodkit::detail {

/// What only the library's own stages need of a tracker.
struct TrackerAccess {
  static auto& table(auto& tracker) { return tracker.table_; }
};

}  // namespace lodkit::detail
