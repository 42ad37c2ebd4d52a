#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <lodkit/range.hpp>
#include <lodkit/screen.hpp>

#include "support/random.hpp"

namespace testing {

/// The rules of range and screen policies, stated plainly and in double.
struct PolicyModel {
  static constexpr double infinite = std::numeric_limits<double>::infinity();

  bool screen = false;
  std::vector<float> steps{};
  std::vector<lodkit::Extent> extents{};
  lodkit::RangeOptions options{};

  [[nodiscard]] lodkit::RangeLod range() const {
    return extents.empty() ? *lodkit::RangeLod::from_switches(steps, options)
                           : *lodkit::RangeLod::from_extents(extents, options);
  }

  [[nodiscard]] lodkit::Policy policy() const {
    if (!screen) return range();
    return *lodkit::ScreenLod::from_proportions(steps,
                                                {options.hysteresis, options.hide, options.unload, options.finest});
  }

  /// A distance, or 1 / proportion.
  [[nodiscard]] double edge(float step) const { return screen ? 1.0 / step : step; }

  [[nodiscard]] std::vector<double> edges() const {
    std::vector<double> all{0};
    for (const float step : steps) all.push_back(edge(step));
    for (const float step : {options.hide, options.unload}) all.push_back(edge(step));
    for (const lodkit::Extent& extent : extents) all.insert(all.end(), {extent.near_distance, extent.far_distance});
    std::erase_if(all, [](double value) { return value < 0; });
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

  [[nodiscard]] bool reaches(double ratio, float step) const { return step != lodkit::off && ratio >= edge(step); }

  [[nodiscard]] std::size_t coarseness(lodkit::Level level) const {
    if (level >= extents.size()) return level;
    const auto order = [&](std::size_t child) { return std::pair(extents[child].near_distance, child); };
    std::size_t finer = 0;
    for (std::size_t other = 0; other < extents.size(); ++other) finer += order(other) < order(level) ? 1U : 0U;
    return finer;
  }

  /// The finest level in use that `finest` permits, or `hidden` if there is none.
  [[nodiscard]] lodkit::Level stand_in() const {
    lodkit::Level best = lodkit::hidden;
    const auto offer = [&](lodkit::Level level) {
      if (coarseness(level) >= options.finest && coarseness(level) < coarseness(best)) best = level;
    };
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i] != lodkit::off) offer(static_cast<lodkit::Level>(i + 1));
    }
    for (const lodkit::Extent& extent : extents) {
      offer(listed_level(extent.near_distance));
      offer(listed_level(extent.far_distance));
    }
    return best;
  }

  [[nodiscard]] lodkit::Level plain_level(double ratio) const {
    if (reaches(ratio, options.unload)) return lodkit::unloaded;
    if (reaches(ratio, options.hide)) return lodkit::hidden;
    const lodkit::Level listed = listed_level(ratio);
    return coarseness(listed) < options.finest ? stand_in() : listed;
  }

  /// By the steps or extents alone.
  [[nodiscard]] lodkit::Level listed_level(double ratio) const {
    for (std::size_t i = extents.size(); i-- > 0;) {
      if (ratio >= extents[i].near_distance && ratio < extents[i].far_distance) return static_cast<lodkit::Level>(i);
    }
    for (std::size_t i = steps.size(); i-- > 0;) {
      if (reaches(ratio, steps[i])) return static_cast<lodkit::Level>(i + 1);
    }
    return extents.empty() ? 0 : lodkit::hidden;
  }

  [[nodiscard]] lodkit::Level level(double ratio, lodkit::Level previous) const {
    const std::vector<double> starts = edges();
    for (std::size_t i = 0; i < starts.size(); ++i) {
      const double end = i + 1 < starts.size() ? starts[i + 1] : infinite;
      const bool inside = ratio >= starts[i] * (1.0 - options.hysteresis) && ratio < end * (1.0 + options.hysteresis);
      if (inside && plain_level(starts[i]) == previous) return previous;
    }
    return plain_level(ratio);
  }

  template <class Eye, class V>
  [[nodiscard]] double ratio(const lodkit::View<Eye>& view, const lodkit::Instance<V>& object) const {
    const double d = glm::distance(glm::dvec3(view.eye), glm::dvec3(object.center)), radius = std::abs(object.radius);
    if (!std::isfinite(d) || std::isnan(radius) || !(object.detail > 0)) return infinite;
    const double detail = double{view.detail} * object.detail, half_height = view.lens.half_height();
    if (screen && view.lens.is_orthographic()) return radius == 0 ? 0 : half_height / radius / detail;
    if (screen) return radius == 0 || d < radius ? 0 : d * half_height / radius / detail;
    const double reference = options.reference_fov.in_radians();
    const double zoom = reference > 0 && !view.lens.is_orthographic() ? std::tan(reference / 2) / half_height : 1;
    return (options.to_surface ? std::max(d - radius, 0.0) : d) / detail / zoom;
  }

  /// Whether the rules give `actual` at this ratio or within float's rounding of it.
  template <class Eye, class V>
  [[nodiscard]] bool allows(lodkit::Level actual, const std::vector<lodkit::View<Eye>>& views,
                            const lodkit::Instance<V>& object, lodkit::Level previous) const {
    double nearest = infinite;
    for (const auto& view : views) nearest = std::min(nearest, ratio(view, object));
    const double error = options.to_surface ? 1e-4 : 1e-6;
    return actual == level(nearest, previous) || actual == level(nearest * (1 - error), previous) ||
           actual == level(nearest * (1 + error), previous);
  }
};

