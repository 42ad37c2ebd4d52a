#pragma once

#include <optional>

#include "../../world/world_delta.hpp"
#include "model_uses.hpp"

namespace lodkit::detail {

/// Keeps an object in the scene for each node that a hierarchy shows, and hands over from one to another.
///
/// A hand-over has two sides and one weight `w`: what enters is drawn on [0, w) of the dither's range, and what leaves
/// on [w, 1). So that each spot is drawn exactly once, a spot never has a third side. A change during a hand-over takes
/// its weight from the *top*: the highest of the nodes that take part in either.
///
///     the top is          and then            so
///     leaving             it still leaves     what is newly shown takes the place of what was entering
///     either              it turns round      the sides swap, and `w` becomes `1 - w`
///     not yet fading      it enters           what was leaving goes at once
class FedObjects {
 public:
  explicit FedObjects(Allocator allocator) : objects_(allocator), fading_(allocator), weights_(allocator) {}

  [[nodiscard]] SceneHandle handle(PlacementId id) const {
    const Object* const found = objects_.find(id);
    return found != nullptr ? found->handle : SceneHandle();
  }

  [[nodiscard]] bool is_fading(PlacementId id) const {
    const Object* const found = objects_.find(id);
    return found != nullptr && found->is_listed;
  }

  /// For a hierarchy whose last update was the feed's own.
  template <class Entity>
  void apply(const WorldDelta<Entity>& delta, const auto& nodes, const auto& scene, const auto& item_of, ModelUses& uses) {
    for (const auto& [block, bits] : WorldAccess::subsets(delta.hidden)) {
      for (const unsigned bit : SetBits{bits}) {
        const PlacementId id = block->id_at(bit);
        Object* const object = objects_.find(id);
        if (object == nullptr) continue;
        set_shown(id, *object, false, has_bit(block->sudden, bit));
        object->heir = nodes.heir_of({block->first.map, block->first.node + bit});
      }
    }
    show(delta.shown, /*is_sudden=*/false, scene, item_of, uses);
  }

  /// For one that has had other updates since. It passes over all that is shown. With `is_sudden`, nothing fades.
  template <class Entity>
  void catch_up(const EntityRange<Entity>& visible, bool is_sudden, const auto& nodes, const auto& scene,
                const auto& item_of, ModelUses& uses) {
    objects_.for_each([&](const Object& object) {
      const NodeRef node = nodes.find(object.id);
      if (object.is_shown && (node.map == none || !nodes.is_shown(node)))
        set_shown(object.id, *objects_.find(object.id), false, is_sudden);
    });
    show(visible, is_sudden, scene, item_of, uses);
  }

  /// Starts the hand-overs that those called for, and takes every one `share` of a fade further.
  void advance(float share, const auto& nodes, const auto& scene, ModelUses& uses) {
    weights_.clear();
    for (const PlacementId id :
         is_interrupted_ ? std::span<const PlacementId>(fading_) : std::span<const PlacementId>())
      weights_.push_back(shared_weight(*objects_.find(id), nodes));
    const float* weight = weights_.data();
    fading_.erase_if([&](PlacementId id) {
      Object& object = *objects_.find(id);
      const float start = is_interrupted_ ? *weight++ : own_weight(object);
      object.weight = start + share < ended ? start + share : 1;
      object.was_shown = object.is_shown;
      object.is_listed = object.weight < 1;
      if (object.is_listed || object.is_shown) {
        scene.set_hand_over(object.handle, object.weight, !object.is_shown);
        return !object.is_listed;
      }
      remove(object, scene, uses);
      objects_.erase(id);
      return true;
    });
    is_interrupted_ = false;
  }

  void clear(const auto& scene, ModelUses& uses) {
    objects_.for_each([&](const Object& object) { remove(object, scene, uses); });
    objects_.clear();
    fading_.clear();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(objects_, fading_, weights_); }

 private:
  /// Allows for the rounding in a sum of shares.
  static constexpr float ended = 1 - 1e-5f;

  /// A new one starts as one that has wholly left.
  struct Object {
    PlacementId id{};
    std::uint64_t serial = 0;
    std::optional<PlacementId> heir;  ///< If its node has been removed: the nearest ancestor that had not.
    SceneHandle handle;
    ModelId model;
    float weight = 1;  ///< Of its hand-over, or 1.
    bool is_shown = false;
    bool was_shown = false;  ///< At the last `advance`.
    bool is_sudden = false;  ///< It came or went by culling.
    bool is_listed = false;  ///< In `fading_`.

    [[nodiscard]] bool has_turned() const { return is_shown != was_shown; }
  };

  template <class Entity>
  void show(const EntityRange<Entity>& range, bool is_sudden, const auto& scene, const auto& item_of, ModelUses& uses) {
    for (const auto& [block, bits] : WorldAccess::subsets(range)) {
      for (const unsigned bit : SetBits{bits}) {
        const PlacementId id = block->id_at(bit);
        Object& object = objects_[id];
        // The entity of a reloaded map takes the old one's place, and its hand-over.
        if (object.serial != block->serial_at(bit) || !scene.contains(object.handle)) {
          if (object.id == id && (object.is_listed || object.is_shown)) remove(object, scene, uses);
          const auto item = item_of(block->entities[bit]);
          object.id = id;
          object.serial = block->serial_at(bit);
          object.handle = scene.add(block->entities[bit], item);
          object.model = item.model;
          uses.add(item.model);
        }
        if (!object.is_shown) set_shown(id, object, true, is_sudden || has_bit(block->sudden, bit));
      }
    }
  }

  void set_shown(PlacementId id, Object& object, bool is_shown, bool is_sudden) {
    object.is_shown = is_shown;
    object.is_sudden = is_sudden;
    is_interrupted_ = is_interrupted_ || object.weight < 1 || is_sudden;
    if (!std::exchange(object.is_listed, true)) fading_.push_back(id);
  }

  static void remove(const Object& object, const auto& scene, ModelUses& uses) {
    scene.remove(object.handle);
    uses.drop(object.model);
  }

  static float own_weight(const Object& object) {
    if (!object.has_turned()) return object.weight;
    return object.is_sudden ? 1 : 1 - object.weight;
  }

  float shared_weight(const Object& object, const auto& nodes) const {
    const bool has_heir = object.heir && !object.is_shown;
    NodeRef above = nodes.find(has_heir ? *object.heir : object.id);
    if (above.map == none) return has_heir ? 1 : own_weight(object);
    const Object* top = &object;
    for (above = has_heir ? above : nodes.parent(above); above.map != none; above = nodes.parent(above)) {
      const Object* const found = nodes.adds(above) ? nullptr : objects_.find(nodes.id(above));
      if (found != nullptr && found->is_listed) top = found;
    }
    if (top == &object || !(top->has_turned() || object.has_turned())) return own_weight(object);
    const bool is_third_side = !object.is_shown && !(top->is_shown && object.has_turned());
    return is_third_side ? 1 : own_weight(*top);
  }

  FlatMap<PlacementId, Object, std::hash<PlacementId>> objects_;
  Array<PlacementId> fading_;
  Array<float> weights_;         ///< Beside `fading_`.
  bool is_interrupted_ = false;  ///< Whether a node has changed during its hand-over, or by culling.
};

}  // namespace lodkit::detail
