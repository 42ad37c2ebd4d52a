#include "support/letters.hpp"

#include <array>
#include <set>

#include "support/camera.hpp"

namespace world_stages_test {

using namespace lodkit;
using namespace testing;

static_assert(std::is_copy_constructible_v<MapStreamer<glm::vec3>>);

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
      REQUIRE(refusal(streamer.validate()) == "accepted");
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
          const glm::dvec3 reach = (high - low) / 2.0 * std::max(double{view.detail}, 1.0) + by;
          const bool inside = all(lessThanEqual(low, high)) && all(lessThanEqual(abs(eye - (low + high) / 2.0), reach));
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

TEST_CASE("a detail above 1 grows a map's box about its centre, and one below changes nothing") {
  const StreamedMap<glm::vec3> hut[]{{{7}, {200, -100, -100}, {400, 100, 100}}};
  auto streamer = *MapStreamer<glm::vec3>::make(hut);
  const auto update = [&](float x, float detail) {
    auto view = view_from(at(x));
    view.detail = detail;
    return streamer.update(view);
  };
  CHECK(update(0, 1).load.empty());
  CHECK(update(0, 4).load.size() == 1);
  CHECK(update(0, 3).unload.empty());
  CHECK(update(0, 2.99f).unload.size() == 1);
  CHECK(update(0, 3).load.size() == 1);
  CHECK(update(200, 0.1f).unload.empty());
  CHECK(update(199, 0.1f).unload.size() == 1);
}

TEST_CASE("a slow zoom wakes few of the streamer's boxes") {
  Random random(1);
  std::vector<StreamedMap<glm::vec3>> maps;
  for (std::uint64_t id = 0; id < 1000; ++id) {
    const auto middle = random.point<glm::vec3>(2000);
    maps.push_back({{id}, middle - 100.0f, middle + 100.0f});
  }
  auto streamer = *MapStreamer<glm::vec3>::make(maps);
  auto view = view_from();
  std::size_t woken = 0;
  for (int frame = 0; frame < 1000; ++frame) {
    view.detail *= 1.001f;
    streamer.update(view);
    woken += streamer.counters().decided;
  }
  CHECK(woken < 50 * maps.size());
}

TEST_CASE("a streaming box may have infinite sides") {
  const std::vector<StreamedMap<glm::vec3>> maps{
      {{1}, {-9, -9, -inf}, {9, 9, inf}}, {{2}, glm::vec3(-inf), glm::vec3(inf)}, {{3}, {-9, -inf, -9}, {9, 9, 9}}};
  auto streamer = *MapStreamer<glm::vec3>::make(maps);
  auto view = view_from();
  view.detail = GENERATE(1.0f, 3.0f);
  CHECK(streamer.update(view).load.size() == 3);
  view.eye.z = 1e9f;
  CHECK(std::ranges::equal(streamer.update(view).unload, std::array{3u}));
  view.eye.x = 100;
  CHECK(std::ranges::equal(streamer.update(view).unload, std::array{1u}));
  streamer.shift_origin(at(100));
  view.eye.x = -100;
  CHECK(std::ranges::equal(streamer.update(view).load, std::array{1u}));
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

TEST_CASE("the validator says how far each entity lies outside the streaming box") {
  const std::vector<Letter> map{{.position = {1, 1, -1}, .lod_dist = 50},
                                {.position = {-3, 4, 0}, .lod_dist = 50},
                                {.position = {0, 0, inf}, .lod_dist = 50}};
  MapValidator validator;
  validator.add_map({.id = 1}, parent_of_four());
  validator.add_map(StreamedMap<glm::vec3>{{.id = 2}, glm::vec3(-1), glm::vec3(1)}, map);
  const auto faults = validator.faults();
  REQUIRE(faults.size() == 2);
  CHECK(faults[0].where == PlacementId{2, 1});
  CHECK(faults[0].overshoot == Point<double>(-2, 3, 0));
  CHECK(faults[0].message().ends_with("(2 below the minimum x and 3 above the maximum y)"));
  CHECK(faults[1].kind == MapFaultKind::bad_position);

  MapValidator other;
  other.add_map(StreamedMap<glm::vec3>{{.id = 1}, {-9, not_a_number, -9}, glm::vec3(9)}, std::span(map).first(1));
  other.add_map(StreamedMap<glm::vec3>{{.id = 2}, glm::vec3(-inf), glm::vec3(inf)}, std::span(map).subspan(1, 1));
  REQUIRE(other.faults().size() == 1);
  CHECK(other.faults()[0].overshoot == Point<double>(0, inf, 0));
}

TEST_CASE("the validator names every map that overlaps another") {
  using Overlaps = std::vector<std::array<std::uint64_t, 3>>;  // The two maps, and how many entities they share.
  const auto overlaps = [](const std::vector<std::vector<float>>& maps) {
    MapValidator validator;
    for (std::size_t id = 0; id < maps.size(); ++id) {
      std::vector<Letter> letters;
      for (const float x : maps[id]) letters.push_back({.position = {x, 0, 0}, .lod_dist = 50});
      validator.add_map({.id = id}, letters);
    }
    Overlaps found;
    for (const MapFault& fault : validator.faults())
      found.push_back({fault.where.map, fault.other_map, fault.entities});
    return found;
  };
  CHECK(overlaps({{1, 2, 3, 4}, {3, 4, 5, 6, 7}}).empty());
  CHECK(overlaps({{0.0f, 1}, {-0.0f, 1}}) == Overlaps{{1, 0, 2}});
  SECTION("two small maps in a large one") {
    CHECK(overlaps({{1, 2, 3}, {4, 5, 6}, {1, 2, 3, 4, 5, 6, 7}}) == Overlaps{{1, 2, 3}, {2, 0, 3}});
  }
  SECTION("a third map has some of the spots first") {
    CHECK(overlaps({{1, 2, 7, 8, 9}, {1, 2, 3, 4}, {1, 2, 3, 4}}) == Overlaps{{2, 1, 4}});
  }
  SECTION("a stack of entities matches only as many as the other map has there") {
    CHECK(overlaps({{1, 2, 3}, {1, 1, 1}}).empty());
    CHECK(overlaps({{1, 1, 1}, {1, 1, 1}}) == Overlaps{{1, 0, 3}});
  }
  SECTION("many copies give one note each") {
    CHECK(overlaps(std::vector<std::vector<float>>(1000, {1, 2, 3})).size() == 999);
  }
}

TEST_CASE("a placement's defaults work in a nested braced list") {
  struct Record {
    Placement<glm::vec3, short> placement;
    int flags = 0;
  };
  struct File {
    std::vector<Record> records{};
  };
  const File file{.records = {{{.lod_dist = 90}, 1}, {{.parent_index = 0}, 2}}};
  CHECK(file.records[1].placement.position == glm::vec3(0));
}

TEST_CASE("maps that place the same entities are noted, each with the map that it overlaps most") {
  MapValidator validator;
  const auto add = [&](std::uint64_t id, std::initializer_list<float> places) {
    std::vector<Placement<glm::vec3, int>> map;
    for (const float x : places) map.push_back({.position = at(x), .lod_dist = 10});
    validator.add_map({id}, map);
  };
  add(1, {0, 1, 7});
  add(2, {0, 1, 2});
  add(3, {0, 1, 2});
  add(4, {0, 8, 9});
  std::set<std::array<std::uint64_t, 3>> found;
  for (const MapFault& fault : validator.faults()) {
    REQUIRE(fault.kind == MapFaultKind::same_entities);
    found.insert({fault.where.map, fault.other_map, fault.entities});
  }
  CHECK((found == std::set<std::array<std::uint64_t, 3>>{{1, 2, 2}, {3, 2, 3}}));
}

}  // namespace world_stages_test
