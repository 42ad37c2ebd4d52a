#include "support/testing.hpp"

#include <lodkit/lodkit.hpp>

namespace vocabulary_test {

using namespace lodkit;
using namespace testing;

namespace {

struct Capitals {
  double X, Y, Z;
};

struct Calls {
  float values[3];
  [[nodiscard]] float x() const { return values[0]; }
  [[nodiscard]] float y() const { return values[1]; }
  [[nodiscard]] float z() const { return values[2]; }
};

/// Shaped like an Eigen expression: it refers to its operand, and names the type that holds a result.
struct Doubled {
  struct PlainObject : Point<float> {
    using Point::Point;
  };
  const glm::vec3* operand;
  float operator[](int axis) const { return 2 * (*operand)[axis]; }
};

struct Compass {
  float east, north, up;
};

}  // namespace
}  // namespace vocabulary_test

template <>
struct lodkit::vector_traits<vocabulary_test::Compass> {
  using Compass = vocabulary_test::Compass;
  static float x(const Compass& v) { return v.east; }
  static float y(const Compass& v) { return v.north; }
  static float z(const Compass& v) { return v.up; }
};

namespace vocabulary_test {

static_assert(max_levels < hidden && hidden < unloaded && unloaded < no_level);
static_assert(is_drawn(0) && is_drawn(31) && !is_drawn(hidden) && !is_drawn(unloaded) && !is_drawn(no_level));
static_assert(std::is_trivially_copyable_v<Error> && std::is_trivially_copyable_v<RangeLod>);
static_assert(std::is_same_v<decltype(Instance{glm::dvec3(), 1}.radius), double>);
static_assert(std::is_same_v<decltype(perspective(glm::vec3(), degrees(1))), decltype(orthographic(glm::vec3(), 1))>);
static_assert(LODKIT_VERSION >= 100);

TEST_CASE("every style of vector is read in full") {
  const auto range = *RangeLod::from_switches({6.9f, 7, 7.1f});
  const auto level_of = [&](const auto& position) {
    std::vector<Level> levels(40, no_level);
    select_all(range, view_from(), std::vector(40, position), levels);
    CHECK(levels == std::vector<Level>(40, range.select(view_from(), position)));
    return range.select(perspective(position, degrees(60)), glm::vec3());
  };
  CHECK(level_of(glm::vec3(2, 3, 6)) == 2);
  CHECK(level_of(glm::dvec3(2, 3, 6)) == 2);
  CHECK(level_of(Capitals{2, 3, 6}) == 2);
  CHECK(level_of(Calls{{2, 3, 6}}) == 2);
  CHECK(level_of(std::array<float, 3>{2, 3, 6}) == 2);
  CHECK(level_of(Compass{2, 3, 6}) == 2);
}

TEST_CASE("views and instances copy what pointers and expressions refer to") {
  float numbers[3]{1, 2, 3};
  glm::vec3 operand(1, 2, 3);
  const auto from_array = perspective(numbers, degrees(60));
  const auto from_pointer = orthographic(&numbers[0], 1);
  const auto from_span = perspective(std::span(numbers), degrees(60));
  const auto from_expression = perspective(Doubled{&operand}, degrees(60));
  const Instance instance{Doubled{&operand}, 1};
  numbers[0] = operand.x = 9;
  CHECK(from_array.eye == Point<float>(1, 2, 3));
  CHECK(from_pointer.eye == Point<float>(1, 2, 3));
  CHECK(from_span.eye == Point<float>(1, 2, 3));
  CHECK(from_expression.eye.x == 2);
  CHECK(instance.center.x == 2);
}

TEST_CASE("a view is valid with a finite eye, a finite positive detail and a real lens") {
  CHECK(view_from({}, 179.9).is_valid());
  CHECK(perspective(at(0), radians(1)).lens == view_from({}, 180 / Angle::half_turn).lens);
  for (const float fov : {0.0f, -60.0f, 180.0f, 400.0f, not_a_number, inf}) CHECK_FALSE(view_from({}, fov).is_valid());
  for (const float bad : {0.0f, -1.0f, not_a_number, inf}) {
    CHECK_FALSE(orthographic(at(0), bad).is_valid());
    auto view = view_from();
    view.detail = bad;
    CHECK_FALSE(view.is_valid());
  }
  CHECK_FALSE(view_from({0, not_a_number, 0}).is_valid());
  CHECK_FALSE(View<glm::vec3>().is_valid());
}

TEST_CASE("a Result holds a value or an error") {
  const Result<int> good = 3, bad = Error{ErrorCode::negative, "sizes", 2};
  CHECK(good);
  CHECK(*good == 3);
  CHECK(good.value_or(4) == 3);
  CHECK(!bad);
  CHECK(bad.value_or(4) == 4);
  CHECK(bad.error().code == ErrorCode::negative);
  CHECK(bad.error().message() == "sizes[2] is negative");
  CHECK(trips([&] { return good.error(); }));
  CHECK(Result<>().has_value());
}

}  // namespace vocabulary_test
