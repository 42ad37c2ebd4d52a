#include "support/flyover_run.hpp"

#include <numeric>

#include "flyover/city.hpp"
#include "flyover/flight.hpp"
#include "flyover/simulation.hpp"

using namespace testing;
namespace fs = std::filesystem;

namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

const std::string three_entities = R"(<?xml version="1.0"?>
<CMapData>
 <entities>
  <Item type="CEntityDef"><position x="10" y="0" z="0" /><lodDist value="50" /><tint value="?" /></Item>
  <Item type="CMloInstanceDef"><position x="0" y="99" z="0" /><lodDist value="-1" /></Item>
  <Item type="CEntityDef"><position x="30" y="0" z="40" /><lodDist value="5E+1" /></Item>
 </entities>
 <carGenerators><Item><position x="0" y="0" z="0" /></Item></carGenerators>
</CMapData>
)";

}  // namespace

TEST_CASE("an entity is in range short of its own distance, or of 100") {
  Folder folder;
  const std::string file = folder.write("a.ymap.xml", three_entities);
  const auto json = fly({"--eye=0,0,0", file, folder.path.string(), "--json"}).json();
  CHECK(json["entities"] == 3);
  CHECK(json["in_range"] == 2);
  CHECK(json["mesh_levels"] == nlohmann::json{1, 0, 0, 1});
}

TEST_CASE("a budget or a memory limit makes meshes coarser, and each is explained") {
  Folder folder;
  const std::string file = folder.write("a.ymap.xml", three_entities);
  const auto with = [&](const std::string& option) {
    return fly({file, "--eye=0,0,0", "--json", "--explain=0", "--load-delay=5", option});
  };
  const auto budgeted = with("--budget=1100").json(), squeezed = with("--memory=0.06").json();
  CHECK(
      (budgeted["triangles"] == 1060 && squeezed["triangles"] == 1060 && with("--budget=100").json()["excess"] == 20));
  CHECK(budgeted["explanation"].get<std::string>().find("level 1 instead of at level 0, because the budget") !=
        std::string::npos);
  CHECK(squeezed["explanation"].get<std::string>().find("not resident") != std::string::npos);
  CHECK(
      (with("--budget=-1").failed_with("--budget: limit is negative") && with("--memory=nan").failed_with("--memory")));
  CHECK(fly({file, "--explain=3"}).failed_with("no such entity"));
}

TEST_CASE("files as people save them read like clean ones") {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : three_entities) utf16 += {letter, '\0'};
  const auto read = [](const std::string& name, const std::string& bytes) {
    Folder folder;
    folder.write(name, bytes);
    return fly({folder.path.string(), "--eye=-1,0,0", "--json"}).json();
  };
  const auto clean = read("a.ymap.xml", three_entities);
  CHECK(read("A.YMAP.XML", three_entities) == clean);
  for (const std::string& bytes :
       {"\xEF\xBB\xBF" + three_entities, replaced(three_entities, "\n", "\r\n"), utf16,
        replaced(three_entities, "<Item", "<!-- <Item> --><Item"), replaced(three_entities, "\"10\"", "\" +10 \"")}) {
    CHECK(read("a.ymap.xml", bytes) == clean);
  }
}

TEST_CASE("bad input names the file, the entity and the field") {
  Folder folder;
  const auto read = [&](const std::string& bytes) { return fly({folder.write("bad.ymap.xml", bytes), "--json"}); };
  CHECK(fly({folder.path.string()}).failed_with("has no .ymap or .ytyp files"));
  CHECK(fly({(folder.path / "gone").string()}).failed_with("gone: no such file or folder"));
  CHECK(read(three_entities.substr(0, 200)).failed_with("bad.ymap.xml: cannot be read as XML"));
  CHECK(read("<html/>").failed_with("bad.ymap.xml: is not a CodeWalker map"));
  for (const std::string value : {"tall", "9,5", "", "NaN", "1e99"}) {
    CHECK(read(replaced(three_entities, "99", value)).failed_with("bad.ymap.xml: entity 1: position: y=\"" + value));
  }
  CHECK(read(replaced(three_entities, "5E+1", "far")).failed_with("entity 2: lodDist"));
  CHECK(
      read(replaced(three_entities, "<position x=\"10\"", "<p x=\"10\"")).failed_with("entity 0: position is missing"));
  CHECK(fly({"--eye=1,2"}).failed_with("--eye"));
  CHECK(fly({"--eye=1,2,nan"}).failed_with("--eye"));
}

