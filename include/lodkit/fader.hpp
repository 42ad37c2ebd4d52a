#pragma once

#include <span>
#include <utility>

#include "core/policy.hpp"
#include "detail/containers/dirty_list.hpp"
#include "effects/light_lod.hpp"
#include "tracker.hpp"

namespace lodkit::detail {

/// The ratios between which one strength varies.
struct FadeZone {
  double start;
  double end;
};

inline FadeZone zone_of(const Falloff& falloff, Unit unit) {
  constexpr float widening = 1e-5f;  // A hundred roundings of a float, so that no fraction is left outside.
  constexpr double least_ratio = 1e-15, most_ratio = 1e18;  // Keys lose precision beyond these.
  const bool by_distance = unit == Unit::distance;
  const auto ratio_of = [&](float value) {
    if (by_distance) return double{value};
    return value > 0 ? 1.0 / value : double{infinity};
  };
  const float slack = greater(magnitude(falloff.start()), falloff.end()) * (by_distance ? widening : -widening);
  const double start = ratio_of(falloff.start() - slack);
  const double end = ratio_of(falloff.end() + slack);
  // With the eye inside the bound, a proportion jumps from about 1 to infinity.
  const bool from_the_eye = !by_distance && start < 1;
  return {from_the_eye ? 0 : greater(start, 0.0), end < most_ratio ? greater(end, least_ratio) : double{infinity}};
}

constexpr bool is_fade_zone(Level level) { return level % 2 == 1; }

/// A policy whose odd levels are the stretches in which a light's strengths vary. In the even ones they are constant.
inline Policy fade_zones(const LightLod& light) {
  const Unit unit = light.options().unit;
  FadeZone zones[2]{};
  std::size_t count = 0;
  for (const Falloff& falloff : {light.light_, light.shadow_}) {
    if (falloff.fades()) zones[count++] = zone_of(falloff, unit);
  }
  if (count == 2 && zones[1].start < zones[0].start) std::swap(zones[0], zones[1]);
  if (count == 2 && zones[1].start <= zones[0].end) {
    zones[0].end = greater(zones[0].end, zones[1].end);
    count = 1;
  }
  const double edges[]{zones[0].start, zones[0].end, zones[1].start, zones[1].end};
  return PolicyAccess::from_ratios(metric_of(unit), {edges, 2 * count});
}

}  // namespace lodkit::detail

namespace lodkit {

/// Fades many lights or probes, and reports those whose strength changed. It gives what LightLod gives for each, at a
/// cost that follows how many are fading. Policy ids, stale handles and limits are as in Tracker.
template <class V, class Entity>
class Fader {
 public:
  struct Change {
    Entity entity;
    FaderHandle handle;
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
    policies_changed_ = true;
    return true;
  }

  bool remove_policy(PolicyId id) { return tracker_.remove_policy(id); }

  /// The next update reports it at its full target strength, with no fade.
  template <class Object = Instance<V>>
  FaderHandle add(Entity entity, PolicyId policy, const Object& object) {
    const FaderHandle handle = own(tracker_.add(std::move(entity), policy, object));
    if (!contains(handle)) return handle;
    if (handle.index >= lights_.size()) lights_.resize(handle.index + 1);
    lights_[handle.index] = {.policy = policy.index};
    return handle;
  }

  bool remove(FaderHandle handle) { return tracker_.remove(in_tracker(handle)); }

  template <Vector Center = V>
  bool move(FaderHandle handle, const Center& center) {
    return tracker_.move(in_tracker(handle), center);
  }

  template <class Center = V>
  bool set_instance(FaderHandle handle, const Instance<Center>& instance) {
    return tracker_.set_instance(in_tracker(handle), instance);
  }

  bool set_policy(FaderHandle handle, PolicyId policy) {
    if (!tracker_.set_policy(in_tracker(handle), policy)) return false;
    lights_[handle.index].policy = policy.index;
    wake(handle);
    return true;
  }

  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    tracker_.shift_origin(origin);
  }

  void reserve(std::size_t count) {
    tracker_.reserve(count);
    if (count <= Tracker<V, Entity>::max_objects) lights_.reserve(count);
  }

  /// Removes every light. Policies and memory are kept.
  void clear() { tracker_.clear(); }

