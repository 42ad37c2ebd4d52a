// flyover on mods: binary files, folders, archetypes and validation.

#include "support/flyover_run.hpp"

#include <fstream>

#include <lodkit/world/map_files.hpp>

#include "flyover/binary_file.hpp"
#include "flyover/city.hpp"
#include "flyover/map_reader.hpp"
#include "flyover/picture.hpp"
#include "support/map_writer.hpp"

using namespace testing;

namespace {

flyover::FileRecord map_of(std::initializer_list<flyover::Entity> entities, std::uint32_t parent = 0) {
  flyover::MapRecord map{parent};
  for (const flyover::Entity& entity : entities) map.entities.push_back({entity, /*archetype=*/77});
  return {map};
}

Run validated(const std::string& path) { return fly({path, "--validate", "--json"}); }

std::ptrdiff_t count_with(const nlohmann::json& list, const std::string& words) {
  return std::count_if(list.begin(), list.end(),
                       [&](const std::string& each) { return each.find(words) != std::string::npos; });
}

}  // namespace

TEST_CASE("a generated map gives the same reports in both forms, and counts once when it has both") {
  flyover::MapSet city = flyover::generate_city(1, 1);
  city.entities[3].num_children = 5;
  city.entities[100].lod_dist = -1;
  const Folder folder;
  for (const flyover::Map& map : city.maps) {
    for (const std::string place : {"binary/deep/", "both/"})
      folder.write(place + map.name + ".YMAP", as_binary(record_of(city, map)));
    for (const std::string place : {"xml/", "both/"})
      folder.write(place + map.name + ".ymap.xml", as_xml(record_of(city, map)));
  }
  for (const std::string mode : {"--validate", "--eye=300,400,5"}) {
    const auto report = [&](const char* place) { return fly({(folder.path / place).string(), mode, "--json"}).json(); };
    CHECK(report("binary")["entities"] == city.entities.size());
    CHECK(report("binary") == report("xml"));
    CHECK(report("both") == report("xml"));
  }
}

TEST_CASE("an archetype gives its entities their distance, and an unknown one is a note") {
  const Folder folder;
  const std::string map = folder.write(
      "a.ymap", as_binary(map_of({{.position = at(200), .lod_dist = -1}, {.position = at(5), .lod_dist = -1}})));
  const flyover::FileRecord types{.archetypes = {{77, 300, 2}}};
  CHECK(fly({map, "--eye=0,0,0", "--json"}).json()["in_range"] == 1);
  CHECK(validated(map).exit_code == 0);
  CHECK(count_with(validated(map).json()["notes"], "For 2 entities in 1 map, the distance is that of an archetype") ==
        1);
  for (const std::string& path :
       {folder.write("t.ytyp", as_binary(types)), folder.write("t.Ytyp.Xml", as_xml(types))}) {
    CHECK(fly({map, path, "--eye=0,0,0", "--json"}).json()["in_range"] == 2);
    CHECK(fly({map, path, "--validate", "--json"}).json()["notes"].empty());
  }
}

TEST_CASE("what a mod does not ship is a note, and its own mistakes are faults") {
  const Folder folder;
  const flyover::Entity orphan{.position = at(1), .lod_dist = 50, .parent_index = 4};
  const flyover::Entity other{.position = at(2), .lod_dist = 50, .parent_index = 5};
  const std::string bytes = as_binary(map_of({orphan, other}, lodkit::map_name_hash("dock")));
  const std::string first = folder.write("a/dock_strm.ymap", bytes);
  const std::string second = folder.write("b/dock_strm.ymap", bytes);
  folder.write("hei_dock_strm.ymap", bytes);
  std::filesystem::create_directory_symlink(folder.path, folder.path / "a" / "loop");
  const Run clean = validated(folder.path.string());
  CHECK(clean.exit_code == 0);
  CHECK(clean.json()["notes"] ==
        nlohmann::json{second + " is passed over: " + first + " has the same name",
                       "hei_dock_strm and dock_strm place the same 2 entities. Only one of the two should load.",
                       "The parent map dock is not here. It is named by 2 maps, for 4 entities."});

  flyover::FileRecord faulty = map_of({{.position = at(9), .lod_dist = 50}, orphan});
  faulty.map.value().streaming_extents = {glm::vec3(-3), glm::vec3(3)};
  const std::string path = folder.write("shed\x1b.ymap", as_binary(faulty));
  const std::string picture = (folder.path / "out.png").string();
  const Run run = fly({path, "--validate", "--picture", picture});
  CHECK(run.exit_code == 2);
  CHECK(run.out.find("  shed?:0 lies outside the streaming extents of its map (6 above the maximum x)\n"
                     "  shed?:1 has a parent index, but its map names no parent\n") != std::string::npos);
  CHECK(std::filesystem::exists(picture));
  CHECK(fly({path, "--eye=0,0,0", "--json", "--explain=shed\x1b:1"}).out ==
        fly({path, "--eye=0,0,0", "--json", "--explain=1"}).out);
  CHECK(fly({path, "--explain=barn:0"}).failed_with("no such map: barn"));
}

