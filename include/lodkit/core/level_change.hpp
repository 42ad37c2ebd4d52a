#pragma once

#include "handle.hpp"
#include "level.hpp"

namespace lodkit {

/// One object's change in a Tracker, a Budget or a Residency, net since the last update.
template <class Entity>
struct LevelChange {
  Entity entity;
  Handle handle;
  Level from;  ///< `no_level` for a new object.
  Level to;
};

}  // namespace lodkit
