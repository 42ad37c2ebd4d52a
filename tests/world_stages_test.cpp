#include "support/letters.hpp"

#include <map>
#include <set>

#include "support/camera.hpp"

using namespace lodkit;
using namespace testing;

TEST_CASE("a map's id is the hash of its lower-case file name") {
  static_assert(map_name_hash("a") == 0xca2e9442);
  CHECK(map_name_hash("The quick brown fox jumps over the lazy dog") ==
        map_name_hash("the quick brown fox jumps over the lazy dog"));
  for (const char* name :
       {"A", "a.ymap", "maps/A.YMAP.XML", "C:\\maps\\a.ymap.xml", "hash_CA2E9442", "Hash_ca2e9442.ymap.xml"}) {
    CHECK(map_name_hash(name) == 0xca2e9442);
  }
  CHECK(map_name_hash("hash_CA2E944Z") != map_name_hash("hash_CA2E944F"));
  CHECK(map_name_hash("") == 0);
}

TEST_CASE("a link is within the file when it points at a coarser stored level") {
  const std::array file{Letter{.level = WorldLevel::lod}, Letter{.level = WorldLevel::hd},
                        Letter{.level = WorldLevel::orphan_hd}};
  const auto links = [&](int index, std::uint32_t flags) {
    return links_within_file(Letter{.parent_index = index}, flags, file);
  };
  CHECK(links(0, 1572864));
  CHECK_FALSE((links(0, 8) || links(1, 0) || links(2, 0) || links(3, 0) || links(-1, 0)));
}

TEST_CASE("stored content flags are untouched, beside calculated ones") {
  World<glm::vec3, char> world;
  REQUIRE(world.add_map({.id = 1, .content_flags = 0xfffffe00}, parent_of_four()));
  CHECK(world.content_flags(1)->stored == 0xfffffe00);
  CHECK(world.content_flags(1)->calculated == 0b11);
  CHECK(!world.content_flags(2));
  CHECK(content_of(WorldLevel::orphan_hd) == 1);
  CHECK(content_of(WorldLevel::slod1) == 16);
  CHECK(content_of(WorldLevel::slod2) == 20);
  CHECK(content_of(WorldLevel::slod4) == 20);
}

TEST_CASE("a parent and its children cross-fade, and each says when it is gone") {
  World<glm::vec3, char> world;
  auto fader = *WorldFader<char>::make(2);
  REQUIRE(world.add_map({}, parent_of_four()));
  std::map<char, float> drawn;
  std::string gone;
  const auto run = [&](float distance, int frames) {
    for (gone.clear(); frames > 0; --frames) {
      for (const auto& change : fader.update(world.update(view_from(at(distance))), 0.05f)) {
        drawn[change.entity] = change.opacity;
        if (change.gone) gone += change.entity;
      }
    }
  };
  run(500, 10);
  CHECK(drawn['P'] == 1);
  CHECK(fader.size() == 0);
  run(10, 6);
  run(500, 2);
  CHECK(drawn['P'] == Approx(0.6));
  CHECK(drawn['c'] == Approx(0.4));
  CHECK(gone.empty());
  run(10, 6);
  CHECK(drawn['P'] == 0);
  CHECK(drawn['c'] == 1);
  CHECK(gone == "P");
  CHECK(fader.size() == 0);

  world.remove_map(0);
  REQUIRE(world.add_map({}, {{.entity = 'w'}, {.entity = 'x'}}));
  run(10, 10);
  CHECK(sorted(gone) == "abcd");
  CHECK(drawn['x'] == 1);

  world.remove_map(0);
  REQUIRE(world.add_map({}, {{.entity = 'w'}, {.entity = 'x'}}));
  run(10, 10);
  CHECK(drawn['w'] == 1);
  CHECK(drawn['x'] == 1);
  CHECK(sorted(gone) == "wx");
  CHECK(refusal(WorldFader<char>::make(0)) == "speed must be above 0");
}

TEST_CASE("maps stream in round the eyes, with parents first in and last out", "[model]") {
  for (const std::uint64_t seed : seeds(6)) {
    Random random(seed);
    RestlessCamera camera(random, at(0));
    const float margin = seed % 2 == 0 ? 0 : 20;
    std::vector<StreamedMap<glm::vec3>> maps(800);
    for (std::uint64_t id = 0; id < maps.size(); ++id) {
      const glm::vec3 middle = random.point<glm::vec3>(400), half = glm::vec3(80) + random.point<glm::vec3>(85);
      maps[id] = {{id, id + 1 + random.below(300)}, middle - half, middle + half};
    }
    maps[0].low.x = not_a_number;
    auto streamer = *MapStreamer<glm::vec3>::make(maps, {margin});
    std::set<std::uint64_t> loaded, holding;
    for (int frame = 0; frame < shortened(400); ++frame) {
      camera.step();
      const auto [unload, load] = streamer.update(camera.views);
      for (const std::uint64_t id : unload) {
        REQUIRE(loaded.erase(id) == 1);
        REQUIRE(std::none_of(loaded.begin(), loaded.end(),
                             [&](std::uint64_t other) { return maps[other].header.parent == id; }));
      }
      for (const std::uint64_t id : load) {
        REQUIRE(loaded.insert(id).second);
        REQUIRE((maps[id].header.parent >= maps.size() || loaded.contains(*maps[id].header.parent)));
      }
      std::set<std::uint64_t> expected;
      for (const auto& map : maps) {
        const double by = holding.erase(map.header.id) > 0 ? margin : 0;
        for (const auto& view : camera.views) {
          const glm::dvec3 eye = view.eye, low = map.low, high = map.high;
          const bool inside =
              all(lessThanEqual(low, high)) && all(lessThanEqual(low - by, eye)) && all(lessThanEqual(eye, high + by));
          if (inside) holding.insert(map.header.id);
        }
      }
      for (std::uint64_t id : holding) {
        for (; id < maps.size(); id = *maps[id].header.parent) expected.insert(id);
      }
      REQUIRE((loaded == expected));
    }
  }
}

