#include "selection.hpp"

#include "baselines/branch_free.hpp"

namespace bench {
namespace {

/// Touches each cache line once, which is the least that any method must do.
void read_all(std::span<const std::byte> bytes) {
  std::byte sum{};
  for (std::size_t at = 0; at < bytes.size(); at += 64) sum ^= bytes[at];
  benchmark::DoNotOptimize(sum);
}

template <class Scene>
void run_scene(std::size_t count, double target) {
  const Scene scene(count);
  const Flight eye(selection_side, 0.5);
  const auto plain = Scene::policy(0), sticky = Scene::policy(0.04f);
  std::vector<lodkit::Level> ours(count, lodkit::no_level), held = ours, theirs = ours;
  const auto times = race(Round::for_items(count),
                          {[&](int frame) { scene.select(plain, eye(frame), ours); },
                           [&](int frame) { branch_free(scene.items, eye(frame), selection_switches, theirs.data()); },
                           [&](int frame) { scene.select(sticky, eye(frame), held); },
                           [&](int /*frame*/) { read_all(std::as_bytes(std::span(scene.items))); }},
                          [&] { return nearly_same(ours, theirs); });
  const std::string name = sized(std::string("select_all ") + Scene::name, count);
  report(name, times[0].mean, "branch-free loop", times[1].mean, target);
  report(name + ", the limit", times[0].mean, "reading the input", times[3].mean, no_target);
  report_limit(name + ", hysteresis", times[2].mean / times[0].mean, "x", 1.5);
}

const bool registered = workload("selection", [] {
  run_scene<Vectors>(1000, 3);
  run_scene<Vectors>(scaled(1'000'000), 4);
  run_scene<Structs>(1000, 3);
  run_scene<Structs>(scaled(1'000'000), 1.5);
});

}  // namespace
}  // namespace bench