TEST_CASE("nothing that is named as a map or archetypes is passed over in silence") {
  const Folder folder;
  const std::string binary = folder.write("a.ymap", as_binary(map_of({{.lod_dist = 50}})));
  const std::string edited = folder.write("a.ymap.xml", as_xml(map_of({{.lod_dist = 60}})));
  folder.write("t.ytyp", as_binary({.archetypes = {{77, 300, 2}, {78, 300, 2}}}));
  const std::string types = folder.write("t.ytyp.xml", as_xml({.archetypes = {{77, 300, 2}, {78, 400, 2}}}));
  const std::filesystem::path link = folder.path / "gone.ymap";
  std::filesystem::create_symlink(folder.path / "nowhere", link);
  CHECK(validated(folder.path.string()).json()["notes"] ==
        nlohmann::json{link.string() + " is passed over: it is a broken link",
                       edited + " is passed over: " + binary + " has the same name, and the two differ",
                       types + " gives other values to 1 archetype already read. The first values are used."});
  CHECK(validated(folder.write("two.ymap.xml", "<CMapData/><CMapData/>")).failed_with("more than one root"));
}

TEST_CASE("interiors are numbered last in both forms, in the order of the file") {
  flyover::FileRecord file =
      map_of({{.position = at(1), .lod_dist = 100},
              {.lod_dist = 500, .child_lod_dist = 100, .num_children = 1, .level = lodkit::WorldLevel::lod},
              {.position = at(2), .lod_dist = 100},
              {.position = at(3), .lod_dist = 100, .parent_index = 0}});
  file.map.value().entities[0].is_interior = true;
  file.map.value().entities[2].is_interior = true;
  const Folder folder;
  const std::filesystem::path binary = folder.write("a.ymap", as_binary(file));
  const std::filesystem::path xml = folder.write("a.ymap.xml", as_xml(file));
  for (const std::filesystem::path& path : {binary, xml, folder.path}) {
    CHECK(validated(path.string()).exit_code == 0);
    CHECK(validated(path.string()).json()["notes"].empty());
    std::ostringstream progress;
    std::vector<glm::vec3> positions;
    const flyover::MapSet maps = flyover::read_maps({&path, 1}, progress);
    positions.reserve(maps.entities.size());
    for (const flyover::Entity& entity : maps.entities) positions.push_back(entity.position);
    CHECK(positions == std::vector<glm::vec3>{at(0), at(3), at(1), at(2)});
  }
}

TEST_CASE("the note on an absent parent map says when no entity needs it") {
  const Folder folder;
  const std::uint32_t dock = lodkit::map_name_hash("dock");
  for (const flyover::FileRecord& file : {map_of({}, dock), map_of({{.lod_dist = 50}}, dock)}) {
    CHECK(validated(folder.write("dock_strm.ymap", as_binary(file))).json()["notes"] ==
          nlohmann::json{"The parent map dock is not here. It is named by 1 map, but no entity has its parent there."});
  }
}