/// Any kind of table, with its thresholds between about 1 and 400.
inline PolicyModel random_policy(Random& random) {
  PolicyModel model{.screen = random.chance(0.4)};
  const auto distance = [&] {
    return random.chance(0.3) ? 50 * std::round(random.between(1, 8)) : random.between(1, 400);
  };
  const auto step_at = [&](float edge) { return model.screen ? 1 / edge : edge; };
  const std::size_t count = random.one_of<std::size_t>({0, 1, 2, 3, 4, 4, 7, 12, 31});
  if (!model.screen && random.chance(0.4)) {
    for (std::size_t i = 0; i <= count; ++i) {
      const float a = random.chance(0.2) ? 0 : distance();
      const float b = random.chance(0.1) ? std::numeric_limits<float>::max() : distance();
      model.extents.push_back({std::min(a, b), std::max(a, b)});
    }
  } else {
    model.steps.resize(count);
    std::generate(model.steps.begin(), model.steps.end(), distance);
    std::sort(model.steps.begin(), model.steps.end());
    for (float& step : model.steps) step = random.chance(0.1) ? lodkit::off : step_at(step);
  }
  model.options.hysteresis = random.one_of({0.0f, 0.0f, 0.04f, 0.3f, 0.9f});
  if (random.chance(0.4)) model.options.hide = step_at(distance());
  if (random.chance(0.3)) model.options.unload = step_at(distance());
  model.options.to_surface = !model.screen && random.chance(0.25);
  if (!model.screen && random.chance(0.25)) model.options.reference_fov = lodkit::degrees(random.between(30, 100));
  if (random.chance(0.25)) model.options.finest = static_cast<lodkit::Level>(random.below(count + 1));
  if (model.stand_in() == lodkit::hidden) model.options.finest = 0;
  return model;
}

template <class V>
lodkit::View<V> random_view(Random& random, V middle) {
  const V eye = middle + random.point<V>(100);
  auto view = random.chance(0.2) ? lodkit::orthographic(eye, random.between(1, 400))
                                 : lodkit::perspective(eye, lodkit::degrees(random.between(10, 170)));
  if (random.chance(0.5)) view.detail = random.between(0.1, 3);
  return view;
}

/// `odd_share` of them hold a value that is zero, negative, extreme or not finite.
template <class V>
lodkit::Instance<V> random_instance(Random& random, V middle, double odd_share) {
  using Limits = std::numeric_limits<float>;
  lodkit::Instance<V> object{middle + random.point<V>(300), random.between(0.2, random.chance(0.1) ? 150 : 3)};
  if (random.chance(0.5)) object.detail = random.between(0.2, 2);
  if (!random.chance(odd_share)) return object;
  const float odd = random.one_of({0.0f, 2.0f, 1e-30f, 1e19f, 1e30f, Limits::infinity(), Limits::quiet_NaN()}) *
                    random.one_of({1.0f, -1.0f});
  switch (random.below(3)) {
    case 0: object.center[static_cast<int>(random.below(3))] = odd; break;
    case 1: object.radius = odd; break;
    default: object.detail = odd;
  }
  return object;
}

/// Moves an object to within rounding of a threshold, where a fused or reordered sum would change its level.
template <class Eye, class V>
void move_to_an_edge(lodkit::Instance<V>& object, const PolicyModel& model, const lodkit::View<Eye>& view,
                     Random& random) {
  const std::vector<double> edges = model.edges();
  const double edge =
      edges[random.below(edges.size())] * (1 + random.one_of({-1.0, 0.0, 1.0}) * model.options.hysteresis);
  const double stretch = edge / model.ratio(view, object);
  if (stretch < 1e3)
    object.center = glm::dvec3(view.eye) + (glm::dvec3(object.center) - glm::dvec3(view.eye)) * stretch;
}

}  // namespace testing
