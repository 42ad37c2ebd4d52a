#include "support/testing.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>
#include <lodkit/scene.hpp>
#include <lodkit/tiles.hpp>

namespace frustum_test {

using namespace lodkit;
using namespace testing;

namespace {

template <class Matrix>
concept MakesFrustum = requires(const Matrix& matrix) {
  Frustum::from_matrix(matrix, Depth::zero_to_one);
};

/// Upright planes, each 20 from `middle`.
Frustum prism(std::size_t sides, glm::dvec3 middle) {
  std::vector<Plane> planes(sides);
  for (std::size_t side = 0; side < sides; ++side) {
    const double angle = glm::radians(360.0) * static_cast<double>(side) / static_cast<double>(sides);
    const glm::dvec3 normal{std::cos(angle), 0, std::sin(angle)};
    planes[side] = {normal.x, 0, normal.z, 20 - glm::dot(normal, middle)};
  }
  return *Frustum::from_planes(planes);
}

/// Whether the ray from `from` along `direction` meets the frustum.
bool ray_meets(const Frustum& frustum, glm::dvec3 from, glm::dvec3 direction) {
  double enters = 0;
  double leaves = inf;
  for (const Plane& plane : frustum.planes()) {
    const glm::dvec3 normal{plane.x, plane.y, plane.z};
    const double rate = glm::dot(normal, direction);
    const double crosses = -(glm::dot(normal, from) + plane.w) / rate;
    if (rate > 0) enters = std::max(enters, crosses);
    if (rate < 0) leaves = std::min(leaves, crosses);
  }
  return enters <= leaves;
}

}  // namespace

TEST_CASE("each kind of projection gives its frustum") {
  const auto culls = [](const glm::mat4& matrix, Depth depth, glm::vec3 center, float radius = 0) {
    return Frustum::from_matrix(matrix, depth).value().culls(Instance{center, radius});
  };
  const auto [matrix, depth] =
      GENERATE(std::pair{glm::perspectiveRH_ZO(1.0f, 1.0f, 1.0f, 100.0f), Depth::zero_to_one},
               std::pair{glm::perspectiveRH_ZO(1.0f, 1.0f, 100.0f, 1.0f), Depth::zero_to_one},
               std::pair{glm::perspectiveRH_NO(1.0f, 1.0f, 1.0f, 100.0f), Depth::minus_one_to_one},
               std::pair{glm::orthoRH_ZO(-5.f, 5.f, -5.f, 5.f, 1.f, 100.f), Depth::zero_to_one});
  CHECK_FALSE(culls(matrix, depth, {0, 0, -1.1f}));
  CHECK_FALSE(culls(matrix, depth, {0, 0, -101}, 2));
  CHECK(culls(matrix, depth, {0, 0, -0.9f}));
  CHECK(culls(matrix, depth, {0, 0, -101}));
  CHECK(culls(matrix, depth, {9, 0, -10}, 1));
  CHECK(culls(matrix, depth, {not_a_number, 0, -10}));
  CHECK_FALSE(culls(glm::infinitePerspective(1.0f, 1.0f, 1.0f), Depth::minus_one_to_one, {0, 0, -1e20f}));
}

TEST_CASE("a bad matrix or plane is refused with the cause") {
  CHECK(refusal(Frustum::from_matrix(glm::mat4(inf), Depth::zero_to_one)) == "matrix is not finite");
  CHECK(refusal(Frustum::from_matrix(glm::mat4(0), Depth::zero_to_one)).starts_with("matrix is degenerate"));
  CHECK(refusal(Frustum::from_planes({{1, 0, 0, 0}, {0, 0, 0, 1}})).starts_with("planes[1] is degenerate"));
  CHECK(refusal(Frustum::from_planes(std::vector(17, Plane{1}))) == "planes[16] is past the limit of 16 planes");
  const glm::mat4 unit(1);
  CHECK(refusal(Frustum::from_matrices(glm::mat4(inf), unit, Depth::zero_to_one)) == "projection is not finite");
  CHECK(refusal(Frustum::from_matrices(unit, glm::mat4(0), Depth::zero_to_one)).starts_with("view is degenerate"));
  CHECK(refusal(Frustum().swept_toward({inf, 0, 0})) == "to_light is not finite");
  CHECK(refusal(Frustum().swept_toward({0, 0, 0})).starts_with("to_light is degenerate"));
  CHECK(refusal(prism(16, {}).swept_toward({1, 0, 0})) == "swept planes[16] is past the limit of 16 planes");
}

TEST_CASE("a matrix is read by index or by call, and a flat array does not compile") {
  const glm::mat4 matrix = glm::translate(glm::perspectiveRH_ZO(1.0f, 1.5f, 1.0f, 100.0f), {1, 2, 3});
  const Frustum expected = *Frustum::from_matrix(matrix, Depth::zero_to_one);
  const auto called = [&](int row, int column) { return matrix[column][row]; };
  CHECK(*Frustum::from_matrix(called, Depth::zero_to_one) == expected);
  CHECK(*Frustum::from_matrix(std::bit_cast<std::array<std::array<float, 4>, 4>>(matrix), Depth::zero_to_one) ==
        expected);

  struct Both : glm::mat4 {
    float operator()(int row, int column) const { return (*this)[row][column]; }
  };
  CHECK(*Frustum::from_matrix(Both{matrix}, Depth::zero_to_one) == expected);
  static_assert(MakesFrustum<float[4][4]>);
  static_assert(!MakesFrustum<float[16]> && !MakesFrustum<std::array<float, 16>> && !MakesFrustum<const float*>);
}

TEST_CASE("float matrices given apart keep what is ahead of an eye on the Earth's surface") {
  Random random(1);
  const glm::mat4 projection = glm::perspectiveRH_ZO(1.0f, 1.6f, 0.1f, 10'000.0f);
  int lost_in_float = 0;
  for (int pose = 0; pose < 300; ++pose) {
    const glm::dvec3 eye = glm::normalize(random.point<glm::dvec3>(1)) * 6.4e6;
    const glm::dvec3 ahead = glm::normalize(random.point<glm::dvec3>(1));
    const glm::mat4 view(glm::lookAt(eye, eye + ahead, glm::normalize(eye)));
    const Frustum frustum = *Frustum::from_matrices(projection, view, Depth::zero_to_one);
    REQUIRE_FALSE(frustum.culls(eye + ahead * 100.0));
    REQUIRE_FALSE(frustum.culls(eye + ahead * 9'900.0));
    REQUIRE(frustum.culls(eye + ahead * 10'100.0));
    const auto in_float = Frustum::from_matrix(projection * view, Depth::zero_to_one);
    if (!in_float || in_float->culls(eye + ahead * 100.0)) ++lost_in_float;
  }
  CHECK(lost_in_float > 0);
}

TEST_CASE("a swept cascade loses only its near plane, whichever way its depth runs") {
  const auto [projection, depth] =
      GENERATE(std::pair{glm::orthoRH_ZO(-5.f, 5.f, -5.f, 5.f, 1.f, 100.f), Depth::zero_to_one},
               std::pair{glm::orthoRH_ZO(-5.f, 5.f, -5.f, 5.f, 100.f, 1.f), Depth::zero_to_one},
               std::pair{glm::orthoRH_NO(-5.f, 5.f, -5.f, 5.f, 1.f, 100.f), Depth::minus_one_to_one});
  const glm::vec3 sun{10, 30, 7};
  const Frustum cascade = *Frustum::from_matrices(projection, glm::lookAt(sun, {}, {0, 1, 0}), depth);
  const Frustum casters = *cascade.swept_toward(sun);
  CHECK(casters.planes().size() == 5);
  CHECK(cascade.culls(sun * 50.0f));
  CHECK_FALSE(casters.culls(sun * 50.0f));
  CHECK(casters.culls(sun * -5.0f));
  CHECK(casters.culls(sun * 50.0f + glm::vec3(20, 0, 0)));
}

TEST_CASE("a swept frustum keeps just the points whose shadows fall in it", "[model]") {
  Random random(seeds(1).front());
  for (int pose = 0; pose < 100; ++pose) {
    const glm::dmat4 view = glm::lookAt(random.point<glm::dvec3>(20), {}, {0, 1, 0});
    const Frustum camera =
        *Frustum::from_matrices(glm::perspectiveRH_ZO(1.0, 1.6, 5.0, 60.0), view, Depth::zero_to_one);
    const auto to_light = random.point<glm::dvec3>(3);
    const Frustum casters = *camera.swept_toward(to_light);
    for (int count = 0; count < 200; ++count) {
      const auto point = random.point<glm::dvec3>(80);
      REQUIRE(casters.culls(point) != ray_meets(camera, point, -to_light));
    }
  }
}

TEST_CASE("tiles, a scene and cull_all heed every plane of a moving frustum") {
  const std::size_t sides = GENERATE(8U, 9U, Frustum::max_planes);
  constexpr int cells = 16;
  TileTree<glm::vec3, int> tiles;
  Scene<glm::vec3, int> scene;
  const ModelId model = *scene.add_model(*RangeLod::from_switches({1000}));
  std::vector<Instance<glm::vec3>> leaves;
  const auto add = [&](const auto& self, TileId parent, glm::vec3 middle, float half) -> void {
    for (const glm::vec3 corner : {glm::vec3(-1, 0, -1), {-1, 0, 1}, {1, 0, -1}, {1, 0, 1}}) {
      const Instance<glm::vec3> bound{middle + corner * half, 1.5f * half};
      const int entity = static_cast<int>(leaves.size());
      const TileId tile = *tiles.add({.entity = entity, .bound = bound, .error = 1e4f}, parent);
      if (half > 1) {
        self(self, tile, bound.center, half / 2);
      } else {
        leaves.push_back(bound);
        scene.add(entity, model, bound);
      }
    }
  };
  add(add, *tiles.add({.bound = Instance{glm::vec3(0), 3.0f * cells}, .error = 1e4f}), {}, cells);

  Random random(1);
  for (int frame = 0; frame < 50; ++frame) {
    const Frustum frustum = prism(sides, random.point<glm::dvec3>(15));
    std::vector<std::uint8_t> expected(leaves.size());
    for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) expected[leaf] = frustum.culls(leaves[leaf]) ? 0 : 1;

    std::vector<std::uint8_t> kept(leaves.size());
    cull_all(frustum, leaves, kept);
    REQUIRE((kept == expected));

    kept.assign(leaves.size(), 0);
    for (const auto& batch : scene.update(view_from(), frustum).batches(0)) {
      for (const int entity : batch.entities) kept[static_cast<std::size_t>(entity)] = 1;
    }
    REQUIRE((kept == expected));

    kept.assign(leaves.size(), 0);
    tiles.update(view_from(), frustum);
    for (const int entity : tiles.visible()) kept[static_cast<std::size_t>(entity)] = 1;
    REQUIRE((kept == expected));
  }
}

TEMPLATE_TEST_CASE("cull_all is Frustum::culls on every path, on the planes too", "[model]", glm::vec3, glm::dvec3) {
  Random random(seeds(1).front());
  const double far_out = std::is_same_v<TestType, glm::dvec3> ? 1e9 : 100;
  const Frustum frustum = *Frustum::from_planes({{3, 0, 0, -3 * far_out}, {1, 2, -2, -far_out}});
  std::vector<Instance<TestType>> spheres(1003);
  for (auto& sphere : spheres) {
    sphere = {glm::round(random.point<TestType>(5)) + TestType(far_out, 0, 0),
              random.one_of({0.f, 1.f, -2.f, inf, not_a_number})};
    if (random.chance(0.01)) sphere.center.y = random.one_of({inf, not_a_number, 1e35f});
  }
  std::vector<std::uint8_t> expected;
  expected.reserve(spheres.size());
  for (const auto& sphere : spheres) expected.push_back(frustum.culls(sphere) ? 0 : 1);
  for (const VectorPath path : vector_paths()) {
    std::vector<std::uint8_t> kept(spheres.size(), 9);
    cull_all(frustum, spheres, kept, {.widest_path = path});
    CHECK((kept == expected));
  }
}

}  // namespace frustum_test
