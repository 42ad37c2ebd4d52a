#include "support/tile_model.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "support/camera.hpp"

using namespace lodkit;
using namespace testing;

namespace {

using Vec = glm::dvec3;

class TileLife {
 public:
  explicit TileLife(std::uint64_t seed)
      : random_(seed),
        middle_(seed % 3 == 0 ? 1e7 : 0),
        model_{
            {.hysteresis = (seed & 2) != 0 ? 0.1f : 0, .initial_mesh = (seed & 1) != 0 ? Mesh::missing : Mesh::ready}},
        tree_(*TileTree<Vec, int>::make(model_.options)) {
    constexpr std::size_t most_tiles = 1200;
    for (int count = 0; count < 3; ++count) add(-1);
    for (int parent = 0; model_.nodes.size() < most_tiles && parent < std::ssize(model_.nodes); ++parent) {
      for (std::size_t count = random_.one_of<std::size_t>({0, 1, 3, 4, 4, 9}); count > 0; --count) add(parent);
    }
  }

  void live(int frames) {
    RestlessCamera<Vec> camera(random_, middle_);
    double yaw = 0;
    double turn = 0;
    std::size_t pass_count = 1;
    for (int frame = 0; frame < frames; ++frame) {
      INFO("frame " << frame);
      if (random_.chance(0.8)) camera.step();
      if (random_.chance(0.04)) turn = random_.one_of({0.0, 0.0, 0.01, 0.1, 2.0});
      if (random_.chance(0.02)) pass_count = random_.below(3);
      yaw += turn;
      for (int edits = random_.one_of({0, 0, 0, 0, 3}); edits > 0; --edits) edit();
      std::vector<Frustum> frusta;
      while (frusta.size() < pass_count) {
        const double heading = yaw + 2 * static_cast<double>(frusta.size());
        const auto look = glm::lookAt(middle_, middle_ + Vec(std::cos(heading), 0, std::sin(heading)), Vec(0, 1, 0));
        frusta.push_back(*Frustum::from_matrix(glm::perspectiveRH_ZO(1.0, 1.7, 0.1, 900.0) * look, Depth::zero_to_one));
      }
      compare(tree_.update(camera.views, frusta), model_.update(camera.views, frusta));
    }
  }

 private:
  void compare(const WorldDelta<int>& delta, const TileModel::Answer& answer) {
    const auto entities_of = [](const auto& requests) {
      std::set<int> entities;
      for (const auto& request : requests) entities.insert(request.entity);
      REQUIRE(
          std::is_sorted(requests.begin(), requests.end(), [](auto& a, auto& b) { return a.distance < b.distance; }));
      return entities;
    };
    REQUIRE(copied(tree_.visible()) == answer.shown);
    std::set<int> wanted;
    for (int index = 0; index < std::ssize(model_.nodes); ++index) {
      if (tree_.is_wanted(model_.node(index).id)) wanted.insert(index);
    }
    REQUIRE(wanted == answer.wanted);
    mirror_.apply(delta, answer.wanted);
    REQUIRE(mirror_.shown == answer.shown);
    REQUIRE(entities_of(tree_.requests()) == answer.requests);
    REQUIRE(entities_of(tree_.child_requests()) == answer.child_requests);
    for (const int index : answer.requests) {
      if (random_.chance(0.2)) set_mesh(index, random_.chance(0.05) ? Mesh::failed : Mesh::ready);
    }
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
    } else {
      node.state = static_cast<Children>(random_.below(3));
      tree_.set_children(node.id, node.state);
    }
  }

  void add(int parent) {
    const TileModel::Node above =
        parent < 0 ? TileModel::Node{{}, -1, middle_, glm::dmat3(1), {}, 800} : model_.node(parent);
    const double size = glm::length(above.half) / 3 + above.radius / 2;
    TileModel::Node node{{}, parent, above.center + random_.point<Vec>(size * random_.one_of({0.3, 0.6, 2.0}))};
    node.error = size / 8 * random_.between(0.3, 2);
    node.adds = random_.chance(0.15);
    node.mesh = random_.chance(0.05) ? Mesh::empty : model_.options.initial_mesh;
    node.state = random_.chance(0.03) ? Children::missing : Children::complete;
    const auto index = static_cast<int>(model_.nodes.size());
    Tile<Vec, int> tile{index,
                        Instance{node.center, size},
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
      tile.bound = OrientedBox<Vec>{node.center, node.axes[0] * node.half.x, node.axes[1] * node.half.y,
                                    node.axes[2] * node.half.z};
    }
    node.id = parent < 0 ? *tree_.add(tile) : *tree_.add(tile, above.id);
    model_.children_of(parent).push_back(index);
    model_.nodes.push_back(node);
  }

  Random random_;
  Vec middle_;
  TileModel model_;
  TileTree<Vec, int> tree_;
  DeltaMirror<int> mirror_;
};

}  // namespace

TEST_CASE("a tile tree matches its model while tiles come, go, arrive late and fail", "[model]") {
  for (const std::uint64_t seed : seeds(48)) {
    INFO("seed " << seed);
    TileLife(seed).live(shortened(250));
  }
}
