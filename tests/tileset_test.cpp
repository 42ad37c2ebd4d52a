#include "support/testing.hpp"

#include <set>

#include <glm/gtc/matrix_transform.hpp>

#include "support/folder.hpp"
#include "tileset_reader.hpp"

namespace tileset_test {

using namespace lodkit;
using namespace testing;

namespace {

using Json = nlohmann::json;
using Names = std::multiset<std::string>;
using Problems = std::vector<std::string>;

/// With the default options and a lens of 90 degrees, an error of 1 refines within this distance.
constexpr double switch_distance = 1080.0 / (2 * 16);

View<glm::dvec3> view_at(const glm::dvec3& eye) { return perspective(eye, degrees(90)); }

/// Updates until no link is asked for and nothing changes.
Problems settle(tileset::Tree& tree, const View<glm::dvec3>& view, std::span<const Frustum> frusta = {}) {
  constexpr int most_updates = 1000;
  constexpr std::size_t links_per_update = 2;
  Problems problems;
  for (int update = 0; update < most_updates; ++update) {
    const auto delta = tree.update(view, frusta);
    if (delta.shown.empty() && delta.hidden.empty() && tree.child_requests().empty()) return problems;
    for (const std::string& problem : tileset::read_links(tree, links_per_update)) problems.push_back(problem);
  }
  FAIL("the tree never settled");
  return problems;
}

/// A point at the origin.
Json tile(double error, const std::string& uri, const std::vector<Json>& children = {}) {
  Json json{{"boundingVolume", {{"sphere", {0, 0, 0, 0}}}}, {"geometricError", error}, {"children", children}};
  if (!uri.empty()) json["content"]["uri"] = uri;
  return json;
}

Json with(Json json, const std::string& name, const Json& value) {
  json[name] = value;
  return json;
}

std::string file_of(const Json& root) { return Json{{"root", root}}.dump(2); }

/// Some files, and the tree that is read from them.
struct Site {
  Folder folder;
  tileset::Tree tree;
  Problems problems;

  void write(const std::string& name, const Json& root) const { folder.write(name, file_of(root)); }
  void read_text(const std::string& text) { tileset::read(tree, folder.write("tileset.json", text)); }
  void read(const Json& root) { read_text(file_of(root)); }

