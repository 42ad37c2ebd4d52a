#include "support/testing.hpp"

#include <lodkit/batch.hpp>
#include <lodkit/range.hpp>
#include <lodkit/scene.hpp>
#include <lodkit/screen.hpp>
#include <lodkit/tiles.hpp>

#include "support/stack_use.hpp"

using namespace lodkit;
using namespace testing;

#ifdef CAN_MEASURE_STACK
TEST_CASE("select_all fits on a small stack") {
  const ScreenLod policy = *ScreenLod::from_proportions({0.1f, 0.01f}, {.hysteresis = 0.1f});
  const std::vector views(2, perspective(glm::vec3(0), degrees(60)));
  const std::vector<Instance<glm::vec3>> objects(1000, {glm::vec3(10), 1});
  std::vector<Level> levels(objects.size(), no_level);
  for (const VectorPath path : vector_paths()) {
    INFO(name_of(path));
    CHECK(stack_used_by([&] { select_all(policy, views, objects, levels, {.widest_path = path}); }) <= most_stack);
  }
}

TEST_CASE("making a policy fits on a small stack") {
  const Extent extents[]{{0, 50}, {40, 100}};
  bool is_made = false;
  CHECK(stack_used_by([&] { is_made = bool{RangeLod::from_extents(extents, {.finest = 1})}; }) <= most_stack);
  CHECK(is_made);
}

TEST_CASE("a scene's update fits on a small stack") {
  auto scene = *Scene<glm::vec3, int>::make({.fade_seconds = 0.1f});
  const ModelId model = *scene.add_model(*RangeLod::from_switches({50, 100}, {.hide = 300}));
  Random random(1);
  for (const VectorPath path : vector_paths()) {
    INFO(name_of(path));
    const auto frame = [&] {
      for (int entity = 0; entity < 2000; ++entity) scene.add(entity, model, Instance{random.point<glm::vec3>(200), 1});
      scene.update(view_from(random.point<glm::vec3>(200)), *Frustum::from_planes({{0, 0, 1, 0}}), 0.016f,
                   {.widest_path = path});
    };
    CHECK(stack_used_by(frame) <= most_stack);
  }
}

TEST_CASE("a deep tile tree fits on a small stack") {
  TileTree<glm::vec3, int> tiles;
  const Tile<glm::vec3, int> tile{.bound = Instance{glm::vec3(0), 100}, .error = 1000};
  const TileId root = *tiles.add(tile);
  for (TileId parent = root; tiles.size() < 20;) parent = *tiles.add(tile, parent);
  CHECK(stack_used_by([&] { tiles.update(view_from(), *Frustum::from_planes({{0, 0, 1, 0}})); }) <= most_stack);
}
#endif
