#include "support/letters.hpp"

#include "support/counting_memory.hpp"

namespace world_test {

using namespace lodkit;
using namespace testing;

namespace {

struct Town {
  World<glm::vec3, char> world;

  void add(const MapHeader& header, const std::vector<Letter>& map) {
    REQUIRE(refusal(world.add_map(header, map)) == "accepted");
  }

  std::string seen_from(float distance) {
    world.update(view_from(at(distance)));
    return sorted(world.visible());
  }

  std::string requested() {
    std::string text;
    for (const auto& request : world.requests()) text += request.entity;
    return text;
  }
};

}  // namespace

TEST_CASE_METHOD(Town, "a root is shown short of its own distance, or its archetype's, or 100") {
  add({}, {{.entity = 'a', .lod_dist = 16960},
           {.entity = 'b', .lod_dist = -1, .archetype_lod_dist = 250},
           {.entity = 'c'}});
  CHECK(seen_from(12000) == "a");
  CHECK(seen_from(251) == "a");
  CHECK(seen_from(250) == "a");
  CHECK(seen_from(249) == "ab");
  CHECK(seen_from(99) == "abc");
}

TEST_CASE_METHOD(Town, "a parent gives way to all of its children, by its distance or by any of theirs") {
  std::vector<Letter> map = parent_of_four();
  map[0].child_lod_dist = -1;
  map[4].position = at(-700);
  add({}, map);
  CHECK(seen_from(500) == "P");
  CHECK(seen_from(499) == "abcd");
  CHECK(seen_from(-550) == "P");
  CHECK(seen_from(-650) == "abcd");
  auto view = view_from(at(990));
  view.detail = 2;
  const auto& delta = world.update(view);
  CHECK(delta.hidden.empty());
  CHECK(delta.shown.empty());
}

TEST_CASE_METHOD(Town, "two views give one cut") {
  add({}, parent_of_four());
  world.update(std::array{view_from(at(500)), view_from(at(10))});
  CHECK(sorted(world.visible()) == "abcd");
}

TEST_CASE_METHOD(Town, "maps come and go in any order, and only an update changes what is visible") {
  add({.id = 2, .parent = 1}, {{.entity = 'a', .lod_dist = 50, .parent_index = 0}});
  CHECK(seen_from(10) == "a");
  CHECK(seen_from(500).empty());
  add({.id = 1}, {{.entity = 'P', .lod_dist = 1000, .child_lod_dist = 100, .num_children = 2}});
  CHECK(seen_from(10) == "P");
  add({.id = 3, .parent = 1}, {{.entity = 'z', .parent_index = 5}, {.entity = 'b', .lod_dist = 50, .parent_index = 0}});
  CHECK(seen_from(75) == "abz");

  CHECK(world.remove_map(3));
  CHECK(!world.remove_map(3));
  CHECK(sorted(world.visible()) == "abz");
  const auto delta = world.update(view_from(at(75)));
  world.remove_map(1);
  for (std::uint64_t id = 10; id < 50; ++id) add({id}, parent_of_four());
  CHECK(sorted(delta.hidden) == "abz");
  CHECK(sorted(delta.shown) == "P");
  CHECK(*delta.shown.ids().begin() == PlacementId{1, 0});
}

TEST_CASE_METHOD(Town, "capping or disabling an entity changes nothing for its relatives") {
  std::vector<Letter> map = parent_of_four();
  map[0].priority = map[1].priority = Priority::optional_low;
  map[2].priority = Priority::optional_medium;
  add({}, map);
  world.set_priority_cap(Priority::optional_medium);
  world.set_enabled({0, 4}, false);
  CHECK(seen_from(10) == "bc");
  CHECK(seen_from(500).empty());
  world.set_priority_cap(Priority::optional_low);
  world.set_enabled({0, 4}, true);
  CHECK(seen_from(500) == "P");
  CHECK(seen_from(10) == "abcd");
}

TEST_CASE_METHOD(Town, "a limit on the finest level keeps parents, and counts ORPHANHD as HD") {
  std::vector<Letter> map = parent_of_four();
  map.push_back({.entity = 'o', .level = WorldLevel::orphan_hd});
  add({}, map);
  world.set_finest_level(WorldLevel::lod);
  CHECK(seen_from(10) == "P");
  world.set_finest_level(WorldLevel::orphan_hd);
  CHECK(seen_from(10) == "abcdo");
}

TEST_CASE_METHOD(Town, "hysteresis holds each side a little past its distance") {
  world = *World<glm::vec3, char>::make({.hysteresis = 0.1f});
  add({}, parent_of_four());
  CHECK(seen_from(101) == "P");
  CHECK(seen_from(91) == "P");
  CHECK(seen_from(89) == "abcd");
  CHECK(seen_from(109) == "abcd");
  CHECK(seen_from(1099) == "P");
  CHECK(seen_from(1101).empty());
  CHECK(seen_from(901).empty());
  CHECK(seen_from(899) == "P");
}

TEST_CASE_METHOD(Town, "a parent stays until its last child is ready, and the others stay wanted") {
  add({}, parent_of_four());
  world.set_mesh({0, 4}, Mesh::missing);
  CHECK(seen_from(10) == "P");
  CHECK(requested() == "d");
  CHECK(world.is_wanted({0, 1}));
  CHECK(!world.is_shown({0, 1}));
  CHECK(world.is_shown({0, 0}));
  world.set_mesh({0, 4}, Mesh::loading);
  CHECK(requested().empty());
  CHECK(seen_from(10) == "P");
  world.set_mesh({0, 4}, Mesh::ready);
  CHECK(sorted(world.update(view_from()).released) == "P");
  CHECK(sorted(world.visible()) == "abcd");
}

TEST_CASE_METHOD(Town, "empty and failed children count as ready, and requests come nearest first") {
  world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  std::vector<Letter> map = parent_of_four();
  map[1].empty = true;
  map[3].position = at(9);
  map[4].position = at(5);
  add({}, map);
  CHECK(seen_from(10).empty());
  CHECK(requested() == "cdb");
  CHECK(world.requests(1).size() == 1);
  for (const std::size_t index : {0U, 2U, 3U}) world.set_mesh({0, index}, Mesh::ready);
  world.set_mesh({0, 4}, Mesh::failed);
  CHECK(seen_from(10) == "bc");
  CHECK(requested().empty());
}

TEST_CASE_METHOD(Town, "children stay until an evicted parent is back") {
  add({}, parent_of_four());
  CHECK(seen_from(10) == "abcd");
  world.set_mesh({0, 0}, Mesh::missing);
  CHECK(seen_from(900) == "abcd");
  CHECK(requested() == "P");
  world.set_mesh({0, 0}, Mesh::ready);
  CHECK(seen_from(900) == "P");
}

TEST_CASE_METHOD(Town, "a bad map is refused with the map and index, and the world stays as it was") {
  add({.id = 1, .parent = 2}, parent_of_four());
  add({.id = 2, .parent = 3}, {});
  const auto with = [&](const auto& edit) {
    std::vector<Letter> map = parent_of_four();
    edit(map);
    return refusal(world.add_map({.id = 3}, map));
  };
  CHECK(refusal(world.add_map({.id = 1}, {})) == "map 1: id is already in use");
  CHECK(refusal(world.add_map({.id = 3, .parent = 1}, {})).starts_with("map 3: parent leads back"));
  CHECK(refusal(world.add_map({.id = 4, .parent = 4}, {})).starts_with("map 4: parent leads back"));
  CHECK(with([](auto& map) { map[2].parent_index = 2; }) == "map 3: placements[2] would be its own ancestor");
  CHECK(with([](auto& map) { map[0] = map[1], map[0].parent_index = 3; }) ==
        "map 3: placements[0] would be its own ancestor");
  CHECK(with([](auto& map) { map[1].level = WorldLevel{7}; }) == "map 3: placements[1].level is out of range");
  CHECK(with([](auto& map) { map[4].priority = Priority{4}; }) == "map 3: placements[4].priority is out of range");
  CHECK(refusal(World<glm::vec3, char>::make({.hysteresis = 1})) == "hysteresis must be below 1");
  CHECK(trips([&] { world.set_priority_cap(Priority{9}); }));
  CHECK(trips([&] { CHECK(world.update(View<glm::vec3>()).shown.empty()); }));
  CHECK(world.size() == 5);
  CHECK(!world.contains(3));
  CHECK(seen_from(10) == "abcd");
}

TEST_CASE_METHOD(Town, "depth and breadth are no limit") {
  constexpr int count = 100'000;
  std::vector<Letter> chain(count), brood(count, {.entity = 'b', .parent_index = count - 1});
  for (int i = 0; i < count; ++i) chain[static_cast<std::size_t>(i)] = {'c', {}, 1000, 100, i - 1, true};
  chain[0].entity = 'R';
  add({.id = 1}, chain);
  add({.id = 2, .parent = 1}, brood);
  CHECK(seen_from(5000).empty());
  CHECK(seen_from(10) == std::string(count, 'b'));
  for (std::size_t i = count; i-- > 0;) world.set_mesh({1, i}, Mesh::missing);
  world.set_mesh({2, 0}, Mesh::missing);
  world.set_mesh({1, 0}, Mesh::ready);
  CHECK(seen_from(10) == "R");
  CHECK(world.remove_map(1));
  CHECK(seen_from(10).size() == count - 1);
  CHECK(world.remove_map(2));

  for (const std::uint64_t first : {1U, 2U}) {
    for (std::uint64_t id = first; id <= count; id += 2) {
      if (!world.add_map({id, id - 1}, {{.entity = id == count ? 'z' : 'm', .parent_index = 0}})) FAIL(id);
    }
  }
  CHECK(seen_from(10) == "z");
  CHECK_FALSE(world.add_map({0, count}, {}));
}

TEST_CASE_METHOD(Town, "a map that joins a parent of many costs what that map costs") {
  add({}, {{.entity = 'P', .lod_dist = 1000, .child_lod_dist = 10}});
  std::size_t examined = 0;
  for (std::uint64_t id = 1; id <= 4000; ++id) {
    add({id, 0}, {{.entity = 'c', .position = at(id == 1 ? 0 : -500), .parent_index = 0}});
    world.update(view_from(at(50)));
    examined += world.counters().examined;
  }
  CHECK(world.visible().size() == 4000);
  CHECK(examined < 20'000);
}

TEST_CASE("records may be made on demand, and entities may be of any type") {
  using Flag = Placement<glm::vec3, bool>;
  struct Generated {
    struct Iterator {
      std::ptrdiff_t index = 0;
      Iterator operator+(std::ptrdiff_t by) const { return {index + by}; }
      Flag operator*() const { return {.entity = index == 1, .lod_dist = 100 * static_cast<float>(index + 1)}; }
    };
    [[nodiscard]] Iterator begin() const { return {}; }
    [[nodiscard]] std::size_t size() const { return 2; }
  };
  World<glm::vec3, bool> world;
  REQUIRE(world.add_map({}, Generated()));
  const auto shown = world.update(view_from(at(150))).shown;
  CHECK(shown.size() == 1);
  CHECK(*shown.begin());
  CHECK(shown.ids().begin()->index == 1);
}

TEST_CASE("memory comes from the caller's allocator, stays within 96 bytes an entity, and is returned") {
  CountingMemory memory;
  {
    Random random(1);
    World<glm::vec3, int> world(memory);
    std::vector<Placement<glm::vec3, int>> map(2000);
    const bool all_roots = GENERATE(true, false);
    for (std::uint64_t id = 0; id < 30; ++id) {
      for (std::size_t i = 0; i < map.size(); ++i) {
        const std::size_t parent = i / 20 * 20;
        map[i] = {0, i == parent || all_roots ? random.point<glm::vec3>(1000) : map[parent].position,
                  i == parent ? 400.0f : 150.0f};
        if (i != parent && !all_roots) map[i].parent_index = static_cast<int>(parent), map[i].parent_in_same_map = true;
      }
      REQUIRE(world.add_map({id}, map));
      world.update(view_from());
      if (id >= 10) REQUIRE(memory.bytes <= 96 * world.size());
    }
    const std::size_t allocations = memory.allocations, full = memory.bytes;
    for (float x = 0; x < 2000; x += x < 200 ? 0.5f : 300) world.update(view_from(at(x)));
    CHECK(memory.allocations == allocations);
    CHECK(world.counters().bytes == memory.bytes);

    World<glm::vec3, int> moved = std::move(world);
    for (std::uint64_t id = 0; id < 30; ++id) moved.remove_map(id);
    for (int frame = 0; frame < 2; ++frame) moved.update(view_from());
    CHECK(memory.bytes < full * 2 / 3);
  }
  CHECK(memory.bytes == 0);
}

TEST_CASE("validate names the record that has been damaged") {
  World<glm::vec3, int> world;
  REQUIRE(world.add_map({}, {{.num_children = 1}, {.parent_index = 0, .parent_in_same_map = true}}));
  world.update(view_from());
  REQUIRE(world.validate());

  auto& maps = const_cast<detail::MapTable<float, int>&>(detail::WorldAccess::hierarchy(world).maps);
  const detail::NodeRef parent = maps.find({0, 0});
  std::string expected;
  SECTION("counts") {
    ++maps.family(parent).children.attached;
    expected = "a parent's count of its children";
  }
  SECTION("links") {
    maps[parent.map].groups[0].parent = {};
    expected = "a group's link to its parent";
  }
  SECTION("bit sets") {
    maps.block(parent).parents = 0;
    expected = "the bit set of parents";
  }
  SECTION("triggers") {
    maps.node(parent).root_trigger = detail::none;
    expected = "a root's trigger";
  }
  SECTION("the visible list") {
    maps.block(parent).place_in_visible = detail::none;
    expected = "the visible list";
  }
  const Result<> valid = world.validate();
  REQUIRE_FALSE(valid);
  CHECK(valid.error().code == ErrorCode::broken_invariant);
  CHECK(valid.error().field == expected);
}

}  // namespace world_test