  Names shown_from(const glm::dvec3& eye) {
    for (const std::string& problem : settle(tree, view_at(eye))) problems.push_back(problem);
    Names names;
    for (const tileset::Entity& entity : tree.visible()) {
      for (const auto& path : entity->contents) names.insert(path.lexically_relative(folder.path).generic_string());
    }
    return names;
  }
  Names shown_at(double distance) { return shown_from({distance, 0, 0}); }
};

bool mentions(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

glm::dvec3 vector_of(const Json& json) { return glm::make_vec3(json.get<std::array<double, 3>>().data()); }

}  // namespace

TEST_CASE("real tilesets with regions and links show as many tiles as another renderer does") {
  const auto folder = real_data("tiles/");
  if (!folder) return;
  const std::filesystem::path path = *folder + GENERATE("regions/tileset.json", "rooms/4.json");
  const Json answers = Json::parse(std::ifstream(path.parent_path() / "answers.json"));
  REQUIRE_FALSE(answers.empty());
  const glm::dmat4 projection = glm::perspectiveRH_NO(glm::radians(60.0), 16.0 / 9, 0.1, 1e9);
  tileset::Tree tree;
  tileset::read(tree, path);
  for (const Json& answer : answers) {
    INFO(path << ": " << answer.dump());
    const glm::dvec3 eye = vector_of(answer["eye"]);
    const glm::dmat4 camera = glm::lookAt(eye, eye + vector_of(answer["along"]), vector_of(answer["up"]));
    const Frustum frusta[]{*Frustum::from_matrices(projection, camera, Depth::minus_one_to_one)};
    CHECK(settle(tree, perspective(eye, degrees(60)), frusta).empty());
    CHECK(tree.visible().size() == answer["shown"].get<std::size_t>());
  }
}

TEST_CASE("real point clouds show as many tiles as other renderers do") {
  const auto folder = real_data("tiles/");
  if (!folder) return;
  tileset::Tree tree;
  tileset::read(tree, *folder + "osaka_d03.json");
  CHECK(tree.size() == 372);
  tree.clear();
  const TileId root = tileset::read(tree, *folder + "osaka_d07.json");
  CHECK(tree.size() == 461);

  // The eyes are in the root's own frame.
  const glm::dmat4 transform = tree.entity(root).value()->transform;
  const std::pair<glm::dvec3, std::size_t> answers[]{{{500, 0, 0}, 1},   {{300, 0, 0}, 8},   {{6, -7, 100}, 38},
                                                     {{3, -50, 9}, 123}, {{6, -7, 30}, 338}, {{6, -7, -4}, 460}};
  for (const auto& [eye, count] : answers) {
    settle(tree, view_at(transform * glm::dvec4(eye, 1)));
    CHECK(tree.visible().size() == count);
  }
}

TEST_CASE_METHOD(Site, "transforms compose through a link, and scale errors and radii by the largest axis") {
  const Json turned_and_moved{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1000, 0, 0, 1};
  const Json scaled_and_moved{1, 0, 0, 0, 0, 3, 0, 0, 0, 0, 2, 0, 500, 0, 0, 1};
  // Both reach 30 along the world's x from (1000, 500, 0).
  const Json volume =
      GENERATE(as<Json>(), Json{{"sphere", {0, 0, 0, 10}}}, Json{{"box", {0, 0, 0, 1, 0, 0, 0, 10, 0, 0, 0, 1}}});
  const Json coarse = with(tile(1, "coarse", {tile(0, "fine")}), "boundingVolume", volume);
  write("linked.json", with(coarse, "transform", scaled_and_moved));
  read(with(tile(1, "linked.json"), "transform", turned_and_moved));
  const double threshold = 1030 + 3 * switch_distance;
  CHECK(shown_from({threshold + 1, 500, 0}) == Names{"coarse"});
  CHECK(shown_from({threshold - 1, 500, 0}) == Names{"fine"});
}

TEST_CASE_METHOD(Site, "a region is on the globe, whatever the transform") {
  constexpr double equator_radius = 6378137;
  const Json region{{"region", {-0.001, -0.001, 0.001, 0.001, 0, 100}}};
  const Json moved{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5000, 0, 0, 1};
  read(with(with(tile(1, "coarse", {tile(0, "fine")}), "boundingVolume", region), "transform", moved));
  CHECK(shown_at(equator_radius + 100 + switch_distance + 1) == Names{"coarse"});
  CHECK(shown_at(equator_radius + 100 + switch_distance - 1) == Names{"fine"});
}

TEST_CASE("a region's box holds it tightly, up to the whole globe and across the 180th meridian") {
  constexpr double pi = std::numbers::pi;
  constexpr int steps = 100;
  const auto region =
      GENERATE_COPY(tileset::Region{-pi, -pi / 2, pi, pi / 2, -400, 9000}, tileset::Region{3, -0.3, -3, 0.1, 0, 10},
                    tileset::Region{-2, 0.2, 2.5, 1.5, 0, 10}, tileset::Region{1, -0.701, 1.001, -0.7, 5, 50});
  const auto box = tileset::region_bound(region);
  const glm::dmat3 to_unit_cube = glm::inverse(glm::dmat3(box.half_x, box.half_y, box.half_z));
  const double east = region.east < region.west ? region.east + 2 * pi : region.east;
  glm::dvec3 furthest(0);
  for (int column = 0; column <= steps; ++column) {
    for (int row = 0; row <= steps; ++row) {
      const double longitude = std::lerp(region.west, east, 1.0 * column / steps);
      const double latitude = std::lerp(region.south, region.north, 1.0 * row / steps);
      const glm::dvec3 point = tileset::earth_position(longitude, latitude, region.max_height);
      furthest = glm::max(furthest, glm::abs(to_unit_cube * (point - box.center)));
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    CHECK(furthest[axis] < 1 + 1e-6);
    CHECK(furthest[axis] > 0.999);
  }
}

TEST_CASE_METHOD(Site, "refine is inherited, through a link too, in any letter case") {
  write("b.json", tile(2, "b", {with(tile(1, "c", {tile(0, "d")}), "refine", "Replace")}));
  read(with(tile(4, "a", {tile(2, "b.json")}), "refine", GENERATE("ADD", "add", "Add")));
  CHECK(shown_at(1) == Names{"a", "b", "d"});
}

TEST_CASE_METHOD(Site, "a tile always refines unless its error is below that of the last tile that may stop") {
  // The error of c is below its parent's, but not below a's. Both b and c are too far off to refine by their errors.
  const auto far_away = Json{{"sphere", {-1e6, 0, 0, 0}}};
  write("c.json", with(tile(4, "c", {tile(1, "d", {tile(0, "e")})}), "boundingVolume", far_away));
  read(tile(4, "a", {with(tile(8, "b", {tile(0, "c.json")}), "boundingVolume", far_away)}));
  CHECK(shown_at(5 * switch_distance) == Names{"a"});
  CHECK(shown_at(3 * switch_distance) == Names{"d"});
}

TEST_CASE_METHOD(Site, "content is read in each of its forms, and relative to its file") {
  write("sub folder/link.JSON", tile(1, "../other/link.json"));
  write("other/link.json", tile(0, "100%.glb"));
  read(tile(9, "",
            {with(tile(0, ""), "content", {{"url", "old.b3dm"}}),
             with(tile(0, ""), "contents", {{{"uri", "a.glb"}}, {{"uri", "b%2Bc.glb?v=2"}}}),
             tile(1, "sub%20folder/link.JSON?v=2")}));
  CHECK(shown_at(1) == Names{"old.b3dm", "a.glb", "b+c.glb", "other/100%.glb"});
  CHECK(problems.empty());
  CHECK(tileset::resolve("https://example.com/a%20b.glb?v=2", "town/tileset.json") ==
        "https://example.com/a%20b.glb?v=2");
}

TEST_CASE_METHOD(Site, "a link is read only when it is wanted, and again after it is unloaded") {
  constexpr int long_enough = 300;
  read(tile(1, "coarse", {tile(0, "late.json")}));
  CHECK(shown_at(1000) == Names{"coarse"});
  write("late.json", tile(0, "first"));
  CHECK(shown_at(1) == Names{"first"});

  for (int update = 0; update < long_enough; ++update) tree.update(view_at({1000, 0, 0}));
  for (const TileId id : tree.unused(1)) tree.unload_children(id);
  CHECK(tree.size() == 2);
  write("late.json", tile(0, "second"));
  CHECK(shown_at(1) == Names{"second"});
  CHECK(problems.empty());
}

TEST_CASE_METHOD(Site, "a byte order mark, CRLF, nulls and extra fields change nothing") {
  const Json fine = with(with(tile(0, "fine"), "children", nullptr), "extras", {{"refine", 7}});
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : file_of(tile(1, "coarse", {fine}))) text += letter == '\n' ? "\r\n" : std::string(1, letter);
  read_text(text);
  CHECK(shown_at(1000) == Names{"coarse"});
  CHECK(shown_at(1) == Names{"fine"});
}

TEST_CASE_METHOD(Site, "a broken file is refused by name, and as a link costs only its own tile") {
  const auto second_tile_with = [](const std::string& name, const Json& value) {
    return file_of(tile(2, "lost", {with(tile(1, "lost"), name, value)}));
  };
  const std::pair<std::string, std::string> cases[]{
      {"", "parse error"},
      {R"({"root": {)", "parse error"},
      {"[]", "root is missing"},
      {second_tile_with("implicitTiling", Json::object()), "tile 2: implicit tiling"},
      {second_tile_with("extensions", {{"3DTILES_implicit_tiling", Json::object()}}), "tile 2: implicit tiling"},
      {second_tile_with("extensions", {{"3DTILES_multiple_contents", Json::object()}}), "3DTILES_multiple_contents"},
      {second_tile_with("geometricError", nullptr), "geometricError is missing"},
      {second_tile_with("geometricError", "1"), "geometricError cannot be of type string"},
      {second_tile_with("geometricError", -1), "geometricError is negative"},
      {second_tile_with("refine", "merge"), "not \"merge\""},
      {second_tile_with("transform", {1, 0, 0}), "transform must have 16 numbers"},
      {second_tile_with("children", 3), "children cannot be of type number"},
      {second_tile_with("content", Json::object()), "uri is missing"},
      {second_tile_with("contents", {{{"uri", "more.json"}}}), "children or other contents"},
      {second_tile_with("boundingVolume", Json::object()), "no box, region or sphere"},
      {second_tile_with("boundingVolume", {{"sphere", {0, 0, 0, -1}}}), "negative radius"},
      {second_tile_with("boundingVolume", {{"region", {139, 35, 140, 36, 0, 9}}}), "radians"},
      {second_tile_with("boundingVolume", {{"region", {0, 1, 1, 0, 0, 9}}}), "south above its north"}};
  for (const auto& [text, cause] : cases) {
    INFO(cause);
    tree.clear();
    problems.clear();
    const std::string path = folder.write("broken.json", text);
    CHECK_THROWS_AS(tileset::read(tree, path), std::runtime_error);
    CHECK(tree.size() == 0);

    read(tile(4, "coarse", {tile(0, "sibling"), tile(2, "broken.json")}));
    CHECK(shown_at(1) == Names{"sibling"});
    CHECK(tree.size() == 3);
    REQUIRE(problems.size() == 1);
    INFO(problems[0]);
    CHECK(mentions(problems[0], "broken.json: "));
    CHECK(mentions(problems[0], cause));
  }
}

TEST_CASE_METHOD(Site, "a link to a missing file is reported once") {
  read(tile(4, "coarse", {tile(0, "sibling"), tile(2, "gone.json")}));
  CHECK(shown_at(1) == Names{"sibling"});
  CHECK(shown_at(1000) == Names{"coarse"});
  CHECK(shown_at(1) == Names{"sibling"});
  CHECK(problems == Problems{(folder.path / "gone.json").string() + ": there is no such file"});
}

TEST_CASE_METHOD(Site, "a cycle of links is cut, but two links may share a file") {
  write("sub/shared.json", tile(1, "", {tile(0, "leaf"), tile(1, "../tileset.json")}));
  read(tile(4, "coarse", {tile(2, "sub/shared.json"), tile(2, "./sub/shared.json")}));
  CHECK(shown_at(1) == Names{"sub/leaf", "sub/leaf"});
  CHECK(problems == Problems(2, (folder.path / "tileset.json").string() + ": its links lead back to it"));
}

TEST_CASE_METHOD(Site, "a chain of links ends at the limit") {
  const auto name = [](std::size_t depth) { return std::to_string(depth) + ".json"; };
  constexpr std::size_t too_deep = tileset::max_link_depth + 1;
  for (std::size_t depth = 2; depth <= too_deep; ++depth) write(name(depth), tile(1, name(depth + 1)));
  read(tile(1, name(2)));
  CHECK(shown_at(1).empty());
  CHECK(problems == Problems{(folder.path / name(too_deep)).string() + ": too many links lead down to it"});
}

TEST_CASE_METHOD(Site, "tiles that nest 50,000 deep do not overflow the stack") {
  constexpr std::size_t depth = 50'000;
  std::string text = R"({"root":)";
  for (std::size_t level = 0; level < depth; ++level)
    text += R"({"boundingVolume":{"sphere":[0,0,0,0]},"geometricError":1,"children":[)";
  text += tile(0, "leaf").dump();
  for (std::size_t level = 0; level < depth; ++level) text += "]}";
  read_text(text + "}");
  CHECK(shown_at(1) == Names{"leaf"});
}

}  // namespace tileset_test
