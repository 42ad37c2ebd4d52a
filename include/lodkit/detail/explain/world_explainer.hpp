#pragma once

#include "../../explain/explanation.hpp"
#include "../../world/world.hpp"

namespace lodkit::detail {

/// Explains an entity of a World. It takes time in proportion to the entity's ancestors and their children.
template <class V, class Entity>
class WorldExplainer {
  using S = real_of<V>;

 public:
  explicit WorldExplainer(const World<V, Entity>& world)
      : world_(world), maps_(WorldAccess::hierarchy(world).maps), rules_(WorldAccess::rules(world)) {}

  [[nodiscard]] Explanation explain(PlacementId id) const {
    const NodeRef self = maps_.find(id);
    if (self.map == none || rules_.eyes().empty()) return {};
    Explanation why{.level = world_.is_shown(id) ? Level{0} : hidden, .is_entity = true};

    // The highest ancestor that has not given way decides. If all have, any of them could.
    Margin margin = parent_margin(self);
    Margin blocking;
    NodeRef root = self;
    bool blocked = false;
    for (NodeRef above = parent_of(self); above.map != none; above = parent_of(above)) {
      const Margin ancestor = parent_margin(above);
      const SiblingGroup& group = maps_.group(above);
      const bool reached = group.is_attached() ? group.traversal.reached : node(above).root_side == Side::inside;
      if (reached && side_of(above) != Side::inside) blocking = ancestor;
      blocked = blocked || side_of(above) != Side::inside;
      margin = margin.nearer(ancestor);
      root = above;
    }
    const bool in_range = node(root).root_side == Side::inside;
    if (node(root).root_side == Side::undecided) return {};
    const Margin own = margin_of(in_range, [&](const auto& each) { each(sphere(root)); });
    margin = blocked ? blocking : margin.nearer(own);
    if (!in_range) margin = own;

    const bool in_cut = in_range && !blocked && side_of(self) != Side::inside;
    why.wanted = in_cut ? Level{0} : hidden;
    why.reason = reason_for(self, is_drawn(why.level), in_range, blocked, margin.held);
    why.eye_travel = margin.travel;
    measure(why, self, root);
    return why;
  }

 private:
  /// How far the eye may travel before a distance test changes its result.
  struct Margin {
    float travel = infinity;
    bool held = false;  ///< By hysteresis.

    [[nodiscard]] Margin nearer(const Margin& other) const {
      return {lesser(travel, other.travel), held || other.held};
    }
  };

  [[nodiscard]] const Node& node(NodeRef ref) const { return maps_.node(ref); }
  [[nodiscard]] const LodSphere<S>& sphere(NodeRef ref) const { return maps_.sphere(ref); }
  [[nodiscard]] NodeRef parent_of(NodeRef ref) const { return maps_.group(ref).parent; }
  [[nodiscard]] Family family_of(NodeRef ref) const {
    return node(ref).is_parent ? maps_.family(ref) : Family{.declared_children = node(ref).declared_children};
  }
  [[nodiscard]] Side side_of(NodeRef ref) const { return family_of(ref).side; }
  [[nodiscard]] float stretch(bool inside) const { return rules_.stretch(inside ? Side::inside : Side::outside); }

  /// For a test that passes while any of some spheres holds an eye. `for_each_sphere(visit)` visits them.
  [[nodiscard]] Margin margin_of(bool inside, const auto& for_each_sphere) const {
    double room = -double{infinity};
    bool plainly_inside = false;
    for_each_sphere([&](const LodSphere<S>& each) {
      for (const Eye<S>& eye : rules_.eyes()) {
        if (!is_finite(each.center)) continue;
        const double distance = length(Point<double>(each.center) - eye.at);
        const double reach = double{each.radius} / eye.weight[plain_scale];
        room = greater(room, reach * stretch(inside) - distance);
        plainly_inside = plainly_inside || distance < reach;
      }
    });
    return {narrowed(magnitude(room)), plainly_inside != inside && rules_.hysteresis() > 0};
  }

  [[nodiscard]] Margin parent_margin(NodeRef ref) const {
    if (side_of(ref) == Side::undecided) return {};
    return margin_of(side_of(ref) == Side::inside, [&](const auto& each) {
      each(LodSphere<S>{sphere(ref).center, node(ref).child_distance});
      for (const SiblingGroup* group = family_of(ref).groups; group != nullptr; group = group->link.next) {
        for (const LodSphere<S>& child : maps_.spheres(*group)) each(child);
      }
    });
  }

  [[nodiscard]] Reason reason_for(NodeRef self, bool shown, bool in_range, bool blocked, bool held) const {
    const Node& own = node(self);
    const ChildCounts children = family_of(self).children;
    if (shown && blocked) return Reason::standing_in;
    if (shown && side_of(self) == Side::inside && family_of(self).stays) return Reason::budget;
    if (shown && side_of(self) == Side::inside) return Reason::waiting_for_children;
    if (shown && children.attached < family_of(self).declared_children) return Reason::children_missing;
    if (shown && children.too_fine > 0) return Reason::finest_level;
    if (shown) return held ? Reason::hysteresis : Reason::thresholds;
    if (own.disabled) return Reason::disabled;
    if (WorldAccess::hierarchy(world_).filter.current().is_capped(own)) return Reason::priority_cap;
    if (WorldAccess::hierarchy(world_).filter.current().is_too_fine(own)) return Reason::finest_level;
    if (own.mesh == Mesh::empty) return Reason::empty;
    if (held && (!in_range || blocked || side_of(self) == Side::inside)) return Reason::hysteresis;
    if (!in_range) return Reason::out_of_range;
    if (blocked) return Reason::ancestor_shown;
    if (side_of(self) == Side::inside) return Reason::gave_way;
    return own.mesh == Mesh::ready ? Reason::waiting_for_sibling : Reason::not_resident;
  }

  /// Its child distance, if it has children, and its own distance.
  void measure(Explanation& why, NodeRef self, NodeRef root) const {
    float least = infinity;
    why.value = infinity;
    for (const Eye<S>& eye : rules_.eyes()) {
      const float distance = narrowed(length(Point<double>(sphere(self).center) - eye.at));
      if (!is_finite(distance) || distance * eye.weight[plain_scale] >= least) continue;
      least = distance * eye.weight[plain_scale];
      why.value = distance;
      const bool is_root = parent_of(self).map == none;
      const float near_stretch = rules_.stretch(side_of(self));
      why.near_threshold = family_of(self).children.attached > 0
                               ? node(self).child_distance * near_stretch / eye.weight[plain_scale]
                               : 0;
      why.far_threshold = sphere(self).radius / eye.weight[plain_scale] *
                          stretch((is_root ? node(root).root_side : side_of(parent_of(self))) == Side::inside);
    }
  }

  const World<V, Entity>& world_;
  const MapTable<S, Entity>& maps_;
  const DistanceRules<S>& rules_;
};

}  // namespace lodkit::detail
