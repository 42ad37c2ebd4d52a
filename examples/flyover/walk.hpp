#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <lodkit/core/view.hpp>

#include "flyover/map_set.hpp"

namespace flyover {

template <class V>
[[gnu::always_inline]] inline bool within(glm::vec3 a, V eye, float r) {
  const auto x = a.x - eye.x, y = a.y - eye.y, z = a.z - eye.z;
  return x * x + y * y + z * z < r * r;
}

/// Several views, or one whose detail is not 1.
template <class V, std::size_t Count>
[[gnu::always_inline]] inline bool within(glm::vec3 a, const std::array<lodkit::View<V>, Count>* views, float r) {
  return std::any_of(views->begin(), views->end(),
                     [&](const auto& view) { return within(a, view.eye, r * view.detail); });
}

/// The hierarchy in one array, with siblings adjacent, walked from each root in reach to list the cut.
class Walk {
 public:
  std::vector<std::uint32_t> cut;

  explicit Walk(const MapSet& map_set) {
    const std::vector<std::uint32_t> parents = map_set.parents();
    std::vector<std::vector<std::uint32_t>> children(parents.size());
    for (std::uint32_t i = 0; i < parents.size(); ++i) {
      (parents[i] == MapSet::no_parent ? entities_ : children[parents[i]]).push_back(i);
    }
    root_count_ = static_cast<int>(entities_.size());
    for (std::size_t i = 0; i < entities_.size(); ++i) {
      const Entity& entity = map_set.entities[entities_[i]];
      const std::vector<std::uint32_t>& own = children[entities_[i]];
      tree_.push_back({entity.position, lodkit::own_distance(entity), lodkit::child_distance(entity),
                       static_cast<int>(entities_.size()),
                       own.size() >= entity.num_children ? static_cast<int>(own.size()) : 0});
      entities_.insert(entities_.end(), own.begin(), own.end());
    }
  }

  [[gnu::noinline]] void update(auto eye) {
    cut.clear();
    const Node* const nodes = tree_.data();
    for (int root = 0, count = root_count_; root < count; ++root) {
      if (within(nodes[root].at, eye, nodes[root].lod)) walk(root, eye);
    }
  }

  [[nodiscard]] std::uint32_t entity_of(std::uint32_t node) const { return entities_[node]; }

 private:
  struct Node {
    glm::vec3 at;
    float lod, child;
    int first, count;
  };

  void walk(int i, auto eye) {
    const Node* const nodes = tree_.data();
    const Node& n = nodes[i];
    bool descend = n.count != 0 && within(n.at, eye, n.child);
    for (int k = 0; k < n.count && !descend; ++k) descend = within(nodes[n.first + k].at, eye, nodes[n.first + k].lod);
    if (!descend) return cut.push_back(static_cast<std::uint32_t>(i));
    for (int k = 0; k < n.count; ++k) walk(n.first + k, eye);
  }

  std::vector<Node> tree_;
  std::vector<std::uint32_t> entities_;
  int root_count_ = 0;
};

}  // namespace flyover
