#include <algorithm>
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

void fail_on_warning(const std::string& warning) { FAIL_CHECK(warning); }

/// A file of one triangle, whose top-level members a test may replace. Its buffer has a square's corners.
struct Fixture {
  fs::path folder = fs::temp_directory_path() / ("lodkit-gltf-" + std::to_string(std::random_device{}()));
  std::string buffer = bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0});

  viewer::WarningHandler warn = fail_on_warning;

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
    return viewer::read_gltf(folder / name, warn);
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

bool has_corners(const viewer::Mesh& mesh, const std::vector<vec3>& corners) {
  constexpr float tolerance = 1e-4f;
  return std::ranges::all_of(corners, [&](const vec3& corner) {
    return std::ranges::any_of(mesh.vertices, [&](const viewer::Vertex& vertex) {
      return glm::distance(vertex.position, corner) < tolerance;
    });
  });
}

constexpr float half_root = 0.70710678f;
constexpr const char* normalised = R"(,"normalized":true)";

std::string instanced(const std::string& attributes, const std::string& rest = "") {
  return R"({"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{)" + attributes + "}}}" + rest + "}";
}

template <class T>
constexpr int component_type = 5126;
template <>
constexpr int component_type<std::int8_t> = 5120;
template <>
constexpr int component_type<std::uint8_t> = 5121;
template <>
constexpr int component_type<std::int16_t> = 5122;

/// A file to which a test adds accessors. Each `add` returns the new one's index. Accessor 0 is the triangle.
struct ArrayFixture : Fixture {
  Members members;
  std::string accessors = R"({"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"})";
  int accessor_count = 1;

  std::string add_accessor(const std::string& fields) {
    accessors += ",{" + fields + "}";
    return std::to_string(accessor_count++);
  }

  std::string add_vectors(const std::string& rest) {
    return add_accessor(R"("componentType":5126,"type":"VEC3",)" + rest);
  }

