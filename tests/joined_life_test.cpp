#include "support/world_engine.hpp"

#include <lodkit/budget.hpp>
#include <lodkit/effects/cross_fade.hpp>
#include <lodkit/screen.hpp>

#include "support/forest.hpp"

namespace joined_life_test {

// Every stage at once, short of both memory and triangles, with a slow and failing loader.

using namespace lodkit;
using namespace testing;

namespace {

constexpr std::uint64_t memory_limit = 2500;
constexpr double triangle_limit = 9000;
constexpr double triangles[]{2000, 500, 50};
constexpr float fade_speed = 4;
constexpr int fade_frames = 16;

class Game : public WorldEngine<std::size_t> {
 public:
  /// Frames on which each thing happened, to show that the life tries what it claims to.
  struct Tally {
    int short_of_triangles = 0;
    int short_of_detail = 0;
    int short_of_cover = 0;
    int cross_fading = 0;
    int unloading = 0;
    int failing = 0;
  };

  Game(std::uint64_t seed, Tally& tally)
      : WorldEngine({.memory_limit = memory_limit, .max_in_flight = 4, .retry_updates = 5}),
        random_(seed),
        forest_(random_, {.roots = 10, .depth = 5}),
        streamer_(*MapStreamer<glm::vec3>::make(boxes(), {.margin = 10})),
        tally_(tally) {
    fader = *WorldFader<std::size_t>::make(fade_speed);
    for (std::size_t entity = 0; entity < forest_.trees.size(); ++entity) {
      const bool shares = entity > 0 && random_.chance(0.2);
      const std::uint64_t size = 30 + random_.below(60);
      const ModelId model = shares ? models.at(random_.below(entity)) : new_model({6 * size, 2 * size, size});
      models[entity] = model;
    }
  }

  void run_frame() {
    move_eye();
    stream_maps();
    const auto delta = world.update(view_);
    spend_triangles(delta);
    follow(delta);
    cross_fade();
    check_for_holes();
    run_loads(residency, [&](const AssetRequest& /*load*/, int age) -> std::optional<bool> {
      if (age < 3 || random_.chance(0.7)) return std::nullopt;
      const bool fails = random_.chance(0.15);
      tally_.failing += fails ? 1 : 0;
      return !fails;
    });
  }

 private:
  /// Each holds the eye while any of its entities is in range.
  [[nodiscard]] std::vector<StreamedMap<glm::vec3>> boxes() const {
    std::vector<StreamedMap<glm::vec3>> all;
    for (const Forest::Map& map : forest_.maps) {
      all.push_back({map.header, glm::vec3(huge), glm::vec3(-huge)});
      for (const auto& placement : map.placements) {
        all.back().low = min(all.back().low, placement.position - placement.lod_dist);
        all.back().high = max(all.back().high, placement.position + placement.lod_dist);
      }
    }
    return all;
  }

  void move_eye() {
    if (random_.chance(0.01)) goal_ = forest_.somewhere(random_);
    if (random_.chance(0.004)) view_.eye = forest_.somewhere(random_);
    if (random_.chance(0.005)) view_.detail = random_.one_of({0.7f, 1.0f, 1.5f, 3.0f});
    view_.eye += (goal_ - view_.eye) * 0.02f + random_.point<glm::vec3>(0.5);
  }

  void stream_maps() {
    const auto [unload, load] = streamer_.update(view_);
    for (const std::uint64_t id : unload) REQUIRE(world.remove_map(id));
    for (const std::uint64_t id : load) REQUIRE(world.add_map(forest_.maps[id].header, forest_.maps[id].placements));
    tally_.unloading += unload.empty() ? 0 : 1;
  }

  void spend_triangles(const WorldDelta<std::size_t>& delta) {
    for (const std::size_t entity : delta.hidden) budget_.remove(in_budget_.extract(entity).mapped());
    for (const std::size_t entity : delta.shown) {
      const Forest::Tree& tree = forest_.trees[entity];
      in_budget_[entity] = budget_.add(tree.id, by_size_, Instance{tree.position, tree.radius});
    }
    budget_.update(view_);
    double total = 0;
    bool is_lowered = false;
    for (const auto& [entity, handle] : in_budget_) {
      const Level level = budget_.level(handle);
      const float size = measure(Unit::proportion, view_, *budget_.instance(handle));
      residency.want(link.handle(forest_.trees[entity].id), level, size);
      total += triangles[level];
      is_lowered = is_lowered || level != budget_.tracker().level(handle);
    }
    REQUIRE(total == budget_.total());
    REQUIRE(total <= triangle_limit);
    tally_.short_of_triangles += is_lowered ? 1 : 0;
  }

