#pragma once

#include <span>

#include "light.hpp"

namespace lodkit {

struct ProbeSettings {
  float hide = 80;       ///< Where the probe is gone, or `off`.
  float fade_range = 5;  ///< How long before that it starts to fade; 0 or `off` is a step.
  float fade_speed = 1;  ///< Whole fades a second.
  Unit unit = Unit::distance;
  std::size_t blended = 2;  ///< How many overlapping probes count, from 1 to 4. The add-on offers 2 and 4.
};

/// One of the probes that overlap at some point.
struct Probe {
  float strength = 0;
  bool interior = false;  ///< Ambient light does not make up for what it loses.
};

struct ProbeBlend {
  static constexpr std::size_t capacity = 4;

  struct Share {
    std::size_t index;  ///< Into the list that was blended.
    float weight;
  };

  Share shares[capacity]{};  ///< Strongest first.
  std::size_t count = 0;
  float ambient = 1;

  [[nodiscard]] constexpr const Share* begin() const { return shares; }
  [[nodiscard]] constexpr const Share* end() const { return shares + count; }
};

/// Fades a global-illumination probe with distance, and blends those that overlap.
class ProbeLod {
 public:
  static Result<ProbeLod> make(const ProbeSettings& settings = {}) {
    const auto light = LightLod::make({off, settings.hide, settings.fade_range, settings.fade_speed, settings.unit});
    if (!light) return light.error();
    if (settings.blended == 0 || settings.blended > ProbeBlend::capacity)
      return Error{ErrorCode::out_of_range, "blended"};
    return ProbeLod(settings, *light);
  }

  [[nodiscard]] const ProbeSettings& settings() const { return settings_; }
  /// The same fade as a light whose shadow never fades, for a Fader.
  [[nodiscard]] const LightLod& as_light() const { return light_; }

  [[nodiscard]] float strength_at(float value) const { return light_.light_falloff().at(value); }

  template <Views T, class Object>
  [[nodiscard]] float strength(const T& views, const Object& object) const {
    return strength_at(measure(settings_.unit, views, object));
  }

  float advance(Fade& fade, float target, float seconds) const {
    return fade.advance(target, settings_.fade_speed, seconds);
  }

  /// The strongest few keep their strengths as weights, scaled down if they sum past 1; of equals, the first wins.
  /// Ambient light makes up the rest of 1, less the part that falls to interiors.
  [[nodiscard]] ProbeBlend blend(std::span<const Probe> overlapping) const {
    ProbeBlend result;
    for (std::size_t index = 0; index < overlapping.size(); ++index) {
      const float weight = Fade(overlapping[index].strength).value();
      if (weight > 0) insert(result, {index, weight});
    }
    float total = 0, exterior = 0;
    for (const ProbeBlend::Share& share : result) {
      total += share.weight;
      if (!overlapping[share.index].interior) exterior += share.weight;
    }
    if (total >= 1) {
      for (std::size_t i = 0; i < result.count; ++i) result.shares[i].weight /= total;
      result.ambient = 0;
    } else if (total > 0) {
      result.ambient = (1 - total) * (exterior / total);
    } else if (!overlapping.empty()) {
      // An interior that has faded out stays dark.
      for (const Probe& probe : overlapping) exterior += probe.interior ? 0.0f : 1.0f;
      result.ambient = exterior / static_cast<float>(overlapping.size());
    }
    return result;
  }

 private:
  ProbeLod(const ProbeSettings& given, const LightLod& light) : settings_(given), light_(light) {}

  void insert(ProbeBlend& blend, ProbeBlend::Share share) const {
    std::size_t place = blend.count;
    if (place < settings_.blended) {
      ++blend.count;
    } else if (share.weight <= blend.shares[--place].weight) {
      return;
    }
    for (; place > 0 && blend.shares[place - 1].weight < share.weight; --place)
      blend.shares[place] = blend.shares[place - 1];
    blend.shares[place] = share;
  }

  ProbeSettings settings_;
  LightLod light_;
};

}  // namespace lodkit
