// What a tile tree shows, wants and releases while its meshes load.

#include "support/tile_model.hpp"

#include <deque>

#include <glm/trigonometric.hpp>

namespace tile_loading_test {

using namespace lodkit;
using namespace testing;

namespace {

using Tiles = TileTree<glm::vec3, int>;
using Entities = std::set<int>;

constexpr double always_refines = 1e9;

/// A wedge of 90 degrees from the origin. A heading of 0 is along -z, and one of 90 along x.
Frustum facing(double heading_in_degrees) {
  const auto side = [](double angle) {
    return Plane{std::sin(glm::radians(angle)), 0, -std::cos(glm::radians(angle)), 0};
  };
  return *Frustum::from_planes({side(heading_in_degrees - 45), side(heading_in_degrees + 45)});
}

Tile<glm::vec3, int> ball(int entity, glm::vec3 center = {}, float radius = 100) {
  return {.entity = entity, .bound = Instance{center, radius}, .error = always_refines};
}

Tile<glm::vec3, int> empty_ball(int entity, Children children = Children::complete) {
  Tile<glm::vec3, int> tile = ball(entity);
  tile.empty = true;
  tile.children = children;
  return tile;
}

Entities shown_after_update(Tiles& tiles, const Frustum& frustum = {}) {
  tiles.update(view_from(), frustum);
  return copied(tiles.visible());
}

std::vector<int> requested(Tiles& tiles) {
  std::vector<int> entities;
  for (const auto& request : tiles.requests()) entities.push_back(request.entity);
  return entities;
}

/// A quadtree round the origin, and an engine that loads what is requested and frees what is released.
class StreamedQuadtree {
 public:
  static constexpr int levels = 8;
  static constexpr int load_frames = 6;

  Tiles tiles = *Tiles::make({.initial_mesh = Mesh::missing});

  StreamedQuadtree() {
    add({}, {}, half_side, 0);
    tiles.set_mesh(squares_[0].id, Mesh::ready);
  }

  void update(const Frustum& frustum) {
    ++frame_;
    for (; !loads_.empty() && loads_.front().ends_on <= frame_; loads_.pop_front())
      tiles.set_mesh(loads_.front().id, Mesh::ready);
    for (const TileId id : tiles.update(view_from({0, 2, 0}), frustum).released.ids()) {
      tiles.set_mesh(id, Mesh::missing);
      std::erase_if(loads_, [&](const Load& load) { return load.id == id; });
    }
    for (const auto& request : tiles.requests()) {
      tiles.set_mesh(request.id, Mesh::loading);
      loads_.push_back({request.id, frame_ + load_frames});
    }
  }

  /// The depth of the tile that is shown at each of some spots in view, or -1 for a hole.
  [[nodiscard]] std::map<int, int> depths_in(const Frustum& frustum) const {
    constexpr int spot_count = 400;
    std::map<int, int> depths;
    Random random(1);
    for (int index = 0; index < spot_count; ++index) {
      const glm::vec3 spot = random.point<glm::vec3>(index % 2 == 0 ? half_side : half_side / 16) * glm::vec3(1, 0, 1);
      const auto keeps = [&](const Plane& plane) { return plane.x * spot.x + plane.z * spot.z + plane.w > 0; };
      if (std::all_of(frustum.planes().begin(), frustum.planes().end(), keeps)) depths[index] = depth_at(spot);
    }
    return depths;
  }

  [[nodiscard]] int deepest_shown() const {
    int deepest = -1;
    for (const int entity : tiles.visible()) deepest = std::max(deepest, square_of(entity).depth);
    return deepest;
  }

 private:
  static constexpr float half_side = 1024;

  struct Square {
    TileId id;
    glm::vec3 center;
    float half;
    int depth;
  };

  struct Load {
    TileId id;
    int ends_on;
  };

  [[nodiscard]] const Square& square_of(int entity) const { return squares_[static_cast<std::size_t>(entity)]; }

  [[nodiscard]] int depth_at(glm::vec3 spot) const {
    for (const int entity : tiles.visible()) {
      const Square& square = square_of(entity);
      const glm::vec3 offset = glm::abs(spot - square.center);
      if (std::max(offset.x, offset.z) <= square.half) return square.depth;
    }
    return -1;
  }

  void add(TileId parent, glm::vec3 center, float half, int depth) {
    const Tile<glm::vec3, int> tile{.entity = static_cast<int>(squares_.size()),
                                    .bound = OrientedBox<glm::vec3>{center, {half, 0, 0}, {}, {0, 0, half}},
                                    .error = half / 16};
    const TileId id = depth == 0 ? *tiles.add(tile) : *tiles.add(tile, parent);
    squares_.push_back({id, center, half, depth});
    if (depth + 1 == levels) return;
    for (const float x : {-half, half}) {
      for (const float z : {-half, half}) add(id, center + glm::vec3(x, 0, z) / 2.0f, half / 2, depth + 1);
    }
  }

