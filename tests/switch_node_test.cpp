#include "support/testing.hpp"

#include <lodkit/switch_node.hpp>

namespace switch_node_test {

using namespace lodkit;
using namespace testing;

namespace {

struct Placed {
  SwitchNode node;
  Level state = no_level;

  [[nodiscard]] Level active() const { return node.active(state); }
};

Placed coarsest_first(const SwitchOptions& options = {}) {
  return {*SwitchNode::from_extents(3, {{200, 400}, {100, 200}, {0, 100}}, options)};
}

SwitchStep update_at(Placed& placed, float distance) {
  return placed.node.update(view_from(), Instance{at(distance), 1}, placed.state);
}

}  // namespace

TEST_CASE("the default child is active until the first update, and hysteresis does not hold it") {
  CHECK(coarsest_first().active() == 0);
  Placed node = coarsest_first({.default_index = 1, .hysteresis = 0.1f});
  CHECK(node.active() == 1);
  const SwitchStep first = update_at(node, 99);
  CHECK(first.previous == 1);
  CHECK(first.active == 2);
  CHECK(first.changed());
  CHECK(node.active() == 2);
  CHECK_FALSE(update_at(node, 105).changed());
}

TEST_CASE("by default only the active child is updated, and its controllers when it is new") {
  Placed node = coarsest_first();
  CHECK_FALSE(update_at(node, 300).update_controllers);
  const SwitchStep step = update_at(node, 150);
  CHECK(step.update_controllers);
  CHECK(step.updates(1));
  CHECK(step.children_to_update == 0b010);
  CHECK_FALSE(update_at(node, 160).update_controllers);
  const SwitchStep beyond = update_at(node, 500);
  CHECK(beyond.active == hidden);
  CHECK(beyond.children_to_update == 0);
  CHECK(!beyond.update_controllers);
}

TEST_CASE("each flag works alone, and a child may opt out of controller updates") {
  for (std::uint16_t flags = 0; flags < 8; ++flags) {
    Placed node = coarsest_first({.flags = flags, .controller_opt_outs = 0b100});
    const SwitchStep step = update_at(node, 150);
    CHECK(step.children_to_update == ((flags & 1) != 0 ? 0b010 : 0b111));
    CHECK(step.update_controllers == ((flags & 2) != 0));
    CHECK_FALSE(update_at(node, 50).update_controllers);
  }
}

TEST_CASE("screen data has one proportion fewer than there are children") {
  Placed node{*SwitchNode::from_proportions(3, {0.25f, 0.10f, 0.02f})};
  CHECK(node.node.child_count() == 3);
  CHECK(update_at(node, 10).active == 1);
  CHECK(update_at(node, 1000).active == 2);
  CHECK(SwitchNode::from_proportions(1, {})->child_count() == 1);
}

TEST_CASE("surplus extents are dropped, and too few are refused") {
  Placed node{*SwitchNode::from_extents(2, {{7500, 8192}, {0, 7500}, {0, 7500}, {0, 7500}})};
  CHECK(update_at(node, 10).active == 1);
  CHECK(refusal(SwitchNode::from_extents(2, {{0, 1}})) == "extents[1] is missing: there are too few for the children");
  CHECK(refusal(SwitchNode::from_proportions(3, std::vector{0.5})).starts_with("proportions[1] is missing"));
  CHECK(refusal(SwitchNode::from_proportions(0, {})) == "child_count must be above 0");
  CHECK(refusal(SwitchNode::from_proportions(33, {})) == "child_count is past the limit of 32 levels");
  CHECK(refusal(SwitchNode::from_extents(1, {{0, 1}}, {.default_index = 1})) == "default_index is out of range");
  CHECK(refusal(SwitchNode::from_extents(1, {{0, not_a_number}})) == "extents[0] is NaN");
}

}  // namespace switch_node_test
