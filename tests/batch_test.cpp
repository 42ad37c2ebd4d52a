#include "support/testing.hpp"

#include <deque>

#include <lodkit/batch.hpp>

#include "support/policy_model.hpp"
#include "support/threads.hpp"

using namespace lodkit;
using namespace testing;

namespace {

Level random_level(Random& random) {
  return static_cast<Level>(random.chance(0.2) ? 250 + random.below(6) : random.below(random.chance(0.7) ? 5 : 40));
}

void require_same_as_select(const auto& policy, const auto& views, const auto& objects,
                            const std::vector<Level>& before) {
  std::vector<Level> expected;
  for (std::size_t i = 0; i < objects.size(); ++i) expected.push_back(policy.select(views, objects[i], before[i]));
  for (const VectorPath path : vector_paths()) {
    std::vector<Level> levels = before;
    select_all(policy, views, objects, levels, {.widest_path = path});
    const auto first_difference = std::mismatch(levels.begin(), levels.end(), expected.begin()).first - levels.begin();
    INFO(name_of(path));
    REQUIRE(first_difference == std::ssize(levels));
  }
}

template <class Eye, class V>
void require_agreement(double offset) {
  for (const std::uint64_t seed : seeds(400)) {
    INFO("seed " << seed);
    Random random(seed);
    const PolicyModel model = random_policy(random);
    const Policy policy = model.policy();
    std::vector<View<Eye>> views(random.one_of<std::size_t>({1, 1, 1, 2, 5}));
    for (auto& view : views) view = random_view(random, Eye(glm::dvec3(offset)));

    std::vector<Instance<V>> objects(random.below(random.one_of<std::size_t>({40, 200, 1200})));
    std::vector<V> positions;
    std::vector<Level> before;
    const double odd_share = random.one_of({0.0, 0.02, 0.5});
    for (auto& object : objects) {
      object = random_instance(random, V(glm::dvec3(offset)), odd_share);
      if (random.chance(0.3)) move_to_an_edge(object, model, views[0], random);
      positions.push_back(object.center);
      before.push_back(random_level(random));
      if (const Level level = policy.select(views, object, before.back());
          !model.allows(level, views, object, before.back())) {
        FAIL("object " << before.size() - 1 << " got level " << int{level});
      }
    }
    require_same_as_select(policy, views, objects, before);
    if (!model.screen) require_same_as_select(model.range(), views, positions, before);
  }
}

struct Prop {
  float radius;
  char name[70];
  glm::vec3 position;

  [[nodiscard]] Instance<glm::vec3> bound() const { return {position, radius}; }
};

}  // namespace

TEST_CASE("select follows the model and select_all follows select, in float") {
  require_agreement<glm::vec3, glm::vec3>(0);
}

TEST_CASE("select follows the model and select_all follows select, in double") {
  require_agreement<glm::dvec3, glm::dvec3>(1e12);
}

TEST_CASE("select follows the model and select_all follows select, with a double eye among floats") {
  require_agreement<glm::dvec3, glm::vec3>(1000.1);
}

TEST_CASE("x86-64 and AArch64 have a vector path") {
#if defined(__x86_64__) || defined(__aarch64__)
  CHECK(vector_path() != VectorPath::scalar);
#endif
  CHECK(vector_path(VectorPath::scalar) == VectorPath::scalar);
}

TEST_CASE("two cameras keep a level array each, or share one") {
  const auto range = *RangeLod::from_switches({50, 100, 200}, {.hysteresis = 0.04f});
  const std::array views{view_from(at(10)), view_from(at(300))};
  const std::vector positions(50, at(0));
  std::vector<Level> levels[2]{std::vector(50, no_level), std::vector(50, no_level)};
  for (const std::size_t camera : {0U, 1U, 1U, 0U}) {
    select_all(range, views[camera], positions, levels[camera]);
    CHECK(levels[camera] == std::vector<Level>(50, camera == 0 ? 0 : 3));
  }
  select_all(range, views, positions, levels[1]);
  CHECK(levels[1] == levels[0]);
}

TEST_CASE("projections may be lambdas or members, over any random-access list") {
  std::deque<Prop> props(100, {1, "", at(20)});
  props[70].position = at(300);
  std::vector<Level> levels(100, no_level);
  select_all(*ScreenLod::from_proportions({0.25f, 0.10f, 0.02f}), view_from(), props, levels, &Prop::bound);
  CHECK(levels[69] == 2);
  CHECK(levels[70] == 3);
  select_all(*RangeLod::from_switches({50}), view_from(), props, levels, &Prop::position);
  CHECK(levels[69] == 0);
  CHECK(levels[70] == 1);
  select_all(*RangeLod::from_switches({50}), view_from(), props, levels,
             [](const Prop& p) { return p.position * 3.0f; });
  CHECK(levels == std::vector<Level>(100, 1));
}

TEST_CASE("an executor changes nothing but the threads") {
  Random random(1);
  const auto range = *RangeLod::from_switches({50, 100, 200}, {.hysteresis = 0.1f});
  std::vector<glm::vec3> positions(3 * 32768 + 5);
  for (glm::vec3& position : positions) position = random.point<glm::vec3>(150);
  std::vector<Level> alone(positions.size(), 1), named = alone, temporary = alone;
  Threads threads;
  select_all(range, view_from(), positions, alone);
  select_all(range, view_from(), positions, named, {.executor = threads});
  const RunOptions kept{.executor = [&](std::size_t count, Job job) { threads(count, job); }};
  select_all(range, view_from(), positions, temporary, kept);
  CHECK(threads.calls == 2);
  CHECK(named == alone);
  CHECK(temporary == alone);
}

TEST_CASE("a bad view or a wrong length trips the hook") {
  const auto range = *RangeLod::from_switches({50}, {.hide = 100});
  std::vector<Level> levels(40, 0);
  CHECK(trips([&] { select_all(range, view_from(), std::vector(41, at(70)), levels); }));
  CHECK(levels == std::vector<Level>(40, 0));
  CHECK(trips([&] { select_all(range, view_from(at(not_a_number)), std::vector(40, at(70)), levels); }));
  CHECK(levels == std::vector<Level>(40, hidden));
}

TEST_CASE("select_all holds a level that is cut into dozens of runs") {
  std::vector<Extent> extents{{0, 1000}};
  for (float start = 10; extents.size() < max_levels; start += 20) extents.push_back({start, start + 10});
  const RangeLod policy = *RangeLod::from_extents(extents, {.hysteresis = 0.01f});
  std::vector<glm::vec3> positions;
  positions.reserve(2000);
  for (int step = 0; step < 2000; ++step) positions.emplace_back(static_cast<float>(step) / 3, 0, 0);
  require_same_as_select(policy, perspective(glm::vec3(0), degrees(60)), positions,
                         std::vector<Level>(positions.size(), 0));
}
