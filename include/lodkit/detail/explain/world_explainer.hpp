#pragma once

#include "../../explain/explanation.hpp"
#include "../../world/world.hpp"

namespace lodkit::detail {

/// It takes time in proportion to the entity's ancestors and their children.
template <class V, class Entity>
class WorldExplainer {
  using S = real_of<V>;

 public:
  explicit WorldExplainer(const World<V, Entity>& world) : world_(world), maps_(world.links_.maps) {}

  [[nodiscard]] Explanation explain(PlacementId id) const {
    const NodeRef self = maps_.find(id);
    if (self.map == none || world_.judge_.eyes().empty()) return {};
    Explanation why{.level = world_.is_shown(id) ? Level{0} : hidden, .is_entity = true};

    // The highest gate that is shut decides. If none is, any of them could.
    Margin margin = gate_of(self), shut;
    NodeRef root = self;
    bool is_shut = false;
    for (NodeRef above = parent_of(self); above.map != none; root = std::exchange(above, parent_of(above))) {
      const Margin gate = gate_of(above);
      const Group& group = maps_[above.map].group_of(above.node);
      const bool reached = group.parent.map == none ? node(above).root_side == Side::inside : group.flow.reached;
      if (reached && side_of(above) != Side::inside) shut = gate;
      is_shut = is_shut || side_of(above) != Side::inside;
      margin = margin.nearer(gate);
    }
    const bool in_range = node(root).root_side == Side::inside;
    if (node(root).root_side == Side::undecided) return {};
    const Margin own = margin_of(in_range, [&](const auto& each) { each(spot(root)); });
    margin = !in_range ? own : is_shut ? shut : margin.nearer(own);

    const bool in_cut = in_range && !is_shut && side_of(self) != Side::inside;
    why.wanted = in_cut ? Level{0} : hidden;
    why.reason = reason_for(self, is_drawn(why.level), in_range, is_shut, margin.held);
    why.eye_travel = margin.travel;
    measure(why, self, root);
    return why;
  }

 private:
  struct Margin {
    float travel = infinity;
    bool held = false;  ///< By hysteresis.

    [[nodiscard]] Margin nearer(const Margin& other) const {
      return {lesser(travel, other.travel), held || other.held};
    }
  };

  [[nodiscard]] const Node& node(NodeRef ref) const { return maps_[ref.map].nodes[ref.node]; }
  [[nodiscard]] const Spot<S>& spot(NodeRef ref) const { return maps_[ref.map].spots[ref.node]; }
  [[nodiscard]] NodeRef parent_of(NodeRef ref) const { return maps_[ref.map].group_of(ref.node).parent; }
  [[nodiscard]] Family family_of(NodeRef ref) const {
    return node(ref).family == none ? Family() : maps_[ref.map].families[node(ref).family];
  }
  [[nodiscard]] Side side_of(NodeRef ref) const { return family_of(ref).side; }
  [[nodiscard]] float stretch(bool inside) const { return 1 + (inside ? 1 : -1) * world_.options_.hysteresis; }

  /// For a gate that is open while any of some spots holds an eye.
  [[nodiscard]] Margin margin_of(bool inside, const auto& for_each_spot) const {
    double room = -double{infinity};
    bool plainly_inside = false;
    for_each_spot([&](const Spot<S>& each) {
      for (const Eye<S>& eye : world_.judge_.eyes()) {
        if (!is_finite(each.at)) continue;
        const double distance = length(Point<double>(each.at) - eye.at),
                     reach = double{each.reach} / eye.weight[plain_scale];
        room = greater(room, reach * stretch(inside) - distance);
        plainly_inside = plainly_inside || distance < reach;
      }
    });
    return {narrowed(magnitude(room)), plainly_inside != inside && world_.options_.hysteresis > 0};
  }

  [[nodiscard]] Margin gate_of(NodeRef ref) const {
    if (side_of(ref) == Side::undecided) return {};
    return margin_of(side_of(ref) == Side::inside, [&](const auto& each) {
      each(Spot<S>{spot(ref).at, node(ref).child_reach});
      for (const Group* group = family_of(ref).groups; group != nullptr; group = group->next) {
        for (std::uint32_t child = group->first; child < group->first + group->count; ++child)
          each(spot({group->map, child}));
      }
    });
  }

  [[nodiscard]] Reason reason_for(NodeRef self, bool shown, bool in_range, bool is_shut, bool held) const {
    const Node& own = node(self);
    const Brood brood = family_of(self).brood;
    if (shown && is_shut) return Reason::standing_in;
    if (shown && side_of(self) == Side::inside) return Reason::waiting_for_children;
    if (shown && brood.attached < own.declared_children) return Reason::children_missing;
    if (shown && brood.too_fine > 0) return Reason::finest_level;
    if (shown) return held ? Reason::hysteresis : Reason::thresholds;
    if (own.disabled) return Reason::disabled;
    if (own.priority > world_.links_.cap()) return Reason::priority_cap;
    if (own.too_fine) return Reason::finest_level;
    if (own.mesh == Mesh::empty) return Reason::empty;
    if (!in_range || is_shut || side_of(self) == Side::inside) {
      return held        ? Reason::hysteresis
             : !in_range ? Reason::out_of_range
             : is_shut   ? Reason::ancestor_shown
                         : Reason::gave_way;
    }
    return own.mesh == Mesh::ready ? Reason::waiting_for_sibling : Reason::not_resident;
  }

  /// Its child distance, if it has children, and its own distance.
  void measure(Explanation& why, NodeRef self, NodeRef root) const {
    float least = infinity;
    why.value = infinity;
    for (const Eye<S>& eye : world_.judge_.eyes()) {
      const float distance = narrowed(length(Point<double>(spot(self).at) - eye.at));
      if (!is_finite(distance) || distance * eye.weight[plain_scale] >= least) continue;
      least = distance * eye.weight[plain_scale];
      why.value = distance;
      const bool is_root = parent_of(self).map == none;
      const float near_stretch = side_of(self) == Side::undecided ? 1 : stretch(side_of(self) == Side::inside);
      why.near_threshold =
          family_of(self).brood.attached > 0 ? node(self).child_reach * near_stretch / eye.weight[plain_scale] : 0;
      why.far_threshold = spot(self).reach / eye.weight[plain_scale] *
                          stretch((is_root ? node(root).root_side : side_of(parent_of(self))) == Side::inside);
    }
  }

  const World<V, Entity>& world_;
  const Atlas<S, Entity>& maps_;
};

}  // namespace lodkit::detail
