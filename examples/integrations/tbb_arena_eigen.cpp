// oneTBB as the executor, a std::pmr arena as the allocator, and Eigen's vectors.

#include <memory_resource>
#include <vector>

#include <oneapi/tbb/parallel_for.h>
#include <Eigen/Core>
#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>
#include <lodkit/tracker.hpp>

int main() {
  const auto on_tbb = [](std::size_t count, lodkit::Job job) { tbb::parallel_for(std::size_t{0}, count, job); };
  std::vector<std::byte> memory(std::size_t{64} << 20);
  std::pmr::monotonic_buffer_resource arena(memory.data(), memory.size(), std::pmr::null_memory_resource());

  if (!lodkit::Instance<Eigen::Vector3f>().center.isZero()) return 1;

  const auto range = *lodkit::RangeLod::from_switches({50, 100, 200});
  std::vector<Eigen::Vector3f> trees(200'000);
  lodkit::Tracker<Eigen::Vector3f, std::size_t> tracker(&arena);
  tracker.reserve(trees.size());  // An arena never takes back the blocks that growth would leave behind.
  const auto policy = tracker.add_policy(range);
  for (std::size_t i = 0; i < trees.size(); ++i) {
    trees[i] = 300 * Eigen::Vector3f::Random();
    tracker.add(i, policy, trees[i]);
  }

  std::vector<lodkit::Level> tracked(trees.size(), lodkit::no_level), swept = tracked;
  for (int frame = 0; frame < 100; ++frame) {
    const auto view = lodkit::perspective(Eigen::Vector3f(static_cast<float>(frame), 0, 2), lodkit::degrees(60));
    for (const auto& change : tracker.update(view, {.executor = on_tbb})) tracked[change.entity] = change.to;
    lodkit::select_all(range, view, trees, swept, {.executor = on_tbb});
    if (tracked != swept) return 1;
  }
}
