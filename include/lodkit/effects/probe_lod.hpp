#pragma once

#include <span>
#include <utility>

#include "light_lod.hpp"

namespace lodkit {

/// By proportion, the first two default to a light's.
struct ProbeOptions {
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
  static Result<ProbeLod> make(ProbeOptions options = {}) {
    const auto light = LightLod::make({off, options.hide, options.fade_range, options.fade_speed, options.unit});
    if (!light) return light.error();
    if (options.blended == 0 || options.blended > ProbeBlend::capacity)
      return Error{ErrorCode::out_of_range, "blended"};
    options.hide = light->options().hide;
    options.fade_range = light->options().fade_range;
    return ProbeLod(options, *light);
  }

  [[nodiscard]] const ProbeOptions& options() const { return options_; }
  /// The same fade as a light whose shadow never fades, for a Fader.
  [[nodiscard]] const LightLod& as_light() const { return light_; }

  [[nodiscard]] float strength_at(float value) const { return light_.light_.at(value); }

  template <Views T, class Object>
  [[nodiscard]] float strength(const T& views, const Object& object) const {
    return strength_at(measure(options_.unit, views, object));
  }

  float advance(Fade& fade, float target, float seconds) const {
    return fade.advance(target, options_.fade_speed, seconds);
  }

  /// The strongest few keep their strengths as weights, scaled down if they sum past 1; of equals, the first wins.
  /// Ambient light makes up the rest of 1, less the part that falls to interiors.
  [[nodiscard]] ProbeBlend blend(std::span<const Probe> overlapping) const {
    ProbeBlend result = strongest_of(overlapping);
    float total = 0;
    float exterior = 0;
    for (const ProbeBlend::Share& share : result) {
      total += share.weight;
      exterior += overlapping[share.index].interior ? 0 : share.weight;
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
  /// It sorts with no branch. A key is a weight's 30 bits, and then an index that counts down.
  [[nodiscard]] LODKIT_INLINE ProbeBlend strongest_of(std::span<const Probe> probes) const {
    constexpr int index_bits = 34;
    constexpr std::uint64_t last_index = (std::uint64_t{1} << index_bits) - 1;
    std::uint64_t strongest[ProbeBlend::capacity]{};
    for (std::size_t index = 0; index < probes.size(); ++index) {
      const auto weight = static_cast<std::uint64_t>(detail::bits(detail::unit_share(probes[index].strength)));
      std::uint64_t key = weight << index_bits | (last_index - index);
      LODKIT_UNROLL
      for (std::uint64_t& kept : strongest) {
        const std::uint64_t weaker = detail::lesser(kept, key);
        kept = detail::greater(kept, key);
        key = weaker;
      }
    }
    ProbeBlend result;
    for (const std::uint64_t key : std::span(strongest, options_.blended)) {
      const auto weight = static_cast<std::int32_t>(key >> index_bits);
      if (weight == 0) break;
      result.shares[result.count] = {static_cast<std::size_t>(last_index - (key & last_index)),
                                     detail::from_bits(weight)};
      ++result.count;
    }
    return result;
  }

  ProbeLod(const ProbeOptions& given, const LightLod& light) : options_(given), light_(light) {}

  ProbeOptions options_;
  LightLod light_;
};

}  // namespace lodkit
