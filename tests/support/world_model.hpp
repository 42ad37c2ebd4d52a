#pragma once

#include <map>
#include <set>
#include <vector>

#include <glm/geometric.hpp>
#include <lodkit/core/view.hpp>
#include <lodkit/world/placement.hpp>

namespace testing {

/// The hierarchy's rules, worked out from scratch and by recursion on every frame. Entities are unique numbers.
template <class V>
class WorldModel {
 public:
  using Placement = lodkit::Placement<V, int>;

  struct Item : Placement {
    lodkit::Mesh mesh = lodkit::Mesh::ready;
    bool disabled = false;
    std::vector<const Item*> children{};
  };

  struct Map {
    lodkit::MapHeader header;
    std::vector<Item> items;
  };

  std::map<std::uint64_t, Map> maps;
  lodkit::Priority cap = lodkit::Priority::optional_low;
  lodkit::WorldLevel finest = lodkit::WorldLevel::hd;
  float hysteresis = 0;

  std::set<int> shown, wanted, requested;

  /// A root forgets its side once it has had a parent, however briefly.
  void note_links() {
    link();
    std::erase_if(root_sides_, [&](const auto& side) { return !roots_.contains(side.first); });
  }

  void update(const std::vector<lodkit::View<V>>& views) {
    link();
    views_ = views;
    shown = wanted = requested = {};
    last_sides_ = std::exchange(sides_, {});
    for (const auto& [entity, root] : roots_) {
      const bool reached = is_within(*root, lodkit::own_distance(*root), stretch(root_sides_, entity));
      root_sides_[entity] = reached;
      if (!reached) continue;
      find_cut(*root);
      show(*root);
    }
    wanted.insert(shown.begin(), shown.end());
  }

 private:
  void link() {
    roots_.clear();
    for (auto& [id, map] : maps) {
      for (Item& item : map.items) item.children.clear();
    }
    for (auto& [id, map] : maps) {
      for (Item& item : map.items) {
        const auto target = maps.find(item.parent_in_same_map ? id : map.header.parent.value_or(UINT64_MAX));
        if (target != maps.end() && static_cast<std::size_t>(item.parent_index) < target->second.items.size()) {
          target->second.items[static_cast<std::size_t>(item.parent_index)].children.push_back(&item);
        } else {
          roots_[item.entity] = &item;
        }
      }
    }
  }

  [[nodiscard]] float stretch(const std::map<int, bool>& sides, int entity) const {
    return !sides.contains(entity) ? 1 : sides.at(entity) ? 1 + hysteresis : 1 - hysteresis;
  }

  /// In float and in the library's order, so that the two agree on a threshold too.
  [[nodiscard]] bool is_within(const Item& item, float distance, float stretched) const {
    return std::any_of(views_.begin(), views_.end(), [&](const lodkit::View<V>& view) {
      const glm::vec3 d = item.position - view.eye;
      const volatile float x = d.x * d.x, y = d.y * d.y, z = d.z * d.z, limit = distance * (view.detail * stretched);
      return x + y + z < limit * limit;
    });
  }

  static bool all_children(const Item& item, const auto& test) {
    return std::all_of(item.children.begin(), item.children.end(), [&](const Item* child) { return test(*child); });
  }
  static bool is_complete(const Item& item) {
    return !item.children.empty() && item.children.size() >= item.num_children;
  }

  [[nodiscard]] bool is_too_fine(const Item& item) const { return coarseness(item.level) < coarseness(finest); }
  [[nodiscard]] bool is_blank(const Item& item) const {
    return item.disabled || item.priority > cap || item.mesh == lodkit::Mesh::empty || is_too_fine(item);
  }

  [[nodiscard]] bool covers(const Item& item) const {
    if (is_too_fine(item)) return false;
    if (is_blank(item) || item.mesh == lodkit::Mesh::ready || item.mesh == lodkit::Mesh::failed) return true;
    return is_complete(item) && all_children(item, [&](const Item& child) { return covers(child); });
  }

  void find_cut(const Item& item) {
    if (is_complete(item) && all_children(item, [&](const Item& child) { return !is_too_fine(child); })) {
      const float by = stretch(last_sides_, item.entity);
      sides_[item.entity] =
          is_within(item, lodkit::child_distance(item), by) ||
          !all_children(item, [&](const Item& c) { return !is_within(c, lodkit::own_distance(c), by); });
    }
    if (gives_way(item)) {
      for (const Item* child : item.children) find_cut(*child);
    } else if (!is_blank(item) && item.mesh != lodkit::Mesh::failed) {
      wanted.insert(item.entity);
      if (item.mesh == lodkit::Mesh::missing) requested.insert(item.entity);
    }
  }

  [[nodiscard]] bool gives_way(const Item& item) const {
    return sides_.contains(item.entity) && sides_.at(item.entity);
  }

  void show(const Item& item) {
    if (is_blank(item) && !gives_way(item)) return;
    const bool ready = !is_blank(item) && item.mesh == lodkit::Mesh::ready;
    if (ready && !(gives_way(item) && all_children(item, [&](const Item& child) { return covers(child); }))) {
      shown.insert(item.entity);
    } else {
      for (const Item* child : item.children) show(*child);
    }
  }

  std::vector<lodkit::View<V>> views_;
  std::map<int, const Item*> roots_;
  std::map<int, bool> root_sides_, sides_, last_sides_;
};

}  // namespace testing
