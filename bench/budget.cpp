#include <lodkit/budget.hpp>

#include "baselines/sweep.hpp"

namespace bench {
namespace {

constexpr double costs[]{4000, 1000, 250, 60, 12};
constexpr lodkit::Level coarsest = 4;

/// How far an object is, in radii.
float ratio_of(const Prop& prop, Vec3 eye) { return distance(prop.position, eye) / prop.radius; }

/// The usual method: score the objects that want more than their cheapest level, and give the nearest their wanted
/// level until the budget is spent. Quickselect finds where that is, so it sorts nothing that cannot matter.
struct ScoreAndSelect {
  Sweep sweep;
  std::vector<std::pair<float, std::uint32_t>> scored{};
  std::vector<lodkit::Level> levels = sweep.levels;

  [[gnu::noinline]] void update(Vec3 eye, double limit) {
    sweep.update(eye);
    scored.clear();
    levels = sweep.levels;
    for (std::uint32_t i = 0; i < levels.size(); ++i) {
      if (levels[i] != coarsest) scored.emplace_back(distance(sweep.objects[i].at, eye) / sweep.objects[i].radius, i);
    }
    double room = limit - costs[coarsest] * static_cast<double>(levels.size());
    auto first_unsure = scored.begin();
    for (auto end = scored.end(); first_unsure != end;) {
      const auto middle = first_unsure + (end - first_unsure) / 2;
      std::nth_element(first_unsure, middle, end);
      double cost = 0;
      for (auto each = first_unsure; each <= middle; ++each) cost += costs[levels[each->second]] - costs[coarsest];
      if (cost > room) {
        end = middle;
      } else {
        room -= cost;
        first_unsure = middle + 1;
      }
    }
    for (auto each = first_unsure; each != scored.end(); ++each) levels[each->second] = coarsest;
  }
};

/// The least share of detail that any object gets, over the best single detail that fits.
double evenness(const std::vector<Prop>& props, Vec3 eye, const std::vector<lodkit::Level>& levels, double limit) {
  double least_share = 1;
  std::vector<std::pair<double, double>> steps;  // The detail at which each is taken, and its cost.
  for (const Prop& prop : props) {
    for (lodkit::Level level = 0; level < coarsest; ++level) {
      const double detail = ratio_of(prop, eye) / switch_radii[level];
      if (detail < 1) steps.emplace_back(detail, costs[level] - costs[level + 1]);
      if (levels[prop.id] > level) least_share = std::min(least_share, detail);
    }
  }
  std::sort(steps.begin(), steps.end());
  double room = limit - costs[coarsest] * static_cast<double>(props.size());
  for (const auto& [detail, cost] : steps) {
    room -= cost;
    if (room < 0) return least_share / detail;
  }
  return least_share;
}

struct Spending {
  std::string name;
  double target = no_target;
  std::size_t count = scaled(200'000);
  float side = 2000;
  double share_allowed = 0.5;  ///< Of the detail that is wanted.
  std::size_t policies = 1;
  std::size_t moved = 0;      ///< On each frame.
  std::size_t culled = 0;     ///< Likewise.
  bool has_giant = false;     ///< One object whose finest level cannot be afforded.
  bool orthographic = false;  ///< With equal radii.
};

/// A budget over the tracker's props, and the levels that it has reported.
struct Budgeted {
  Spending plan;
  std::vector<Prop> props = scatter(plan.count, plan.side);
  Flight eye{plan.side, 0.5};
  lodkit::Budget<Vec3, std::uint32_t> budget{};
  std::vector<lodkit::Handle> handles{};
  std::vector<lodkit::Level> levels = std::vector<lodkit::Level>(props.size() + 1);

