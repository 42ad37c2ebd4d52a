#include "support/testing.hpp"

#include <memory>

#include <lodkit/tracker.hpp>

#include "support/camera.hpp"
#include "support/threads.hpp"

namespace tracker_life_test {

using namespace lodkit;
using namespace testing;

namespace {

/// Random calls on a tracker, beside a model that calls `select` on every object on every frame.
template <class V>
class Life {
 public:
  Life(std::uint64_t seed, double offset, std::size_t population, RunOptions options)
      : random_(seed), camera_(random_, V(glm::dvec3(offset))), options_(options) {
    for (std::size_t count = random_.one_of<std::size_t>({1, 1, 2, 8}); count > 0; --count) add_policy();
    while (objects_.size() < population) add();
  }

  /// Returns a hash of the changes, in order.
  std::uint64_t live(int frames) {
    std::uint64_t hash = 0;
    double busy = 0;
    for (int frame = 0; frame < frames; ++frame) {
      if (random_.chance(0.03)) busy = random_.one_of({0.0, 0.0, 0.001, 0.01, 0.3});
      for (auto edits = std::lround(busy * random_.unit() * static_cast<double>(objects_.size())); edits > 0; --edits)
        edit();
      if (random_.chance(0.02)) edit_everything();
      camera_.step();
      INFO("frame " << frame);
      for (const auto& change : update_and_check()) hash = hash * 1000003 + change.entity * 256U + change.to;
    }
    return hash;
  }

 private:
  struct Rule {
    PolicyId id;
    std::shared_ptr<Policy> policy;
  };

  struct Object {
    Handle handle;
    std::uint32_t entity;
    std::shared_ptr<Policy> policy;
    Instance<V> instance;
    Level level = no_level, forced = no_level;
  };

  Rule& any_rule() { return rules_[random_.below(rules_.size())]; }
  Instance<V> any_instance() { return random_instance(random_, camera_.middle, odd_share_); }

  void add_policy() {
    const auto policy = std::make_shared<Policy>(random_policy(random_).policy());
    rules_.push_back({tracker_.add_policy(*policy), policy});
  }

  void add() {
    const Rule& rule = any_rule();
    const Instance<V> instance = any_instance();
    ++entities_;
    objects_.push_back({tracker_.add(entities_, rule.id, instance), entities_, rule.policy, instance});
  }

  void edit() {
    Object& object = objects_[random_.below(objects_.size())];
    const Handle handle = object.handle;
    switch (random_.below(16)) {
      case 0:
        tracker_.remove(handle);
        object = objects_.back();
        objects_.pop_back();
        return add();
      case 1: tracker_.set_instance(handle, object.instance = any_instance()); break;
      case 2: tracker_.set_radius(handle, object.instance.radius = any_instance().radius); break;
      case 3: tracker_.set_detail(handle, object.instance.detail = any_instance().detail); break;
      case 4: {
        const Rule& rule = any_rule();
        object.policy = rule.policy;
        tracker_.set_policy(handle, rule.id);
        break;
      }
      case 5: tracker_.force(handle, object.forced = random_.one_of<Level>({0, hidden})); break;
      case 6:
      case 7:
      case 8:
        object.forced = no_level;
        tracker_.release(handle);
        break;
      case 9: tracker_.move(handle, object.instance.center = any_instance().center); break;
      default: tracker_.move(handle, object.instance.center += random_.point<V>(1));
    }
  }

  void edit_everything() {
    switch (random_.below(6)) {
      case 0: {
        const Rule& rule = any_rule();
        tracker_.replace_policy(rule.id, *rule.policy = random_policy(random_).policy());
        break;
      }
      case 1:
        tracker_.remove_policy(rules_.front().id);
        rules_.erase(rules_.begin());
        return add_policy();
      case 2: {
        const V origin = random_.point<V>(1000);
        for (Object& object : objects_) object.instance.center -= origin;
        camera_.shift_origin(origin);
        return tracker_.shift_origin(origin);
      }
      case 3:
        for (std::size_t more = random_.below(300); more > 0; --more) add();
        break;
      case 4: return remove_the_last_and_shrink();
      default: {
        std::vector<Handle> handles;
        if (random_.chance(0.7)) {
          std::sort(objects_.begin(), objects_.end(),
                    [](const Object& a, const Object& b) { return a.handle.index < b.handle.index; });
        }
        for (Object& object : objects_) {
          object.instance.center.x += 0.5f;
          handles.push_back(object.handle);
        }
        const auto center = [](const Object& object) { return object.instance.center; };
        REQUIRE(tracker_.move(handles, objects_, center, options_) == handles.size());
      }
    }
  }