TEST_CASE("a flight prints a summary and writes a picture") {
  Folder folder;
  const std::string picture = (folder.path / "out.png").string();
  const Run run = fly({"--frames=3", "--picture", picture});
  CHECK(run.exit_code == 0);
  CHECK(run.out.find("a generated city, 3 frames") != std::string::npos);
  CHECK(fs::file_size(picture) > 10'000);
  CHECK(fly({folder.write("empty.ymap.xml", "<CMapData/>"), "--json", "--picture", picture}).json()["entities"] == 0);
  CHECK(fly({folder.path.string(), "--picture", picture + "/x.png"}).failed_with("cannot write"));
}

TEST_CASE("the scene draws what the plain pass draws, and both are timed") {
  const flyover::MapSet city = flyover::generate_city(1, 1);
  const auto cap = GENERATE(lodkit::Priority::required, lodkit::Priority::optional_low);
  const flyover::Outcome outcome = flyover::simulate(city, flyover::plan_flight(city.entities, 40), {.cap = cap});
  const flyover::FlightRecord flight = outcome.flight.value_or(flyover::FlightRecord());
  CHECK(flight.differing_frames == 0U);
  CHECK(flight.mean_draws > 0);
  CHECK(flight.mean_instances < 0.75 * static_cast<double>(outcome.shown));
  CHECK(std::accumulate(outcome.shown_by_mesh.begin(), outcome.shown_by_mesh.end(), std::size_t{0}) == outcome.shown);
  for (const flyover::FrameTimes& times : {flight.scene, flight.plain}) {
    CHECK(times.mean > 0);
    CHECK(times.worst >= times.mean);
  }
}

TEST_CASE("a flight keeps to its limits on every frame") {
  const flyover::MapSet city = flyover::generate_city(1, 1);
  const flyover::Settings settings{.triangle_limit = 1e6, .megabyte_limit = 30, .load_delay = 2};
  const flyover::Outcome outcome = flyover::simulate(city, flyover::plan_flight(city.entities, 40), settings);
  const flyover::FlightRecord flight = outcome.flight.value_or(flyover::FlightRecord());
  CHECK(flight.mean_instances > 0);
  CHECK_FALSE(flight.differing_frames);
  for (const float triangles : flight.triangle_history) CHECK(triangles <= 1e6f);
  for (const float megabytes : flight.megabyte_history) CHECK(megabytes <= 30);
}

TEST_CASE("both reports give a flight's times") {
  Folder folder;
  const std::string file = folder.write("a.ymap.xml", three_entities);
  const auto flight = fly({file, "--frames=20", "--json"}).json().at("flight");
  CHECK(flight.at("differing_frames") == 0);
  CHECK(flight.at("scene_us").at("worst") >= flight.at("scene_us").at("mean"));
  CHECK(flight.at("plain_us").at("worst") >= flight.at("plain_us").at("mean"));
  const Run run = fly({file, "--frames=20", "--picture", (folder.path / "out.png").string()});
  CHECK(run.out.find("plain pass") != std::string::npos);
  CHECK(run.out.find("the same on every frame") != std::string::npos);
}

TEST_CASE("the camera faces the next eye, or north when it stands still") {
  const std::vector<glm::vec3> eyes{{0, 0, 0}, {10, 0, 0}, {10, 0, 0}};
  CHECK_FALSE(flyover::look_ahead(eyes, 0).frustum.culls(glm::vec3{5000, 0, 0}));
  CHECK(flyover::look_ahead(eyes, 0).frustum.culls(glm::vec3{-5, 0, 0}));
  CHECK_FALSE(flyover::look_ahead(eyes, 1).frustum.culls(glm::vec3{10, 50, 0}));
  CHECK(flyover::look_ahead(eyes, 2).frustum.culls(glm::vec3{50, 0, 0}));
}

TEST_CASE("the flight ignores strays") {
  Random random(1);
  std::vector<flyover::Entity> entities(1000);
  for (flyover::Entity& entity : entities) entity.position = random.point<glm::vec3>(100);
  entities[0].position = at(9000);
  const std::vector<glm::vec3> eyes = flyover::plan_flight(entities, 100);
  CHECK(glm::distance(eyes[0], eyes[50]) > 50);
  for (const glm::vec3& eye : eyes) REQUIRE(glm::length(eye) < 200);
}

TEST_CASE("real maps give the known answers") {
  const auto data = real_data("");
  if (!data) return;
  const auto town = fly({*data + "town", "--eye=1850,3700,35", "--json"}).json();
  CHECK(town["entities"] == 13921);
  CHECK(town["in_range"] == 1741);
  CHECK(town["shown"] == 1939);
  CHECK(town["shown_by_level"] == nlohmann::json{{"HD", 989}, {"ORPHANHD", 291}, {"LOD", 586}, {"SLOD1", 73}});
  CHECK(town["triangles"] == 672'710);
  const int budgeted = fly({*data + "town", "--eye=1850,3700,35", "--json", "--budget", "300000"}).json()["triangles"];
  CHECK(budgeted <= 300'000);
  CHECK(budgeted >= 285'000);
  CHECK(fly({*data + "town", "--eye=1850,3700,35", "--json", "--priority", "medium"}).json()["shown"] == 1936);
  CHECK(fly({*data + "town", "--frames=100", "--json"}).json().at("flight").at("differing_frames") == 0);
  const auto forest = fly({*data + "forest", "--eye=0,3000,80", "--json"}).json();
  CHECK(forest["entities"] == 23365);
  CHECK(forest["in_range"] == 177);
  CHECK(forest["shown"] == 177);
}

TEST_CASE("maps link by the hash of their file names") {
  Folder folder;
  folder.write("Far.ymap.xml", R"(<CMapData><name>wrong</name><entities>
    <Item><position x="0" y="0" z="0"/><lodDist value="900"/><childLodDist value="50"/><numChildren value="1"/>
      <lodLevel>LODTYPES_DEPTH_SLOD1</lodLevel></Item></entities></CMapData>)");
  const std::string near_map = R"(<CMapData><parent>far</parent><entities>
    <Item><position x="0" y="0" z="0"/><lodDist value="50"/><parentIndex value="1"/>
      <lodLevel>LODTYPES_DEPTH_HD</lodLevel><priorityLevel>PRI_OPTIONAL_HIGH</priorityLevel></Item>
    <Item><position x="0" y="0" z="0"/><lodDist value="200"/><childLodDist value="50"/><parentIndex value="0"/>
      <numChildren value="1"/><lodLevel>lod</lodLevel></Item></entities></CMapData>)";
  folder.write("near.ymap.xml", near_map);
  const auto shown = [&](const std::string& eye, const std::string& cap) {
    return fly({folder.path.string(), "--eye=0,0," + eye, "--priority=" + cap, "--json"})
        .json()["shown_by_level"]
        .dump();
  };
  CHECK(shown("500", "low") == R"({"SLOD1":1})");
  CHECK(shown("100", "low") == R"({"LOD":1})");
  CHECK(shown("10", "high") == R"({"HD":1})");
  CHECK(shown("10", "required") == "{}");
  CHECK(fly({folder.path.string(), "--validate", "--json"}).json()["faults"].empty());
  CHECK(fly({"--priority=urgent"}).failed_with("--priority"));
  CHECK(fly({folder.write("near.ymap.xml", replaced(near_map, ">lod<", ">ultra<"))}).failed_with("entity 1: lodLevel"));
  CHECK(fly({folder.write("far.ymap.xml", near_map)}).failed_with("would be its own ancestor"));
}
