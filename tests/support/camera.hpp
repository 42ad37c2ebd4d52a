#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/policy_model.hpp"

namespace testing {

/// Views that keep changing their habits: still, creeping, driving, jittering, zooming, teleporting, cutting.
template <class V>
class RestlessCamera {
 public:
  std::vector<lodkit::View<V>> views;
  V middle;

  RestlessCamera(Random& random, V start)
      : views{lodkit::perspective(start, lodkit::degrees(60))}, middle(start), random_(random) {}

  void step() {
    if (random_.chance(0.02)) change_habit();
    if (random_.chance(0.02)) cut();
    for (auto& view : views) {
      view.eye += jitter_ ? random_.point<V>(glm::length(velocity_)) : velocity_;
      view.detail = std::clamp(view.detail * zoom_, 0.05f, 5.0f);
      if (glm::distance(view.eye, middle) > 400) view.eye = middle;
      if (!narrowing_) continue;
      const double half = view.lens.half_height() * 0.998;
      view.lens = view.lens.is_orthographic() ? lodkit::Lens::orthographic(2 * half)
                                              : lodkit::Lens::perspective(lodkit::radians(2 * std::atan(half)));
    }
  }

  void shift_origin(V origin) {
    middle -= origin;
    for (auto& view : views) view.eye -= origin;
  }

 private:
  void change_habit() {
    velocity_ = random_.point<V>(random_.one_of({0.0, 1e-4, 0.01, 0.1, 0.1, 1.0, 10.0, 200.0}));
    zoom_ = random_.one_of({1.0f, 1.0f, 1.0f, 1.0000001f, 1.0005f, 0.9995f, 1.01f, 0.99f});
    jitter_ = random_.chance(0.2);
    narrowing_ = random_.chance(0.15);
  }

  void cut() {
    const std::size_t count = random_.one_of<std::size_t>({1, 1, 1, 1, 1, 1, 2, 2, 5, 0});
    const bool keep_first = !views.empty() && random_.chance(0.3);
    views.resize(count);
    for (std::size_t i = keep_first ? 1 : 0; i < count; ++i) views[i] = random_view(random_, middle);
    if (count > 0 && random_.chance(0.05)) views[0].lens = lodkit::Lens::perspective(lodkit::radians(1e-30));
  }

  Random& random_;
  V velocity_{0.1, 0, 0};
  float zoom_ = 1;
  bool jitter_ = false, narrowing_ = false;
};

}  // namespace testing