TEST_CASE("the streamer follows a shifted origin, and refuses a bad list") {
  using Maps = std::vector<StreamedMap<glm::vec3>>;
  auto streamer = *MapStreamer<glm::vec3>::make(Maps{{{7}, at(90), at(110)}});
  CHECK(streamer.update(view_from()).load.empty());
  streamer.shift_origin(at(100));
  CHECK(streamer.update(view_from()).load.size() == 1);
  CHECK(refusal(MapStreamer<glm::vec3>::make(Maps{{{7}}, {{7}}})) == "map 7: id is already in use");
  CHECK(refusal(MapStreamer<glm::vec3>::make(Maps{{{1, 2}}, {{2, 1}}})).starts_with("map 1: parent leads back"));
  CHECK(refusal(MapStreamer<glm::vec3>::make({}, {-1})) == "margin is negative");
}

TEST_CASE("the validator names both parents of a swapped pair") {
  std::vector<Letter> children(7, {.lod_dist = 100, .parent_index = 0});
  children[0].parent_index = children[1].parent_index = 1;
  Letter two = parent_of_four()[0], five = two;
  two.num_children = 2;
  five.num_children = 5;
  MapValidator validator;
  validator.add_map({.id = 2, .parent = 1}, children);
  validator.add_map({.id = 1}, std::array{two, five});
  const auto faults = validator.faults();
  REQUIRE(faults.size() == 2);
  CHECK(faults[0].kind == MapFaultKind::too_many_children);
  CHECK(faults[0].where == PlacementId{1, 0});
  CHECK(faults[1].message("lod").starts_with("lod, entity 1 has only some of the children"));
  CHECK(faults[1].message().ends_with("(2 for 5 declared)"));
}

TEST_CASE("the validator finds each kind of fault") {
  using Kinds = std::set<MapFaultKind>;
  using Kind = MapFaultKind;
  const auto kinds_with = [](const auto& edit, const MapHeader& other = {.id = 2}) {
    std::vector<Letter> map = parent_of_four();
    edit(map);
    MapValidator validator;
    validator.add_map({.id = 1, .parent = 2}, map);
    validator.add_map(other, std::vector<Letter>());
    Kinds kinds;
    for (const MapFault& fault : validator.faults()) kinds.insert(fault.kind);
    return kinds;
  };
  const auto nothing = [](auto& /*map*/) {};
  CHECK(kinds_with(nothing).empty());
  CHECK(kinds_with(nothing, {.id = 1}) == Kinds{Kind::duplicate_map});
  CHECK(kinds_with(nothing, {.id = 2, .parent = 1}) == Kinds{Kind::map_cycle});
  CHECK(kinds_with([](auto& map) { map[0].parent_index = 0; }) == Kinds{Kind::parent_out_of_range});
  CHECK(kinds_with([](auto& map) { map[0].parent_index = 0; }, {.id = 3}) == Kinds{Kind::parent_map_missing});
  CHECK(kinds_with([](auto& map) { map[1].parent_index = 1; }).contains(Kind::cycle));
  CHECK(kinds_with([](auto& map) { map[1].priority = Priority{4}; }) == Kinds{Kind::bad_enum});
  CHECK(kinds_with([](auto& map) { map[1].position.y = inf; }) == Kinds{Kind::bad_position});
  CHECK(kinds_with([](auto& map) { map[1].lod_dist = 0; }) == Kinds{Kind::no_distance});
  CHECK(kinds_with([](auto& map) { map[1].level = WorldLevel::slod1; }) == Kinds{Kind::parent_finer_than_child});
  CHECK(kinds_with([](auto& map) { map[1].level = WorldLevel::orphan_hd; }).empty());
  CHECK(kinds_with([](auto& map) { map.resize(1); }) == Kinds{Kind::no_children});
  CHECK(kinds_with([](auto& map) { map[1].lod_dist = 60; }) == Kinds{Kind::gap_inside_parent});
  CHECK(kinds_with([](auto& map) { map[1].lod_dist = 2000; }) == Kinds{Kind::gap_beyond_root});
  CHECK(kinds_with([](auto& map) { map[0].lod_dist = 100; }) == Kinds{Kind::never_shown});
  CHECK(kinds_with([](auto& map) { map[1].child_lod_dist = 5; }) == Kinds{Kind::unused_child_distance});
}
