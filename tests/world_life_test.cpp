#include "support/testing.hpp"

#include <lodkit/world.hpp>

#include "support/camera.hpp"
#include "support/threads.hpp"
#include "support/world_model.hpp"

namespace world_life_test {

using namespace lodkit;
using namespace testing;

namespace {

/// Random calls on a world, beside the model.
template <class V>
class Life {
 public:
  Life(std::uint64_t seed, double offset, std::size_t map_size, RunOptions options)
      : random_(seed), camera_(random_, V(glm::dvec3(offset))), options_(options), map_size_(map_size) {
    model_.hysteresis = random_.one_of({0.0f, 0.0f, 0.1f});
    world_ = *World<V, int>::make({.hysteresis = model_.hysteresis, .initial_mesh = initial_mesh_});
    for (int i = 0; i < 12; ++i) toggle_map();
  }

  void live(int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      while (random_.chance(0.05)) toggle_map();
      while (random_.chance(restless_)) edit_entity();
      if (random_.chance(0.02)) edit_everything();
      if (frame % 19 == 0) world_.shrink_to_fit();
      camera_.step();
      INFO("frame " << frame);
      require_valid();
      update_and_check();
      require_valid();
    }
  }

 private:
  using Model = WorldModel<V>;

  typename Model::Item random_item(std::size_t index) {
    const auto odd_or = [&](float usual) {
      return random_.chance(0.03) ? random_.one_of({0.0f, -1.0f, not_a_number, inf, huge}) : usual;
    };
    typename Model::Item item;
    item.entity = entities_++;
    item.position = camera_.middle + random_.point<V>(250);
    if (random_.chance(0.02)) item.position.x = random_.one_of({not_a_number, inf, 1e30f});
    item.lod_dist = odd_or(random_.between(20, random_.chance(0.3) ? 600 : 150));
    item.child_lod_dist = odd_or(random_.between(-50, 250));
    item.parent_in_same_map = index > 0 && random_.chance(0.5);
    const std::size_t choices =
        item.parent_in_same_map ? (random_.chance(0.3) ? std::min<std::size_t>(index, 2) : index) : map_size_ / 4;
    item.parent_index = random_.chance(0.15) ? -1 : static_cast<int>(random_.below(choices));
    item.num_children = random_.one_of({0U, 1U, 1U, 2U, 3U});
    item.level = static_cast<WorldLevel>(random_.below(7));
    item.priority = static_cast<Priority>(random_.below(4));
    item.archetype_lod_dist = odd_or(120);
    item.empty = random_.chance(0.05);
    item.mesh = item.empty ? Mesh::empty : initial_mesh_;
    return item;
  }

  void toggle_map() {
    const std::uint64_t id = random_.below(10);
    if (model_.maps.erase(id) > 0) {
      REQUIRE(world_.remove_map(id));
    } else {
      typename Model::Map map{{id, id > 0 ? std::optional(random_.below(id)) : std::nullopt}, {}};
      for (std::size_t count = random_.below(map_size_); map.items.size() < count;)
        map.items.push_back(random_item(map.items.size()));
      REQUIRE(world_.add_map(map.header, map.items, [](const auto& item) { return typename Model::Placement(item); }));
      model_.maps[id] = map;
    }
    model_.note_links();
  }

  void set_mesh(PlacementId id, Mesh mesh) {
    REQUIRE(world_.set_mesh(id, model_.maps.at(id.map).items.at(id.index).mesh = mesh));
  }

  void edit_entity() {
    const PlacementId id{random_.below(10), random_.below(map_size_)};
    if (!model_.maps.contains(id.map) || id.index >= model_.maps[id.map].items.size()) {
      REQUIRE_FALSE(world_.set_enabled(id, false));
    } else if (random_.chance(0.1)) {
      bool& disabled = model_.maps[id.map].items[id.index].disabled;
      world_.set_enabled(id, !(disabled = !disabled));
    } else {
      set_mesh(id,
               random_.one_of({Mesh::ready, Mesh::ready, Mesh::missing, Mesh::missing, Mesh::loading, Mesh::failed}));
    }
  }

