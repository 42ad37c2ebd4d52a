#pragma once

#include "entity_range.hpp"

namespace lodkit {

/// Net since the last update. Apply `hidden` before `shown`.
template <class Entity>
struct WorldDelta {
  EntityRange<Entity> hidden;
  EntityRange<Entity> shown;
  EntityRange<Entity> released;  ///< No longer shown or wanted, so the engine may evict them or cancel their loads.
};

}  // namespace lodkit
