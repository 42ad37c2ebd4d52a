#include "support/letters.hpp"

#include <map>

#include "support/forest.hpp"

namespace world_fader_test {

using namespace lodkit;
using namespace testing;

namespace {

/// The opacity of everything that an engine draws.
template <class Entity>
struct Picture {
  std::map<Entity, float> opacities;

  void apply(const auto& changes) {
    for (const auto& change : changes) {
      opacities[change.entity] = change.opacity;
      if (change.gone) opacities.erase(change.entity);
    }
  }

  [[nodiscard]] float of(Entity entity) const { return opacities.contains(entity) ? opacities.at(entity) : 0; }
};

/// The sum of an entity's opacity and its ancestors' moves towards 1 while one of them is shown, and otherwise to 0.
struct FadeModel {
  const Forest& forest;
  std::vector<double> sums = std::vector<double>(forest.trees.size());

  void update(const World<glm::vec3, std::size_t>& world, double travel) {
    for (std::size_t entity = 0; entity < sums.size(); ++entity) {
      double target = 0;
      for (const std::size_t each : forest.lineage(entity)) target += world.is_shown(forest.trees[each].id) ? 1 : 0;
      sums[entity] += std::clamp(target - sums[entity], -travel, travel);
    }
  }

  [[nodiscard]] double opacity(std::size_t entity) const {
    const std::optional<std::size_t> parent = forest.trees[entity].parent;
    return sums[entity] - (parent ? sums[*parent] : 0);
  }
};

/// A forest in a world, with an eye that wanders and jumps, and a fader.
struct FadingForest {
  Random random;
  Forest forest;
  World<glm::vec3, std::size_t> world;
  WorldFader<std::size_t> fader = *WorldFader<std::size_t>::make(2);
  Picture<std::size_t> picture;
  glm::vec3 eye{};

  explicit FadingForest(std::uint64_t seed) : random(seed), forest(random, {.roots = 3, .depth = 2 + seed % 6}) {
    for (const Forest::Map& map : forest.maps) REQUIRE(world.add_map(map.header, map.placements));
  }

  /// Returns how far a fade may have gone. `meanwhile()` is called between the two updates.
  double run_frame(const auto& meanwhile) {
    eye += random.point<glm::vec3>(15);
    if (random.chance(0.15)) eye = forest.somewhere(random) * random.one_of({1.0f, 1.0f, 1.1f, 1.5f, 5.0f});
    const float seconds = random.one_of({0.0f, 0.004f, 1.0f / 60, 1.0f / 60, 1.0f / 60, 0.05f, 0.11f});
    const auto delta = world.update(view_from(eye));
    meanwhile();
    picture.apply(fader.update(delta, seconds));
    REQUIRE(refusal(fader.validate()) == "accepted");
    return 2.0 * seconds;
  }

