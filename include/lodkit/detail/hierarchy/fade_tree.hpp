#pragma once

#include <span>

#include "../../core/result.hpp"
#include "../../effects/fade.hpp"
#include "../containers/free_list.hpp"
#include "id_table.hpp"
#include "node.hpp"

// The *total* at an entity is the sum of its opacity and its ancestors'. It is the total that fades, always at one
// speed: towards 1 if the entity or an ancestor is shown, and otherwise towards 0. An opacity is the total at the
// entity less the total at its parent, so from a root down to any spot the opacities add up to the total there.
//
//                     shown     total      opacity
//     district        no        0.3 -> 0   0.3
//       block         no        0.7 -> 0   0.4      It was still fading in when it handed over.
//         house       yes       1.0 -> 1   0.3

namespace lodkit::detail {

/// The fades that are under way, linked to those of their ancestors. Siblings that start together share a fade. An
/// ancestor has one of its own, whose opacity is 0 while the ancestor itself is not fading.
///
/// Each fading entity has a *place*, counted from 0, so that the caller can keep a list beside them.
class FadeTree {
 public:
  explicit FadeTree(Allocator allocator)
      : members_(allocator),
        places_(allocator),
        place_fades_(allocator),
        fades_(allocator),
        slots_(allocator),
        path_(allocator) {
    make_fade();
  }

  void begin_update() {
    ++update_;
    fades_[nothing].stepped_on = update_;
    newest_shared_ = nothing;
  }

  /// Links the fades of a group's ancestors as the world has them now. Returns the parent's, for the caller to release.
  /// `Group` is a SiblingGroup or a Lineage.
  template <class Group>
  Slot acquire_parent(const Group& group) {
    if (group.parent_group == nullptr) return acquire(nothing);
    const Slot parent = acquire(own_fade(group.parent_id()));
    Slot below = parent;
    for (const Group* at = group.parent_group; fades_[below].linked_on != update_; at = at->parent_group) {
      fades_[below].linked_on = update_;
      const Slot above = at->parent_group != nullptr ? own_fade(at->parent_id()) : nothing;
      set_above(below, above);
      if (above == nothing) break;
      below = above;
    }
    return parent;
  }

  LODKIT_INLINE void release(Slot slot) {
    while (--fades_[slot].users == 0) {
      if (fades_[slot].owner != none) members_.erase(fades_[slot].owner);
      if (slot == newest_shared_) newest_shared_ = nothing;
      slots_.release(slot);
      slot = fades_[slot].above;
    }
  }

  /// Turns an entity towards `target`, from the opacity that it has. With `none` for its parent it keeps the ancestors
  /// that it had. Returns whether it took a new place, which is the last. A sudden one jumps to its target.
  LODKIT_INLINE bool start(PlacementId id, std::uint64_t serial, Slot parent, float target, bool is_sudden) {
    const Slot slot = members_.find_or_insert(id);
    Member& member = members_[slot];
    const Slot old = member.fade;
    const bool was_fading = member.place != none;
    const bool is_new = !was_fading || places_[member.place].serial != serial;
    if (is_new) {
      // If its map was reloaded, the new entity takes over the opacity, and the old one is gone at once.
      if (was_fading) place_fades_[member.place] = nothing;
      member.place = static_cast<Slot>(places_.size());
      Place& place = places_.emplace_back();
      place.serial = serial;
      place.member = slot;
      place_fades_.push_back(none);
    }
    double opacity = was_fading ? fades_[old].opacity : 1 - target;
    if (is_sudden) opacity = target;
    if (parent == none) parent = old != none ? fades_[old].above : nothing;
    const bool has_own = old != none && fades_[old].owner != none;
    move_to(member, has_own ? old : shared_fade(parent, opacity, target));
    if (has_own) aim(old, parent, opacity, target);
    if (was_fading) release(old);
    return is_new;
  }

  /// Calls `visit(place, opacity)` for each place in turn, and `on_ended(place)` after it if its fade has ended.
  LODKIT_INLINE void advance(double travel, const auto& visit, const auto& on_ended) {
    const std::span<const Slot> fades = place_fades_;
    for (std::size_t place = 0; place < fades.size();) {
      const Slot fade = fades[place];
      step_down_to(fade, travel);
      const auto opacity = static_cast<float>(fades_[fade].opacity);
      const std::size_t first = place;
      for (; place < fades.size() && fades[place] == fade; ++place) visit(place, opacity);
      if (opacity != fades_[fade].target) continue;
      for (std::size_t ended = first; ended < place; ++ended) on_ended(static_cast<Slot>(ended));
    }
  }

  /// Forgets an entity whose fade has ended. The last one takes its place.
  LODKIT_INLINE void forget(Slot place) {
    const Slot fade = place_fades_[place];
    const Slot member = places_[place].member;
    if (place + 1 < places_.size()) members_[places_.back().member].place = place;
    places_[place] = places_.back();
    places_.pop_back();
    place_fades_[place] = place_fades_.back();
    place_fades_.pop_back();
    if (fade == nothing) return;
    if (fades_[fade].owner != none) {
      members_[member].place = none;
      aim(fade, fades_[fade].above, 0, 0);
    } else {
      members_.erase(member);
    }
    release(fade);
  }

