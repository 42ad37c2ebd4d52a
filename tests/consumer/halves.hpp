#pragma once

#include <vector>

#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>
#include <lodkit/tracker.hpp>

using Vec = lodkit::Point<float>;

/// What two files with different flags hand to each other.
struct Shared {
  lodkit::RangeLod range = *lodkit::RangeLod::from_switches({50, 100, 200});
  lodkit::Tracker<Vec, int> tracker;
  std::vector<lodkit::Handle> handles;
  std::vector<Vec> positions;
};

/// Whether object i, at i + 0.5 along x, has the right level in the tracker and from `select_all`. Each file has a
/// copy.
[[maybe_unused]] static bool decides_rightly(Shared& shared, float eye) {
  const auto view = lodkit::perspective(Vec{eye, 0, 0}, lodkit::degrees(60));
  std::vector<lodkit::Level> levels(shared.positions.size(), lodkit::no_level);
  lodkit::select_all(shared.range, view, shared.positions, levels);
  shared.tracker.update(view);
  bool right = true;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const float distance = shared.positions[i].x - eye;
    const int expected = int{distance > 50} + int{distance > 100} + int{distance > 200};
    right = right && levels[i] == expected && shared.tracker.level(shared.handles[i]) == expected;
  }
  return right;
}

bool fast_half_decides_rightly(Shared& shared, float eye);
