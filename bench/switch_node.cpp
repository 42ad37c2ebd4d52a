#include <lodkit/batch.hpp>
#include <lodkit/switch_node.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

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

void switch_nodes(std::size_t count) {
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
  const auto times = race(Round::for_items(count), {update_each, update_together, update_plain}, [&] {
    std::vector<lodkit::Level> theirs;
    theirs.reserve(count);
    for (const auto& node : plain) theirs.push_back(node.active);
    return each == levels && nearly_same(levels, theirs);
  });
  benchmark::DoNotOptimize(controllers);
  report(sized("SwitchNode::update", count), times[0].mean, "plain nodes", times[2].mean, no_slower);
  report(sized("SwitchNode through select_all", count), times[1].mean, "plain nodes", times[2].mean, no_slower);
}

const bool registered = at_two_sizes("switch_node", switch_nodes, 100'000);

}  // namespace
}  // namespace bench
