#include <lodkit/batch.hpp>

#include "baselines/run_time_policy.hpp"
#include "real_maps.hpp"

// Stateless selection, with one thing at a time changed from the usual.

namespace bench {
namespace {

constexpr float side = 1000;

template <class V>
struct Compact {
  V position;
  decltype(V::x) radius;
};

/// As in a scene graph's node: the position and the radius lie apart.
struct Large {
  float matrix[12];
  Vec3 position;
  float material[40];
  float radius;
  float tint[8];
};

template <class Item>
std::vector<Item> laid_out_as(const std::vector<Prop>& props) {
  std::vector<Item> items(props.size());
  for (const auto& [id, at, radius, colour] : props) {
    items[id].position = {at.x, at.y, at.z};
    items[id].radius = radius;
  }
  return items;
}

const Prop& object_of(const Prop* item) { return *item; }
const auto& object_of(const auto& item) { return item; }
constexpr auto instance_of = [](const auto& item) {
  return lodkit::Instance{object_of(item).position, object_of(item).radius};
};

template <Setup Of, class Item, class V>
[[gnu::noinline]] void select_plainly(const PlainPolicy<Of> plain, const ViewsFor<Of, V> views,
                                      const std::vector<Item>& items, lodkit::Level* __restrict levels) {
  for (const Item& item : items) {
    *levels = plain.select(views, object_of(item).position, static_cast<float>(object_of(item).radius), *levels);
    ++levels;
  }
}

/// `select(policy, views, levels)` is our side.
template <Setup Of, class Item>
void race_plain(const Row& row, const std::vector<Item>& items, const auto& select) {
  using V = decltype(instance_of(items[0]).center);
  const PlainPolicy<Of> plain;
  const auto policy = plain.as_policy();
  const Camera camera = driving(side);
  std::vector<lodkit::Level> ours(items.size(), lodkit::no_level), theirs = ours;
  compare(
      row, Round::for_items(items.size(), items.size() > 1'000'000 ? 4 : 60),
      [&](int frame) { select(policy, views_on<Of, V>(camera, frame), ours); },
      [&](int frame) { select_plainly(plain, views_on<Of, V>(camera, frame), items, theirs.data()); },
      [&] { return nearly_same(ours, theirs); });
}

template <Setup Of = Setup{}, class Item>
void all_at_once(const std::string& name, const std::vector<Item>& items, const lodkit::RunOptions& options = {}) {
  race_plain<Of>({"select_all, " + name, "plain loop", no_slower}, items,
                 [&](const auto& policy, const auto& views, auto& levels) {
                   lodkit::select_all(policy, views, items, levels, instance_of, options);
                 });
}

template <Kind Of>
[[gnu::noinline]] void select_by_table(const RunTimePolicy<Of>& table, const lodkit::View<Vec3> view,
                                       const std::vector<Prop>& props, lodkit::Level* __restrict levels) {
  for (const Prop& prop : props) {
    *levels = table.select(view, prop, *levels);
    ++levels;
  }
}

template <Setup Of = Setup{}>
void one_at_a_time(const std::string& name, const std::vector<Prop>& props) {
  const auto select_each = [&](const auto& policy, const auto& views, auto& levels) {
    const auto view = views[0];
    lodkit::Level* level = levels.data();
    for (const Prop& prop : props) {
      *level = policy.select(view, instance_of(prop), *level);
      ++level;
    }
  };
  race_plain<Of>({"select on each, " + name + ", fixed table", "plain loop", no_target}, props, select_each);

  const PlainPolicy<Of> plain;
  const auto policy = plain.as_policy();
  const RunTimePolicy<Of.kind> table(plain.switches(), Of.hysteresis ? usual_hysteresis : 0);
  const Camera camera = driving(side);
  std::vector<lodkit::Level> ours(props.size(), lodkit::no_level), theirs = ours;
  compare(
      {"select on each, " + name, "loop over a run-time table"}, Round::for_items(props.size(), 60),
      [&](int frame) { select_each(policy, views_on<Of, Vec3>(camera, frame), ours); },
      [&](int frame) { select_by_table(table, views_on<Of, Vec3>(camera, frame)[0], props, theirs.data()); },
      [&] { return nearly_same(ours, theirs); });
}

void policies() {
  const std::vector<Prop> props = scatter(scaled(100'000), side);
  all_at_once<Setup{.levels = 1}>("1 level", props);
  all_at_once<Setup{.levels = 8}>("8 levels", props);
  all_at_once<Setup{.levels = 32}>("32 levels", props);
  all_at_once<Setup{.levels = 32, .hysteresis = true}>("32 levels, hysteresis", props);
  all_at_once<Setup{.kind = Kind::extents}>("extents", props);
  all_at_once<Setup{.kind = Kind::extents, .hysteresis = true}>("extents, hysteresis", props);
  all_at_once<Setup{.kind = Kind::surface}>("to the surface", props);
  all_at_once<Setup{.views = 2}>("2 views", props);
  all_at_once<Setup{.views = 4}>("4 views", props);
  all_at_once<Setup{.views = 2, .minimap = true}>("a view and a minimap", props);
  all_at_once("128-bit path", props, {.widest_path = lodkit::VectorPath::simd128});
  all_at_once<Setup{.hysteresis = true}>("128-bit path, hysteresis", props,
                                         {.widest_path = lodkit::VectorPath::simd128});
  one_at_a_time("screen", props);
  one_at_a_time<Setup{.kind = Kind::range, .hysteresis = true}>("range, hysteresis", props);
  one_at_a_time<Setup{.levels = 32}>("32 levels", props);
}

void objects() {
  for (const std::size_t count : {std::size_t{20}, std::size_t{100}, scaled(100'000), scaled(10'000'000)}) {
    all_at_once(std::to_string(count) + " structs", scatter(count, side));
  }
  std::vector<Prop> props = scatter(scaled(100'000), side);
  all_at_once("doubles", laid_out_as<Compact<lodkit::Point<double>>>(props));
  all_at_once("256-byte structs", laid_out_as<Large>(props));
  std::vector<const Prop*> pointers(props.size());
  for (const Prop& prop : props) pointers[prop.id] = &prop;
  all_at_once("pointers", pointers);
  for (const RealMap& map : real_maps()) all_at_once(map.name, map.props(side));
  for (Prop& prop : props) prop.radius = prop.radius < 0.75f ? 0 : prop.radius;
  all_at_once("a quarter with no bound", props);
}

void measures(std::size_t count) {
  const std::vector<Prop> props = scatter(count, side);
  const Flight eye(side, 0.5);
  std::vector<float> ours(count), theirs(count);
  const auto plain = [&](int frame) {
    const Vec3 at = eye(frame);
    for (const Prop& prop : props) theirs[prop.id] = distance(at, prop.position);
  };
  const auto together = [&](int frame) {
    lodkit::measure_all(lodkit::Unit::distance, view_at(eye(frame)), props, ours, &Prop::position);
  };
  compare({sized("measure_all", count), "plain loop"}, Round::for_items(count, 60), together, plain,
          [&] { return close(ours, theirs, 1e-3f); });
}

const bool registered = workload("selection/policies", policies) && workload("selection/objects", objects) &&
                        at_two_sizes("selection/measure", measures, 100'000);

}  // namespace
}  // namespace bench
