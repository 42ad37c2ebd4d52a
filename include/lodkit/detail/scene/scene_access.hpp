#pragma once

#include "../../scene.hpp"

namespace lodkit::detail {

/// What the rest of the library may reach in a Scene.
struct SceneAccess {
  template <class V, class Entity>
  static auto& engine(Scene<V, Entity>& scene) {
    return scene.engine();
  }

  /// The scene has an object.
  template <class V, class Entity>
  static const auto& engine(const Scene<V, Entity>& scene) {
    return *scene.engine_;
  }
};

}  // namespace lodkit::detail
