#include <lodkit/batch.hpp>
#include <lodkit/lodfi.hpp>
#include <lodkit/switch_node.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

struct Record {
  std::uint64_t id;
  lodkit::Lodfi lodfi;
  Vec3 position;
};

/// The four steps, one object at a time.
[[gnu::noinline]] void plain_lodfi(const std::vector<Record>& records, float detail, std::uint8_t* __restrict loads) {
  for (const auto& [id, lodfi, position] : records) {
    bool load = lodfi.upper <= 0 || detail > lodfi.upper;
    if (!load && detail >= lodfi.lower) {
      const float draw = lodfi.lower + (lodfi.upper - lodfi.lower) * lodkit::lodfi_roll(id, 7).share();
      load = detail >= std::min(draw, lodfi.upper);
    }
    *loads++ = load;
  }
}

void lodfi(benchmark::State& state, std::size_t count) {
  testing::Random random(settings.seed);
  std::vector<Record> records(count);
  for (Record& record : records) {
    const float lower = random.between(0, 0.7);
    record = {random.below(SIZE_MAX), random.chance(0.3) ? lodkit::Lodfi() : lodkit::Lodfi{lower, lower + 0.3f}, {}};
  }
  const auto object_of = [](const Record& record) { return lodkit::LodfiObject{record.id, record.lodfi}; };
  const auto slider = [](int frame) { return 0.6f + 0.01f * static_cast<float>(std::abs(frame % 40 - 20) - 10); };
  const lodkit::LodfiIndex index(records, 7, object_of);
  std::vector<std::uint8_t> ours(count), theirs(count), indexed(count);
  for (const std::uint32_t i : index.loaded_at(slider(1))) indexed[i] = 1;
  const auto move_slider = [&](int frame) {
    const auto [load, unload] = index.between(slider(frame + 39), slider(frame));
    for (const std::uint32_t i : load) indexed[i] = 1;
    for (const std::uint32_t i : unload) indexed[i] = 0;
  };
  const auto times = race(state, Round::for_items(count, 50),
                          {[&](int frame) { lodkit::should_load_all(records, slider(frame), 7, ours, object_of); },
                           [&](int frame) { plain_lodfi(records, slider(frame), theirs.data()); }, move_slider},
                          [&] { return ours == theirs && indexed == theirs; });
  report("should_load_all, " + std::to_string(count), times[0].mean, "plain loop", times[1].mean, 2);
  report("LodfiIndex slider move, " + std::to_string(count), times[2].mean, "plain loop", times[1].mean, 0.9);
}

/// A node as engines write it: its own list of extents, searched from the last.
struct PlainNode {
  std::vector<lodkit::Extent> extents;
  lodkit::Level active = 0;

  bool update(Vec3 eye, Vec3 center) {
    const float d = distance(eye, center);
    lodkit::Level next = lodkit::hidden;
    for (std::size_t i = 0; i < extents.size(); ++i) {
      if (d >= extents[i].near_distance && d < extents[i].far_distance) next = static_cast<lodkit::Level>(i);
    }
    return std::exchange(active, next) != next && next != lodkit::hidden;
  }
};

void switch_nodes(benchmark::State& state, std::size_t count) {
  const std::vector<Prop> props = scatter(count, 1000);
  const Flight eye(1000, 0.5);
  const std::vector<lodkit::Extent> extents{{500, 1e8f}, {300, 500}, {0, 300}};
  const lodkit::SwitchNode shared = *lodkit::SwitchNode::from_extents(3, extents);
  std::vector<PlainNode> plain(count, {extents});
  std::vector<lodkit::Level> levels(count, lodkit::no_level), each = levels, before;
  std::size_t controllers = 0;
  const auto update_each = [&](int frame) {
    const auto view = view_at(eye(frame));
    for (const Prop& prop : props)
      controllers += shared.update(view, lodkit::Instance{prop.position}, each[prop.id]).update_controllers;
  };
  const auto update_together = [&](int frame) {
    before = levels;
    lodkit::select_all(shared.policy(), view_at(eye(frame)), props, levels,
                       [](const Prop& p) { return lodkit::Instance{p.position}; });
    for (std::size_t i = 0; i < count; ++i) {
      if (before[i] != levels[i]) controllers += shared.step(before[i], levels[i]).update_controllers;
    }
  };
  const auto update_plain = [&](int frame) {
    const Vec3 at = eye(frame);
    for (const Prop& prop : props) controllers += plain[prop.id].update(at, prop.position);
  };
  const auto times = race(state, Round::for_items(count), {update_each, update_together, update_plain}, [&] {
    std::vector<lodkit::Level> theirs;
    theirs.reserve(count);
    for (const auto& node : plain) theirs.push_back(node.active);
    return each == levels && nearly_same(levels, theirs);
  });
  benchmark::DoNotOptimize(controllers);
  report("SwitchNode::update, " + std::to_string(count), times[0].mean, "plain nodes", times[2].mean, 0.9);
  report("SwitchNode through select_all, " + std::to_string(count), times[1].mean, "plain nodes", times[2].mean, 0.9);
}

const bool registered = at_two_sizes("lodfi", lodfi, 1'000'000) && at_two_sizes("switch_node", switch_nodes, 100'000);

}  // namespace
}  // namespace bench