  void remove_the_last_and_shrink() {
    const std::size_t count = objects_.size();
    const std::uint32_t last_kept = objects_[random_.below(count)].handle.index;
    std::erase_if(objects_, [&](const Object& object) {
      return object.handle.index > last_kept && tracker_.remove(object.handle);
    });
    tracker_.shrink_to_fit();
    while (objects_.size() < count * 9 / 10) add();
  }

  auto update_and_check() {
    const auto changes = tracker_.update(camera_.views, options_);
    if (++updates_ % 8 == 0) REQUIRE(refusal(tracker_.validate()) == "accepted");
    REQUIRE(std::adjacent_find(changes.begin(), changes.end(), [](const auto& a, const auto& b) {
              return a.handle.index >= b.handle.index;
            }) == changes.end());
    std::size_t expected = 0;
    for (Object& object : objects_) {
      const Level from = object.level;
      object.level =
          object.forced != no_level ? object.forced : object.policy->select(camera_.views, object.instance, from);
      if (tracker_.level(object.handle) != object.level) FAIL("entity " << object.entity << " has the wrong level");
      if (object.level == from) continue;
      ++expected;
      const auto change = std::partition_point(changes.begin(), changes.end(),
                                               [&](const auto& c) { return c.handle.index < object.handle.index; });
      if (change == changes.end() || change->handle != object.handle || change->entity != object.entity ||
          change->from != from || change->to != object.level) {
        FAIL("entity " << object.entity << " is misreported");
      }
    }
    REQUIRE(changes.size() == expected);
    return changes;
  }

  Random random_;
  RestlessCamera<V> camera_;
  RunOptions options_;
  int updates_ = 0;
  double odd_share_ = random_.one_of({0.0, 0.01, 0.1});
  Tracker<V, std::uint32_t> tracker_;
  std::vector<Rule> rules_;
  std::vector<Object> objects_;
  std::uint32_t entities_ = 0;
};

template <class V>
void live_many(double offset) {
  live_on_each_path<Life<V>>(offset, {.rare = 100, .usual = 4000}, 500);
}

}  // namespace

TEST_CASE("every level is select's, near the origin", "[model]") { live_many<glm::vec3>(0); }
TEST_CASE("every level is select's, at 1e7 in float", "[model]") { live_many<glm::vec3>(1e7); }
TEST_CASE("every level is select's, at 1e12 in double", "[model]") { live_many<glm::dvec3>(1e12); }

TEST_CASE("an executor gives the same changes in the same order") {
  for (const std::uint64_t seed : seeds(2)) {
    Threads threads;
    const std::uint64_t alone = Life<glm::vec3>(seed, 0, 140'000, {}).live(60);
    CHECK(Life<glm::vec3>(seed, 0, 140'000, {.executor = threads}).live(60) == alone);
    CHECK(threads.calls > 0);
  }
}

TEST_CASE("objects within rounding of a threshold follow select as the eye creeps", "[model]") {
  for (const std::uint64_t seed : seeds(60)) {
    Random random(seed);
    const PolicyModel model = random_policy(random);
    const Policy policy = model.policy();
    auto view = random_view(random, at(0));
    view.eye = at(0);
    Tracker<glm::vec3, std::size_t> tracker;
    const PolicyId id = tracker.add_policy(policy);
    std::vector<Instance<glm::vec3>> objects;
    while (objects.size() < 1000) {
      objects.push_back(random_instance(random, at(0), 0));
      move_to_an_edge(objects.back(), model, view, random);
      tracker.add(objects.size() - 1, id, objects.back());
    }
    std::vector<Level> expected(objects.size(), no_level), reported = expected;
    for (int frame = 0; frame < shortened(50); ++frame) {
      for (const auto& change : tracker.update(view)) reported[change.entity] = change.to;
      for (std::size_t i = 0; i < objects.size(); ++i) expected[i] = policy.select(view, objects[i], expected[i]);
      if (reported != expected) FAIL("seed " << seed << ", frame " << frame);
      view.eye += random.point<glm::vec3>(1e-5);
      if (random.chance(0.2)) view.detail = std::nextafter(view.detail, random.one_of({0.0f, 9.0f}));
    }
  }
  SUCCEED();
}

}  // namespace tracker_life_test
