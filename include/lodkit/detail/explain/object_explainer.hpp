#pragma once

#include "../../explain/explanation.hpp"
#include "../../scene.hpp"
#include "../../tracker.hpp"

namespace lodkit::detail {

struct TrackerExplainer {
  template <class V, class Entity>
  static Explanation explain(const Tracker<V, Entity>& tracker, Handle handle) {
    if (tracker.level(handle) == no_level) return {};
    const auto& table = TrackerAccess::engine(tracker);
    const auto& record = table.objects[handle.index];
    const Level forced = table.has_level(record, record.forced) ? record.forced : no_level;
    return explain(table.policies[record.policy], table.policies.views(), *tracker.instance(handle), record.level,
                   forced);
  }

  /// `previous` is the level that hysteresis may hold.
  static Explanation explain(const TrackedPolicy& policy, const auto& views, const auto& object, Level previous,
                             Level forced) {
    const Key key = key_of(policy.metric(), views, object);
    const auto& run = policy.run_at(key, previous);

    Explanation why{.reason = Reason::thresholds, .level = run.level, .wanted = run.level};
    if (run.level != policy.run_at(key, no_level).level) why.reason = Reason::hysteresis;
    if (key == infinitely_far) why.reason = Reason::infinitely_far;
    for (const auto& view : views) {
      if (key != infinitely_far && key_of(policy.metric(), std::span(&view, 1), object) == key)
        measure(why, policy.metric(), run, view, object);
    }
    if (forced != no_level) {
      why.level = forced;
      why.reason = Reason::forced;
      why.eye_travel = infinity;
    }
    return why;
  }

 private:
  /// Turns the run's ratios back into distances from this eye, and those into the policy's unit.
  template <class S>
  static void measure(Explanation& why, const Metric& metric, const TrackedPolicy::HeldRun& run,
                      const View<Point<S>>& view, const Instance<Point<S>>& object) {
    const double distance = length(Point<double>(object.center) - view.eye);
    const double radius = magnitude(object.radius);
    const bool on_screen = metric.measure == Measure::on_screen;
    const bool flat = on_screen && view.lens.is_orthographic();
    const double scale = double{ViewScale(metric, view).scale} * object.detail * (on_screen ? radius : 1);
    const double pad = metric.measure == Measure::to_surface ? radius : 0;
    double low = run.ratios.low > 0 ? run.ratios.low * scale + pad : 0;
    double high = run.hold_until >= first_huge_key ? double{infinity} : run.ratios.high * scale + pad;
    if (on_screen && !flat) {
      if (distance < radius || radius == 0) why.reason = Reason::inside_bound;
      low = low > 0 ? greater(low, radius) : 0;
      high = radius == 0 ? double{infinity} : greater(high, radius);
    }

    const auto in_unit = [&](double at) {
      if (!on_screen) return narrowed(at);
      return at == 0 ? infinity : narrowed(radius / (at * (flat ? 1 : view.lens.half_height())));
    };
    why.unit = unit_of(metric);
    why.value = in_unit(flat ? view.lens.half_height() : distance);
    why.near_threshold = in_unit(low);
    why.far_threshold = in_unit(high);
    const double travel = low > 0 ? lesser(distance - low, high - distance) : high - distance;
    why.eye_travel = flat ? infinity : narrowed(greater(travel, 0.0));
  }
};

/// As the finest of the passes from `first_pass` to `last_pass` that has it.
template <class V, class Entity>
Explanation explain_in_scene(const Scene<V, Entity>& scene, SceneHandle handle, std::size_t first_pass,
                             std::size_t last_pass) {
  if (!scene.contains(handle)) return {};
  const auto& engine = SceneAccess::engine(scene);
  if (engine.store.is_waiting(handle.index)) return {};
  const auto object = engine.store.object(handle.index);
  const LastLevels last = engine.levels_of(object);

  TrackedPolicy policy(SceneAccess::allocator(scene));
  policy.assign(engine.models.policy_of(object.model));
  Explanation why = TrackerExplainer::explain(policy, engine.cameras.views(), object.instance,
                                              engine.models[object.model].remembered(last.wanted),
                                              engine.store.settings_of(handle.index).forced);
  if (!is_drawn(why.level)) return why;

  std::optional<int> coarser;
  bool is_in_frustum = false;
  for (std::size_t index = first_pass; index <= last_pass && index < engine.cameras.passes.size(); ++index) {
    const Pass& pass = engine.cameras.passes[index];
    is_in_frustum = is_in_frustum || !pass.frustum.culls(object.instance);
    if (engine.is_in_pass(handle.index, index)) coarser = lesser(pass.coarser, coarser.value_or(pass.coarser));
  }
  if (!coarser || !is_drawn(last.wanted)) {
    why.reason = is_in_frustum ? Reason::occluded : Reason::culled;
    why.level = hidden;
    return why;
  }
  const Level asked = engine.models.coarser(object.model, last.granted, *coarser);
  if (last.granted != why.level) why.reason = Reason::budget;
  if (asked != last.granted) why.reason = Reason::coarser_pass;
  why.level = engine.models.drawn_in_pass(object.model, last.shown, last.granted, *coarser);
  if (why.level != asked) why.reason = Reason::not_resident;
  return why;
}

}  // namespace lodkit::detail
