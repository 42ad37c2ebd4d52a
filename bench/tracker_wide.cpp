#include <lodkit/tracker.hpp>

#include "baselines/plain_policy.hpp"
#include "real_maps.hpp"

// The tracker, with one thing at a time changed from the usual.

namespace bench {
namespace {

constexpr float side = 2000;

struct LargeEntity {
  std::uint64_t id = 0;
  std::array<float, 30> rest{};
};

/// The sweep for any policy: every object on every frame, and a list of the changes.
template <Setup Of, class V, class Entity>
struct PlainSweep {
  struct Object {
    V at;
    float radius;
  };
  struct Change {
    Entity entity;
    lodkit::Level from, to;
  };

  std::vector<PlainPolicy<Of>> policies;
  std::vector<Object> objects{};
  std::vector<Entity> entities{};
  std::vector<lodkit::Level> levels{};
  std::vector<Change> changes{};

  /// Objects that share a policy are adjacent.
  [[nodiscard]] std::size_t first_of(std::size_t policy, std::size_t count) const {
    return policy * count / policies.size();
  }

  [[gnu::noinline]] void update(const ViewsFor<Of, V> views) {
    changes.clear();
    const Object* const object = objects.data();
    lodkit::Level* const level = levels.data();
    for (std::size_t policy = 0, i = 0; policy < policies.size(); ++policy) {
      const PlainPolicy<Of> plain = policies[policy];
      for (const std::size_t end = first_of(policy + 1, objects.size()); i < end; ++i) {
        const lodkit::Level to = plain.select(views, object[i].at, object[i].radius, level[i]);
        if (to != level[i]) changes.push_back({entities[i], std::exchange(level[i], to), to});
      }
    }
  }
};

template <Setup Of = Setup{}, class V = Vec3, class Entity = std::uint64_t>
void track(const std::string& name, const std::vector<Prop>& props, const Camera& camera = driving(side),
           std::size_t policy_count = 1) {
  PlainSweep<Of, V, Entity> sweep;
  lodkit::Tracker<V, Entity> tracker;
  for (std::size_t i = 0; i < policy_count; ++i) sweep.policies.emplace_back(1 + static_cast<float>(i) / 1000);
  for (std::size_t policy = 0, i = 0; policy < policy_count; ++policy) {
    const lodkit::PolicyId id = tracker.add_policy(sweep.policies[policy].as_policy());
    for (; i < sweep.first_of(policy + 1, props.size()); ++i) {
      const V at{props[i].position.x, props[i].position.y, props[i].position.z};
      tracker.add(sweep.entities.emplace_back(Entity{i}), id, lodkit::Instance{at, props[i].radius});
      sweep.objects.push_back({at, props[i].radius});
      sweep.levels.push_back(lodkit::no_level);
    }
  }
  const auto ours = [&](int frame) { consume(tracker.update(views_on<Of, V>(camera, frame)), new_level); };
  const auto theirs = [&](int frame) {
    sweep.update(views_on<Of, V>(camera, frame));
    consume(sweep.changes, new_level);
  };
  ours(0);
  theirs(0);
  const auto times =
      compare({"tracker, " + name, "sweep"}, {.laps = props.size() > 1'000'000 ? 40 : 180}, ours, theirs, [&] {
        std::vector<lodkit::Level> levels;
        for (const auto& item : tracker.levels()) levels.push_back(item.level);
        return nearly_same(levels, sweep.levels);
      });
  if (times[0].worst > times[1].mean / 2) {
    report("tracker, " + name + ", worst frame", times[0].worst, "sweep's worst", times[1].worst, no_target);
  }
}

std::vector<Prop> usual_props() { return scatter(scaled(200'000), side); }

void policies() {
  const std::vector<Prop> props = usual_props();
  track<Setup{.levels = 1}>("1 level", props);
  track<Setup{.levels = 8}>("8 levels", props);
  track<Setup{.levels = 32}>("32 levels", props);
  track<Setup{.hysteresis = true}>("hysteresis", props);
  track<Setup{.kind = Kind::extents}>("extents", props);
  track<Setup{.kind = Kind::surface}>("to the surface", props);
  track<Setup{.kind = Kind::surface}>("to the surface, zooming", props, zooming(side));
  track("500 policies", props, driving(side), 500);
}

void cameras() {
  const std::vector<Prop> props = usual_props();
  for (const auto& [name, camera] : restless_cameras(side)) track(name, props, camera);
  track<Setup{.views = 2}>("2 views", props);
  track<Setup{.views = 4}>("4 views", props);
  track<Setup{.views = 2, .minimap = true}>("a view and a minimap", props);
  track<Setup{.kind = Kind::reference_fov, .views = 2, .minimap = true}>("reference_fov and a minimap", props);
}

void objects() {
  track("200000 objects", usual_props());
  track("2000000 objects", scatter(scaled(2'000'000), side));
  for (const auto& [name, props] : uneven_layouts(scaled(200'000), side)) track(name, props);
  for (const RealMap& map : real_maps()) track(map.name, map.props(side));
  track<Setup{}, lodkit::Point<double>>("doubles", usual_props());
  track<Setup{}, Vec3, LargeEntity>("128-byte entities", usual_props());
}

const bool registered = workload("tracker/wide/objects", objects) && workload("tracker/wide/policies", policies) &&
                        workload("tracker/wide/cameras", cameras);

}  // namespace
}  // namespace bench
