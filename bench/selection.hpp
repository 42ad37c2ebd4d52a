#pragma once

#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>

#include "scenes.hpp"

// The two stateless workloads. Their switches give each level about an equal share.

namespace bench {

inline constexpr float selection_side = 1000;
inline constexpr float selection_switches[4] = {250, 375, 490, 640};

/// A range policy over an array of 12-byte vectors.
struct Vectors {
  static constexpr const char* name = "vectors";
  std::vector<Vec3> items;

  explicit Vectors(std::size_t count) {
    for (const Prop& prop : scatter(count, selection_side)) items.push_back(prop.position);
  }
  static lodkit::RangeLod policy(float hysteresis) {
    return *lodkit::RangeLod::from_switches(selection_switches, {.hysteresis = hysteresis});
  }
  void select(const lodkit::RangeLod& range, Vec3 eye, std::vector<lodkit::Level>& levels) const {
    lodkit::select_all(range, view_at(eye), items, levels);
  }
  [[nodiscard]] lodkit::Instance<Vec3> instance(std::size_t i) const { return {items[i], 1}; }
};

/// A screen policy over 32-byte structs, through a projection.
struct Structs {
  static constexpr const char* name = "structs";
  std::vector<Prop> items;

  explicit Structs(std::size_t count) : items(scatter(count, selection_side)) {}
  static lodkit::ScreenLod policy(float hysteresis) { return screen_policy(selection_switches, hysteresis); }
  void select(const lodkit::ScreenLod& screen, Vec3 eye, std::vector<lodkit::Level>& levels) const {
    lodkit::select_all(screen, view_at(eye), items, levels, [](const Prop& prop) {
      return lodkit::Instance{prop.position, prop.radius};
    });
  }
  [[nodiscard]] lodkit::Instance<Vec3> instance(std::size_t i) const { return {items[i].position, items[i].radius}; }
};

}  // namespace bench
