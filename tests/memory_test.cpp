// After mass removal each class gives most of its memory back, keeps what is left, and can grow again.

#include "support/testing.hpp"

#include <lodkit/lodkit.hpp>

#include "support/counting_memory.hpp"

namespace memory_test {

using namespace lodkit;
using namespace testing;

namespace {

constexpr int crowd = 70'000;  // Past one page.
constexpr int survivors = 100;

Instance<glm::vec3> prop(int number) { return {at(static_cast<float>(number % 500)), 1}; }
RangeLod two_levels() { return *RangeLod::from_switches({50}); }

/// `add(number)` gives a handle, and `update()` runs the frames that come after edits.
void check_shrinking(auto& object, const CountingMemory& memory, const auto& add, const auto& update,
                     std::size_t least_factor = 10) {
  std::vector<decltype(add(0))> handles;
  while (handles.size() < crowd) handles.push_back(add(static_cast<int>(handles.size())));
  update();
  const std::size_t peak = memory.bytes;
  const auto is_held = [&](const auto& handle) { return object.contains(handle); };
  std::for_each(handles.begin() + survivors, handles.end(), [&](const auto& handle) { object.remove(handle); });
  update();
  object.shrink_to_fit();
  update();
  CHECK(memory.bytes < peak / least_factor);

  while (object.size() < crowd) add(0);
  update();
  CHECK(std::all_of(handles.begin(), handles.begin() + survivors, is_held));
  CHECK(std::none_of(handles.begin() + survivors, handles.end(), is_held));
  object.clear();
  object.shrink_to_fit();
  update();
  CHECK(object.size() == 0);
  CHECK(std::none_of(handles.begin(), handles.end(), is_held));
}

}  // namespace

TEST_CASE("a tracker gives memory back") {
  CountingMemory memory;
  Tracker<glm::vec3, int> tracker(memory);
  const PolicyId policy = tracker.add_policy(two_levels());
  const auto add = [&](int number) { return tracker.add(number, policy, prop(number)); };
  check_shrinking(tracker, memory, add, [&] { tracker.update(view_from()); });
  CHECK(memory.bytes == tracker.counters().bytes);
}

TEST_CASE("a budget gives memory back") {
  CountingMemory memory;
  auto budget = *Budget<glm::vec3, int>::make({.limit = crowd + 5000}, memory);
  const PolicyId policy = *budget.add_policy(two_levels(), {10, 1});
  const auto add = [&](int number) { return budget.add(number, policy, prop(number)); };
  check_shrinking(budget, memory, add, [&] {
    budget.update(view_from());
    REQUIRE(budget.validate());
  });
}

TEST_CASE("a fader gives memory back") {
  CountingMemory memory;
  Fader<glm::vec3, int> fader(memory);
  const PolicyId policy = fader.add_policy(*LightLod::make());
  const auto add = [&](int number) { return fader.add(number, policy, prop(number)); };
  check_shrinking(fader, memory, add, [&] { fader.update(view_from(), 0.1f); });
}

TEST_CASE("a residency gives memory back") {
  CountingMemory memory;
  Residency<int> residency(memory);
  const ModelId model = *residency.add_model({10, 1});
  const auto add = [&](int number) {
    const ResidencyHandle handle = residency.add(number, model);
    residency.want(handle, 0);
    return handle;
  };
  check_shrinking(residency, memory, add, [&] {
    for (const AssetRequest& load : residency.update().loads) residency.complete(load);
  });
}

TEST_CASE("a catalogue gives memory back") {
  CountingMemory memory;
  Catalogue<int> catalogue(memory);
  Visitor<int> visitor;
  const auto add = [&](int number) {
    return *catalogue.add(number, {.position = {10.0 * number, 0, 0}, .threshold = 1});
  };
  check_shrinking(catalogue, memory, add, [&] {
    REQUIRE(visitor.move_to(catalogue, {500, 0, 0}));
    CHECK(visitor.inside().size() == (catalogue.size() > 0 ? 1 : 0));
  });
}

TEST_CASE("a tile tree gives memory back") {
  CountingMemory memory;
  TileTree<glm::vec3, int> tiles(memory);
  const auto add = [&](int number) { return *tiles.add({.entity = number, .bound = prop(number)}); };
  const auto update = [&] {
    tiles.update(view_from());
    tiles.update(view_from());
    CHECK(tiles.visible().size() == tiles.size());
  };
  check_shrinking(tiles, memory, add, update);
}

TEST_CASE("a residency gives back the memory of removed models, and their ids stay stale") {
  CountingMemory memory;
  auto residency = *Residency<int>::make({.memory_limit = 50 * crowd, .max_in_flight = crowd}, memory);
  const auto update = [&] {
    for (const AssetRequest& load : residency.update().loads) residency.complete(load, load.model.index % 7 != 0);
    REQUIRE(refusal(residency.validate()) == "accepted");
  };
  std::vector<ModelId> models;
  std::vector<ResidencyHandle> handles;
  const auto fill = [&] {
    while (residency.size() < crowd) {
      models.push_back(*residency.add_model({100, 10}));
      handles.push_back(residency.add(0, models.back()));
      residency.want(handles.back(), 0);
    }
    update();
  };
  fill();
  const std::size_t peak = memory.bytes;
  for (std::size_t at = survivors; at < crowd; ++at) {
    residency.remove(handles[at]);
    residency.remove_model(models[at]).value();
  }
  if (GENERATE(false, true)) update();
  residency.shrink_to_fit();
  update();
  update();
  CHECK(memory.bytes < peak / 100);
  CHECK(memory.bytes == residency.counters().bytes);
  CHECK(residency.shown(handles[1]) == 0);

  fill();
  const auto is_known = [&](ModelId model) { return residency.smallest_level(model) != no_level; };
  CHECK(std::none_of(models.begin() + survivors, models.begin() + crowd, is_known));
}

TEST_CASE("a scene gives back the memory of its handles too") {
  CountingMemory memory;
  Scene<glm::vec3, int> scene(memory);
  const ModelId model = *scene.add_model(*RangeLod::from_switches({5}, {.hide = 10}));
  const auto add = [&](int number) { return scene.add(number, model, prop(number)); };
  const auto update = [&] { scene.update(view_from(), Frustum()); };
  check_shrinking(scene, memory, add, update, /*least_factor=*/4);
}

TEST_CASE("a world gives memory back") {
  CountingMemory memory;
  World<glm::vec3, int> world(memory);
  std::vector<Placement<glm::vec3, int>> roots(crowd);
  REQUIRE(world.add_map({.id = 1}, roots));
  REQUIRE(world.add_map({.id = 2}, std::span(roots).first(survivors)));
  world.update(view_from());
  const std::size_t peak = memory.bytes;
  world.remove_map(1);
  world.update(view_from());
  world.shrink_to_fit();
  CHECK(world.update(view_from()).hidden.empty());
  CHECK(memory.bytes < peak / 20);
  CHECK(world.validate());
  world.clear();
  CHECK(world.update(view_from()).hidden.size() == survivors);
  CHECK(!world.contains(2));
}

TEST_CASE("a server gives memory back") {
  CountingMemory memory;
  StreamServer<> server(memory);
  const WorldId world = server.add_world();
  const Bubble bubble = *Bubble::make({3});
  std::vector<ClientId> clients;
  const auto tick = [&] {
    for (const ClientId client : clients) server.serve(client, [](WorldId, Cube, Level) { return Bytes(); }).value();
    for (const CubeJob& job : server.update().generate) server.set_ready(job);
  };
  while (clients.size() < 2000)
    clients.push_back(*server.join(world, bubble, at(100 * static_cast<float>(clients.size()))));
  tick();
  const std::size_t peak = memory.bytes;
  for (; clients.size() > 1; clients.pop_back()) server.leave(clients.back());
  tick();
  server.shrink_to_fit();
  CHECK(memory.bytes < peak / 10);
  for (int count = 0; count < 3; ++count) tick();
  CHECK(server.backlog(clients[0]) == 0);
  CHECK(server.interest(world)->cube_count() == bubble.size());
}

}  // namespace memory_test