  template <class T>
  std::string add(const std::string& type, std::initializer_list<T> values, const std::string& rest = "") {
    const std::map<std::string, std::size_t> widths{{"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const std::size_t offset = buffer.size();
    buffer += bytes(values);
    return add_accessor(R"("bufferView":0,"byteOffset":)" + std::to_string(offset) + R"(,"componentType":)" +
                        std::to_string(component_type<T>) + R"(,"count":)" +
                        std::to_string(values.size() / widths.at(type)) + R"(,"type":")" + type + '"' + rest);
  }

  viewer::Mesh read_nodes(const std::string& nodes) {
    members["accessors"] = "[" + accessors + "]";
    members["nodes"] = nodes;
    return read(members).levels[0];
  }
};

/// Nodes 1 and 2 are the joints.
struct SkinFixture : ArrayFixture {
  SkinFixture() { members["skins"] = R"([{"joints":[1,2]}])"; }

  /// A set of attributes that gives every vertex one joint. Its unused slots name a joint that does not exist.
  std::string influences(int set, std::uint8_t joint, std::uint8_t weight) {
    const std::string joints = add<std::uint8_t>("VEC4", {joint, 9, 9, 9, joint, 9, 9, 9, joint, 9, 9, 9});
    const std::string weights =
        add<std::uint8_t>("VEC4", {weight, 0, 0, 0, weight, 0, 0, 0, weight, 0, 0, 0}, normalised);
    const std::string suffix = std::to_string(set) + "\":";
    return "\"JOINTS_" + suffix + joints + ",\"WEIGHTS_" + suffix + weights;
  }

  void set_attributes(const std::string& rest, const std::string& position = "0") {
    members["meshes"] = R"([{"primitives":[{"attributes":{"POSITION":)" + position + "," + rest + "}}]}]";
  }
};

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
  CHECK_THROWS_WITH(viewer::read_gltf(folder / "absent.glb", warn), Contains("absent.glb: No such file"));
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

TEST_CASE_METHOD(ArrayFixture, "glTF instances are scaled, turned and moved, and then placed by their node") {
  const std::string translation = R"("TRANSLATION":)" + add<float>("VEC3", {0, 0, 0, 10, 0, 0});
  const std::string rotation = R"("ROTATION":)" + add<float>("VEC4", {0, 0, 0, 1, 0, 0, half_root, half_root});
  const std::string scale = R"("SCALE":)" + add<float>("VEC3", {1, 1, 1, 2, 3, 1});
  const auto second = [&](const std::string& attributes, const std::string& rest = "") {
    viewer::Mesh mesh = read_nodes("[" + instanced(attributes, rest) + "]");
    CHECK(mesh.triangles() == 2);
    return mesh;
  };
  CHECK(has_corners(second(translation), {{1, 0, 0}, {10, 0, 0}, {11, 0, 0}, {10, 1, 0}}));
  CHECK(has_corners(second(rotation), {{1, 0, 0}, {-1, 0, 0}}));
  CHECK(has_corners(second(scale), {{2, 0, 0}, {0, 3, 0}}));
  const std::string all = translation + "," + rotation + "," + scale;
  CHECK(has_corners(second(all), {{10, 0, 0}, {10, 2, 0}, {7, 0, 0}}));
  members["extensionsUsed"] = R"(["EXT_mesh_gpu_instancing"])";
  members["extensionsRequired"] = members["extensionsUsed"];
  CHECK(has_corners(second(all, R"(,"scale":[2,1,1],"translation":[0,0,5])"), {{20, 0, 5}, {20, 2, 5}, {14, 0, 5}}));
  // A child is drawn once.
  CHECK(read_nodes("[" + instanced(translation, R"(,"children":[1])") + R"(,{"mesh":0}])").triangles() == 3);
}

TEST_CASE_METHOD(ArrayFixture, "glTF instances' rotations may be normalised integers") {
  for (const std::string& rotation : {add<std::int8_t>("VEC4", {0, 0, -90, 90}, normalised),
                                      add<std::int16_t>("VEC4", {0, 0, -23170, 23170}, normalised)})
    CHECK(has_corners(read_nodes("[" + instanced(R"("ROTATION":)" + rotation) + "]"), {{0, -1, 0}, {1, 0, 0}}));
}

TEST_CASE_METHOD(ArrayFixture, "Mirrored glTF instances keep their fronts in front") {
  const std::string scale = R"("SCALE":)" + add<float>("VEC3", {1, 1, 1, -2, 1, 1});
  CHECK(area(read_nodes("[" + instanced(scale) + "]")) == 1.5f);
  CHECK(area(read_nodes("[" + instanced(scale, R"(,"scale":[1,-1,1])") + "]")) == 1.5f);
}

TEST_CASE_METHOD(ArrayFixture, "An MSFT_lod level with no instances of its own has the finest's") {
  add<float>("VEC3", {0, 0, 0, 10, 0, 0});
  read_nodes(R"([{"mesh":0}])");
  members["nodes"] = R"([{"mesh":0},{"mesh":0,"extensions":{"MSFT_lod":{"ids":[0]},
      "EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1}}}}])";
  CHECK(read(members).levels.at(1).triangles() == 2);
}

TEST_CASE_METHOD(ArrayFixture, "Bad glTF instances are refused with the cause") {
  const auto refuses = [&](const std::string& attributes, const std::string& cause) {
    CHECK_THROWS_WITH(read_nodes("[" + instanced(attributes) + "]"),
                      Contains("EXT_mesh_gpu_instancing") && Contains(cause));
  };
  refuses("", "no attributes");
  refuses(R"("SCALE":"0")", "SCALE is not an accessor's index");
  refuses(R"("SCALE":99)", "SCALE: accessor 99 does not exist");
  refuses(R"("ROTATION":0)", "ROTATION: accessor 0 has the wrong type");
  refuses(R"("ROTATION":)" + add<std::int8_t>("VEC4", {0, 0, 0, 1}), "wrong type");
  refuses(R"("SCALE":)" + add<float>("VEC4", {1, 1, 1, 1}), "wrong type");
  refuses(R"("TRANSLATION":0,"SCALE":)" + add<float>("VEC3", {1, 1, 1}),
          "SCALE and TRANSLATION differ in count: 1 and 3");
  refuses(R"("SCALE":)" + add<float>("VEC3", {1, 1, std::numeric_limits<float>::infinity()}),
          "instance 0 is not finite");
  refuses(R"("SCALE":)" + add_vectors(R"("bufferView":0,"count":999)"), "past the end");
}

TEST_CASE_METHOD(ArrayFixture, "glTF instances count towards the limits before a buffer is read") {
  // Reading this buffer view would give another error.
  const auto node = [&](const std::string& count) {
    return instanced(R"("SCALE":)" + add_vectors(R"("bufferView":99,"count":)" + count));
  };
  CHECK_THROWS_WITH(read_nodes("[" + node("1000000") + "]"), Contains("buffer view 99"));
  for (const std::string& nodes : {node("1000001"), node("600000") + "," + node("600000"), node("9223372036854775807")})
    CHECK_THROWS_WITH(read_nodes("[" + nodes + "]"), Contains("million nodes and instances"));
  members["meshes"] = R"([{"primitives":[{"attributes":{"POSITION":)" + add_vectors(R"("count":3000)") + "}}]}]";
  CHECK_THROWS_WITH(read_nodes("[" + node("20001") + "]"), Contains("20 million triangles"));
}

TEST_CASE_METHOD(SkinFixture, "A skinned glTF under a Z-up root stands") {
  // The triangle's tip is at Z = 2 in the mesh, and the joint is bound at Z = 1.
  const std::string upright = add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 0, 2});
  const std::string normals = add<float>("VEC3", {0, -1, 0, 0, -1, 0, 0, -1, 0});
  const std::string inverse_bind = add<float>("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1});
  members["skins"] = R"([{"joints":[2],"inverseBindMatrices":)" + inverse_bind + "}]";
  set_attributes(influences(0, 0, 1) + R"(,"NORMAL":)" + normals, upright);
  // In the second scene, the joint is outside it.
  for (const char* scenes : {R"([{"nodes":[0]}])", R"([{"nodes":[1]}])"}) {
    members["scenes"] = scenes;
    const viewer::Mesh mesh = read_nodes(R"([{"rotation":[-0.70710678,0,0,0.70710678],"children":[1,2]},
        {"mesh":0,"skin":0,"translation":[50,0,0],"scale":[-1,1,1]},{"translation":[0,0,1]}])");
    CHECK(has_corners(mesh, {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}));
    CHECK(area(mesh) == Approx(1));
    CHECK(mesh.vertices[0].normal.z == Approx(1));
  }
}

