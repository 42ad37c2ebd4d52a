#pragma once

#include "../core/handle.hpp"
#include "../core/view.hpp"
#include "scene_options.hpp"

namespace lodkit {

/// How a hierarchy's entity is drawn. It is read when the entity becomes an object.
template <class V>
struct SceneItem {
  ModelId model;
  Instance<V> instance;
  PassMask passes = all_passes;  ///< As for `Scene::set_passes`.
  float importance = 1;          ///< As for `Scene::set_importance`.
};

}  // namespace lodkit
