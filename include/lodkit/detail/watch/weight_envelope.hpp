#pragma once

#include "../numbers.hpp"

namespace lodkit::detail {

/// From `least` to `most`, inclusive.
struct WeightRange {
  float least = largest_float, most = 0;

  void include(float weight) { *this = {lesser(least, weight), greater(most, weight)}; }
  bool operator==(const WeightRange&) const = default;
};

/// Some bands are right only while the eyes' weights stay in a range, and the wider that is, the more often they wake.
/// This keeps the range exact while nothing zooms, and wide while something does.
class WeightEnvelope {
 public:
  /// It widens by `spread` times each way, until the weights have been steady for `patience` frames.
  WeightEnvelope(float spread, int patience) : spread_(spread), patience_(patience) {}

  /// For a hierarchy's distances: 3 % either way, so that a slow zoom seldom outdates its bands, until detail has been
  /// steady for 8 frames. Both affect only the cost.
  static WeightEnvelope for_detail() { return {1.03f, 8}; }

  [[nodiscard]] const WeightRange& range() const { return range_; }

  /// Call it once a frame. Returns whether the weights left the range, so that bands made for it must be made again.
  bool follow(const WeightRange& weights) {
    const WeightRange before = last_;
    last_ = weights;
    if (weights == before) {
      if (wait_ == 1) range_ = weights;
      if (wait_ > 0) --wait_;
      return false;
    }
    wait_ = patience_;
    if (weights.least >= range_.least && weights.most <= range_.most) return false;
    const float spread = before == WeightRange() ? 1 : spread_;
    range_ = {weights.least / spread, weights.most * spread};
    return true;
  }

 private:
  WeightRange range_;
  WeightRange last_;
  float spread_;
  int patience_;
  int wait_ = 0;
};

}  // namespace lodkit::detail