  void edit_everything() {
    if (random_.chance(0.4)) return world_.set_priority_cap(model_.cap = static_cast<Priority>(random_.below(4)));
    if (random_.chance(0.7)) {
      return world_.set_finest_level(model_.finest =
                                         static_cast<WorldLevel>(random_.chance(0.6) ? 0 : random_.below(7)));
    }
    const V origin = random_.point<V>(1000);
    for (auto& [id, map] : model_.maps) {
      for (auto& item : map.items) item.position -= origin;
    }
    camera_.shift_origin(origin);
    world_.shift_origin(origin);
  }

  void require_valid() const {
    const Result<> valid = world_.validate();
    INFO((valid ? "" : valid.error().field));
    REQUIRE(valid);
  }

  void update_and_check() {
    const std::set<int> was_wanted = model_.wanted;
    model_.update(camera_.views);
    const auto delta = world_.update(camera_.views, options_);
    std::size_t applied = 0;
    for (const int entity : delta.hidden) applied += model_.shown.contains(entity) ? 0 : client_.erase(entity);
    for (const int entity : delta.shown) applied += client_.insert(entity).second ? 1U : 0U;
    REQUIRE(applied == delta.hidden.size() + delta.shown.size());
    REQUIRE((client_ == model_.shown));
    REQUIRE(world_.visible().size() == client_.size());
    REQUIRE((std::set(world_.visible().begin(), world_.visible().end()) == client_));

    std::set<int> released = was_wanted, requested;
    std::erase_if(released, [&](int entity) { return model_.wanted.contains(entity); });
    REQUIRE((std::set(delta.released.begin(), delta.released.end()) == released));
    const auto requests = world_.requests();
    REQUIRE(std::is_sorted(requests.begin(), requests.end(),
                           [](const auto& a, const auto& b) { return a.distance < b.distance; }));
    for (const auto& request : requests) {
      requested.insert(request.entity);
      if (random_.chance(0.1)) set_mesh(request.id, random_.chance(0.9) ? Mesh::ready : Mesh::failed);
    }
    REQUIRE((requested == model_.requested));
  }

  Random random_;
  RestlessCamera<V> camera_;
  RunOptions options_;
  std::size_t map_size_;
  Mesh initial_mesh_ = random_.one_of({Mesh::ready, Mesh::missing});
  double restless_ = random_.one_of({0.0, 0.5, 0.95});
  World<V, int> world_;
  Model model_;
  std::set<int> client_;
  int entities_ = 0;
};

template <class V>
void live_many(double offset) {
  live_on_each_path<Life<V>>(offset, {.rare = 900, .usual = 60}, 250);
}

}  // namespace

TEST_CASE("the cut follows the model on every frame, in float", "[model]") { live_many<glm::vec3>(0); }
TEST_CASE("the cut follows the model on every frame, at 1e12 in double", "[model]") { live_many<glm::dvec3>(1e12); }

TEST_CASE("an executor gives the same deltas in the same order") {
  Random random(1);
  std::vector<Placement<glm::vec3, std::size_t>> trees(150'000);
  for (std::size_t i = 0; i < trees.size(); ++i) trees[i] = {i, random.point<glm::vec3>(500)};
  World<glm::vec3, std::size_t> alone, helped;
  REQUIRE(alone.add_map({}, trees));
  REQUIRE(helped.add_map({}, trees));
  Threads threads;
  for (const float x : {0.0f, 1.0f, 400.0f, -400.0f, -399.0f}) {
    const auto a = alone.update(view_from(at(x))), b = helped.update(view_from(at(x)), {.executor = threads});
    CHECK(std::equal(a.shown.begin(), a.shown.end(), b.shown.begin(), b.shown.end()));
    CHECK(std::equal(a.hidden.begin(), a.hidden.end(), b.hidden.begin(), b.hidden.end()));
  }
  CHECK(threads.calls > 0);
}

}  // namespace world_life_test
