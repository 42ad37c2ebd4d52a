#pragma once

#include "scenes.hpp"

namespace bench {

/// Where levels switch in the tracker's scenes, in radii.
inline constexpr float switch_radii[4] = {60, 150, 400, 1000};

/// The branch-free loop over every object, plus a list of changes.
struct Sweep {
  struct Object {
    Vec3 at;
    float radius;
  };
  struct Change {
    std::uint32_t index;
    std::uint8_t from, to;
  };

  std::vector<Object> objects;
  std::vector<std::uint8_t> levels;
  std::vector<Change> changes;

  explicit Sweep(const std::vector<Prop>& props) : levels(props.size(), lodkit::no_level) {
    for (const Prop& prop : props) objects.push_back({prop.position, prop.radius});
  }

  void set(std::size_t i, std::uint8_t to) {
    if (to == levels[i]) return;
    changes.push_back({static_cast<std::uint32_t>(i), levels[i], to});
    levels[i] = to;
  }

  /// Aligned, because its speed otherwise varies by a third with where the linker puts it.
  [[gnu::noinline, gnu::aligned(64)]] void update(Vec3 eye, float detail = 1) {
    changes.clear();
    float t[4];
    for (int k = 0; k < 4; ++k) t[k] = switch_radii[k] * switch_radii[k] * detail * detail;
    const Object* o = objects.data();
    for (std::size_t i = 0, n = objects.size(); i < n; ++i) {
      const float x = o[i].at.x - eye.x, y = o[i].at.y - eye.y, z = o[i].at.z - eye.z;
      const float d = x * x + y * y + z * z, r = o[i].radius * o[i].radius;
      set(i, static_cast<std::uint8_t>((d >= t[0] * r) + (d >= t[1] * r) + (d >= t[2] * r) + (d >= t[3] * r)));
    }
  }
};

/// Unity's former method at its best: objects in Morton order, 128 to a chunk, and each chunk skipped until the eye has
/// travelled its nearest object's distance from a switch.
struct ChunkSkip : Sweep {
  std::vector<float> slack = std::vector<float>(objects.size() / 128 + 1, 0.0f);
  Vec3 last{};

  ChunkSkip(std::vector<Prop>& props, float side) : Sweep(sort_in_space(props, side)) {}

  [[gnu::noinline]] void update(Vec3 eye) {
    changes.clear();
    const auto moved =
        static_cast<float>(std::hypot(double{eye.x} - last.x, double{eye.y} - last.y, double{eye.z} - last.z));
    last = eye;
    for (std::size_t c = 0; c < slack.size(); ++c) {
      if ((slack[c] -= moved) > 0) continue;
      float least = 1e30f;
      for (std::size_t i = c * 128, end = std::min(objects.size(), i + 128); i < end; ++i) {
        const Object o = objects[i];
        const float x = o.at.x - eye.x, y = o.at.y - eye.y, z = o.at.z - eye.z, d = std::sqrt(x * x + y * y + z * z);
        float gap = 1e30f;
        int to = 0;
        for (const float t : switch_radii) {
          to += d >= t * o.radius;
          gap = std::min(gap, std::abs(d - t * o.radius));
        }
        least = std::min(least, gap);
        set(i, static_cast<std::uint8_t>(to));
      }
      slack[c] = least;
    }
  }

 private:
  static const std::vector<Prop>& sort_in_space(std::vector<Prop>& props, float side) {
    std::vector<std::pair<std::uint32_t, Prop>> keyed;
    for (const Prop& prop : props) {
      const auto x = static_cast<std::uint32_t>(prop.position.x / side * 32767);
      const auto z = static_cast<std::uint32_t>(prop.position.z / side * 32767);
      std::uint32_t key = 0;
      for (int b = 0; b < 15; ++b) key |= (x >> b & 1) << 2 * b | (z >> b & 1) << (2 * b + 1);
      keyed.emplace_back(key, prop);
    }
    std::sort(keyed.begin(), keyed.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t i = 0; i < props.size(); ++i) props[i] = keyed[i].second;
    return props;
  }
};

}  // namespace bench
