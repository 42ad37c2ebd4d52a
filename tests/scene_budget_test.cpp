// A Scene whose cost limit binds, against the budget's rule worked out from scratch.

#include "support/scene_model.hpp"

#include <deque>

#include "support/budget_model.hpp"

using namespace lodkit;
using namespace testing;

namespace {

/// A Scene and the budget's model. An object weighs as much as the number of passes that it is in.
class PricedScene {
 public:
  PricedScene(Random& random, std::size_t population) {
    const PolicyModel table{.steps = {50, 100}};
    std::vector<ModelId> models;
    for (const double scale : {1, 8, 40}) {
      prices_.push_back({table, {500 * scale, random.one_of({100, 200}) * scale, 20}});
      models.push_back(*scene_.add_model(prices_.back().policy, prices_.back().costs));
    }
    for (std::size_t entity = 0; entity < population; ++entity) {
      const std::size_t model = random.below(models.size());
      const Instance<glm::vec3> instance{random.point<glm::vec3>(120) * glm::vec3(1, 0.1, 1), 1};
      const SceneHandle handle = scene_.add(entity, models[model], instance);
      const float importance = random.one_of({1.0f, 1.0f, 1.0f, 0.5f, 3.0f});
      scene_.set_importance(handle, importance);
      instances_.push_back(instance);
      bidders_.push_back({.prices = &prices_[model], .index = handle.index, .importance = importance});
    }
  }

  /// Checks one update, under a limit that leaves `share` of the detail that is wanted.
  void update(glm::vec3 eye, const std::vector<Frustum>& passes, double share) {
    const std::vector views{view_from(eye)};
    const std::vector<Bidder*> seen = find_seen(views, passes);
    const double limit = limit_for(seen, share);
    REQUIRE(scene_.set_cost_limit(limit));
    const auto& frame = scene_.update(views, passes);
    const double total = share_out(seen, limit);
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      for (const auto& batch : frame.batches(pass)) {
        for (const std::size_t entity : batch.entities) {
          if (batch.level != bidders_[entity].level)
            FAIL("object " << entity << " has level " << +batch.level << " for " << +bidders_[entity].level);
        }
      }
    }
    REQUIRE(frame.cost == total);
    REQUIRE(frame.excess == std::max(total - limit, 0.0));
  }

 private:
  std::vector<Bidder*> find_seen(const std::vector<View<glm::vec3>>& views, const std::vector<Frustum>& passes) {
    std::vector<Bidder*> seen;
    for (std::size_t entity = 0; entity < bidders_.size(); ++entity) {
      Bidder& bidder = bidders_[entity];
      const Instance<glm::vec3>& instance = instances_[entity];
      const auto draws = std::ranges::count_if(passes, [&](const Frustum& pass) { return !pass.culls(instance); });
      bidder.weight = static_cast<double>(draws);
      bidder.wanted = bidder.prices->policy.select(views, instance);
      bidder.squared_ratio = squared_ratio_of(bidder.prices->policy, views, instance);
      if (draws > 0) {
        seen.push_back(&bidder);
      } else {
        bidder.level = no_level;
      }
    }
    return seen;
  }

  static double limit_for(const std::vector<Bidder*>& seen, double share) {
    double least = 0, most = 0;
    for (const Bidder* const bidder : seen) {
      least += bidder->weight * bidder->prices->costs.back();
      most += bidder->weight * bidder->prices->costs[bidder->wanted];
    }
    return std::max(0.0, std::round(least + share * (most - least)));
  }

  Scene<glm::vec3, std::size_t> scene_;
  std::deque<PriceList> prices_;
  std::vector<Instance<glm::vec3>> instances_;
  std::vector<Bidder> bidders_;
};

}  // namespace

TEST_CASE("a scene shares out its cost limit by the budget's rule, at first and after each cut", "[model]") {
  for (const std::uint64_t seed : seeds(36)) {
    Random random(seed);
    PricedScene scene(random, std::array<std::size_t, 4>{8, 60, 500, 4000}[seed % 4]);
    const std::size_t pass_count = 1 + seed % 3;
    for (int cut = 0; cut < 6; ++cut) {
      glm::vec3 eye = random.point<glm::vec3>(60) * glm::vec3(1, 0, 1);
      const double yaw = random.between(0, 6.28);
      const double share = random.one_of({-0.1, 0.01, 0.3, 0.5, 0.9});
      for (int frame = 0; frame < 3; ++frame) {
        INFO("seed " << seed << ", cut " << cut << ", frame " << frame);
        std::vector<Frustum> passes;
        while (passes.size() < pass_count)
          passes.push_back(looking(eye, yaw + 0.02 * frame + 0.5 * static_cast<double>(passes.size())));
        scene.update(eye, passes, share);
        eye.x += 0.5f;
      }
    }
  }
}