  std::vector<Square> squares_;
  std::deque<Load> loads_;
  int frame_ = 0;
};

constexpr double degrees_a_frame = 1.5;

}  // namespace

TEST_CASE("turning towards a sibling takes no detail from what stays in view") {
  Tiles tiles;
  const TileId root = *tiles.add(ball(0));
  const TileId ahead = *tiles.add(ball(1, {0, 0, -50}, 10), root);
  const TileId aside = *tiles.add(ball(2, {60, 0, -20}, 10), root);
  REQUIRE(tiles.add(ball(3, {0, 0, -50}, 5), ahead));
  tiles.set_mesh(aside, Mesh::missing);

  // The sibling is awaited while it is out of view, so the detail is never given and then taken back.
  CHECK(shown_after_update(tiles, facing(0)) == Entities{0});
  CHECK(requested(tiles) == std::vector{2});
  CHECK(shown_after_update(tiles, facing(20)) == Entities{0});

  tiles.set_mesh(aside, Mesh::ready);
  CHECK(shown_after_update(tiles, facing(0)) == Entities{3});
  CHECK(tiles.is_wanted(aside));
  CHECK(shown_after_update(tiles, facing(20)) == Entities{2, 3});
}

TEST_CASE("turning while tiles load opens no hole and loses no detail") {
  StreamedQuadtree ground;
  const int still_frames = GENERATE(0, 100);
  for (int frame = 0; frame < still_frames; ++frame) ground.update(facing(0));
  std::map<int, int> last_depths;
  for (int frame = 0; frame < 480; ++frame) {
    INFO("frame " << frame);
    const Frustum frustum = facing(degrees_a_frame * frame);
    ground.update(frustum);
    const std::map<int, int> depths = ground.depths_in(frustum);
    const auto is_worse = [&](const auto& spot) { return spot.second < last_depths[spot.first]; };
    REQUIRE(std::count_if(depths.begin(), depths.end(), is_worse) == 0);
    last_depths = depths;
  }
}

TEST_CASE("a tree with only its root loaded refines while the camera turns") {
  StreamedQuadtree ground;
  ground.update(facing(0));
  CHECK(ground.deepest_shown() == 0);
  for (int frame = 1; frame <= StreamedQuadtree::load_frames; ++frame) ground.update(facing(degrees_a_frame * frame));
  CHECK(ground.deepest_shown() == StreamedQuadtree::levels - 1);
}

TEST_CASE("tiles that are loaded in the order of their requests refine level by level") {
  StreamedQuadtree ground;
  int deepest = 0;
  for (int frame = 0; frame < 100; ++frame) {
    ground.tiles.update(view_from({0, 2, 0}), facing(degrees_a_frame * frame));
    REQUIRE(ground.deepest_shown() >= deepest);
    REQUIRE(ground.deepest_shown() <= deepest + 1);
    deepest = ground.deepest_shown();
    for (const auto& request : ground.tiles.requests(6)) ground.tiles.set_mesh(request.id, Mesh::ready);
  }
  CHECK(deepest == StreamedQuadtree::levels - 1);
}

TEST_CASE("a parent stays until what lies below its empty child is ready") {
  Tiles tiles = *Tiles::make({.initial_mesh = Mesh::missing});
  const TileId parent = *tiles.add(ball(0));
  const TileId link = *tiles.add(empty_ball(1, Children::missing), parent);
  tiles.set_mesh(parent, Mesh::ready);
  CHECK(shown_after_update(tiles) == Entities{0});
  CHECK(tiles.child_requests().size() == 1);

  const TileId grandchild = *tiles.add(ball(2), link);
  tiles.set_children(link, Children::complete);
  CHECK(shown_after_update(tiles) == Entities{0});
  tiles.set_mesh(grandchild, Mesh::ready);
  CHECK(shown_after_update(tiles) == Entities{2});
}

TEST_CASE("an empty tile that was showing as nothing does not bring its parent back") {
  Tiles tiles;
  const TileId parent = *tiles.add(ball(0));
  REQUIRE(tiles.add(ball(1), parent));
  Tile<glm::vec3, int> link = empty_ball(2, Children::missing);
  link.error = 1;
  REQUIRE(tiles.add(link, parent));
  tiles.update(view_from(at(1000)));
  CHECK(copied(tiles.visible()) == Entities{1});
  CHECK(shown_after_update(tiles) == Entities{1});
  CHECK(tiles.child_requests().size() == 1);
}

TEST_CASE("a failed tile or a broken link does not hold back its family") {
  Tiles tiles;
  const TileId parent = *tiles.add(ball(0));
  REQUIRE(tiles.add(ball(1), parent));
  tiles.set_mesh(*tiles.add(ball(2), parent), Mesh::failed);
  const TileId link = *tiles.add(empty_ball(3, Children::missing), parent);
  CHECK(shown_after_update(tiles) == Entities{0});
  tiles.set_children(link, Children::complete);
  CHECK(shown_after_update(tiles) == Entities{1});
}

TEST_CASE("a tile is released after 120 updates unwanted, or as soon as it is removed") {
  Tiles tiles;
  const TileId tile = *tiles.add(ball(0, {0, 0, -50}, 10));
  const auto releases_while_away = [&](int updates) {
    std::size_t count = 0;
    for (int frame = 0; frame < updates; ++frame) count += tiles.update(view_from(), facing(180)).released.size();
    return count;
  };
  for (int sway = 0; sway < 2; ++sway) {
    tiles.update(view_from(), facing(0));
    CHECK(releases_while_away(120) == 0);
  }
  CHECK_FALSE(tiles.is_wanted(tile));
  CHECK(releases_while_away(1) == 1);

  tiles.update(view_from(), facing(0));
  CHECK(releases_while_away(1) == 0);
  tiles.remove(tile);
  CHECK(releases_while_away(1) == 1);
  CHECK(releases_while_away(200) == 0);
}

}  // namespace tile_loading_test
