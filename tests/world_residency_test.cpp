#include "support/letters.hpp"

#include <map>
#include <set>

#include "support/counting_memory.hpp"
#include "support/world_engine.hpp"

namespace world_residency_test {

using namespace lodkit;
using namespace testing;

namespace {

/// Letters that each have a model of 100 bytes, unless they are given another.
struct Town : WorldEngine<char> {
  using WorldEngine::WorldEngine;

  void add(const MapHeader& header, const std::vector<Letter>& map) {
    for (const Letter& letter : map) {
      if (!letter.empty && !models.contains(letter.entity)) models[letter.entity] = new_model({100});
    }
    REQUIRE(world.add_map(header, map));
  }

  /// What is shown after so many frames, in which each load takes one.
  std::string after(int frames) {
    run(frames, taking(1));
    return sorted(world.visible());
  }

  [[nodiscard]] std::string in_memory() const {
    std::string letters;
    for (const auto& [letter, model] : models) {
      if (resident.contains({model, 0}) || loading.contains({model, 0})) letters += letter;
    }
    return sorted(letters);
  }
};

/// A stand-in, which gives way within 1,000 to its houses.
std::vector<Letter> block(char parent, const std::string& houses, float x) {
  std::vector<Letter> map{{.entity = parent, .position = at(x), .lod_dist = 5000, .child_lod_dist = 1000}};
  for (const char house : houses)
    map.push_back({.entity = house, .position = at(x), .parent_index = 0, .parent_in_same_map = true});
  return map;
}

}  // namespace

TEST_CASE("it drives a world's readiness, and the world never shows what is not loaded") {
  Random random(1);
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  auto residency = *Residency<PlacementId>::make({.memory_limit = 5, .retry_updates = 1});
  std::map<char, ModelId> models;
  for (const char letter : {'P', 'a', 'b', 'c', 'd'}) models[letter] = *residency.add_model({1});
  WorldResidency link;
  std::vector<AssetRequest> loading;
  std::set<std::uint32_t> resident;
  std::set<std::string> pictures;
  for (int frame = 0; frame < 600; ++frame) {
    const auto delta = link.update(world, world.update(view_from(at(frame / 100 % 2 == 0 ? 500 : 10))), residency,
                                   [&](char letter) { return models[letter]; });
    for (const AssetRequest& eviction : delta.evictions) resident.erase(eviction.model.index);
    for (const char letter : world.visible()) REQUIRE(resident.contains(models[letter].index));
    if (frame > 50) pictures.insert(sorted(world.visible()));
    loading.insert(loading.end(), delta.loads.begin(), delta.loads.end());
    if (loading.empty() || random.chance(0.7)) continue;
    const bool succeeded = random.chance(0.7);
    if (residency.complete(loading.back(), succeeded) == Arrival::accepted && succeeded)
      resident.insert(loading.back().model.index);
    loading.pop_back();
  }
  CHECK(pictures == std::set<std::string>{"P", "abcd"});
}

TEST_CASE("a world's entity is ready with its smallest level, and stays so while a finer one loads or it is hidden") {
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  Residency<PlacementId> residency;
  const ModelId model = *residency.add_model({100, 10});
  WorldResidency link;
  const auto shown_after_a_frame = [&] {
    const auto delta = link.update(world, world.update(view_from(at(300))), residency, [&](char) { return model; });
    for (const AssetRequest& load : delta.loads) residency.complete(load);
    return world.is_shown({0, 0}) ? residency.shown(link.handle({0, 0})) : no_level;
  };
  while (shown_after_a_frame() == no_level) REQUIRE(residency.memory_used() == 10);
  residency.want(link.handle({0, 0}), 0);
  CHECK(shown_after_a_frame() == 1);
  CHECK(shown_after_a_frame() == 0);
  residency.want(link.handle({0, 0}), hidden);
  for (int frame = 0; frame < 3; ++frame) CHECK(shown_after_a_frame() == hidden);
  CHECK(link.handle({0, 1}) == ResidencyHandle());
  CHECK(residency.smallest_level({}) == no_level);
}

TEST_CASE("an entity that the world lets go leaves nothing behind, whatever happened to it meanwhile") {
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  Residency<PlacementId> residency;
  const ModelId model = *residency.add_model({10});
  WorldResidency link;
  const auto stay_at = [&](float distance) {
    for (int frame = 0; frame < 3; ++frame) {
      const auto delta =
          link.update(world, world.update(view_from(at(distance))), residency, [&](char) { return model; });
      for (const AssetRequest& load : delta.loads) residency.complete(load);
    }
  };
  stay_at(300);
  SECTION("called missing again") { world.set_mesh({0, 0}, Mesh::missing); }
  SECTION("removed from the residency") { residency.remove(link.handle({0, 0})); }
  stay_at(300);
  stay_at(5000);
  CHECK(residency.size() == 0);
  CHECK(link.handle({0, 0}) == ResidencyHandle());
  stay_at(300);
  CHECK(world.is_shown({0, 0}));
  CHECK(residency.size() == 1);
}

TEST_CASE("a parent has its mesh until it has faded out, and so have children that leave a full memory") {
  Town town({.memory_limit = 600});
  town.fader = *WorldFader<char>::make(2);
  town.add({1}, block('P', "abcd", 0));
  town.add({2}, block('Q', "efgh", 3000));
  town.eye = at(1500);
  CHECK(town.after(40) == "PQ");
  town.eye = at(0);
  CHECK(town.after(10) == "Qabcd");
  CHECK(town.drawn.contains('P'));
  CHECK(town.after(40) == "Qabcd");
  town.eye = at(3000);
  CHECK(town.after(31) == "PQ");
  CHECK(town.in_memory() == "PQabcd");
  CHECK(town.after(4) == "Pefgh");
  CHECK(town.link.handle({1, 1}) == ResidencyHandle());
}

TEST_CASE("when the eye jumps, the building beside it is the next to load") {
  WorldEngine<int> engine({.max_in_flight = 4});
  std::vector<Placement<glm::vec3, int>> street;
  for (int building = 0; building < 400; ++building) {
    street.push_back({.entity = building, .position = at(10 * static_cast<float>(building)), .lod_dist = 5000});
    engine.models[building] = engine.new_model({1000, 10});
  }
  REQUIRE(engine.world.add_map({}, street));
  engine.run(5, taking(5));
  engine.eye = at(3990);
  CHECK(engine.update().loads[0].model == engine.models[399]);
}

TEST_CASE("stand-ins load before their children, who do not wait for those loads to end") {
  Town town({.max_in_flight = 4});
  town.add({1}, block('P', "ab", 0));
  town.add({2}, block('Q', "cd", 500));
  town.eye = at(400);
  std::vector<ModelId> order;
  for (const AssetRequest& load : town.update().loads) order.push_back(load.model);
  CHECK(order == std::vector{town.models['Q'], town.models['P'], town.models['c'], town.models['d']});
}

TEST_CASE("a distant stand-in loads before its child beside the eye") {
  Town town({.max_in_flight = 1});
  std::vector<Letter> map = block('G', "P", 900);
  map[1].child_lod_dist = 1000;
  map.push_back({.entity = 'a', .parent_index = 1, .parent_in_same_map = true});
  town.add({}, map);
  town.after(1);
  CHECK(town.in_memory() == "G");
  town.after(1);
  CHECK(town.in_memory() == "GP");
  CHECK(town.after(3) == "a");
}

TEST_CASE("a family loads only if all of it fits") {
  Town town({.memory_limit = 900});
  town.add({1}, block('P', "abcde", 0));
  town.add({2}, block('Q', "fghij", 100));

  SECTION("both stand-ins come first, and then the nearer family") {
    CHECK(town.after(10) == "Qabcde");
    CHECK(town.load_count == 7);
    town.eye = at(53);
    CHECK(town.after(10) == "Qabcde");
    town.eye = at(100);
    CHECK(town.after(10) == "Pfghij");
  }
  SECTION("a shared model counts once") {
    for (const char house : {'f', 'g', 'h'}) town.models[house] = town.models['a'];
    CHECK(town.after(10) == "abcdefghij");
  }
  SECTION("one that is too large is passed over") {
    town.models['a'] = town.new_model({400});
    CHECK(town.after(10) == "Pfghij");
    CHECK(town.in_memory() == "PQfghij");
  }
  SECTION("one whose stand-in is too large stands in for it") {
    town.models['P'] = town.new_model({1000});
    CHECK(town.after(10) == "Qabcde");
  }
  SECTION("one that is failing keeps its room only for a while") {
    const auto all_but_a = [&](const AssetRequest& load, int /*age*/) { return load.model != town.models['a']; };
    town.run(600, all_but_a);
    CHECK(town.residency.memory_used() <= 700);
    town.set_limit(1100);
    town.run(10, all_but_a);
    CHECK(sorted(town.world.visible()) == "Pfghij");
  }
}

TEST_CASE("the world is told a frame before memory is taken back") {
  Town town({.memory_limit = 500});
  town.add({}, parent_of_four());
  CHECK(town.after(5) == "abcd");
  town.set_limit(100);
  CHECK(town.update().evictions.empty());
  CHECK(town.update().evictions.size() == 4);
  CHECK(sorted(town.world.visible()) == "P");
  town.set_limit(0);
  CHECK(town.after(2).empty());
  CHECK(town.residency.memory_used() == 0);
  town.set_limit(500);
  CHECK(town.after(3) == "abcd");
}

TEST_CASE("a mesh that the engine calls failed is not requested, until it is called missing") {
  Town town;
  town.add({}, parent_of_four());
  town.update();
  const auto fail = [&] {
    for (const std::size_t index : {0U, 1U}) town.world.set_mesh({0, index}, Mesh::failed);
  };
  SECTION("before the world's update") {
    fail();
    CHECK(town.update().cancels.size() == 2);
  }
  SECTION("after it") { CHECK(town.update(fail).cancels.size() == 2); }
  CHECK(town.after(5) == "bcd");
  town.eye = at(5000);
  town.after(5);
  town.eye = at(0);
  CHECK(town.after(5) == "bcd");
  CHECK(town.in_memory() == "bcd");
  town.world.set_mesh({0, 1}, Mesh::missing);
  CHECK(town.after(3) == "abcd");
}

TEST_CASE("the entities of a reloaded map are not shown until their own meshes are ready") {
  Town town;
  if (GENERATE(false, true)) town.fader = *WorldFader<char>::make(2);
  town.add({}, {{.entity = 'a'}});
  town.run(GENERATE(1, 2, 40), taking(1));
  town.update([&] {
    town.world.remove_map(0);
    town.add({}, {{.entity = 'z'}});
  });
  town.run(50, taking(1000));
  CHECK(town.world.visible().empty());
  CHECK(town.after(3) == "z");
  CHECK(town.residency.size() == 1);
}

TEST_CASE("a reloaded entity with the same model takes over while the old one fades") {
  Town town;
  town.fader = *WorldFader<char>::make(2);
  town.add({}, {{.entity = 'a'}});
  town.after(40);
  town.world.remove_map(0);
  town.models['z'] = town.models['a'];
  town.add({}, {{.entity = 'z'}});
  CHECK(town.after(2) == "z");
  CHECK(town.drawn.at('z').opacity == 1);
}

TEST_CASE("a finer level serves while the smallest fails to load") {
  Town town({.retry_updates = 1});
  const ModelId model = town.models['a'] = town.new_model({1000, 10});
  town.add({}, {{.entity = 'a'}});
  town.run(10, [](const AssetRequest& load, int /*age*/) { return load.level == 0; });
  CHECK(town.world.is_shown({0, 0}));
  CHECK(town.residency.shown(town.link.handle({0, 0})) == 0);
  town.set_limit(10);
  town.residency.retry_failed();
  CHECK(town.after(10) == "a");
  CHECK(town.resident == std::set<MeshStore::Asset>{{model, 1}});
}

TEST_CASE("a stand-in that is no longer drawn wants its smallest level again") {
  Town town;
  town.models['P'] = town.new_model({1000, 10});
  town.add({}, parent_of_four());
  town.eye = at(500);
  town.after(3);
  town.residency.want(town.link.handle({0, 0}), 0);
  town.eye = at(0);
  CHECK(town.after(5) == "abcd");
  CHECK(town.residency.wanted(town.link.handle({0, 0})) == 1);
}

TEST_CASE("a stand-in is kept only while its map is there, and an empty or ready one is not loaded") {
  Town town;
  town.add({.id = 2, .parent = 1}, {{.entity = 'a', .parent_index = 0}});
  CHECK(town.after(3) == "a");
  town.add({.id = 1}, {{.entity = 'P'}});
  CHECK(town.after(3) == "a");
  CHECK(town.in_memory() == "Pa");
  CHECK(refusal(town.residency.remove_model(town.models['P'])) != "accepted");
  town.world.remove_map(1);
  town.after(1);
  CHECK(refusal(town.residency.remove_model(town.models['P'])) == "accepted");

  const bool empty = GENERATE(false, true);
  town.add({.id = 1}, {{.entity = 'Q', .empty = empty}});
  if (!empty) town.world.set_mesh({1, 0}, Mesh::ready);
  CHECK(town.after(3) == "a");
  CHECK(town.in_memory() == "a");
}

TEST_CASE("a link that has missed some of the world's updates catches up") {
  Town town;
  town.add({1}, block('P', "ab", 0));
  town.after(3);
  town.world.remove_map(1);
  town.add({2}, block('Q', "cd", 0));
  for (int frame = 0; frame < 3; ++frame) town.world.update(view_from());
  town.drawn.clear();
  CHECK(town.after(3) == "cd");
  CHECK(town.residency.size() == 3);
}

TEST_CASE("an unknown model trips the assert hook, and its entity is not shown") {
  Town town;
  town.models['a'] = {};
  town.add({}, {{.entity = 'a'}, {.entity = 'b'}});
  CHECK(trip_message([&] { town.update(); }) == "unknown model id");
  CHECK(town.after(3) == "b");
}

TEST_CASE("a link allocates nothing once it has seen its busiest frame") {
  CountingMemory memory;
  Town town({.memory_limit = GENERATE(600U, 1000U)});
  town.link = WorldResidency(&memory);
  town.fader = *WorldFader<char>::make(16, &memory);
  town.add({1}, block('P', "abcd", 0));
  town.add({2}, block('Q', "efgh", 1500));
  const auto drive_a_lap = [&] {
    for (const float x : {0.0f, 700.0f, 1500.0f, 9000.0f}) {
      town.eye = at(x);
      town.after(15);
    }
  };
  for (int lap = 0; lap < 2; ++lap) drive_a_lap();
  const std::size_t allocations = memory.allocations;
  for (int lap = 0; lap < 5; ++lap) drive_a_lap();
  CHECK(memory.allocations == allocations);
  CHECK(town.link.counters().bytes + town.fader->counters().bytes == memory.bytes);
}

TEST_CASE("with ample memory, an update looks only at what changes or waits") {
  WorldEngine<int> engine({.memory_limit = 10});
  engine.models[0] = engine.new_model({10});
  REQUIRE(engine.world.add_map({1}, std::vector<Placement<glm::vec3, int>>(1000)));
  engine.run(4, taking(1));
  REQUIRE(engine.world.visible().size() == 1000);
  engine.eye = at(10);
  REQUIRE(engine.world.add_map({2}, {{}}));
  engine.update();
  CHECK(engine.link.counters().decided == 2);
}

TEST_CASE("a link counts the distances that it measures, and the requests that it returns") {
  WorldEngine<int> engine;
  engine.models[0] = engine.new_model({10});
  REQUIRE(engine.world.add_map({1}, std::vector<Placement<glm::vec3, int>>(5)));
  engine.update();
  // Each entity is measured for its urgency, and for the rank of its load. They share one mesh.
  CHECK(engine.link.counters().examined == 10);
  CHECK(engine.link.counters().changes == 1);
  engine.run(5, taking(1));
  CHECK(engine.link.counters().examined + engine.link.counters().decided + engine.link.counters().changes == 0);
}

}  // namespace world_residency_test
