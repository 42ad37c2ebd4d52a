#pragma once

#include <algorithm>

#include "../../core/result.hpp"
#include "../../hierarchy/delta.hpp"
#include "../hierarchy/id_table.hpp"
#include "../scene/chunk.hpp"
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
///
/// A node that has been removed has no top. So while one fades out, such a change ends every hand-over.
class FedObjects {
 public:
  FedObjects(ModelUses& uses, Allocator allocator)
      : uses_(&uses), objects_(allocator), fades_(allocator), weights_(allocator) {}

  [[nodiscard]] SceneHandle handle(PlacementId id) const {
    const Slot slot = objects_.find(id);
    return slot != none ? objects_[slot].handle : SceneHandle();
  }

  [[nodiscard]] bool is_fading(PlacementId id) const { return fade_of(id) != nullptr; }

  /// For a hierarchy whose last update was the feed's own.
  template <class Entity>
  void apply(const WorldDelta<Entity>& delta, const auto& scene, const auto& item_of) {
    for (const auto& [block, bits] : WorldAccess::subsets(delta.hidden)) {
      for (const unsigned bit : SetBits{bits}) {
        const PlacementId id = block->id_at(bit);
        turn(id, objects_.find_or_insert(id), false, has_bit(block->sudden, bit));
      }
    }
    show(delta.shown, /*is_sudden=*/false, scene, item_of);
  }

  /// For one that has had other updates since. It passes over all that is shown. With `is_sudden`, nothing fades.
  template <class Entity>
  void catch_up(const EntityRange<Entity>& visible, bool is_sudden, const auto& nodes, const auto& scene,
                const auto& item_of) {
    objects_.for_each([&](PlacementId id, Slot slot) {
      const NodeRef node = nodes.find(id);
      if (objects_[slot].is_shown && (node.map == none || !nodes.is_shown(node))) turn(id, slot, false, is_sudden);
    });
    show(visible, is_sudden, scene, item_of);
  }

  /// Starts the hand-overs that those called for, and takes every one `share` of a fade further.
  void advance(float share, const auto& nodes, const auto& scene) {
    const auto is_removed = [&](const Fade& fade) { return nodes.find(fade.id).map == none; };
    if (is_interrupted_ && std::any_of(fades_.begin(), fades_.end(), is_removed)) share = 1;
    const bool shares_weights = std::exchange(is_interrupted_, false) && share < 1;
    weights_.clear();
    for (std::size_t index = 0; shares_weights && index < fades_.size(); ++index)
      weights_.push_back(shared_weight(fades_[index], nodes));
    Slot kept = 0;
    for (std::size_t index = 0; index < fades_.size(); ++index) {
      Fade& fade = fades_[index];
      Object& object = objects_[fade.object];
      const float weight = (shares_weights ? weights_[index] : fade.own_weight()) + share;
      if (weight < ended) {
        set_hand_over(object, scene, weight, !fade.is_shown);
        fade.weight = weight;
        fade.was_shown = fade.is_shown;
        object.fade = kept;
        fades_[kept++] = fade;
      } else if (fade.is_shown) {
        if (fade.weight < 1) set_hand_over(object, scene, 1, false);
        object.fade = none;
      } else {
        remove(object, scene);
        objects_.erase(fade.object);
      }
    }
    fades_.truncate(kept);
  }

  void clear(const auto& scene) {
    objects_.for_each([&](PlacementId /*id*/, Slot slot) { remove(objects_[slot], scene); });
    *this = FedObjects(*uses_, fades_.allocator());
  }

  /// After `advance`.
  [[nodiscard]] Result<> validate() const {
    Result<> valid;
    std::size_t fading = 0;
    objects_.for_each([&](PlacementId /*id*/, Slot slot) {
      const Object& object = objects_[slot];
      const bool has_fade = object.fade < fades_.size() && fades_[object.fade].object == slot;
      fading += has_fade ? 1U : 0U;
      if (!has_fade && (object.fade != none || !object.is_shown))
        valid = Error{ErrorCode::broken_invariant, "an object's hand-over", slot};
      if (uses_->is_spent(object.model)) valid = Error{ErrorCode::broken_invariant, "an object's model", slot};
    });
    if (fading != fades_.size()) return Error{ErrorCode::broken_invariant, "the number of hand-overs"};
    return valid;
  }

 private:
  /// Allows for the rounding in a sum of shares.
  static constexpr float ended = 1 - 1e-5f;