  void check_that_fades_end() {
    picture.apply(fader.update(world.update(view_from(eye)), 100));
    std::map<std::size_t, float> expected;
    for (const std::size_t entity : world.visible()) expected[entity] = 1;
    CHECK((picture.opacities == expected));
    CHECK(fader.size() == 0);
  }
};

}  // namespace

TEST_CASE("a parent and its children cross-fade, and each says when it is gone") {
  World<glm::vec3, char> world;
  auto fader = *WorldFader<char>::make(2);
  REQUIRE(world.add_map({}, parent_of_four()));
  std::map<char, float> drawn;
  std::string gone;
  const auto run = [&](float distance, int frames) {
    for (gone.clear(); frames > 0; --frames) {
      for (const auto& change : fader.update(world.update(view_from(at(distance))), 0.05f)) {
        drawn[change.entity] = change.opacity;
        if (change.gone) gone += change.entity;
      }
    }
  };
  run(500, 10);
  CHECK(drawn['P'] == 1);
  CHECK(fader.size() == 0);
  run(10, 6);
  run(500, 2);
  CHECK(drawn['P'] == Approx(0.6));
  CHECK(drawn['c'] == Approx(0.4));
  CHECK(gone.empty());
  run(10, 6);
  CHECK(drawn['P'] == 0);
  CHECK(drawn['c'] == 1);
  CHECK(gone == "P");
  CHECK(fader.size() == 0);

  world.remove_map(0);
  REQUIRE(world.add_map({}, {{.entity = 'w'}, {.entity = 'x'}}));
  run(10, 10);
  CHECK(sorted(gone) == "abcd");
  CHECK(drawn['x'] == 1);

  world.remove_map(0);
  REQUIRE(world.add_map({}, {{.entity = 'w'}, {.entity = 'x'}}));
  run(10, 10);
  CHECK(drawn['w'] == 1);
  CHECK(drawn['x'] == 1);
  CHECK(sorted(gone) == "wx");
  CHECK(refusal(WorldFader<char>::make(0)) == "speed must be above 0");
}

TEST_CASE("a parent that is still fading in when it hands over shares out its opacity") {
  std::vector<Letter> map{{.entity = 'G', .lod_dist = 1000, .child_lod_dist = 150, .num_children = 1}};
  map.push_back({.entity = 'P', .lod_dist = 150, .child_lod_dist = 100, .parent_index = 0, .parent_in_same_map = true});
  map.push_back({.entity = 'a', .lod_dist = 100, .parent_index = 1, .parent_in_same_map = true});
  World<glm::vec3, char> world;
  REQUIRE(world.add_map({}, map));
  auto fader = *WorldFader<char>::make(2);
  Picture<char> picture;
  picture.apply(fader.update(world.update(view_from(at(200))), 1));
  std::size_t most_drawn = 0;
  for (int frame = -60; frame <= 60; ++frame) {
    picture.apply(fader.update(world.update(view_from(at(static_cast<float>(frame) * 200 / 60))), 1.0f / 60));
    CHECK(picture.of('G') + picture.of('P') + picture.of('a') == Approx(1));
    most_drawn = std::max(most_drawn, picture.opacities.size());
  }
  CHECK(most_drawn == 3);
}

TEST_CASE("opacities follow the model through deep hierarchies", "[model]") {
  for (const std::uint64_t seed : seeds(12)) {
    INFO("seed " << seed);
    FadingForest life(seed);
    FadeModel model{life.forest};
    for (int frame = 0; frame < shortened(300); ++frame) {
      const Forest::Tree& some = life.forest.trees[life.random.below(life.forest.trees.size())];
      life.world.set_mesh(some.id, life.random.one_of({Mesh::ready, Mesh::ready, Mesh::loading, Mesh::failed}));
      model.update(life.world, life.run_frame([] {}));
      double worst = 0;
      for (std::size_t entity = 0; entity < model.sums.size(); ++entity)
        worst = std::max(worst, std::abs(life.picture.of(entity) - model.opacity(entity)));
      REQUIRE(worst < 1e-5);
    }
    life.check_that_fades_end();
  }
}

TEST_CASE("a spot's opacities sum to 1 while the maps of its finer levels come and go", "[model]") {
  for (const std::uint64_t seed : seeds(12)) {
    INFO("seed " << seed);
    FadingForest life(seed);
    const auto& maps = life.forest.maps;
    const auto toggle_a_map = [&] {
      const Forest::Map& map = maps[life.random.below(maps.size())];
      const auto is_loaded_child = [&](const Forest::Map& other) {
        return other.header.parent == map.header.id && life.world.contains(other.header.id);
      };
      if (!map.header.parent || !life.world.contains(*map.header.parent)) return;
      if (std::any_of(maps.begin(), maps.end(), is_loaded_child)) return;
      if (!life.world.remove_map(map.header.id)) REQUIRE(life.world.add_map(map.header, map.placements));
    };
    life.check_that_fades_end();
    for (int frame = 0; frame < shortened(300); ++frame) {
      toggle_a_map();
      life.run_frame([] {});
      double worst = 0;
      for (const std::size_t leaf : life.forest.leaves) {
        double sum = 0;
        for (const std::size_t entity : life.forest.lineage(leaf)) sum += life.picture.of(entity);
        worst = std::max(worst, std::abs(sum - 1));
      }
      REQUIRE(worst < 1e-5);
    }
  }
}

TEST_CASE("every fade ends, whichever maps come and go and whenever", "[model]") {
  for (const std::uint64_t seed : seeds(12)) {
    INFO("seed " << seed);
    FadingForest life(seed);
    const auto toggle_a_map = [&] {
      const Forest::Map& map = life.forest.maps[life.random.below(life.forest.maps.size())];
      const bool was_loaded = life.world.remove_map(map.header.id);
      if (!was_loaded || life.random.chance(0.5)) REQUIRE(life.world.add_map(map.header, map.placements));
    };
    for (int frame = 1; frame <= shortened(300); ++frame) {
      toggle_a_map();
      life.run_frame(toggle_a_map);
      const auto is_in_range = [](const auto& drawn) { return drawn.second >= 0 && drawn.second <= 1; };
      REQUIRE(std::all_of(life.picture.opacities.begin(), life.picture.opacities.end(), is_in_range));
      if (frame % 30 == 0) life.check_that_fades_end();
    }
  }
}

}  // namespace world_fader_test