  /// Whether an entity with this id has a fade that has not ended.
  [[nodiscard]] bool is_fading(PlacementId id) const {
    const Slot slot = members_.find(id);
    if (slot == none || members_[slot].place == none) return false;
    const Fade& fade = fades_[members_[slot].fade];
    return static_cast<float>(fade.opacity) != fade.target;
  }

  [[nodiscard]] Result<> validate() const {
    std::size_t uses = slots_.in_use();  // Each fade uses the one above it.
    for (Slot place = 0; place < places_.size(); ++place) {
      if (place_fades_[place] == nothing) continue;
      const Member& member = members_[places_[place].member];
      if (member.place != place || member.fade != place_fades_[place])
        return Error{ErrorCode::broken_invariant, "a fading entity's place", place};
      ++uses;
    }
    std::size_t users = 0;
    for (const Fade& fade : fades_) {
      if (fade.users > 0 && fades_[fade.above].users == 0)
        return Error{ErrorCode::broken_invariant, "a fade's link to its parent's"};
      users += fade.users;
    }
    return users == uses ? Result<>() : Error{ErrorCode::broken_invariant, "the count of the fades' users"};
  }

 private:
  /// The fade above all roots. It has ended, at 0.
  static constexpr Slot nothing = 0;

  /// An entity that is fading, or is the ancestor of one.
  struct Member {
    Slot fade = none;
    Slot place = none;  ///< While it is fading itself.
  };

  struct Place {
    std::uint64_t serial;
    Slot member;
  };

  struct Fade {
    double opacity = 0;
    double total_before = 0;  ///< Before this update's step.
    double total = 0;
    float target = 0;        ///< 1 if it is shown.
    float total_target = 0;  ///< 1 if it or an ancestor is shown.
    Slot above = nothing;
    std::uint32_t users = 0;  ///< Fading entities, and the fades just below.
    std::uint64_t stepped_on = 0;
    std::uint64_t linked_on = 0;
    Slot owner = none;  ///< A member, if it is an ancestor's own.
  };

  LODKIT_INLINE Slot acquire(Slot slot) {
    ++fades_[slot].users;
    return slot;
  }

  /// It lies below `nothing`, which is the first and so is its own user for ever.
  Slot make_fade() {
    const Slot slot = slots_.acquire();
    if (slot == fades_.size()) fades_.emplace_back();
    fades_[slot] = {};
    acquire(nothing);
    return slot;
  }

  void aim(Slot slot, Slot above, double opacity, float target) {
    fades_[slot].opacity = opacity;
    fades_[slot].target = target;
    set_above(slot, above);
  }

  /// The member is fading. The caller releases the fade that it had.
  LODKIT_INLINE void move_to(Member& member, Slot fade) {
    member.fade = acquire(fade);
    place_fades_[member.place] = fade;
  }

  void set_above(Slot slot, Slot above) {
    const Slot old = fades_[slot].above;
    fades_[slot].above = acquire(above);
    release(old);
  }

  LODKIT_INLINE Slot shared_fade(Slot above, double opacity, float target) {
    const Fade& newest = fades_[newest_shared_];
    const bool can_join =
        newest_shared_ != nothing && newest.above == above && newest.opacity == opacity && newest.target == target;
    if (can_join) return newest_shared_;
    newest_shared_ = make_fade();
    aim(newest_shared_, above, opacity, target);
    return newest_shared_;
  }

  /// An entity that shared a fade takes a copy.
  Slot own_fade(PlacementId id) {
    const Slot slot = members_.find_or_insert(id);
    Member& member = members_[slot];
    const Slot old = member.fade;
    if (old != none && fades_[old].owner != none) return old;
    const Slot own = make_fade();
    fades_[own].owner = slot;
    member.fade = own;
    if (old == none) return own;
    aim(own, fades_[old].above, fades_[old].opacity, fades_[old].target);
    move_to(member, own);
    release(old);
    return own;
  }

  /// Steps each ancestor's fade before it, and each at most once in an update.
  void step_down_to(Slot slot, double travel) {
    for (Slot at = slot; fades_[at].stepped_on != update_; at = fades_[at].above) path_.push_back(at);
    for (; !path_.empty(); path_.pop_back()) step(path_.back(), travel);
  }

  LODKIT_INLINE void step(Slot slot, double travel) {
    // What is shown has no shown ancestor, so a map between the two has been removed.
    if (fades_[slot].target == 1 && fades_[fades_[slot].above].total_target == 1) set_above(slot, nothing);
    Fade& fade = fades_[slot];
    const Fade& above = fades_[fade.above];
    fade.total_before = lesser(above.total_before + fade.opacity, 1.0);
    fade.total_target = greater(above.total_target, fade.target);
    fade.total = fade_toward(fade.total_before, fade.total_target, travel);
    fade.opacity = clamped(fade.total - above.total, 0.0, 1.0);
    fade.stepped_on = update_;
  }

  IdTable<Member> members_;
  Array<Place> places_;
  Array<Slot> place_fades_;  ///< Beside `places_`, and apart so that a frame reads little.
  Array<Fade> fades_;
  FreeList slots_;
  Array<Slot> path_;
  Slot newest_shared_ = nothing;
  std::uint64_t update_ = 0;
};

}  // namespace lodkit::detail
