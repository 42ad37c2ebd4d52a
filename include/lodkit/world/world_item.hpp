#pragma once

#include "placement_id.hpp"

namespace lodkit {

template <class Entity>
struct WorldItem {
  const Entity& entity;
  PlacementId id;
  std::uint64_t serial;  ///< Unlike the id, it is new each time that the map is added.
};

}  // namespace lodkit
