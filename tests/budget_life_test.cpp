// Seeded lives of a Budget, against its rule worked out from scratch on every frame.

#include "support/testing.hpp"

#include <lodkit/budget.hpp>

#include "support/budget_model.hpp"
#include "support/camera.hpp"

namespace budget_life_test {

using namespace lodkit;
using namespace testing;

namespace {

/// A Budget and its model, which are given the same calls.
class Market {
 public:
  struct Object {
    Handle handle;
    std::size_t policy = 0;
    Instance<glm::vec3> instance{};
    Level forced = no_level;
    Level reported = no_level;
    Bidder bidder{};
  };

  Budget<glm::vec3, std::size_t> budget;
  std::vector<PriceList> prices;
  std::vector<PolicyId> ids;
  std::vector<Object> objects;

  void add_policy(const PriceList& list) {
    prices.push_back(list);
    ids.push_back(*budget.add_policy(list.policy, list.costs));
  }

  void renew(std::size_t which, std::size_t policy, const Instance<glm::vec3>& instance) {
    if (which == objects.size()) objects.emplace_back();
    budget.remove(objects[which].handle);
    objects[which] = {budget.add(which, ids[policy], instance), policy, instance};
  }

  /// Returns the changes, once they have been found right.
  std::span<const LevelChange<std::size_t>> update(const std::vector<View<glm::vec3>>& views,
                                                   const RunOptions& options = {}) {
    const auto changes = budget.update(views, options);
    std::size_t faults = 0;
    for (const auto& change : changes) {
      faults += objects[change.entity].reported != change.from || change.from == change.to ? 1U : 0U;
      objects[change.entity].reported = change.to;
    }
    REQUIRE(faults == 0);
    REQUIRE(std::is_sorted(changes.begin(), changes.end(), [](auto& a, auto& b) { return a.handle < b.handle; }));

    const double total = run_model(views);
    for (const Object& object : objects) {
      if (object.reported == object.bidder.level && budget.level(object.handle) == object.reported) continue;
      FAIL("object " << object.handle.index << " has level " << +object.reported << " for " << +object.bidder.level);
    }
    REQUIRE(budget.total() == total);
    REQUIRE(budget.excess() == std::max(total - budget.limit(), 0.0));
    return changes;
  }

  /// A limit that leaves this share of the detail that is wanted.
  void allow(double share, const std::vector<View<glm::vec3>>& views) {
    double least = 0, most = 0;
    for (const Object& object : objects) {
      const PriceList& list = prices[object.policy];
      const Level wanted = list.policy.select(views, object.instance);
      least += is_drawn(wanted) ? list.costs[list.ladder(wanted).back().level] : 0;
      most += is_drawn(wanted) ? list.costs[wanted] : 0;
    }
    REQUIRE(budget.set_limit(std::max(0.0, std::round(least + share * (most - least)))));
  }