  struct Object {
    std::uint64_t serial = 0;
    SceneHandle handle;
    ModelId model;
    Slot fade = none;
    bool is_shown = false;
  };

  /// One object's part in a hand-over. It starts as the end of the last one.
  struct Fade {
    PlacementId id{};
    Slot object = none;
    float weight = 1;
    bool is_shown = false;
    bool was_shown = false;  ///< At the last `advance`.
    bool is_sudden = false;  ///< It came or went by culling.

    [[nodiscard]] bool has_turned() const { return is_shown != was_shown; }
    [[nodiscard]] float own_weight() const {
      if (!has_turned()) return weight;
      return is_sudden ? 1 : 1 - weight;
    }
  };

  template <class Entity>
  void show(const EntityRange<Entity>& range, bool is_sudden, const auto& scene, const auto& item_of) {
    for (const auto& [block, bits] : WorldAccess::subsets(range)) {
      for (const unsigned bit : SetBits{bits}) {
        const PlacementId id = block->id_at(bit);
        const Slot slot = objects_.find_or_insert(id);
        Object& object = objects_[slot];
        // The entity of a reloaded map takes the old one's place, and its hand-over.
        if (object.serial != block->serial_at(bit) || !scene.editor.contains(object.handle)) {
          if (object.model != ModelId()) remove(object, scene);
          object.serial = block->serial_at(bit);
          add(object, scene, block->entities[bit], item_of(block->entities[bit]));
        }
        if (!object.is_shown) turn(id, slot, true, is_sudden || has_bit(block->sudden, bit));
      }
    }
  }

  LODKIT_INLINE void turn(PlacementId id, Slot slot, bool is_shown, bool is_sudden) {
    Object& object = objects_[slot];
    if (object.fade == none) {
      object.fade = static_cast<Slot>(fades_.size());
      Fade& added = fades_.emplace_back();
      added.id = id;
      added.object = slot;
      added.was_shown = object.is_shown;
    }
    Fade& fade = fades_[object.fade];
    object.is_shown = is_shown;
    fade.is_shown = is_shown;
    fade.is_sudden = is_sudden;
    is_interrupted_ = is_interrupted_ || fade.weight < 1 || is_sudden;
  }

  LODKIT_INLINE void add(Object& object, const auto& scene, const auto& entity, const auto& item) {
    object.handle = scene.editor.add(entity, item.model, item.instance);
    object.model = object.handle != SceneHandle() ? item.model : ModelId();
    uses_->add(object.model);
    if (item.passes == all_passes && item.importance == 1) return;
    scene.editor.edit_settings(object.handle, [&](ObjectSettings& settings) {
      settings.passes = item.passes;
      settings.set_importance(item.importance);
    });
  }

  /// A weight of 1 ends it.
  static void set_hand_over(const Object& object, const auto& scene, float weight, bool is_leaving) {
    scene.editor.edit_settings(object.handle, [&](ObjectSettings& settings) {
      settings.hand_over = weight;
      settings.is_leaving = is_leaving;
    });
  }

  LODKIT_INLINE void remove(const Object& object, const auto& scene) {
    scene.editor.remove(object.handle);
    uses_->drop(object.model);
  }

  [[nodiscard]] const Fade* fade_of(PlacementId id) const {
    const Slot slot = objects_.find(id);
    return slot != none && objects_[slot].fade != none ? &fades_[objects_[slot].fade] : nullptr;
  }

  [[nodiscard]] float shared_weight(const Fade& fade, const auto& nodes) const {
    const Fade* top = &fade;
    for (NodeRef above = nodes.parent(nodes.find(fade.id)); above.map != none; above = nodes.parent(above)) {
      const Fade* const found = nodes.adds(above) ? nullptr : fade_of(nodes.id(above));
      if (found != nullptr) top = found;
    }
    if (top == &fade || !(top->has_turned() || fade.has_turned())) return fade.own_weight();
    // Would it go on leaving beside the top's two sides? Then it ends at once.
    const bool is_third_side = !fade.is_shown && !(top->is_shown && fade.has_turned());
    return is_third_side ? 1 : top->own_weight();
  }

  ModelUses* uses_;
  IdTable<Object> objects_;
  Array<Fade> fades_;
  Array<float> weights_;         ///< Beside `fades_`.
  bool is_interrupted_ = false;  ///< Whether a node has changed during its hand-over, or by culling.
};

}  // namespace lodkit::detail
