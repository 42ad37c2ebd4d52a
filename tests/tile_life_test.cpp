#include "support/tile_model.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "support/camera.hpp"

namespace tile_life_test {

using namespace lodkit;
using namespace testing;

namespace {

using Vec = glm::dvec3;

/// A gentle life never cuts and is seldom edited, so that hysteresis and lingering last.
enum class Pace : std::uint8_t { restless, gentle };

/// `V` is the tree's vector. The model is given the same numbers, rounded as the tree has them.
template <class V>
class TileLife {
 public:
  explicit TileLife(std::uint64_t seed)
      : random_(seed),
        middle_(std::is_same_v<V, Vec> && seed % 3 == 0 ? 1e7 : 0),
        empty_share_(seed % 5 < 2 ? 0.3 : 0.05),
        model_{{.hysteresis = (seed & 2) != 0 ? 0.1f : 0,
                .initial_mesh = (seed & 1) != 0 ? Mesh::missing : Mesh::ready,
                .release_updates = random_release_updates()}},
        tree_(*TileTree<V, int>::make(model_.options)) {
    constexpr std::size_t most_tiles = 1200;
    for (int count = 0; count < 3; ++count) add(-1);
    for (int parent = 0; model_.nodes.size() < most_tiles && parent < std::ssize(model_.nodes); ++parent) {
      for (std::size_t count = random_.one_of<std::size_t>({0, 1, 3, 4, 4, 9}); count > 0; --count) add(parent);
    }
  }

  void live(Pace pace, int frames) {
    RestlessCamera<Vec> camera(random_, middle_);
    if (pace == Pace::gentle && random_.chance(0.3)) camera.views.push_back(camera.views[0]);
    for (int frame = 0; frame < frames; ++frame) {
      INFO("frame " << frame);
      if (pace == Pace::gentle) creep(camera.views);
      if (pace == Pace::restless && random_.chance(0.8)) camera.step();
      const double unrest = pace == Pace::gentle ? 0.2 : 1;
      for (int edits = random_.chance(0.2 * unrest) ? 3 : 0; edits > 0; --edits) edit();
      if (random_.chance(0.01 * unrest)) change_options();
      if (random_.chance(0.01 * unrest)) camera.shift_origin(shift_origin());
      update(camera.views, turn(camera.views.empty() ? middle_ : camera.views[0].eye));
      compare_unused();
      if (frame % 19 == 0) tree_.shrink_to_fit();
    }
  }

 private:
  static Vec rounded(const Vec& point) { return Vec(V(point)); }

  std::uint32_t random_release_updates() { return random_.one_of({0U, 1U, 7U, TileOptions().release_updates}); }

  void creep(std::vector<View<Vec>>& views) {
    if (random_.chance(0.02)) velocity_ = random_.point<Vec>(random_.one_of({0.0, 0.02, 0.5, 3.0}));
    views.front().eye += velocity_;
    if (views.size() > 1) views.back().eye -= 2.0 * velocity_;
  }

  std::vector<Frustum> turn(const Vec& eye) {
    if (random_.chance(0.04)) turn_ = random_.one_of({0.0, 0.0, 0.01, 0.1, 2.0});
    if (random_.chance(0.02)) pass_count_ = random_.below(3);
    if (random_.chance(0.02)) follows_eye_ = !follows_eye_;
    yaw_ += turn_;
    const Vec apex = follows_eye_ ? eye : middle_;
    std::vector<Frustum> frusta;
    while (frusta.size() < pass_count_) {
      const double heading = yaw_ + 2 * static_cast<double>(frusta.size());
      const auto look = glm::lookAt(apex, apex + Vec(std::cos(heading), 0, std::sin(heading)), Vec(0, 1, 0));
      frusta.push_back(*Frustum::from_matrix(glm::perspectiveRH_ZO(1.0, 1.7, 0.1, 900.0) * look, Depth::zero_to_one));
    }
    return frusta;
  }

  void change_options() {
    model_.options.max_error = random_.one_of({8, 16, 40});
    model_.options.hysteresis = random_.one_of({0.0f, 0.1f, 0.5f});
    model_.options.initial_mesh = random_.one_of({Mesh::ready, Mesh::missing});
    model_.options.release_updates = random_release_updates();
    REQUIRE(tree_.set_options(model_.options));
  }

  Vec shift_origin() {
    const Vec origin = rounded(middle_ * random_.one_of({0.0, 1.0}) + random_.point<Vec>(200));
    tree_.shift_origin(V(origin));
    middle_ -= origin;
    for (TileModel::Node& node : model_.nodes) node.center = rounded(node.center - origin);
    return origin;
  }

  std::set<int> entities_of(const auto& requests) {
    std::set<int> entities;
    std::vector<std::pair<int, float>> order;
    for (const auto& request : requests) {
      entities.insert(request.entity);
      order.emplace_back(model_.depth(request.entity), request.distance);
    }
    REQUIRE(entities.size() == requests.size());
    REQUIRE(std::is_sorted(order.begin(), order.end()));
    return entities;
  }