  void fill() {
    std::vector<lodkit::PolicyId> policies(plan.policies);
    for (lodkit::PolicyId& policy : policies) policy = *budget.add_policy(screen_policy(switch_radii), costs);
    for (const Prop& prop : props) {
      const lodkit::Instance instance{prop.position, plan.orthographic ? 1 : prop.radius};
      handles.push_back(budget.add(static_cast<std::uint32_t>(prop.id), policies[prop.id % plan.policies], instance));
    }
    update(0);
    const double least = costs[coarsest] * static_cast<double>(props.size());
    budget.set_limit(std::round(least + (budget.total() - least) * plan.share_allowed)).value();
    if (plan.has_giant) {
      const auto giant = budget.add_policy(screen_policy(switch_radii), {2 * budget.limit(), 1000, 250, 60, 12});
      budget.add(static_cast<std::uint32_t>(props.size()), *giant, lodkit::Instance{eye(0), 50});
    }
    update(0);
  }

  void edit(int frame) {
    constexpr std::size_t stride = 97;
    const auto turn = static_cast<std::size_t>(frame);
    for (std::size_t i = 0; i < plan.moved; ++i) {
      Prop& prop = props[i * stride % props.size()];
      prop.position.x += frame / 100 % 2 == 0 ? 0.1f : -0.1f;
      budget.move(handles[prop.id], prop.position);
    }
    for (std::size_t i = 0; i < plan.culled; ++i) {
      budget.set_seen(handles[(turn / 2 * plan.culled + i) * stride % props.size()], turn % 2 == 1);
    }
  }

  void update(int frame) {
    const auto view = plan.orthographic ? lodkit::orthographic(eye(frame), 100) : view_at(eye(frame));
    for (const auto& change : budget.update(view)) levels[change.entity] = change.to;
  }

  [[nodiscard]] bool is_within_limit() const { return budget.total() <= budget.limit(); }
};

void against_sorting(std::size_t count) {
  for (const auto& [scene, side] : {std::pair{"open", 8000.0f}, {"dense", 2000.0f}}) {
    if (count == 1000 && side > 2000) continue;
    Budgeted ours{{.name = sized("Budget", count) + ", " + scene, .count = count, .side = side}};
    ours.fill();
    ScoreAndSelect sorter{Sweep(ours.props)};
    int last_frame = 0;
    const auto select_all = [&](int frame) {
      sorter.update(ours.eye(frame), ours.budget.limit());
      last_frame = frame;
    };
    double least_even = 1;
    const auto times = race({.laps = 40}, {[&](int frame) { ours.update(frame); }, select_all}, [&] {
      least_even = std::min(least_even, evenness(ours.props, ours.eye(last_frame), ours.levels, ours.budget.limit()));
      return ours.is_within_limit();
    });
    report(ours.plan.name, times[0].mean, "scoring and selecting", times[1].mean, count > 1000 ? 20 : no_slower);
    report_least(ours.plan.name + ", evenness", least_even, 0.85);
  }
}

void against_sweep(const Spending& plan) {
  Budgeted ours{plan};
  ours.fill();
  Sweep sweep(ours.props);
  const auto edit_and_update = [&](int frame) {
    ours.edit(frame);
    ours.update(frame);
  };
  const std::string name = "Budget, " + plan.name;
  compare(
      {name, "sweep, with no budget", plan.target}, {.laps = 200}, edit_and_update,
      [&](int frame) { sweep.update(ours.eye(frame)); }, [&] { return ours.is_within_limit(); });
  if (plan.target < 4) return;
  report_limit(name + ", memory an object",
               static_cast<double>(ours.budget.counters().bytes) / static_cast<double>(plan.count), "B", 110);
}

void overheads() {
  against_sweep({.name = "limit binds", .target = 4});
  against_sweep({.name = "one object cannot be afforded", .target = 2, .has_giant = true});
  against_sweep({.name = "orthographic, equal radii", .target = 2, .orthographic = true});
  against_sweep({.name = "limit does not bind", .share_allowed = 10});
  against_sweep({.name = "limit does not bind, 5000 policies", .share_allowed = 10, .policies = 5000});
  against_sweep({.name = "1 % moving", .moved = scaled(2000)});
  against_sweep({.name = "1 % culled or seen again", .culled = scaled(2000)});
}

const bool registered =
    at_two_sizes("budget/sort", against_sorting, 1'000'000) && workload("budget/overhead", overheads);

}  // namespace
}  // namespace bench
