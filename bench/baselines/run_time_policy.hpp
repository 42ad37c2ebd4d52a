#pragma once

#include <vector>

#include "plain_policy.hpp"

namespace bench {

/// The branch-free loop for a table that comes from a file: its length and its hysteresis are known only at run time.
/// Levels are in order of distance, and there is one view with the usual lens.
template <Kind Of>
class RunTimePolicy {
 public:
  RunTimePolicy(std::span<const float> switches, float hysteresis) : has_hysteresis_(hysteresis > 0) {
    hold_from_.push_back(0);
    for (const float at : switches) {
      starts_.push_back(at * at);
      hold_from_.push_back(at * at * (1 - hysteresis) * (1 - hysteresis));
      hold_until_.push_back(at * at * (1 + hysteresis) * (1 + hysteresis));
    }
    hold_until_.push_back(INFINITY);
  }

  [[gnu::always_inline]] lodkit::Level select(const lodkit::View<Vec3>& view, const Prop& prop,
                                              lodkit::Level previous) const {
    const float x = prop.position.x - view.eye.x, y = prop.position.y - view.eye.y, z = prop.position.z - view.eye.z;
    const float distance = Of == Kind::screen && prop.radius == 0 ? -1 : x * x + y * y + z * z;
    const float scale = view.detail * view.detail * (Of == Kind::screen ? prop.radius * prop.radius : 1);
    std::size_t level = 0;
    if (starts_.size() <= longest_to_scan) {
      for (const float start : starts_) level += distance >= start * scale;
    } else {
      for (std::size_t length = starts_.size() + 1; length > 1; length -= length / 2) {
        level += length / 2 * (distance >= starts_[level + length / 2 - 1] * scale);
      }
    }
    const bool holds = has_hysteresis_ && level != previous && previous < hold_from_.size() &&
                       distance >= hold_from_[previous] * scale && distance < hold_until_[previous] * scale;
    return holds ? previous : static_cast<lodkit::Level>(level);
  }

 private:
  static constexpr std::size_t longest_to_scan = 8;  ///< A longer table gets a binary search.

  std::vector<float> starts_, hold_from_, hold_until_;  ///< Squared.
  bool has_hysteresis_;
};

}  // namespace bench
