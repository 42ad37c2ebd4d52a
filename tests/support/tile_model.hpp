#pragma once

#include "support/testing.hpp"

#include <map>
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
    int side = 0;                ///< 1 if it refined on the last frame, -1 if it did not, and 0 if it was not asked.
    bool is_unsure = false;      ///< Its side came from a near tie whose outcome could not be seen.
    int needed_on = 0;           ///< The last update that came to it, or that ran before it was added.
    bool loads_late = false;     ///< Its state has been other than complete.
    int children_needed_on = 0;  ///< The latest of those for any child that it has had.
  };

  struct Answer {
    std::set<int> shown, wanted, requests, child_requests;

    bool operator==(const Answer&) const = default;
  };

  lodkit::TileOptions options;
  std::vector<Node> nodes{};
  std::vector<int> roots{};
  int updates = 0;
  double tolerance = 1e-3;  ///< The library decides in float, so a distance this near a threshold may go either way.

  Node& node(int index) { return nodes[static_cast<std::size_t>(index)]; }
  std::vector<int>& children_of(int parent) { return parent < 0 ? roots : node(parent).children; }

  /// Settles near ties so as to give `seen`, if any way of settling them does.
  Answer update(std::span<const lodkit::View<glm::dvec3>> views, std::span<const lodkit::Frustum> frusta,
                const Answer& seen) {
    constexpr unsigned most_tries = 1024;
    const auto attempt = [&](unsigned flips) {
      Frame frame{*this, views, frusta, flips, std::vector<int>(nodes.size())};
      for (const int root : roots) frame.walk(root, true, true);
      return frame;
    };
    for (unsigned flips = 0; flips < most_tries; ++flips) {
      const Frame frame = attempt(flips);
      if (frame.answer == seen) return commit(frame);
    }
    return commit(attempt(0));
  }

  /// Nothing, if it depends on whether a child that has been removed still counts as needed.
  std::optional<std::set<int>> unused(int age) {
    std::set<int> found;
    std::vector<int> open = roots;
    while (!open.empty()) {
      const int index = open.back();
      open.pop_back();
      const std::vector<int>& children = node(index).children;
      const auto is_needed = [&](int child) { return updates - node(child).needed_on <= age; };
      if (children.empty()) continue;
      if (node(index).loads_late && updates - node(index).children_needed_on > age) {
        found.insert(index);
      } else {
        if (node(index).loads_late && std::none_of(children.begin(), children.end(), is_needed)) return std::nullopt;
        open.insert(open.end(), children.begin(), children.end());
      }
    }
    return found;
  }

  void note_need(int index) {
    node(index).needed_on = updates;
    if (node(index).parent >= 0) node(node(index).parent).children_needed_on = updates;
  }

 private:
  enum class Question : std::uint8_t { in_view, refines };

  struct Frame {
    TileModel& model;
    std::span<const lodkit::View<glm::dvec3>> views;
    std::span<const lodkit::Frustum> frusta;
    unsigned flips;  ///< A bit for each near tie, in the order in which they are met.
    std::vector<int> sides;
    Answer answer{};
    std::vector<int> walked{};
    std::map<std::pair<const Node*, Question>, std::size_t> ties{};

    /// `passes(margin)` is the test with its threshold moved by a distance.
    bool decide(const Node& tile, Question question, const auto& passes, bool is_tie = false) {
      if (!is_tie && passes(model.tolerance) == passes(-model.tolerance)) return passes(0);
      const std::size_t bit = ties.try_emplace({&tile, question}, ties.size()).first->second;
      return passes(0) != (bit < 32 && (flips >> bit & 1) != 0);
    }

    static bool is_waiting(const Node& tile) {
      return tile.mesh == lodkit::Mesh::missing || tile.mesh == lodkit::Mesh::loading;
    }

    bool is_in_view(const Node& tile) {
      return frusta.empty() || decide(tile, Question::in_view, [&](double margin) {
               const auto is_outside = [&](const lodkit::Plane& plane) {
                 const glm::dvec3 normal(plane.x, plane.y, plane.z);
                 return glm::dot(normal, tile.center) + plane.w + margin <
                        -glm::dot(glm::abs(normal * tile.axes), tile.half) - tile.radius;
               };
               return std::any_of(frusta.begin(), frusta.end(), [&](const lodkit::Frustum& frustum) {
                 return std::none_of(frustum.planes().begin(), frustum.planes().end(), is_outside);
               });
             });
    }

    [[nodiscard]] bool is_too_coarse(const Node& tile, int side, double margin) const {
      return std::any_of(views.begin(), views.end(), [&](const auto& view) {
        const glm::dvec3 outside = glm::max(glm::abs((view.eye - tile.center) * tile.axes) - tile.half, 0.0);
        const double distance = view.lens.is_orthographic()
                                    ? 1 + margin / 1000
                                    : std::max(glm::length(outside) - tile.radius + margin, 0.0);
        const double stretch = 1 + side * double{model.options.hysteresis};
        const double pixels =
            tile.error * model.options.screen_height * view.detail / (2 * distance * view.lens.half_height());
        return pixels * stretch > model.options.max_error;
      });
    }

    bool refines(const Node& tile) {
      const bool is_tie = tile.is_unsure && is_too_coarse(tile, 1, 0) != is_too_coarse(tile, -1, 0);
      return decide(
          tile, Question::refines, [&](double margin) { return is_too_coarse(tile, tile.side, margin); }, is_tie);
    }

    bool children_cover(const Node& tile) {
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
      walked.push_back(index);
      if (!is_in_view(tile)) return;
      const bool is_complete = tile.state == lodkit::Children::complete;
      const bool is_asked = is_reached && (!tile.children.empty() || !is_complete);
      const bool would_refine = is_asked && refines(tile);
      if (is_asked) sides[static_cast<std::size_t>(index)] = would_refine ? 1 : -1;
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

  Answer commit(const Frame& frame) {
    ++updates;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      Node& tile = nodes[index];
      tile.side = frame.sides[index];
      tile.is_unsure = tile.state == lodkit::Children::loading && frame.ties.contains({&tile, Question::refines});
    }
    for (const int index : frame.walked) note_need(index);
    return frame.answer;
  }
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
