#pragma once

#include <span>

#include "../fwd.hpp"
#include "../residency/assets.hpp"

namespace lodkit {
namespace detail {
template <class S, class Entity>
class SceneEngine;
}  // namespace detail

/// What to draw, and what to load. It lasts until the scene's next update.
template <class Entity>
class SceneFrame {
 public:
  /// One instanced draw.
  struct Batch {
    ModelId model;
    Level level;
    std::span<const Entity> entities;
  };

  /// An object to draw twice, dithered. Either level may be `hidden`, and is then not drawn.
  struct Fading {
    Entity entity;
    ModelId model;
    Level from;
    Level to;
    float weight;  ///< Of `to`. That of `from` is the rest of 1.
  };

  /// In order of model and level, and none is empty. A pass that the update did not have has none.
  [[nodiscard]] std::span<const Batch> batches(std::size_t pass) const {
    return pass < passes_.size() ? batches_.subspan(passes_[pass].first, passes_[pass].count) : batches_.first(0);
  }

  /// These are in no batch.
  [[nodiscard]] std::span<const Fading> fading(std::size_t pass) const {
    return pass < passes_.size() ? passes_[pass].fading : std::span<const Fading>();
  }

  /// Apply them in this order.
  std::span<const AssetRequest> cancels;
  std::span<const AssetRequest> evictions;
  std::span<const AssetRequest> loads;

  double cost = 0;          ///< Of every draw: each pass, and both meshes of a fade.
  double excess = 0;        ///< Past the limit, when even the cheapest resident levels do not fit.
  std::size_t missing = 0;  ///< Objects, and spots of a hierarchy that feeds the scene, in view with nothing to draw.
  bool is_loaded = false;   ///< Nothing is missing, and all that is wanted and has room has loaded.

 private:
  template <class S, class E>
  friend class detail::SceneEngine;

  /// Of one pass.
  struct Lists {
    std::size_t first;  ///< Batch.
    std::size_t count;
    std::span<const Fading> fading;
  };

  std::span<const Batch> batches_;
  std::span<const Lists> passes_;
};

}  // namespace lodkit