  void cross_fade() {
    const std::map<std::size_t, CrossFade> before = std::exchange(blends_, {});
    std::size_t faults = 0;
    bool is_fading = false;
    bool lacks_detail = false;
    for (const auto& [entity, each] : drawn) {
      const ResidencyHandle handle = link.handle(each.id);
      CrossFade& blend = blends_[entity] = before.contains(entity) ? before.at(entity) : CrossFade();
      blend.advance(residency.shown(handle), fade_speed, frame_seconds);
      for (const Level level : {blend.from(), blend.to()}) {
        faults += resident.contains({models.at(entity), level}) ? 0U : 1U;
        faults += residency.hold(models.at(entity), level) ? 0U : 1U;
      }
      is_fading = is_fading || blend.is_fading();
      lacks_detail = lacks_detail || residency.shown(handle) > residency.wanted(handle);
    }
    for (const auto& [entity, blend] : before) {
      for (const Level level : {blend.from(), blend.to()})
        faults += residency.release(models.at(entity), level) ? 0U : 1U;
    }
    REQUIRE(faults == 0);
    tally_.cross_fading += is_fading ? 1 : 0;
    tally_.short_of_detail += lacks_detail ? 1 : 0;

    const auto is_refused = [&](const Forest::Tree& tree) {
      return residency.contains(link.handle(tree.id)) && residency.wanted(link.handle(tree.id)) == no_level;
    };
    tally_.short_of_cover += std::any_of(forest_.trees.begin(), forest_.trees.end(), is_refused) ? 1 : 0;
  }

  /// The roots all fit, so the only hole that the rules allow is under one whose mesh has not come yet.
  void check_for_holes() {
    std::size_t holes = 0;
    for (const std::size_t leaf : forest_.leaves) {
      const std::vector<std::size_t> lineage = forest_.lineage(leaf);
      int shown = 0;
      double opacity = 0;
      for (const std::size_t entity : lineage) {
        shown += world.is_shown(forest_.trees[entity].id) ? 1 : 0;
        opacity += drawn.contains(entity) ? drawn.at(entity).opacity : 0;
      }
      const ModelId root_model = models.at(lineage.back());
      if (resident.contains({root_model, residency.smallest_level(root_model)})) came_on_.emplace(root_model, frame);
      const int waited = came_on_.contains(root_model) ? frame - came_on_.at(root_model) : 0;
      holes += shown > 1 || (waited > 0 && shown == 0) ? 1U : 0U;
      holes += opacity > 1.00001 || (waited > fade_frames && opacity < 0.99999) ? 1U : 0U;
    }
    REQUIRE(holes == 0);
  }

  Random random_;
  Forest forest_;
  MapStreamer<glm::vec3> streamer_;
  Budget<glm::vec3, PlacementId> budget_ = *Budget<glm::vec3, PlacementId>::make({.limit = triangle_limit});
  PolicyId by_size_ = *budget_.add_policy(*ScreenLod::from_proportions({0.5f, 0.2f}, {.hysteresis = 0.04f}), triangles);
  std::map<std::size_t, Handle> in_budget_;
  std::map<std::size_t, CrossFade> blends_;
  std::map<ModelId, int> came_on_;  ///< The frame on which each root's smallest level was first resident.
  View<glm::vec3> view_ = view_from();
  glm::vec3 goal_{};
  Tally& tally_;
};

}  // namespace

TEST_CASE("streamed maps, a world, its fader, a budget, residency and cross-fades work together", "[model]") {
  Game::Tally tally;
  for (const std::uint64_t seed : seeds(4)) {
    INFO("seed " << seed);
    Game game(seed, tally);
    for (int frame = 0; frame < 1200; ++frame) {
      INFO("frame " << frame);
      game.run_frame();
    }
  }
  if (!fuzz_input.empty()) return;  // One life need not meet every kind of trouble.
  CHECK(tally.short_of_triangles > 1000);
  CHECK(tally.short_of_detail > 1000);
  CHECK(tally.short_of_cover > 200);
  CHECK(tally.cross_fading > 1000);
  CHECK(tally.unloading > 50);
  CHECK(tally.failing > 50);
}

}  // namespace joined_life_test