TEST_CASE("buried entities are named with the axis and the distance, and only they are marked") {
  flyover::FileRecord file = map_of({{.position = {0, 0, 0}, .lod_dist = 50},
                                     {.position = {5, 5, -1010}, .lod_dist = 50},
                                     {.position = {10, -10, 10}, .lod_dist = 50},
                                     {.position = {-5, 12.5f, -1010}, .lod_dist = 50}});
  file.map.value().streaming_extents = {glm::vec3(-10), glm::vec3(10)};
  const Folder folder;
  const std::filesystem::path path = folder.write("a.ymap", as_binary(file));
  const std::string fault =
      " lies outside the streaming extents of its map, so it is not loaded when the player is there ";
  CHECK(validated(path.string()).json()["faults"] ==
        nlohmann::json::array({"a:1" + fault + "(1000 below the minimum z)",
                               "a:3" + fault + "(2.5 above the maximum y and 1000 below the minimum z)"}));

  std::ostringstream progress;
  const flyover::MapSet maps = flyover::read_maps({&path, 1}, progress);
  const auto picture_of = [&](const flyover::Findings& findings) {
    flyover::draw_faults(maps, findings).save_png(folder.path / "out.png");
    std::ostringstream bytes;
    bytes << std::ifstream(folder.path / "out.png", std::ios::binary).rdbuf();
    return bytes.str();
  };
  const auto at_entity = [&](std::size_t index) {
    return flyover::Finding{{lodkit::MapFaultKind::outside_extents, maps.id_of(index)}, maps.maps.data()};
  };
  const bool marks_only_those = picture_of(flyover::validate(maps)) == picture_of({{at_entity(1), at_entity(3)}, {}});
  CHECK(marks_only_those);
}

TEST_CASE("a map that is mostly inside a larger one is a note that names both") {
  const Folder folder;
  const auto write_row = [&](const char* name, int first, int count) {
    flyover::MapRecord map;
    for (int x = first; x < first + count; ++x)
      map.entities.push_back({{.position = at(static_cast<float>(x)), .lod_dist = 50}});
    return folder.write(name, as_binary({map}));
  };
  const std::string small = write_row("small.ymap", -7, 107);
  const std::string large = write_row("large.ymap", 0, 560);
  const std::string rest = " place the same 100 entities. Only one of the two should load.";
  CHECK(fly({small, large, "--validate", "--json"}).json()["notes"] == nlohmann::json{"large and small" + rest});
  CHECK(fly({large, small, "--validate", "--json"}).json()["notes"] == nlohmann::json{"small and large" + rest});
}

TEST_CASE("a fault of distances gives them, and names the parent") {
  const Folder folder;
  const flyover::Entity parent{
      .lod_dist = 200, .child_lod_dist = 80, .num_children = 2, .level = lodkit::WorldLevel::lod};
  flyover::Entity unseen = parent;
  unseen.child_lod_dist = 250;
  const auto children = map_of({{.lod_dist = 50, .parent_index = 0},
                                {.lod_dist = 300, .parent_index = 0},
                                {.lod_dist = 250, .parent_index = 1},
                                {.lod_dist = 250, .parent_index = 1}},
                               lodkit::map_name_hash("top"));
  folder.write("top.ymap", as_binary(map_of({parent, unseen})));
  folder.write("below.ymap", as_binary(children));
  const auto faults = validated(folder.path.string()).json()["faults"];
  CHECK(count_with(faults, "(lodDist 50; top:0 has childLodDist 80)") == 1);
  CHECK(count_with(faults, "(lodDist 300; top:0 has lodDist 200)") == 1);
  CHECK(count_with(faults, "(lodDist 200; childLodDist 250)") == 1);
}

TEST_CASE("the summary counts what is shown but has no mesh loaded") {
  const Folder folder;
  const std::string map = folder.write("a.ymap", as_binary(map_of({{.lod_dist = 50}, {.lod_dist = 50}})));
  const std::string picture = (folder.path / "out.png").string();
  const auto summary = [&](const char* memory) { return fly({map, "--eye=0,0,0", memory, "--picture", picture}).out; };
  CHECK(summary("--memory=0").find(" 2 with none loaded\n") != std::string::npos);
  CHECK(summary("--memory=1").find("with none loaded") == std::string::npos);
}

