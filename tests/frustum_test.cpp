#include "support/testing.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <lodkit/batch.hpp>

using namespace lodkit;
using namespace testing;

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
  CHECK(refusal(Frustum::from_planes(std::vector(9, Plane{1}))) == "planes[8] is past the limit of 8 planes");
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
