#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/handle.hpp"
#include "../core/level.hpp"
#include "../core/view.hpp"

namespace lodkit {

struct SceneOptions {
  double cost_limit = endless;                     ///< For every draw of a frame, in the unit of the models' costs.
  std::uint64_t memory_limit = ~std::uint64_t{0};  ///< For what is resident or loading, in the unit of their sizes.
  float fade_seconds = 0;                          ///< 0 means no fades.
  std::size_t max_in_flight = 8;
  std::uint32_t retry_updates = 30;  ///< As for a Residency.
};

/// A bit for each of the first 64 passes. The last bit stands for all later ones too.
using PassMask = std::uint64_t;
inline constexpr PassMask all_passes = ~PassMask{0};

/// How a hierarchy's entity is drawn. It is read when the entity becomes an object.
template <class V>
struct SceneItem {
  ModelId model;
  Instance<V> instance;
  PassMask passes = all_passes;  ///< As for `Scene::set_passes`.
  float importance = 1;          ///< As for `Scene::set_importance`.
};

}  // namespace lodkit