  void update(std::vector<View<Vec>> views, const std::vector<Frustum>& frusta) {
    std::vector<View<V>> own_views;
    for (View<Vec>& view : views) {
      view.eye = rounded(view.eye);
      own_views.push_back({V(view.eye), view.lens, view.detail});
    }
    const auto delta = tree_.update(own_views, frusta);
    REQUIRE(refusal(tree_.validate()) == "accepted");
    TileModel::Answer seen{
        copied(tree_.visible()), {}, entities_of(tree_.requests()), entities_of(tree_.child_requests())};
    for (int index = 0; index < std::ssize(model_.nodes); ++index) {
      if (tree_.is_wanted(model_.node(index).id)) seen.wanted.insert(index);
    }
    const TileModel::Answer answer = model_.update(views, frusta, seen);
    REQUIRE(seen.shown == answer.shown);
    REQUIRE(seen.wanted == answer.wanted);
    REQUIRE(seen.requests == answer.requests);
    REQUIRE(seen.child_requests == answer.child_requests);
    mirror_.apply(delta, model_.unreleased());
    REQUIRE(mirror_.shown == answer.shown);
    serve(answer);
  }

  void serve(const TileModel::Answer& answer) {
    for (const int index : answer.requests) {
      if (random_.chance(0.2)) set_mesh(index, random_.chance(0.05) ? Mesh::failed : Mesh::ready);
    }
    for (const int index : answer.child_requests) {
      if (!random_.chance(0.05)) continue;
      for (std::size_t count = random_.below(10); count > 0; --count) add(index);
      model_.node(index).state = Children::complete;
      tree_.set_children(model_.node(index).id, Children::complete);
    }
  }

  void compare_unused() {
    const int age = random_.one_of({0, 1, 5, 40});
    std::set<int> unused;
    for (const TileId id : tree_.unused(static_cast<std::uint32_t>(age))) unused.insert(tree_.entity(id).value_or(-1));
    if (const auto expected = model_.unused(age)) REQUIRE(unused == *expected);
  }

  void set_mesh(int index, Mesh mesh) {
    model_.node(index).mesh = mesh;
    REQUIRE(tree_.set_mesh(model_.node(index).id, mesh));
  }

  void edit() {
    const auto index = static_cast<int>(random_.below(model_.nodes.size()));
    TileModel::Node& node = model_.node(index);
    if (!tree_.contains(node.id)) return;
    const std::size_t kind = random_.below(10);
    if (kind < 3) return add(index);
    if (kind > 5) return set_mesh(index, static_cast<Mesh>(random_.below(5)));
    if (kind == 3) {
      tree_.remove(node.id);
      std::erase(model_.children_of(node.parent), index);
    } else if (kind == 4) {
      tree_.unload_children(node.id);
      node.children.clear();
      node.state = Children::missing;
      node.loads_late = true;
    } else {
      node.state = static_cast<Children>(random_.below(3));
      node.loads_late = node.loads_late || node.state != Children::complete;
      tree_.set_children(node.id, node.state);
    }
  }

  void add(int parent) {
    const TileModel::Node above =
        parent < 0 ? TileModel::Node{{}, -1, middle_, glm::dmat3(1), {}, 800} : model_.node(parent);
    const double size = glm::length(above.half) / 3 + above.radius / 2;
    TileModel::Node node{
        {}, parent, rounded(above.center + random_.point<Vec>(size * random_.one_of({0.3, 0.6, 2.0})))};
    node.error = size / 8 * random_.between(0.3, 2);
    node.adds = random_.chance(0.15);
    node.mesh = random_.chance(empty_share_) ? Mesh::empty : model_.options.initial_mesh;
    node.state = random_.chance(0.03) ? Children::missing : Children::complete;
    node.loads_late = node.state != Children::complete;
    const auto index = static_cast<int>(model_.nodes.size());
    Tile<V, int> tile{index,
                      Instance<V>{V(node.center), static_cast<real_of<V>>(size)},
                      node.error,
                      node.adds ? Refine::add : Refine::replace,
                      node.mesh == Mesh::empty,
                      node.state};
    if (random_.chance(0.2)) {
      node.radius = size;
    } else {
      node.half = size * (0.75 + random_.point<Vec>(0.25)) * Vec(1, random_.chance(0.1) ? 0 : 1, 1);
      const Vec pivot = glm::normalize(random_.point<Vec>(1));
      if (random_.chance(0.3)) node.axes = glm::mat3_cast(glm::angleAxis(3 * random_.unit(), pivot));
      tile.bound = OrientedBox<V>{V(node.center), V(node.axes[0] * node.half.x), V(node.axes[1] * node.half.y),
                                  V(node.axes[2] * node.half.z)};
    }
    node.id = parent < 0 ? *tree_.add(tile) : *tree_.add(tile, above.id);
    model_.children_of(parent).push_back(index);
    model_.nodes.push_back(node);
    model_.note_need(index);
  }

  Random random_;
  Vec middle_;
  double empty_share_;
  TileModel model_;
  TileTree<V, int> tree_;
  DeltaMirror<int> mirror_;
  Vec velocity_{0.5, 0, 0};
  double yaw_ = 0;
  double turn_ = 0;
  std::size_t pass_count_ = 1;
  bool follows_eye_ = false;
};

}  // namespace

TEMPLATE_TEST_CASE("a tile tree matches its model while tiles come, go, arrive late and fail", "[model]", glm::vec3,
                   Vec) {
  for (const std::uint64_t seed : seeds(24)) {
    INFO("seed " << seed);
    TileLife<TestType>(seed).live(Pace::restless, shortened(250));
  }
}

TEMPLATE_TEST_CASE("a tile tree matches its model while the eye creeps and turns", "[model]", glm::vec3, Vec) {
  for (const std::uint64_t seed : seeds(8)) {
    INFO("seed " << seed);
    TileLife<TestType>(seed).live(Pace::gentle, shortened(800));
  }
}

}  // namespace tile_life_test