TEST_CASE("the picture replaces a PNG, and no other file") {
  const Folder folder;
  const std::string map = folder.write("a.ymap", as_binary(map_of({{.lod_dist = 50}})));
  CHECK(fly({map, "--validate", "--picture", map}).failed_with("a.ymap: the picture would replace this file"));
  CHECK(validated(map).json()["entities"] == 1);
  const std::string picture = folder.write("any name", "");
  for (int run = 0; run < 2; ++run) CHECK(fly({map, "--validate", "--picture", picture}).exit_code == 0);
  CHECK(fly({map, "--validate", "--picture", (folder.path / "absent/x.png").string()}).failed_with("No such file"));
}

TEST_CASE("a bad binary file is refused with its path and the cause") {
  const Folder folder;
  const auto read = [&](const std::string& bytes) {
    return fly({folder.write("bad.ymap", bytes), "--json", "--eye=0,0,0"});
  };
  const std::string inflated = MetaWriter(map_of({{}, {}})).bytes();
  const std::string whole = as_resource(inflated);
  CHECK(read("").failed_with("bad.ymap: is empty"));
  CHECK(read("FXAP" + whole)
            .failed_with("bad.ymap: is encrypted, or is not a binary map. CodeWalker can export it as XML"));
  for (std::size_t size = 1; size < whole.size(); ++size)
    CHECK(read(whole.substr(0, size)).failed_with("bad.ymap: is cut short"));
  CHECK(read(whole.substr(0, 16) + "\xff\xff").failed_with("bad.ymap: is corrupt: invalid block type"));
  for (std::size_t size = 0; size < inflated.size(); size += 7)
    CHECK(read(as_resource(inflated.substr(0, size))).failed_with("is corrupt"));
  CHECK(read(as_binary(map_of({{}, {.position = at(inf)}})))
            .failed_with("bad.ymap: entity 1: position is not a finite number"));
  CHECK(read(as_binary(map_of({{.level = lodkit::WorldLevel{9}}})))
            .failed_with("entity 0: lodLevel: 9 is not a known value"));
  CHECK(read(as_resource(std::string(flyover::most_binary_bytes + 1, 0)))
            .failed_with("inflates past the limit of 256 MB"));
}

TEST_CASE("real mods give the known answers") {
  const auto mods = real_data("mods/");
  if (!mods) return;
  const auto counts = [&](const std::string& name, const std::string& eye) {
    const auto json = fly({*mods + name, "--eye=" + eye, "--json"}).json();
    return std::vector<int>{json["entities"], json["in_range"], json["shown"]};
  };
  CHECK(counts("bridge", "310,-2338,6") == std::vector{6058, 1391, 1402});
  CHECK(counts("village", "7378,577,57") == std::vector{605, 382, 382});
  CHECK(validated(*mods + "interior_first").exit_code == 0);
  CHECK(validated(*mods + "interior_first").json()["notes"].empty());
  const auto notes = validated(*mods + "bridge").json()["notes"];
  CHECK(count_with(notes, "The parent map") == 6);
  CHECK(count_with(notes, "For 2535 entities") == 1);
  const Folder folder;
  const std::string text = fly({*mods + "bridge", "--validate", "--picture", (folder.path / "out.png").string()}).out;
  CHECK(std::count(text.begin(), text.end(), '\n') <= 48);
}

TEST_CASE("validation finds the real town's known faults") {
  const auto town = real_data("town");
  if (!town) return;
  const auto report = validated(*town).json();
  CHECK(count_with(report["faults"], "has only some of the children") == 3);
  for (const std::string index : {"195", "206", "207"})
    CHECK(count_with(report["faults"], "lr_cs4_12:" + index + " has only some") == 1);
  CHECK(count_with(report["faults"], "has more children") == 17);
  CHECK(count_with(report["notes"], "For 331 entities") == 1);
  CHECK(count_with(report["notes"], "For 2574 entities") == 1);
}
