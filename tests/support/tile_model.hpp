#pragma once

#include "support/testing.hpp"

#include <set>

#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <lodkit/tiles.hpp>

namespace testing {

/// The manual's rules for tiles, worked out from scratch by recursion, in double.
struct TileModel {
  struct Node {
    lodkit::TileId id;
    int parent = -1;
    glm::dvec3 center{};
    glm::dmat3 axes{1};
    glm::dvec3 half{};
    double radius = 0;
    double error = 0;
    bool adds = false;
    lodkit::Mesh mesh = lodkit::Mesh::ready;
    lodkit::Children state = lodkit::Children::complete;
    std::vector<int> children{};
    int side = 0;  ///< 1 if it refined on the last frame, -1 if it did not, and 0 if it was not asked.
  };

  struct Answer {
    std::set<int> shown, wanted, requests, child_requests;
  };

  lodkit::TileOptions options;
  std::vector<Node> nodes{};
  std::vector<int> roots{};

  Node& node(int index) { return nodes[static_cast<std::size_t>(index)]; }
  std::vector<int>& children_of(int parent) { return parent < 0 ? roots : node(parent).children; }

  Answer update(std::span<const lodkit::View<glm::dvec3>> views, std::span<const lodkit::Frustum> frusta) {
    Frame frame{*this, views, frusta, std::vector<int>(nodes.size())};
    for (const int root : roots) frame.walk(root, true, true);
    for (std::size_t index = 0; index < nodes.size(); ++index) nodes[index].side = frame.sides[index];
    return frame.answer;
  }

 private:
  struct Frame {
    TileModel& model;
    std::span<const lodkit::View<glm::dvec3>> views;
    std::span<const lodkit::Frustum> frusta;
    std::vector<int> sides;
    Answer answer{};

    static bool is_waiting(const Node& tile) {
      return tile.mesh == lodkit::Mesh::missing || tile.mesh == lodkit::Mesh::loading;
    }

    [[nodiscard]] bool is_in_view(const Node& tile) const {
      const auto is_outside = [&](const lodkit::Plane& plane) {
        const glm::dvec3 normal(plane.x, plane.y, plane.z);
        return glm::dot(normal, tile.center) + plane.w <
               -glm::dot(glm::abs(normal * tile.axes), tile.half) - tile.radius;
      };
      return frusta.empty() || std::any_of(frusta.begin(), frusta.end(), [&](const lodkit::Frustum& frustum) {
               return std::none_of(frustum.planes().begin(), frustum.planes().end(), is_outside);
             });
    }

    [[nodiscard]] bool refines(const Node& tile) const {
      return std::any_of(views.begin(), views.end(), [&](const auto& view) {
        const glm::dvec3 outside = glm::max(glm::abs((view.eye - tile.center) * tile.axes) - tile.half, 0.0);
        const double distance = view.lens.is_orthographic() ? 1 : std::max(glm::length(outside) - tile.radius, 0.0);
        const double stretch = 1 + tile.side * double{model.options.hysteresis};
        const double pixels =
            tile.error * model.options.screen_height * view.detail / (2 * distance * view.lens.half_height());
        return pixels * stretch > model.options.max_error;
      });
    }

    [[nodiscard]] bool children_cover(const Node& tile) const {
      return std::all_of(tile.children.begin(), tile.children.end(), [&](int index) {
        const Node& child = model.node(index);
        if (!is_in_view(child) || !is_waiting(child)) return true;
        return !child.children.empty() && !child.adds && child.state == lodkit::Children::complete &&
               children_cover(child);
      });
    }

    [[nodiscard]] bool has_ready_descendant(const Node& tile) const {
      return std::any_of(tile.children.begin(), tile.children.end(), [&](int index) {
        return model.node(index).mesh == lodkit::Mesh::ready || has_ready_descendant(model.node(index));
      });
    }

    void walk(int index, bool is_reached, bool is_visited) {
      const Node& tile = model.node(index);
      if (!is_in_view(tile)) return;
      const bool is_complete = tile.state == lodkit::Children::complete;
      const bool would_refine = is_reached && refines(tile);
      if (is_reached && (!tile.children.empty() || !is_complete))
        sides[static_cast<std::size_t>(index)] = would_refine ? 1 : -1;
      if (would_refine && tile.state == lodkit::Children::missing) answer.child_requests.insert(index);

      const bool gives_way = would_refine && !tile.children.empty() && (tile.adds || is_complete);
      const bool is_ready = tile.mesh == lodkit::Mesh::ready;
      bool shows_children = gives_way;
      if (!tile.adds && tile.mesh != lodkit::Mesh::empty)
        shows_children = is_ready ? gives_way && children_cover(tile) : has_ready_descendant(tile);
      shows_children = shows_children && is_visited;

      const bool is_shown = is_visited && is_ready && (tile.adds || !shows_children);
      const bool is_in_cut = is_reached && (tile.adds || !gives_way);
      if (is_shown) answer.shown.insert(index);
      if (is_shown || (is_in_cut && (is_ready || is_waiting(tile)))) answer.wanted.insert(index);
      if (is_in_cut && tile.mesh == lodkit::Mesh::missing) answer.requests.insert(index);
      if (!gives_way && !shows_children) return;
      for (const int child : tile.children) walk(child, gives_way, shows_children);
    }
  };
};

/// What an engine knows from a hierarchy's deltas alone.
template <class Entity>
struct DeltaMirror {
  std::set<Entity> shown;
  std::set<Entity> wanted;

  /// `now_wanted` is the right answer.
  void apply(const lodkit::WorldDelta<Entity>& delta, const std::set<Entity>& now_wanted) {
    for (const Entity& entity : delta.hidden) REQUIRE(shown.erase(entity) == 1);
    for (const Entity& entity : delta.shown) REQUIRE(shown.insert(entity).second);
    std::erase_if(wanted, [&](const Entity& entity) { return now_wanted.contains(entity); });
    REQUIRE(std::set<Entity>(delta.released.begin(), delta.released.end()) == wanted);
    wanted = now_wanted;
  }
};

template <class Entity>
std::set<Entity> copied(const lodkit::EntityRange<Entity>& range) {
  std::vector<Entity> list(range.size());
  REQUIRE(range.copy_to(list.data()) == list.data() + list.size());
  REQUIRE(std::equal(list.begin(), list.end(), range.begin()));
  return {list.begin(), list.end()};
}

}  // namespace testing
