#include <lodkit/budget.hpp>
#include <lodkit/residency.hpp>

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

void budgeted(benchmark::State& state, std::size_t count) {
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
    const auto times = race(state, {.laps = frames}, {[&](int frame) { update(eye(frame)); }, sort_some}, [&] {
      kept = std::min(kept, sorter.detail_of(ours) / sorter.detail_of(sorter.levels));
      return budget.total() <= limit;
    });
    const std::string name = "Budget, " + std::to_string(count) + ", " + scene;
    report(name, times[0].mean, "scoring and sorting", times[1].mean * frames / sorted_frames, count > 1000 ? 20 : 0.9);
    if (count > 1000) report_limit(name + ", detail lost", 100 * (1 - kept), "%", 5);
  }
}

/// A thousandth of the objects want another level on each frame, and loads end on the next.
void streaming(benchmark::State& state, std::size_t count) {
  const std::size_t model_count = count / 10;
  testing::Random random(settings.seed);
  std::vector<std::pair<std::size_t, lodkit::Level>> wishes(1 << 18);
  for (auto& wish : wishes) wish = {random.below(count), static_cast<lodkit::Level>(random.below(4))};
  const auto wishes_on = [&](int frame) {
    const std::size_t each = 1 + count / 1000;
    return std::span(wishes).subspan(static_cast<std::size_t>(frame) * each % (wishes.size() - each), each);
  };

  auto residency = *lodkit::Residency<std::size_t>::make({.max_in_flight = count});
  std::vector<lodkit::ModelId> models;
  std::vector<lodkit::Handle> handles;
  std::vector<lodkit::Level> ours(count), theirs(count), wanted(count, 3);
  while (models.size() < model_count) models.push_back(*residency.add_model({1000, 300, 100, 10}));
  while (handles.size() < count) {
    handles.push_back(residency.add(handles.size(), models[handles.size() % model_count]));
    residency.want(handles.back(), 3);
  }
  const auto stream = [&](int frame) {
    for (const auto& [object, level] : wishes_on(frame)) residency.want(handles[object], level);
    const auto delta = residency.update();
    for (const auto& change : delta.changes) ours[change.entity] = change.to;
    for (const lodkit::AssetRequest& load : delta.loads) residency.complete(load);
  };

  std::vector<unsigned> resident(model_count), requested(model_count);
  const auto check_each = [&](int frame) {
    for (const auto& [object, level] : wishes_on(frame)) wanted[object] = level;
    for (std::size_t i = 0, model = 0; i < count; ++i, model = model + 1 == model_count ? 0 : model + 1) {
      requested[model] |= 1U << wanted[i];
      theirs[i] = lodkit::no_level;
      for (int away = 0; away < 4 && theirs[i] == lodkit::no_level; ++away) {
        if ((resident[model] >> (wanted[i] + away) & 1) != 0) {
          theirs[i] = static_cast<lodkit::Level>(wanted[i] + away);
        } else if (wanted[i] >= away && (resident[model] >> (wanted[i] - away) & 1) != 0) {
          theirs[i] = static_cast<lodkit::Level>(wanted[i] - away);
        }
      }
    }
    resident = requested;
  };
  const auto times = race(state, Round::for_items(count), {stream, check_each}, [&] { return ours == theirs; });
  report("Residency, " + std::to_string(count), times[0].mean, "checking each", times[1].mean, 0.9);
}

const bool registered = at_two_sizes("budget", budgeted, 1'000'000) && at_two_sizes("residency", streaming, 1'000'000);

}  // namespace
}  // namespace bench
