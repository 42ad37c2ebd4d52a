#include <cstring>
#include <fstream>
#include <limits>
#include <map>
#include <random>

#include "support/testing.hpp"
#include "viewer/gltf.hpp"

namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using glm::vec3;
using Members = std::map<std::string, std::string>;

template <class T>
std::string bytes(std::initializer_list<T> values) {
  std::string result(values.size() * sizeof(T), '\0');
  std::memcpy(result.data(), values.begin(), result.size());
  return result;
}

/// A file of one triangle, whose top-level members a test may replace. Its buffer has a square's corners.
struct Fixture {
  fs::path folder = fs::temp_directory_path() / ("lodkit-gltf-" + std::to_string(std::random_device{}()));
  std::string buffer = bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});

  Fixture() { fs::create_directory(folder); }
  ~Fixture() { fs::remove_all(folder); }

  [[nodiscard]] std::string json(Members members = {}, const std::string& uri = R"(,"uri":"a%20b.bin")") const {
    const std::string length = R"("byteLength":)" + std::to_string(buffer.size());
    members.insert({{"nodes", R"([{"mesh":0}])"},
                    {"meshes", R"([{"primitives":[{"attributes":{"POSITION":0}}]}])"},
                    {"accessors", R"([{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}])"},
                    {"bufferViews", R"([{"buffer":0,)" + length + "}]"},
                    {"buffers", "[{" + length + uri + "}]"}});
    std::string text = R"({"asset":{"version":"2.0"})";
    for (const auto& [name, value] : members) text.append(",\"").append(name).append("\":").append(value);
    return text + "}";
  }

  [[nodiscard]] std::string glb() const {
    std::string text = json({}, "");
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::size_t value) { return bytes({static_cast<std::uint32_t>(value)}); };
    const std::string chunks = word(text.size()) + "JSON" + text + word(buffer.size()) + "BIN" + '\0' + buffer;
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
  }

  viewer::Model read_file(const std::string& contents, const std::string& name = "model.gltf") const {
    std::ofstream(folder / "a b.bin", std::ios::binary) << buffer;
    std::ofstream(folder / name, std::ios::binary) << contents;
    return viewer::read_gltf(folder / name);
  }

  viewer::Model read(const Members& members) const { return read_file(json(members)); }
};

std::string positions(const std::string& rest) { return R"([{"componentType":5126,"type":"VEC3",)" + rest + "}]"; }

std::string primitive(const std::string& rest) {
  return R"([{"primitives":[{"attributes":{"POSITION":0},)" + rest + "}]}]";
}

/// Positive for triangles that face along Z.
float area(const viewer::Mesh& mesh) {
  const auto corner = [&](std::size_t i) { return mesh.vertices.at(mesh.indices.at(i)).position; };
  float sum = 0;
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3)
    sum += glm::cross(corner(i + 1) - corner(i), corner(i + 2) - corner(i)).z / 2;
  return sum;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "glTF loads however it is packaged") {
  CHECK(area(read({}).levels[0]) == 0.5f);
  CHECK(area(read_file(glb(), "MODEL.GLB").levels[0]) == 0.5f);
  CHECK(area(read_file("\xEF\xBB\xBF" + json(), "Model.GlTF").levels[0]) == 0.5f);
  const std::string embedded = R"([{"byteLength":48,"uri":"data:application/octet-stream;base64,)"
                               R"(AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAACAPwAAgD8AAAAA"}])";
  CHECK(area(read({{"buffers", embedded}}).levels[0]) == 0.5f);
  CHECK_NOTHROW(read({{"images", R"([{"uri":"missing.png"},{"uri":"a%20b.bin"}])"},
                      {"extensionsRequired", R"(["KHR_texture_basisu"])"}}));
}

TEST_CASE_METHOD(Fixture, "glTF nodes place their meshes, and a mirror keeps the front in front") {
  const viewer::Model model = read({{"nodes", R"([{"children":[1],"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1]},
      {"mesh":0,"translation":[10,0,0],"rotation":[0,0,1,0],"scale":[-2,2,2]}])"}});
  CHECK(model.center == vec3(11, -1, 5));
  CHECK(area(model.levels[0]) == 2);
  CHECK(model.levels[0].vertices[0].normal == vec3(0));
}

TEST_CASE_METHOD(Fixture, "glTF strips and fans become welded triangles") {
  const std::string square = positions(R"("bufferView":0,"count":4)");
  CHECK(area(read({{"accessors", square}, {"meshes", primitive(R"("mode":5)")}}).levels[0]) == 1);
  buffer = bytes<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  CHECK(area(read({{"accessors", square}, {"meshes", primitive(R"("mode":6)")}}).levels[0]) == 1);
  CHECK(read({{"nodes", R"([{"mesh":0},{"mesh":0}])"}}).levels[0].vertices.size() == 3);
}

