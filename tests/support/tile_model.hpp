#pragma once

#include "support/testing.hpp"

#include <map>
#include <set>
#include <utility>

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
    bool shows_nothing = false;  ///< It is empty, and the last update left a hole in its place.
    bool is_held = false;        ///< It has been wanted, and has not been released since.
    int wanted_on = 0;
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

  static bool has_content(const Node& tile) { return tile.mesh != lodkit::Mesh::empty; }
  static bool is_waiting(const Node& tile) {
    return tile.mesh == lodkit::Mesh::missing || tile.mesh == lodkit::Mesh::loading;
  }
  static bool is_loadable(const Node& tile) { return tile.mesh == lodkit::Mesh::ready || is_waiting(tile); }

  /// How many of its ancestors have content.
  int depth(int index) {
    const int parent = node(index).parent;
    return parent < 0 ? 0 : depth(parent) + (has_content(node(parent)) ? 1 : 0);
  }

  /// The meshes that the engine has not been told to free.
  std::set<int> unreleased() {
    std::set<int> found;
    std::vector<int> open = roots;
    while (!open.empty()) {
      const int index = open.back();
      open.pop_back();
      if (node(index).is_held && is_loadable(node(index))) found.insert(index);
      open.insert(open.end(), node(index).children.begin(), node(index).children.end());
    }
    return found;
  }

  /// Settles near ties so as to give `seen`, if any way of settling them does.
  Answer update(std::span<const lodkit::View<glm::dvec3>> views, std::span<const lodkit::Frustum> frusta,
                const Answer& seen) {
    constexpr unsigned most_tries = 1024;
    const auto attempt = [&](unsigned flips) {
      Frame frame{*this, views, frusta, flips, std::vector<Verdict>(nodes.size())};
      for (const int root : roots) frame.want(root, {});
      for (const int root : roots) frame.show(root, {});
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

  /// What one update makes of a tile.
  struct Verdict {
    int side = 0;
    bool is_reached = false;
    bool gives_way = false;
    bool is_wanted = false;  ///< Whether or not it has a mesh to load.
    bool shows_nothing = false;
  };

  /// What siblings take from the tiles above them.
  struct Family {
    bool is_below_view = true;
    bool is_whole = false;
  };

  struct Frame {
    TileModel& model;
    std::span<const lodkit::View<glm::dvec3>> views;
    std::span<const lodkit::Frustum> frusta;
    unsigned flips;  ///< A bit for each near tie, in the order in which they are met.
    std::vector<Verdict> verdicts;
    Answer answer{};
    std::vector<int> walked{};
    std::map<std::pair<const Node*, Question>, std::size_t> ties{};

    /// `passes(margin)` is the test with its threshold moved by a distance.
    bool decide(const Node& tile, Question question, const auto& passes, bool is_tie = false) {
      if (!is_tie && passes(model.tolerance) == passes(-model.tolerance)) return passes(0);
      const std::size_t bit = ties.try_emplace({&tile, question}, ties.size()).first->second;
      return passes(0) != (bit < 32 && (flips >> bit & 1) != 0);
    }

    Verdict& verdict_on(int index) { return verdicts[static_cast<std::size_t>(index)]; }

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

    static bool is_complete(const Node& tile) { return tile.state == lodkit::Children::complete; }

    static Family family_below(const Node& tile, Family own, bool is_seen) {
      return {is_seen, has_content(tile) ? !tile.adds : own.is_whole};
    }

    /// Whether the tile above could give way to it with no hole. The frusta play no part.
    bool covers(int index, bool is_below_cut) {
      const Node& tile = model.node(index);
      if (is_waiting(tile)) return !tile.adds && !tile.children.empty() && children_cover(index, is_below_cut);
      if (has_content(tile)) return true;
      if (is_below_cut) return children_cover(index, is_below_cut);
      return verdict_on(index).side != 1 || tile.shows_nothing || children_cover(index, is_below_cut);
    }

    bool children_cover(int index, bool is_below_cut) {
      const Node& tile = model.node(index);
      const bool is_cut_above = is_below_cut || !verdict_on(index).gives_way;
      return is_complete(tile) && std::all_of(tile.children.begin(), tile.children.end(),
                                              [&](int child) { return covers(child, is_cut_above); });
    }

    [[nodiscard]] bool has_ready_descendant(const Node& tile) const {
      return std::any_of(tile.children.begin(), tile.children.end(), [&](int index) {
        return model.node(index).mesh == lodkit::Mesh::ready || has_ready_descendant(model.node(index));
      });
    }

    /// Follows the errors and the frusta, whatever is ready.
    void want(int index, Family family) {
      const Node& tile = model.node(index);
      walked.push_back(index);
      const bool is_seen = family.is_below_view && is_in_view(tile);
      if (!is_seen && !family.is_whole) return;
      Verdict& verdict = verdict_on(index);
      verdict.is_reached = true;
      keep(index);
      if (tile.mesh == lodkit::Mesh::missing) answer.requests.insert(index);

      const bool is_leaf = tile.children.empty() && is_complete(tile);
      if (is_leaf || (!is_seen && has_content(tile))) return;
      verdict.side = refines(tile) ? 1 : -1;
      if (verdict.side != 1) return;
      if (tile.state == lodkit::Children::missing) answer.child_requests.insert(index);
      verdict.gives_way = !tile.children.empty() && (is_complete(tile) || tile.adds || !has_content(tile));
      if (!verdict.gives_way) return;
      for (const int child : tile.children) want(child, family_below(tile, family, is_seen));
    }

    bool shows_children(int index) {
      const Node& tile = model.node(index);
      const Verdict& verdict = verdict_on(index);
      if (!has_content(tile)) return verdict.gives_way || !verdict.is_reached;
      if (tile.adds) return verdict.gives_way;
      if (tile.mesh != lodkit::Mesh::ready) return has_ready_descendant(tile);
      return verdict.gives_way && children_cover(index, /*is_below_cut=*/false);
    }

    bool leaves_hole(int index) {
      const Verdict& verdict = verdict_on(index);
      if (!verdict.is_reached) return !has_ready_descendant(model.node(index));
      return verdict.side != 1 || !children_cover(index, /*is_below_cut=*/false);
    }

    /// Picks the cover from what is ready, and lists the part of it that is in view.
    void show(int index, Family family) {
      const Node& tile = model.node(index);
      walked.push_back(index);
      const bool is_seen = family.is_below_view && is_in_view(tile);
      if (!is_seen && !family.is_whole) return;
      const bool descends = shows_children(index);
      verdict_on(index).shows_nothing = !has_content(tile) && leaves_hole(index);
      if (tile.mesh == lodkit::Mesh::ready && (tile.adds || !descends)) {
        keep(index);
        if (is_seen) answer.shown.insert(index);
      }
      if (!descends) return;
      for (const int child : tile.children) show(child, family_below(tile, family, is_seen));
    }

    void keep(int index) {
      verdict_on(index).is_wanted = true;
      if (is_loadable(model.node(index))) answer.wanted.insert(index);
    }
  };

  Answer commit(const Frame& frame) {
    ++updates;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      Node& tile = nodes[index];
      const Verdict& verdict = frame.verdicts[index];
      tile.side = verdict.side;
      tile.is_unsure = tile.state == lodkit::Children::loading && frame.ties.contains({&tile, Question::refines});
      tile.shows_nothing = verdict.shows_nothing;
      if (verdict.is_wanted) tile.wanted_on = updates;
      const bool is_recent = std::cmp_less_equal(updates - tile.wanted_on, options.release_updates);
      tile.is_held = verdict.is_wanted || (tile.is_held && is_recent);
    }
    for (const int index : frame.walked) note_need(index);
    return frame.answer;
  }
};

/// What an engine knows from a hierarchy's deltas alone.
template <class Entity>
struct DeltaMirror {
  std::set<Entity> shown;
  std::set<Entity> unreleased;

  /// `now_unreleased` is the right answer.
  void apply(const lodkit::WorldDelta<Entity>& delta, const std::set<Entity>& now_unreleased) {
    for (const Entity& entity : delta.hidden) REQUIRE(shown.erase(entity) == 1);
    for (const Entity& entity : delta.shown) REQUIRE(shown.insert(entity).second);
    std::erase_if(unreleased, [&](const Entity& entity) { return now_unreleased.contains(entity); });
    REQUIRE(std::set<Entity>(delta.released.begin(), delta.released.end()) == unreleased);
    unreleased = now_unreleased;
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
