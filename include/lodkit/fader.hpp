#pragma once

#include <span>

#include "detail/effects/fade_zones.hpp"
#include "tracker.hpp"

namespace lodkit {

/// Fades many lights or probes, and reports those whose strength changed. It gives what LightLod gives for each, at a
/// cost that follows how many are fading. Handles, policy ids and limits are as in Tracker.
template <class V, class Entity>
class Fader {
 public:
  struct Change {
    Entity entity;
    Handle handle;
    LightStrength strength;
  };

  Fader() : Fader(Allocator()) {}
  explicit Fader(Allocator allocator)
      : tracker_(allocator), policies_(allocator), lights_(allocator), busy_(allocator), changes_(allocator) {}

  PolicyId add_policy(const LightLod& policy) {
    const PolicyId id = tracker_.add_policy(detail::fade_zones(policy));
    if (id == PolicyId()) return id;
    if (id.index == policies_.size()) policies_.push_back(policy);
    policies_[id.index] = policy;
    return id;
  }

  /// The policy's lights fade on from where they are. The next update takes one pass over all lights.
  bool replace_policy(PolicyId id, const LightLod& policy) {
    if (!tracker_.replace_policy(id, detail::fade_zones(policy))) return false;
    policies_[id.index] = policy;
    return policies_changed_ = true;
  }

  bool remove_policy(PolicyId id) { return tracker_.remove_policy(id); }

  /// The next update reports it at its full target strength, with no fade.
  template <class Object = Instance<V>>
  Handle add(Entity entity, PolicyId policy, const Object& object) {
    const Handle handle = tracker_.add(std::move(entity), policy, object);
    if (!tracker_.contains(handle)) return handle;
    if (handle.index >= lights_.size()) lights_.resize(handle.index + 1);
    lights_[handle.index] = {.policy = policy.index};
    return handle;
  }

  bool remove(Handle handle) { return tracker_.remove(handle); }

  template <Vector Center = V>
  bool move(Handle handle, const Center& center) {
    return tracker_.move(handle, center);
  }

  template <class Center = V>
  bool set_instance(Handle handle, const Instance<Center>& instance) {
    return tracker_.set_instance(handle, instance);
  }

  bool set_policy(Handle handle, PolicyId policy) {
    if (!tracker_.set_policy(handle, policy)) return false;
    lights_[handle.index].policy = policy.index;
    wake(handle);
    return true;
  }

  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    tracker_.shift_origin(origin);
  }

  /// Finds each light's target, and advances the fades. The list lasts until the next `update` or `advance`.
  /// An invalid view trips the assert hook and changes nothing.
  template <Views T>
  std::span<const Change> update(const T& views, float seconds, const RunOptions& options = {}) {
    if (!detail::expect_valid(detail::span_of(views))) return {};
    for (const auto& change : tracker_.update(views, options)) wake(change.handle);
    if (std::exchange(policies_changed_, false)) {
      for (const auto& item : tracker_.levels()) wake(item.handle);
    }
    return step(seconds, [&](Handle handle, Light& light) {
      light.target = policies_[light.policy].strength(views, *tracker_.instance(handle));
      light.has_target = true;
    });
  }

  /// Advances the fades toward the targets of the last update, for the frames between two ticks.
  std::span<const Change> advance(float seconds) {
    return step(
        seconds, [](Handle /*handle*/, Light& /*light*/) {}, /*keep_all=*/true);
  }

  /// 0 before the light's first update, and for a stale handle.
  [[nodiscard]] LightStrength strength(Handle handle) const {
    return contains(handle) ? lights_[handle.index].fade.value() : LightStrength();
  }

  [[nodiscard]] std::optional<Entity> entity(Handle handle) const { return tracker_.entity(handle); }
  [[nodiscard]] std::optional<Instance<Point<real_of<V>>>> instance(Handle handle) const {
    return tracker_.instance(handle);
  }
  [[nodiscard]] bool contains(Handle handle) const { return tracker_.contains(handle); }
  [[nodiscard]] std::size_t size() const { return tracker_.size(); }

  /// `decided` counts the lights that are still fading or lie where strength varies.
  [[nodiscard]] Counters counters() const {
    const Counters inner = tracker_.counters();
    return {inner.examined, busy_.size(), changes_.size(), inner.bytes + bytes_of(policies_, lights_, busy_, changes_)};
  }

 private:
  struct Light {
    LightFade fade{};
    LightStrength target{};
    std::uint32_t policy = 0;
    bool busy = false, has_target = false, reported = false;
  };

  void wake(Handle handle) {
    if (!std::exchange(lights_[handle.index].busy, true)) busy_.push_back(handle);
  }

  std::span<const Change> step(float seconds, const auto& aim, bool keep_all = false) {
    changes_.clear();
    std::size_t kept = 0;
    for (const Handle handle : busy_) {
      if (!contains(handle)) continue;
      Light& light = lights_[handle.index];
      aim(handle, light);
      const LightStrength before = light.fade.value();
      const bool is_new = light.has_target && !std::exchange(light.reported, true);
      if (is_new) light.fade = LightFade(light.target);
      const LightStrength now = policies_[light.policy].advance(light.fade, light.target, seconds);
      if (is_new || now != before) changes_.push_back({*tracker_.entity(handle), handle, now});
      light.busy = keep_all || now != light.target || tracker_.level(handle) % 2 == 1;
      if (light.busy) busy_[kept++] = handle;
    }
    busy_.resize(kept);
    return changes_;
  }

  Tracker<V, Entity> tracker_;
  detail::Array<LightLod> policies_;
  detail::Array<Light> lights_;  ///< By handle index.
  detail::Array<Handle> busy_;
  detail::Array<Change> changes_;
  bool policies_changed_ = false;
};

}  // namespace lodkit