 private:
  double run_model(const std::vector<View<glm::vec3>>& views) {
    std::vector<Bidder*> bidders;
    for (Object& object : objects) {
      const PriceList& list = prices[object.policy];
      const bool forced = object.forced != no_level && (!is_drawn(object.forced) || object.forced < list.costs.size());
      Bidder& bidder = object.bidder;
      bidder.prices = &list;
      bidder.index = object.handle.index;
      bidder.wanted = forced ? object.forced : list.policy.select(views, object.instance, bidder.wanted);
      bidder.squared_ratio = squared_ratio_of(list.policy, views, object.instance);
      bidder.forced = forced;
      bidders.push_back(&bidder);
    }
    share_out(bidders, budget.limit());
    // Unseen objects follow the order in which the seen have come to rest.
    return share_out(bidders, budget.limit());
  }
};

/// Costs that fall steeply with coarseness, or fall a little, or are in no order.
PriceList random_prices(Random& random) {
  PriceList list{random_policy(random), {}};
  const double fall = random.one_of({0.25, 0.25, 0.8, 0.0});
  double cost = random.one_of({100.0, 4000.0, 50'000.0});
  for (; list.costs.size() < list.policy.level_count(); cost *= fall) {
    list.costs.push_back(std::round(fall > 0 ? cost : random.between(0, 100)));
  }
  return list;
}

void edit_one(Market& market, Random& random) {
  const std::size_t which = random.below(market.objects.size());
  Market::Object& object = market.objects[which];
  Bidder& bidder = object.bidder;
  auto& budget = market.budget;
  switch (random.below(10)) {
    case 0: market.renew(which, random.below(market.ids.size()), random_instance(random, at(0), 0.02)); break;
    case 1: budget.set_seen(object.handle, bidder.seen = !bidder.seen); break;
    case 2: budget.set_exempt(object.handle, bidder.exempt = random.chance(0.2)); break;
    case 3:
      bidder.importance = random.one_of({0.0f, 0.5f, 1.0f, 9.0f, 1e30f, inf, not_a_number});
      budget.set_importance(object.handle, bidder.importance);
      break;
    case 4: budget.set_policy(object.handle, market.ids[object.policy = random.below(market.ids.size())]); break;
    case 5:
      bidder.weight = random.one_of({0.0, 0.5, 1.0, 5.0});
      REQUIRE(budget.set_weight(object.handle, static_cast<float>(bidder.weight)));
      break;
    case 6:
      object.forced = random.one_of<Level>({0, hidden, no_level, no_level});
      REQUIRE((object.forced == no_level ? budget.release(object.handle) : budget.force(object.handle, object.forced)));
      break;
    case 7: budget.set_radius(object.handle, object.instance.radius = random.between(0, 3)); break;
    default: budget.move(object.handle, object.instance.center = random.point<glm::vec3>(300));
  }
}

void live(std::uint64_t seed, std::size_t population, int frames) {
  Random random(seed);
  RestlessCamera camera(random, at(0));
  Market market;
  for (int i = 0; i < 3; ++i) market.add_policy(random_prices(random));
  for (std::size_t i = 0; i < population; ++i) market.renew(i, random.below(3), random_instance(random, at(0), 0.02));
  const std::vector<VectorPath> paths = vector_paths();
  const double edits = random.one_of({0.0, 0.3, 0.9});
  for (int frame = 0; frame < frames; ++frame) {
    INFO("seed " << seed << ", " << population << " objects, frame " << frame);
    camera.step();
    if (frame % 50 == 0) market.allow(random.one_of({-0.1, 0.01, 0.3, 0.5, 0.5, 0.9, 1.0, 3.0}), camera.views);
    if (const std::size_t which = random.below(200); which < 3) {
      const PriceList& list = market.prices[which] = random_prices(random);
      REQUIRE(market.budget.replace_policy(market.ids[which], list.policy, list.costs));
    }
    while (random.chance(edits)) edit_one(market, random);
    if (frame % 19 == 0) market.budget.shrink_to_fit();
    market.update(camera.views, {.widest_path = paths[seed % paths.size()]});
    if (frame % 10 == 0) REQUIRE(market.budget.validate());
    if (frame % 7 == 0) REQUIRE(market.update(camera.views).empty());
  }
}

/// Objects of several prices on the ground about the origin, none very near, with half the detail that they want.
Market street(Random& random, std::size_t population) {
  Market market;
  const PolicyModel table{.steps = {50, 100}};
  for (const double scale : {1, 8, 40})
    market.add_policy({table, {500 * scale, random.one_of({100, 200}) * scale, 20}});
  for (std::size_t i = 0; i < population; ++i) {
    const float angle = random.between(0, 6.28);
    // Clear of the switches, so that no wanted level changes.
    const float distance = random.chance(0.5) ? random.between(25, 45) : random.between(55, 95);
    market.renew(i, random.below(3), {distance * glm::vec3(std::cos(angle), 0, std::sin(angle)), 1});
  }
  market.allow(random.between(0.1, 0.9), {view_from()});
  return market;
}

}  // namespace

TEST_CASE("a budget follows its rule through every kind of camera and edit", "[model]") {
  for (const std::uint64_t seed : seeds(36)) {
    const std::size_t population = std::array<std::size_t, 6>{3, 8, 30, 200, 1000, 4000}[seed % 6];
    live(seed, std::max<std::size_t>(3, shortened(population)), shortened(population > 500 ? 120 : 400));
  }
}

TEST_CASE("a budget follows its rule among 100,000 objects") {
  for (const std::uint64_t seed : seeds(2)) live(seed + 100, 100'000, 12);
}

TEST_CASE("an eye that is still, creeps or sways makes no object go back and forth") {
  for (const std::uint64_t seed : seeds(300)) {
    Random random(seed);
    Market market = street(random, random.one_of<std::size_t>({3, 4, 6, 12, 40, 150}));
    std::vector<int> direction(market.objects.size());
    for (int frame = 0; frame < 60; ++frame) {
      INFO("seed " << seed << ", frame " << frame);
      const auto time = static_cast<float>(frame);
      const float x = std::array{0.0f, 0.02f * time, 1.25f * std::sin(time / 3)}[seed % 3];
      for (const auto& change : market.update({view_from(at(x))})) {
        if (change.from == no_level) continue;
        const int now = change.to > change.from ? 1 : -1;
        REQUIRE(direction[change.entity] != -now);
        direction[change.entity] = now;
      }
    }
  }
}

TEST_CASE("a limit that binds is used to within 5 %, or one step, from the first update") {
  for (const std::uint64_t seed : seeds(40)) {
    Random random(seed);
    Market market = street(random, random.one_of<std::size_t>({3, 40, 1000}));
    for (int frame = 0; frame < 10; ++frame) {
      market.update({view_from(at(0.4f * static_cast<float>(frame)))});
      const double limit = market.budget.limit();
      REQUIRE(market.budget.total() <= limit);
      REQUIRE(market.budget.total() >= std::min(0.95 * limit, limit - 16'000));
    }
  }
}

TEST_CASE("a crowd of equals in an orthographic view follows the rule, and is not decided on every frame") {
  Random random(1);
  Market market;
  market.add_policy({{.screen = true, .steps = {0.01f, 0.005f}}, {900, 200, 20}});
  for (std::size_t i = 0; i < 10'000; ++i) market.renew(i, 0, {random.point<glm::vec3>(100), 1});
  market.allow(0.5, {orthographic(at(0), 100)});
  for (int frame = 0; frame < 10; ++frame) market.update({orthographic(at(static_cast<float>(frame)), 100)});
  CHECK(market.budget.counters().decided == 0);
  market.renew(7, 0, {at(0), 1});
  market.allow(0.4, {orthographic(at(0), 100)});
  market.update({orthographic(at(0), 100)});
}

}  // namespace budget_life_test
