#include "support/world_engine.hpp"

#include "support/forest.hpp"

namespace world_residency_life_test {

using namespace lodkit;
using namespace testing;

namespace {

/// A forest whose entities share some of their models.
struct Life : WorldEngine<std::size_t> {
  using Family = std::vector<std::size_t>;

  Random random;
  Forest forest;

  explicit Life(std::uint64_t seed)
      : WorldEngine({.max_in_flight = 1 + seed % 7, .retry_updates = 2}),
        random(seed),
        forest(random, {.roots = 5, .depth = 2 + seed % 4}) {
    for (std::size_t entity = 0; entity < forest.trees.size(); ++entity) {
      const bool shares = entity > 0 && random.chance(0.3);
      const ModelId model = shares ? models.at(random.below(entity)) : new_model({300, 10 + random.below(90)});
      models[entity] = model;
    }
    for (const Forest::Map& map : forest.maps) REQUIRE(world.add_map(map.header, map.placements));
    if (seed % 2 == 0) fader = *WorldFader<std::size_t>::make(8);
    eye = forest.somewhere(random) + random.point<glm::vec3>(5);
    residency.set_memory_limit(options.memory_limit = some_limit());
  }

  std::uint64_t some_limit() { return random.one_of<std::uint64_t>({100, 400, 500, 700, 1000, 1500, 100'000}); }

  [[nodiscard]] float distance(std::size_t entity) const { return glm::distance(eye, forest.trees[entity].position); }

  [[nodiscard]] float distance(const Family& family) const {
    float least = huge;
    for (const std::size_t entity : family) least = std::min(least, distance(entity));
    return least;
  }

  [[nodiscard]] bool gives_way(std::size_t entity) const {
    const auto holds_eye = [&](std::size_t each) { return distance(each) < 2 * forest.trees[each].radius; };
    const Family& children = forest.trees[entity].children;
    return !children.empty() && (holds_eye(entity) || std::any_of(children.begin(), children.end(), holds_eye));
  }

  /// The rules, with no history: each root, then the families of roots that did not fit, and then the other families of
  /// admitted parents. Within each, the nearest that fits.
  [[nodiscard]] std::set<std::size_t> admitted_by_the_rules() const {
    std::set<std::size_t> admitted;
    std::set<ModelId> paid;
    std::map<std::pair<int, float>, Family> queue;
    for (std::size_t entity = 0; entity < forest.trees.size(); ++entity) {
      if (!forest.trees[entity].parent) queue[{0, distance(entity)}] = {entity};
    }
    while (!queue.empty()) {
      const auto next = queue.extract(queue.begin());
      std::set<ModelId> with_it = paid;
      for (const std::size_t entity : next.mapped()) with_it.insert(models.at(entity));
      std::uint64_t total = 0;
      for (const ModelId model : with_it) total += sizes.at(model).back();
      const bool fits = total <= options.memory_limit;
      if (fits) paid = with_it;
      for (const std::size_t entity : next.mapped()) {
        const Family& children = forest.trees[entity].children;
        if (fits) admitted.insert(entity);
        if (gives_way(entity) && (fits || next.key().first == 0)) queue[{fits ? 2 : 1, distance(children)}] = children;
      }
    }
    return admitted;
  }

  [[nodiscard]] std::set<std::size_t> admitted() const {
    std::set<std::size_t> all;
    for (std::size_t entity = 0; entity < forest.trees.size(); ++entity) {
      if (is_drawn(residency.wanted(link.handle(forest.trees[entity].id)))) all.insert(entity);
    }
    return all;
  }

  /// Once loads and fades have ended, the lowest of the admitted are drawn, and nothing more happens.
  void check_at_rest() {
    residency.retry_failed();
    run(120, taking(1));
    std::set<std::size_t> lowest = admitted();
    for (const std::size_t entity : admitted()) {
      if (forest.trees[entity].parent) lowest.erase(*forest.trees[entity].parent);
    }
    const std::size_t before = traffic();
    run(20, taking(1));
    REQUIRE((std::set<std::size_t>(world.visible().begin(), world.visible().end()) == lowest));
    REQUIRE(drawn.size() == lowest.size());
    REQUIRE(traffic() == before);
    REQUIRE(memory() <= options.memory_limit);
    may_pass_limit = false;
  }

  void meddle() {
    const Forest::Tree& tree = forest.trees[random.below(forest.trees.size())];
    const Forest::Map& map = forest.maps[random.below(forest.maps.size())];
    if (random.chance(0.1)) world.set_mesh(tree.id, random.one_of({Mesh::missing, Mesh::failed, Mesh::empty}));
    if (random.chance(0.1)) world.set_enabled(tree.id, random.chance(0.5));
    if (random.chance(0.05)) world.remove_map(map.header.id);
    if (random.chance(0.5) && !world.contains(map.header.id)) REQUIRE(world.add_map(map.header, map.placements));
    if (random.chance(0.01)) set_limit(some_limit());
    for (const auto& [entity, each] : drawn) {
      if (random.chance(0.02)) residency.want(link.handle(each.id), random.below(2), random.between(0, 2));
    }
  }

  /// Undoes the meddling with the world, but for what the link has told it.
  void restore() {
    for (const Forest::Map& map : forest.maps) {
      if (!world.contains(map.header.id)) REQUIRE(world.add_map(map.header, map.placements));
    }
    for (const Forest::Tree& tree : forest.trees) {
      world.set_enabled(tree.id, true);
      if (!residency.contains(link.handle(tree.id)) || drawn.contains(*world.entity(tree.id)))
        world.set_mesh(tree.id, Mesh::missing);
    }
  }
};

}  // namespace

TEST_CASE("what a world is given matches the rules", "[model]") {
  for (const std::uint64_t seed : seeds(40)) {
    INFO("seed " << seed);
    Life life(seed);
    life.update();
    REQUIRE((life.admitted() == life.admitted_by_the_rules()));
    life.check_at_rest();
    REQUIRE((life.admitted() == life.admitted_by_the_rules()));
    REQUIRE(life.cancel_count + life.eviction_count == 0);
  }
}

TEST_CASE("what a world draws has a mesh, whatever the engine does and whenever", "[model]") {
  for (const std::uint64_t seed : seeds(16)) {
    INFO("seed " << seed);
    Life life(seed);
    for (int frame = 1; frame <= shortened(600); ++frame) {
      INFO("frame " << frame);
      life.eye += life.random.point<glm::vec3>(10);
      if (life.random.chance(0.03)) life.eye = life.forest.somewhere(life.random);
      life.meddle();
      life.update([&] { life.meddle(); });
      life.run_loads(life.residency, [&](const AssetRequest& /*load*/, int /*age*/) {
        return life.random.chance(0.4) ? std::optional(life.random.chance(0.8)) : std::nullopt;
      });
      if (frame % 200 != 0) continue;
      life.update();
      life.restore();
      life.check_at_rest();
    }
    for (const Forest::Map& map : life.forest.maps) life.world.remove_map(map.header.id);
    life.set_limit(0);
    life.run(10, taking(1));
    CHECK(life.residency.size() == 0);
    CHECK(life.memory() == 0);
  }
}

}  // namespace world_residency_life_test
