#pragma once

#include <bit>

#include "planes.hpp"
#include "scenes.hpp"

namespace bench {

/// A recursive walk over one array of boxes, with siblings side by side. A child is tested only against the planes that
/// its parent crosses.
struct PlainTiles {
  struct Box {
    Vec3 middle;
    Vec3 half;
    float error;
    std::uint32_t first_child = 0;
    std::uint32_t child_count = 0;
  };

  static constexpr unsigned all_planes = 0b111111;

  std::vector<Box> boxes;
  std::vector<std::uint32_t> cut;
  float reach_an_error = 0;

  void walk(std::uint32_t index, Vec3 eye, const Planes& planes, unsigned crossed) {
    const auto& [middle, half, error, first_child, child_count] = boxes[index];
    for (unsigned left = crossed; left != 0; left &= left - 1) {
      const auto plane = static_cast<unsigned>(std::countr_zero(left));
      const auto [x, y, z, w] = planes[plane];
      const float height = x * middle.x + y * middle.y + z * middle.z + w;
      const float spread = std::abs(x) * half.x + std::abs(y) * half.y + std::abs(z) * half.z;
      if (height < -spread) return;
      if (height >= spread) crossed &= ~(1U << plane);
    }
    const auto squared_gap = [](float offset, float reach) {
      const float gap = std::max(0.0f, std::abs(offset) - reach);
      return gap * gap;
    };
    const float squared_distance = squared_gap(eye.x - middle.x, half.x) + squared_gap(eye.y - middle.y, half.y) +
                                   squared_gap(eye.z - middle.z, half.z);
    const float reach = error * reach_an_error;
    if (child_count == 0 || squared_distance >= reach * reach) return cut.push_back(index);
    for (std::uint32_t child = 0; child < child_count; ++child) walk(first_child + child, eye, planes, crossed);
  }
};

}  // namespace bench
