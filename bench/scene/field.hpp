#pragma once

#include <random>

#include "scenes.hpp"

// The models and objects that both sides are given.

namespace bench {

/// Where each of a model's levels ends, in radii, under the usual lens. Past the last an object is hidden.
using Ends = std::vector<float>;

struct Placed {
  Vec3 at;
  float radius;
  std::uint32_t model;
};

/// An object's id is its index.
struct Field {
  std::vector<Ends> models;
  std::vector<Placed> objects;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(static_cast<std::uint32_t>(seed)) {}

  float between(float low, float high) { return std::uniform_real_distribution<float>(low, high)(engine_); }
  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
  bool one_in(std::size_t count) { return below(count) == 0; }

  /// Low numbers come up far more often, as a game's commonest models do.
  std::uint32_t skewed_below(std::size_t count) {
    return static_cast<std::uint32_t>(std::pow(between(0, 0.999f), 3.0f) * static_cast<float>(count));
  }

 private:
  std::mt19937 engine_;
};

/// Models of three to six levels, hidden at about `hide` radii. Each level ends about twice as far out as the one
/// before, as a simplifier's errors give.
inline std::vector<Ends> own_policies(std::size_t count, float hide, Dice& dice) {
  std::vector<Ends> models(count);
  for (Ends& ends : models) {
    ends.push_back(hide * dice.between(0.8f, 1.2f));
    const std::size_t level_count = 3 + dice.below(4);
    while (ends.size() < level_count) ends.insert(ends.begin(), ends.front() * dice.between(0.4f, 0.6f));
  }
  return models;
}

/// The sides of the two squares that a million props are scattered in.
inline constexpr float open_side = 8000, dense_side = 2000;

/// Gives each prop one of `model_count` models, which are hidden at about 1,000 radii.
inline Field field_of(const std::vector<Prop>& props, std::size_t model_count = 300) {
  Dice dice(settings.seed + 1);
  Field field{own_policies(model_count, 1000, dice), {}};
  for (const Prop& prop : props) field.objects.push_back({prop.position, prop.radius, dice.skewed_below(model_count)});
  return field;
}

inline Field million_props(float side, std::size_t model_count = 300) {
  return field_of(scatter(scaled(1'000'000), side), model_count);
}

}  // namespace bench
