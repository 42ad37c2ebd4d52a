#pragma once

#include "../../tracker.hpp"

namespace lodkit::detail {

/// What only the library's own stages need of a tracker.
struct TrackerAccess {
  static auto& table(auto& tracker) { return tracker.table_; }
  /// Whether the last update had nothing to do, because no view or object had changed.
  static bool was_idle(const auto& tracker) { return tracker.idle_; }
};

}  // namespace lodkit::detail
