#include "halves.hpp"

int main() {
  Shared shared;
  const lodkit::PolicyId policy = shared.tracker.add_policy(shared.range);
  for (int i = 0; i < 300; ++i) {
    shared.positions.emplace_back(static_cast<float>(i) + 0.5f, 0.0f, 0.0f);
    shared.handles.push_back(shared.tracker.add(i, policy, shared.positions.back()));
  }
  for (int step = 0; step < 100; ++step) {
    const auto decides = step % 2 == 0 ? decides_rightly : fast_half_decides_rightly;
    if (!decides(shared, static_cast<float>(-step))) return 1;
  }
}