TEST_CASE_METHOD(Fixture, "glTF attributes may be quantised and interleaved") {
  const std::string normal_and_colour = bytes<std::uint8_t>({0, 0, 128, 0, 255, 255, 0, 255});
  buffer = bytes<std::int16_t>({0, 0, 0, 0}) + normal_and_colour + bytes<std::int16_t>({-4, 0, 0, 0}) +
           normal_and_colour + bytes<std::int16_t>({0, 6, 0, 0}) + normal_and_colour;
  const viewer::Model model =
      read({{"extensionsRequired", R"(["KHR_mesh_quantization"])"},
            {"bufferViews", R"([{"buffer":0,"byteLength":48,"byteStride":16}])"},
            {"materials", R"([{"doubleSided":true,"pbrMetallicRoughness":{"baseColorFactor":[0.5,1,1,1]}}])"},
            {"meshes", R"([{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1,"COLOR_0":2},"material":0}]}])"},
            {"accessors", R"([{"bufferView":0,"componentType":5122,"count":3,"type":"VEC3"},
      {"bufferView":0,"byteOffset":8,"componentType":5120,"normalized":true,"count":3,"type":"VEC3"},
      {"bufferView":0,"byteOffset":12,"componentType":5121,"normalized":true,"count":3,"type":"VEC4"}])"}});
  CHECK(model.center == vec3(-2, 3, 0));
  CHECK(model.levels[0].vertices[2].normal == vec3(0, 0, -1));
  CHECK(model.levels[0].vertices[2].colour == vec3(0.5f, 1, 0));
  CHECK(model.is_double_sided);
}

TEST_CASE_METHOD(Fixture, "glTF accessors may be sparse") {
  const Members members{{"accessors", positions(R"("count":3,"sparse":{"count":2,
      "indices":{"bufferView":0,"byteOffset":48,"componentType":5123},"values":{"bufferView":0,"byteOffset":12}})")}};
  buffer += bytes<std::uint16_t>({1, 2});
  CHECK(area(read(members).levels[0]) == 0.5f);
  buffer[50] = 3;
  CHECK_THROWS_WITH(read(members), Contains("out of range"));
}

TEST_CASE_METHOD(Fixture, "MSFT_lod levels get falling coverages") {
  const auto coverages = [&](const std::string& given) {
    const std::string nodes = R"([{"mesh":0},{"mesh":0},{"mesh":0,"extensions":{"MSFT_lod":{"ids":[0,1]}},
        "extras":{"MSFT_screencoverage":)";
    return read({{"nodes", nodes + given + "}}]"}}).coverages;
  };
  CHECK(coverages("[1,0.5,0.1]") == std::vector<float>{1, 0.5f, 0.1f});
  CHECK(coverages("[1,0.5]") == std::vector<float>{1, 0.5f, 0});
  for (const char* unusable : {"null", "[]", "[0.1,0.2,0.3]", R"([1,"x",0])", "[1,0,-1]"})
    CHECK(coverages(unusable) == std::vector<float>{0.25f, 0.125f, 0});
}

TEST_CASE_METHOD(Fixture, "A bad glTF file is refused with its name and the cause") {
  CHECK_THROWS_WITH(viewer::read_gltf(folder / "absent.glb"), Contains("absent.glb: No such file"));
  CHECK_THROWS_WITH(read_file(""), Contains("model.gltf: the file is empty"));
  CHECK_THROWS_WITH(read_file(json().substr(0, 50)), Contains("parse error"));
  for (std::size_t size = 4; size < glb().size(); size += 7)
    CHECK_THROWS_WITH(read_file(glb().substr(0, size)), Contains("truncated"));

  const auto refuses = [&](const std::string& member, const std::string& value, const std::string& cause) {
    CHECK_THROWS_WITH(read({{member, value}}), Contains(cause));
  };
  refuses("buffers", R"([{"byteLength":48,"uri":"absent.bin"}])", "absent.bin");
  refuses("meshes", primitive(R"("mode":1)"), "no triangles");
  refuses("meshes", primitive(R"("material":2)"), "material 2 does not exist");
  refuses("meshes", primitive(R"("indices":0)"), "wrong type");
  refuses("nodes", R"([{"mesh":7}])", "mesh 7 does not exist");
  refuses("nodes", R"([{"children":[1]},{"mesh":0,"children":[1]}])", "cycle");
  refuses("nodes", R"([{"mesh":0,"scale":[0,0,0]}])", "zero size");
  refuses("nodes", R"([{"mesh":0,"scale":[1]}])", "3 numbers");
  refuses("nodes", R"([{"mesh":0,"extensions":{"MSFT_lod":{"ids":[9]}}}])", "node 9 does not exist");
  refuses("bufferViews", R"([{"buffer":0,"byteOffset":4,"byteLength":48}])", "past the end of its buffer");
  refuses("accessors", positions(R"("bufferView":0,"count":5)"), "past the end of buffer view 0");
  refuses("accessors", positions(R"("count":60000003)"), "20 million");
  CHECK_THROWS_WITH(
      read({{"extensionsRequired", R"(["EXT_meshopt_compression"])"}, {"buffers", R"([{"byteLength":4}])"}}),
      Contains("requires EXT_meshopt_compression"));
  CHECK_THROWS_WITH(read({{"meshes", primitive(R"("indices":1)")},
                          {"accessors", R"([{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
      {"bufferView":0,"byteOffset":12,"componentType":5121,"count":3,"type":"SCALAR"}])"}}),
                    Contains("vertex 128 of only 3"));
  buffer.replace(0, sizeof(float), bytes({std::numeric_limits<float>::quiet_NaN()}));
  CHECK_THROWS_WITH(read({}), Contains("not finite"));
}

TEST_CASE("The real torus has its three MSFT_lod levels in one place") {
  const auto path = testing::real_data("models/Torus.gltf");
  if (!path) return;
  const viewer::Model model = viewer::read_gltf(*path);
  std::vector<std::size_t> triangles;
  for (const viewer::Mesh& mesh : model.levels) triangles.push_back(mesh.triangles());
  CHECK(triangles == std::vector<std::size_t>{2048, 512, 128});
  CHECK(model.coverages == std::vector<float>{0.5f, 0.2f, 0.01f});
  CHECK(model.center.x == Approx(-0.4));
  CHECK(model.radius == Approx(0.3).epsilon(0.001));
}
