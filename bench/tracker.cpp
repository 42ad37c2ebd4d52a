#include <lodkit/tracker.hpp>

#include "baselines/sweep.hpp"
#include "two_threads.hpp"

namespace bench {
namespace {

struct Scene {
  std::string name;
  float side;
  std::vector<Prop> props = scatter(scaled(1'000'000), side);

  [[nodiscard]] std::string row(const std::string& what) const { return "tracker " + what + ", " + name; }
};

struct Ours {
  lodkit::Tracker<Vec3, std::uint32_t> tracker;
  lodkit::PolicyId policy = tracker.add_policy(screen_policy(switch_radii));
  std::vector<lodkit::Handle> handles;
  lodkit::RunOptions options;

  Ours(const std::vector<Prop>& props, Vec3 eye) {
    handles.reserve(props.size());
    for (const Prop& prop : props) handles.push_back(add(prop));
    update(eye);
  }

  lodkit::Handle add(const Prop& prop) {
    return tracker.add(static_cast<std::uint32_t>(prop.id), policy, lodkit::Instance{prop.position, prop.radius});
  }
  void update(Vec3 eye, float detail = 1) { consume(tracker.update(view_at(eye, detail), options), new_level); }

  [[nodiscard]] std::vector<lodkit::Level> levels() const {
    std::vector<lodkit::Level> all;
    for (const lodkit::Handle handle : handles) all.push_back(tracker.level(handle));
    return all;
  }
};

/// The tracker and the sweep over one scene.
struct Pair {
  Flight eye;
  Ours ours;
  Sweep sweep;

  Pair(const Scene& scene, double speed) : eye(scene.side, speed), ours(scene.props, eye(0)), sweep(scene.props) {
    sweep.update(eye(0));
  }

  /// Each side's `edit(frame)` runs before its update.
  std::vector<Timing> run(Round round, const auto& our_edit, const auto& their_edit, const auto& detail) {
    return race(round,
                {[&](int frame) {
                   our_edit(frame);
                   ours.update(eye(frame), detail(frame));
                 },
                 [&](int frame) {
                   their_edit(frame);
                   sweep.update(eye(frame), detail(frame));
                   consume(sweep.changes, new_level);
                 }},
                [&] { return nearly_same(ours.levels(), sweep.levels); });
  }
};

constexpr auto no_edit = [](int /*frame*/) {};
constexpr auto full_detail = [](int /*frame*/) { return 1.0f; };

void report_against_sweep(const std::string& name, const std::vector<Timing>& times, double target) {
  report({name, "sweep", target}, times[0], times[1]);
}

void drive(const Scene& scene) {
  std::vector<Prop> sorted = scene.props;
  ChunkSkip skip(sorted, scene.side);
  Pair pair(scene, 0.5);
  skip.update(pair.eye(0));
  const auto agree = [&] {
    std::vector<lodkit::Level> theirs(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) theirs[sorted[i].id] = skip.levels[i];
    return nearly_same(pair.ours.levels(), theirs);
  };
  const auto times = race({.laps = 600},
                          {[&](int frame) { pair.ours.update(pair.eye(frame)); },
                           [&](int frame) {
                             skip.update(pair.eye(frame));
                             consume(skip.changes, new_level);
                           }},
                          agree);
  const auto still = Pair(scene, 0).run({.laps = 2, .frames_a_lap = 100}, no_edit, no_edit, full_detail);
  report({scene.row("drive"), "chunk skip", 20}, times[0], times[1]);
  report(scene.row("drive, worst frame"), times[0].worst, "sweep", still[1].mean, 4);
  report_against_sweep(scene.row("still"), still, 1000);
  report_limit(scene.row("memory an object"),
               static_cast<double>(pair.ours.tracker.counters().bytes) / static_cast<double>(sorted.size()), "B", 64);
  std::optional<Ours> fresh;
  const auto start = race({.laps = 1}, {[&](int /*frame*/) { fresh.emplace(scene.props, pair.eye(0)); }},
                          [&] { return std::exchange(fresh, std::nullopt)->tracker.size() == scene.props.size(); });
  report_limit(scene.row("adding all, first update"), start[0].mean / still[1].mean, "sweeps", 40);
}

void zoom(const Scene& scene) {
  report_against_sweep(scene.row("zoom"), Pair(scene, 0.5).run({.laps = 500}, no_edit, no_edit, zooming_detail), 2);
}

/// Times `frame(ours, number)` alone and through a two-thread executor.
void compare_threads(const std::string& name, const Scene& scene, const auto& frame) {
  TwoThreads threads;
  Ours one(scene.props, {}), two(scene.props, {});
  two.options.executor = threads;
  const auto times = race({.laps = 100}, {[&](int i) { frame(two, i); }, [&](int i) { frame(one, i); }},
                          [&] { return one.levels() == two.levels(); });
  report(scene.row(name + ", two threads"), times[0].mean, "one thread", times[1].mean, 1.5);
}

void jump(const Scene& scene) {
  Pair pair(scene, 600);
  report_against_sweep(scene.row("jump"), pair.run({.laps = 100}, no_edit, no_edit, full_detail), 3);
  compare_threads("jump", scene, [&](Ours& ours, int frame) { ours.update(pair.eye(frame)); });
}

void swarm(const Scene& scene) {
  std::vector<Vec3> places[2];
  for (const Prop& prop : scene.props) {
    places[0].push_back({prop.position.x + 0.1f, prop.position.y, prop.position.z});
    places[1].push_back(prop.position);
  }
  Pair pair(scene, 0.5);
  const auto write = [&](int frame) {
    const std::vector<Vec3>& to = places[frame % 2];
    for (std::size_t i = 0; i < to.size(); ++i) pair.sweep.objects[i].at = to[i];
  };
  const auto move_all = [&](Ours& ours, int frame) {
    ours.tracker.move(ours.handles, places[frame % 2], ours.options);
  };
  const auto move_each = [&](int frame) {
    const std::vector<Vec3>& to = places[frame % 2];
    for (std::size_t i = 0; i < to.size(); ++i) pair.ours.tracker.move(pair.ours.handles[i], to[i]);
  };
  const auto in_bulk = [&](int frame) { move_all(pair.ours, frame); };
  report_against_sweep(scene.row("swarm, bulk move"), pair.run({.laps = 100}, in_bulk, write, full_detail), 1);
  report_against_sweep(scene.row("swarm, each move"), pair.run({.laps = 100}, move_each, write, full_detail), 0.5);
  compare_threads("swarm", scene, [&](Ours& ours, int frame) {
    move_all(ours, frame);
    ours.update(pair.eye(frame));
  });
}

/// For each frame, a fresh random share of the objects, with a new place for each.
class Picks {
 public:
  struct Pick {
    std::uint32_t id;
    Vec3 position;
  };

