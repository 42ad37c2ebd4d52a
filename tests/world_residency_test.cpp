#include "support/letters.hpp"

#include <map>
#include <set>

#include <lodkit/world_residency.hpp>

using namespace lodkit;
using namespace testing;

TEST_CASE("it drives a world's readiness, and the world never shows what is not loaded") {
  Random random(1);
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  auto residency = *Residency<PlacementId>::make({.memory_limit = 5, .retry_updates = 1});
  std::map<char, ModelId> models;
  for (const char letter : {'P', 'a', 'b', 'c', 'd'}) models[letter] = *residency.add_model({1});
  WorldResidency link;
  std::vector<AssetRequest> loading;
  std::set<std::uint32_t> resident;
  std::set<std::string> pictures;
  for (int frame = 0; frame < 600; ++frame) {
    const auto delta = link.update(world, world.update(view_from(at(frame / 100 % 2 == 0 ? 500 : 10))), residency,
                                   [&](char letter) { return models[letter]; });
    for (const AssetRequest& eviction : delta.evictions) resident.erase(eviction.model.index);
    for (const char letter : world.visible()) REQUIRE(resident.contains(models[letter].index));
    if (frame > 50) pictures.insert(sorted(world.visible()));
    loading.insert(loading.end(), delta.loads.begin(), delta.loads.end());
    if (loading.empty() || random.chance(0.7)) continue;
    const bool succeeded = random.chance(0.7);
    if (residency.complete(loading.back(), succeeded) == Arrival::accepted && succeeded)
      resident.insert(loading.back().model.index);
    loading.pop_back();
  }
  CHECK(pictures == std::set<std::string>{"P", "abcd"});
}

TEST_CASE("a world's entity is ready with its smallest level, and stays so while a finer one loads or it is hidden") {
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  Residency<PlacementId> residency;
  const ModelId model = *residency.add_model({100, 10});
  WorldResidency link;
  const auto shown_after_a_frame = [&] {
    const auto delta = link.update(world, world.update(view_from(at(300))), residency, [&](char) { return model; });
    for (const AssetRequest& load : delta.loads) residency.complete(load);
    return world.is_shown({0, 0}) ? residency.shown(link.handle({0, 0})) : no_level;
  };
  while (shown_after_a_frame() == no_level) REQUIRE(residency.memory_used() == 10);
  residency.want(link.handle({0, 0}), 0);
  CHECK(shown_after_a_frame() == 1);
  CHECK(shown_after_a_frame() == 0);
  residency.want(link.handle({0, 0}), hidden);
  for (int frame = 0; frame < 3; ++frame) CHECK(shown_after_a_frame() == hidden);
  CHECK(link.handle({0, 1}) == ResidencyHandle());
  CHECK(residency.smallest_level({}) == no_level);
}

TEST_CASE("an entity that the world lets go leaves nothing behind, whatever happened to it meanwhile") {
  auto world = *World<glm::vec3, char>::make({.initial_mesh = Mesh::missing});
  REQUIRE(world.add_map({}, parent_of_four()));
  Residency<PlacementId> residency;
  const ModelId model = *residency.add_model({10});
  WorldResidency link;
  const auto stay_at = [&](float distance) {
    for (int frame = 0; frame < 3; ++frame) {
      const auto delta =
          link.update(world, world.update(view_from(at(distance))), residency, [&](char) { return model; });
      for (const AssetRequest& load : delta.loads) residency.complete(load);
    }
  };
  stay_at(300);
  SECTION("called missing again") { world.set_mesh({0, 0}, Mesh::missing); }
  SECTION("removed from the residency") { residency.remove(link.handle({0, 0})); }
  stay_at(300);
  stay_at(5000);
  CHECK(residency.size() == 0);
  CHECK(link.handle({0, 0}) == ResidencyHandle());
  stay_at(300);
  CHECK(world.is_shown({0, 0}));
  CHECK(residency.size() == 1);
}
