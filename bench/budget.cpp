#include <lodkit/budget.hpp>

#include "baselines/sweep.hpp"

namespace bench {
namespace {

constexpr double costs[]{4000, 1000, 250, 60, 12};

/// The usual method: score everything, sort it, and give each its wanted level until the budget is spent.
struct SortAll {
  Sweep sweep;
  std::vector<std::pair<float, std::uint32_t>> scored{};
  std::vector<lodkit::Level> levels = sweep.levels;

  [[gnu::noinline]] void update(Vec3 eye, double limit) {
    sweep.update(eye);
    scored.clear();
    for (std::uint32_t i = 0; i < levels.size(); ++i)
      scored.emplace_back(distance(sweep.objects[i].at, eye) / sweep.objects[i].radius, i);
    std::sort(scored.begin(), scored.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    double room = limit - costs[4] * static_cast<double>(levels.size());
    for (const auto& [ratio, i] : scored) {
      room -= costs[sweep.levels[i]] - costs[4];
      levels[i] = room >= 0 ? sweep.levels[i] : 4;
    }
  }

  /// Triangles above the coarsest level, each weighted by its object's size on screen.
  [[nodiscard]] double detail_of(const std::vector<lodkit::Level>& chosen) const {
    double sum = 0;
    for (const auto& [ratio, i] : scored) sum += (costs[chosen[i]] - costs[4]) / ratio;
    return sum;
  }
};

void budgeted(std::size_t count) {
  for (const auto& [scene, side] : {std::pair{"open", 8000.0f}, {"dense", 2000.0f}}) {
    if (count == 1000 && side > 2000) continue;
    const std::vector<Prop> props = scatter(count, side);
    const Flight eye(side, 0.5);
    lodkit::Budget<Vec3, std::uint32_t> budget;
    const lodkit::PolicyId policy = *budget.add_policy(screen_policy(switch_radii), costs);
    std::vector<lodkit::Level> ours(count);
    for (const Prop& prop : props)
      budget.add(static_cast<std::uint32_t>(prop.id), policy, lodkit::Instance{prop.position, prop.radius});
    const auto update = [&](Vec3 at) {
      for (const auto& change : budget.update(view_at(at))) ours[change.entity] = change.to;
    };
    update(eye(0));
    // Half of the detail that is wanted.
    const double limit = std::round((budget.total() + costs[4] * static_cast<double>(count)) / 2);
    if (!budget.set_limit(limit)) std::abort();
    update(eye(0));

    SortAll sorter{Sweep(props)};
    double kept = 2;
    // The sort takes so long that it runs on only the last frames of each round, and costs the same on all.
    constexpr int frames = 200, sorted_frames = 4;
    const auto sort_some = [&](int frame) {
      if (frame % frames >= frames - sorted_frames) sorter.update(eye(frame), limit);
    };
    const auto times = race({.laps = frames}, {[&](int frame) { update(eye(frame)); }, sort_some}, [&] {
      kept = std::min(kept, sorter.detail_of(ours) / sorter.detail_of(sorter.levels));
      return budget.total() <= limit;
    });
    const std::string name = "Budget, " + std::to_string(count) + ", " + scene;
    report(name, times[0].mean, "scoring and sorting", times[1].mean * frames / sorted_frames,
           count > 1000 ? 20 : no_slower);
    if (count > 1000) report_limit(name + ", detail lost", 100 * (1 - kept), "%", 5);
  }
}

struct Spending {
  std::string name;
  double share_allowed = 0.5;  ///< Of the detail that is wanted.
  std::size_t policies = 1;
  std::size_t moved = 0, culled = 0;  ///< On each frame.
};

/// What a budget adds to the tracker inside it.
void overhead(const Spending& plan) {
  const std::vector<Prop> props = scatter(scaled(200'000), 2000);
  const Flight eye(2000, 0.5);
  lodkit::Budget<Vec3, std::uint64_t> budget;
  std::vector<lodkit::PolicyId> policies(plan.policies);
  for (lodkit::PolicyId& policy : policies) policy = *budget.add_policy(screen_policy(switch_radii), costs);
  std::vector<lodkit::Handle> handles;
  handles.reserve(props.size());
  for (const Prop& prop : props) {
    handles.push_back(
        budget.add(prop.id, policies[prop.id % plan.policies], lodkit::Instance{prop.position, prop.radius}));
  }
  budget.update(view_at(eye(0)));
  const double least = costs[4] * static_cast<double>(props.size());
  if (!budget.set_limit(std::round(least + (budget.total() - least) * plan.share_allowed))) std::abort();

  Sweep sweep(props);
  const auto ours = [&](int frame) {
    const std::size_t turn = static_cast<std::size_t>(frame);
    for (std::size_t i = 0; i < plan.moved; ++i)
      budget.move(handles[i * 97 % props.size()], props[i * 97 % props.size()].position);
    for (std::size_t i = 0; i < plan.culled; ++i)
      budget.set_seen(handles[(turn / 2 * plan.culled + i) * 97 % props.size()], turn % 2 == 1);
    consume(budget.update(view_at(eye(frame))), new_level);
  };
  compare(
      {"Budget, " + plan.name, "sweep, with no budget", no_target}, {.laps = 100}, ours,
      [&](int frame) { sweep.update(eye(frame)); }, [&] { return budget.total() <= budget.limit(); });
}

void overheads() {
  overhead({"limit binds"});
  overhead({"limit does not bind", 10});
  overhead({.name = "limit does not bind, 5000 policies", .share_allowed = 10, .policies = 5000});
  overhead({.name = "1 % moving", .moved = scaled(2000)});
  overhead({.name = "1 % culled or seen again", .culled = scaled(2000)});
}

const bool registered = at_two_sizes("budget/sort", budgeted, 1'000'000) && workload("budget/overhead", overheads);

}  // namespace
}  // namespace bench