  Picks(const Scene& scene, double share, double stray)
      : each_(1 + static_cast<std::size_t>(share * static_cast<double>(scene.props.size()))) {
    testing::Random random(settings.seed + 1);
    while (picks_.size() < frames * each_) {
      Prop prop = scene.props[random.below(scene.props.size())];
      prop.position.x += random.between(-stray, stray);
      picks_.push_back({static_cast<std::uint32_t>(prop.id), prop.position});
    }
  }

  std::span<const Pick> operator()(int frame) const {
    return std::span(picks_).subspan(static_cast<std::size_t>(frame) % frames * each_, each_);
  }

 private:
  static constexpr std::size_t frames = 200;
  std::size_t each_;
  std::vector<Pick> picks_;
};

void crowd(const Scene& scene) {
  const Picks picks(scene, 0.01, 1);
  Pair pair(scene, 0.5);
  const auto move = [&](int frame) {
    for (const auto& prop : picks(frame)) pair.ours.tracker.move(pair.ours.handles[prop.id], prop.position);
  };
  const auto write = [&](int frame) {
    for (const auto& prop : picks(frame)) pair.sweep.objects[prop.id].at = prop.position;
  };
  report_against_sweep(scene.row("crowd"), pair.run({}, move, write, full_detail), 3);
}

void churn(const Scene& scene) {
  const Picks picks(scene, 0.001, 100);
  Pair pair(scene, 0.5);
  const auto replace = [&](int frame) {
    for (const auto& prop : picks(frame)) {
      pair.ours.tracker.remove(pair.ours.handles[prop.id]);
      pair.ours.handles[prop.id] = pair.ours.add({prop.id, prop.position, 1, {}});
    }
  };
  const auto write = [&](int frame) {
    for (const auto& prop : picks(frame)) {
      pair.sweep.objects[prop.id] = {prop.position, 1};
      pair.sweep.levels[prop.id] = lodkit::no_level;
    }
  };
  report_against_sweep(scene.row("churn"), pair.run({}, replace, write, full_detail), 6);
}

void policy_each(const Scene& scene) {
  const std::vector<Prop> props = scatter(10'000, scene.side);
  const Flight eye(scene.side, 0.5);
  testing::Random random(settings.seed);
  std::vector<lodkit::ScreenLod> policies;
  Ours ours({}, eye(0));
  for (const Prop& prop : props) {
    const float k = random.between(0.8, 1.2);
    policies.push_back(screen_policy(std::array{60 * k, 150 * k, 400 * k, 1000 * k}));
    ours.policy = ours.tracker.add_policy(policies.back());
    ours.handles.push_back(ours.add(prop));
  }
  std::vector<lodkit::Level> theirs(props.size());
  const auto select_each = [&](int frame) {
    const auto view = view_at(eye(frame));
    for (const Prop& prop : props) {
      theirs[prop.id] = policies[prop.id].select(view, lodkit::Instance{prop.position, prop.radius}, theirs[prop.id]);
    }
  };
  const auto times =
      race({}, {[&](int frame) { ours.update(eye(frame)); }, select_each}, [&] { return ours.levels() == theirs; });
  report(scene.row("10000 policies"), times[0].mean, "select on each", times[1].mean, 3);
}

void few(const Scene& scene) {
  for (const auto& [count, target] : {std::pair{100U, 0.5}, {1000U, no_slower}, {10'000U, no_slower}}) {
    Pair pair({.name = "", .side = scene.side, .props = scatter(count, scene.side)}, 0.5);
    report_against_sweep(scene.row("drive, " + std::to_string(count) + " objects"),
                         pair.run(Round::for_items(count), no_edit, no_edit, full_detail), target);
  }
}

/// Calls that touch many objects at once, each with its update.
void edits(const Scene& scene) {
  const Picks picks(scene, 0.001, 0);
  Pair pair(scene, 0.5);
  auto& tracker = pair.ours.tracker;
  const auto resize = [&](int frame) {
    for (const auto& prop : picks(frame)) tracker.set_radius(pair.ours.handles[prop.id], frame % 2 == 0 ? 0.5f : 1);
  };
  const auto write = [&](int frame) {
    for (const auto& prop : picks(frame)) pair.sweep.objects[prop.id].radius = frame % 2 == 0 ? 0.5f : 1;
  };
  report_against_sweep(scene.row("set_radius on 0.1 %"), pair.run({.laps = 100}, resize, write, full_detail),
                       no_slower);

  const auto offset = [](int frame) { return Vec3{frame % 2 == 0 ? 64.0f : -64.0f, 0, 0}; };
  const auto shift_all = [&](int frame) {
    const float by = offset(frame).x;
    for (Sweep::Object& object : pair.sweep.objects) object.at.x -= by;
  };
  const auto shift = [&](int frame) { tracker.shift_origin(offset(frame)); };
  report_against_sweep(scene.row("shift_origin"), pair.run({.laps = 10}, shift, shift_all, full_detail), no_slower);

  const auto policy = screen_policy(switch_radii);
  const auto replace = [&](int /*frame*/) { tracker.replace_policy(pair.ours.policy, policy); };
  report_against_sweep(scene.row("replace_policy"), pair.run({.laps = 10}, replace, no_edit, full_detail), 1);
  time_alone(scene.row("reading levels()"), {.laps = 10},
             [&](int /*frame*/) { consume(tracker.levels(), [](const auto& item) { return item.level; }); });
}

bool in_both_scenes(const std::string& name, void (*run)(const Scene&)) {
  return workload("tracker/" + name, [run] {
    run({.name = "open", .side = 8000});
    run({.name = "dense", .side = 2000});
  });
}

const bool registered = in_both_scenes("drive", drive) && in_both_scenes("zoom", zoom) &&
                        in_both_scenes("jump", jump) && in_both_scenes("swarm", swarm) &&
                        in_both_scenes("crowd", crowd) && in_both_scenes("churn", churn) &&
                        in_both_scenes("policies", policy_each) && in_both_scenes("few", few) &&
                        workload("tracker/edits", [] { edits({.name = "open", .side = 8000}); });

}  // namespace
}  // namespace bench