  /// As Tracker::shrink_to_fit.
  void shrink_to_fit() {
    tracker_.shrink_to_fit();
    Light removed;
    busy_.keep_if([&](FaderHandle /*handle*/) -> Light& { return removed; },
                  [&](FaderHandle handle) { return contains(handle); });
    busy_.shrink_to_fit();
    lights_.resize(detail::TrackerAccess::engine(tracker_).handles.end());
    lights_.shrink_to_fit();
    changes_.discard();
  }

  /// Finds each light's target, and advances the fades. The list lasts until the next `update` or `advance`.
  /// An invalid view trips the assert hook and changes nothing.
  template <Views T>
  std::span<const Change> update(const T& views, float seconds, const RunOptions& options = {}) & {
    if (!detail::expect_valid(detail::span_of(views))) return {};
    for (const auto& change : tracker_.update(views, options)) wake(own(change.handle));
    if (policies_changed_) {
      for (const auto& item : tracker_.levels()) wake(own(item.handle));
      policies_changed_ = false;
    }
    return step(seconds, [&](FaderHandle handle, Light& light) {
      light.target = policies_[light.policy].strength(views, *tracker_.instance(in_tracker(handle)));
      light.has_target = true;
    });
  }

  /// Advances the fades toward the targets of the last update, for the frames between two ticks.
  std::span<const Change> advance(float seconds) & {
    return step(
        seconds, [](FaderHandle /*handle*/, Light& /*light*/) {}, /*keep_all=*/true);
  }

  /// 0 before the light's first update, and for a stale handle.
  [[nodiscard]] LightStrength strength(FaderHandle handle) const {
    return contains(handle) ? lights_[handle.index].fade.value() : LightStrength();
  }

  [[nodiscard]] std::optional<Entity> entity(FaderHandle handle) const { return tracker_.entity(in_tracker(handle)); }
  [[nodiscard]] std::optional<Instance<Point<real_of<V>>>> instance(FaderHandle handle) const {
    return tracker_.instance(in_tracker(handle));
  }
  [[nodiscard]] bool contains(FaderHandle handle) const { return tracker_.contains(in_tracker(handle)); }
  [[nodiscard]] std::size_t size() const { return tracker_.size(); }

  /// Checks its own records after an update, in one pass over all lights. It is for tests.
  [[nodiscard]] Result<> validate() const {
    for (const auto& item : tracker_.levels()) {
      const Light& light = lights_[item.handle.index];
      if (light.reported && !light.dirty && must_stay_busy(light, item.level))
        return Error{ErrorCode::broken_invariant, "the list of fading lights", item.handle.index};
    }
    return tracker_.validate();
  }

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
    bool dirty = false;
    bool has_target = false;
    bool reported = false;
  };

  static Handle in_tracker(FaderHandle handle) { return {handle.index, handle.generation}; }
  static FaderHandle own(Handle handle) { return {handle.index, handle.generation}; }

  /// Whether its strength can change before the tracker reports it again.
  static bool must_stay_busy(const Light& light, Level zone) {
    return light.fade.value() != light.target || detail::is_fade_zone(zone);
  }

  void wake(FaderHandle handle) { busy_.mark(lights_[handle.index], handle); }

  /// `set_target(handle, light)` runs before each busy light's fade advances.
  std::span<const Change> step(float seconds, const auto& set_target, bool keep_all = false) {
    changes_.clear();
    Light removed;  // A removed light's slot may have a new light, whose flag must stay.
    const auto light_of = [&](FaderHandle handle) -> Light& {
      return contains(handle) ? lights_[handle.index] : removed;
    };
    busy_.keep_if(light_of, [&](FaderHandle handle) {
      if (!contains(handle)) return false;
      Light& light = lights_[handle.index];
      set_target(handle, light);
      const LightStrength before = light.fade.value();
      const bool is_new = light.has_target && !light.reported;
      if (is_new) {
        light.fade = LightFade(light.target);
        light.reported = true;
      }
      const LightStrength now = policies_[light.policy].advance(light.fade, light.target, seconds);
      if (is_new || now != before) changes_.push_back({*entity(handle), handle, now});
      return keep_all || must_stay_busy(light, tracker_.level(in_tracker(handle)));
    });
    return changes_;
  }

  Tracker<V, Entity> tracker_;
  detail::Array<LightLod> policies_;
  detail::Array<Light> lights_;          ///< By handle index.
  detail::DirtyList<FaderHandle> busy_;  ///< Those that are fading, or lie where strength varies.
  detail::Array<Change> changes_;
  bool policies_changed_ = false;
};

}  // namespace lodkit