TEST_CASE_METHOD(SkinFixture, "A glTF skin blends every set of joints by its share of the weight") {
  const std::string nodes = R"([{"mesh":0,"skin":0},{"translation":[4,0,0]},{"translation":[0,8,0]}])";
  set_attributes(influences(0, 0, 150) + "," + influences(1, 1, 50));
  CHECK(has_corners(read_nodes(nodes), {{3, 2, 0}, {4, 2, 0}, {3, 3, 0}}));
  set_attributes(influences(0, 1, 0));
  CHECK(has_corners(read_nodes(nodes), {{0, 8, 0}, {1, 8, 0}}));
  CHECK(area(read_nodes(R"([{"mesh":0,"skin":0},{},{"scale":[-1,1,1]}])")) == 0.5f);
}

TEST_CASE_METHOD(SkinFixture, "A bad glTF skin is refused with the cause") {
  const std::string nodes = R"([{"mesh":0,"skin":0},{},{}])";
  set_attributes(influences(0, 2, 1));
  CHECK_THROWS_WITH(read_nodes(nodes), Contains("joint 2 does not exist"));
  set_attributes(R"("JOINTS_0":)" + add<std::uint8_t>("VEC4", {0, 0, 0, 0}));
  CHECK_THROWS_WITH(read_nodes(nodes), Contains("JOINTS_0 and POSITION differ in count"));
  set_attributes(influences(0, 0, 1));
  CHECK_THROWS_WITH(read_nodes(R"([{"mesh":0,"skin":3}])"), Contains("skin 3 does not exist"));
  CHECK_THROWS_WITH(read_nodes(R"([{"mesh":0,"skin":0}])"), Contains("joint node 1 does not exist"));
  CHECK_THROWS_WITH(read_nodes(R"([{"mesh":0,"skin":0},{"children":[2]},{"children":[1]}])"), Contains("cycle"));
  const std::string one_matrix = add<float>("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  members["skins"] = R"([{"joints":[1,2],"inverseBindMatrices":)" + one_matrix + "}]";
  CHECK_THROWS_WITH(read_nodes(nodes), Contains("fewer than its joints"));
}

TEST_CASE_METHOD(Fixture, "A glTF extension is named if it may change the picture and is not followed") {
  const auto warnings = [&](const Members& members) {
    std::string text;
    warn = [&](const std::string& warning) { text += warning; };
    read(members);
    return text;
  };
  for (const std::string name : {"KHR_node_visibility", "KHR_materials_unlit", "KHR_lights_punctual", "ACME_new"})
    CHECK_THAT(warnings({{"extensionsUsed", "[\"" + name + "\"]"}}), Contains("model.gltf: it uses " + name));
  CHECK_THAT(warnings({{"extensionsRequired", R"(["KHR_materials_unlit"])"}}), Contains("KHR_materials_unlit"));
  CHECK_THAT(warnings({{"nodes", R"([{"mesh":0,"extensions":{"ACME_new":{"a":1}}}])"}}), Contains("ACME_new"));
  CHECK_THAT(warnings({{"meshes", primitive(R"("material":0)")},
                       {"materials", R"([{"extensions":{"MSFT_lod":{"ids":[0]}}}])"}}),
             Contains("on materials"));
  CHECK(warnings({{"extensionsUsed", R"(["EXT_mesh_gpu_instancing","MSFT_lod","KHR_mesh_quantization",
      "KHR_xmp_json_ld","KHR_texture_transform","KHR_draco_mesh_compression"])"}})
            .empty());
  CHECK_THROWS_WITH(read({{"accessors", positions(R"("count":3)")},
                          {"meshes", primitive(R"("extensions":{"KHR_draco_mesh_compression":{"bufferView":0}})")}}),
                    Contains("requires KHR_draco_mesh_compression"));

  const std::string controls = R"(["A\u001b[2J\n\u007f\u009bB"])";
  CHECK_THAT(warnings({{"extensionsUsed", controls}}), Contains("A?[2J????B"));
  CHECK_THROWS_WITH(read({{"extensionsRequired", controls}}), Contains("A?[2J????B"));
  CHECK_THROWS_WITH(read({{"buffers", R"([{"byteLength":48,"uri":"a\u001bb.bin"}])"}}), Contains("a?b.bin"));
}

TEST_CASE("The real torus has its three MSFT_lod levels in one place") {
  const auto path = testing::real_data("models/Torus.gltf");
  if (!path) return;
  const viewer::Model model = viewer::read_gltf(*path, fail_on_warning);
  std::vector<std::size_t> triangles;
  for (const viewer::Mesh& mesh : model.levels) triangles.push_back(mesh.triangles());
  CHECK(triangles == std::vector<std::size_t>{2048, 512, 128});
  CHECK(model.coverages == std::vector<float>{0.5f, 0.2f, 0.01f});
  CHECK(model.center.x == Approx(-0.4));
  CHECK(model.radius == Approx(0.3).epsilon(0.001));
}
