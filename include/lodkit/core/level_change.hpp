#pragma once

#include "handle.hpp"
#include "level.hpp"

namespace lodkit {

/// One object's change in a Tracker, a Budget or a Residency, net since the last update.
template <class Entity, class ObjectHandle>
struct LevelChange {
  Entity entity;
  ObjectHandle handle;
  Level from;  ///< `no_level` for a new object.
  Level to;
};

}  // namespace lodkit
