#pragma once

#include <cstdint>

namespace lodkit {

/// Names one thing inside the object that issued it. Once that thing is removed the handle is stale for good, however
/// often its slot is reused. The default one is stale too.
template <class Tag>
struct BasicHandle {
  std::uint32_t index = 0;  ///< Small and reused, so it can index the caller's own arrays.
  std::uint32_t generation = 0;

  friend constexpr bool operator==(const BasicHandle&, const BasicHandle&) = default;
};

/// An object in a Tracker.
using Handle = BasicHandle<struct ObjectTag>;
/// A policy in a Tracker.
using PolicyId = BasicHandle<struct PolicyTag>;

}  // namespace lodkit
