#pragma once

#include "policy_table.hpp"

namespace lodkit::detail {

/// What a tracker keeps for a slot beside its centre and its entity. With a float radius and a 4-byte entity, four
/// objects fill a cache line. SweepKernel relies on the order of the fields.
template <class S>
struct TrackedObject {
  S radius = 0;
  float detail = 1;
  PolicyIndex policy = no_policy;
  Level level = no_level;
  Level forced = no_level;

  [[nodiscard]] LODKIT_INLINE bool is_alive() const { return policy != no_policy; }
  void retire() { policy = no_policy; }
};

}  // namespace lodkit::detail
