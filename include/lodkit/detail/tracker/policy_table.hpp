#pragma once

#include "../containers/handle_pool.hpp"
#include "../select/policy_access.hpp"
#include "tracked_policy.hpp"

namespace lodkit::detail {

/// A tracker's policies and views, and which policies' bands a change to either has outdated.
template <class S>
class Rulebook {
 public:
  using Index = std::uint16_t;
  static constexpr Index no_rule = 65535;

  explicit Rulebook(Allocator allocator)
      : ids_(allocator), entries_(allocator), retired_(allocator), views_(allocator), eyes_(allocator) {}

  [[nodiscard]] bool knows(PolicyId id) const { return LODKIT_EXPECT(ids_.contains(id), "unknown policy id"); }
  [[nodiscard]] LODKIT_INLINE const Rule& operator[](Index index) const { return entries_[index].rule; }

  PolicyId add(const Policy& policy) {
    if (!LODKIT_EXPECT(ids_.next() < no_rule, "a tracker holds at most 65,535 policies")) return {};
    const PolicyId id = ids_.acquire();
    if (id.index == entries_.size()) entries_.push_back({Rule(entries_.allocator())});
    assign(entries_[id.index], policy);
    return id;
  }

  void replace(PolicyId id, const Policy& policy) {
    assign(entries_[id.index], policy);
    outdate(entries_[id.index]);
  }

  /// The rule stays until `reclaim` finds it unused. Counting users would make each removal wait for a cache miss.
  void remove(PolicyId id) {
    ids_.invalidate(id.index);
    retired_.push_back(static_cast<Index>(id.index));
  }

  /// Call it before `add`. Once enough rules have been removed to repay a pass over `user_count` users, it frees those
  /// that `for_each_user(keep)` does not keep.
  void reclaim(std::size_t user_count, const auto& for_each_user) {
    const bool repays = retired_.size() - *still_used_ > greater<std::size_t>(user_count / 256, *still_used_);
    if (retired_.empty() || !(repays || ids_.next() >= no_rule)) return;
    for (const Index index : retired_) entries_[index].used = false;
    for_each_user([&](Index index) { entries_[index].used = true; });
    std::erase_if(retired_, [&](Index index) {
      if (!entries_[index].used) ids_.recycle(index);
      return !entries_[index].used;
    });
    *still_used_ = retired_.size();
  }

  /// Returns whether the views differ from the last ones.
  template <class V>
  bool set_views(std::span<const View<V>> views) {
    const auto own = [](const View<V>& view) { return View<Point<S>>{point_of(view.eye), view.lens, view.detail}; };
    bool same_optics = views.size() == views_.size(), same_place = same_optics;
    for (std::size_t i = 0; same_optics && i < views.size(); ++i) {
      same_optics = views[i].lens == views_[i].lens && views[i].detail == views_[i].detail;
      same_place = same_place && own(views[i]).eye == views_[i].eye;
    }
    if (!same_optics || !same_place) {
      views_.resize(views.size());
      for (std::size_t i = 0; i < views.size(); ++i) views_[i] = own(views[i]);
      place_eyes();
    }
    Optics::Outdated outdated = same_optics ? Optics::Outdated() : optics_.adopt(this->views());
    outdated.to_surface = any_to_surface_ && optics_.follow_weights(eyes());
    if (outdated.any()) {
      for (Entry& entry : entries_) {
        if (entry.rule.is_among(outdated)) outdate(entry);
      }
    }
    return !same_optics || !same_place;
  }

  /// If any rules are outdated, calls `wake(is_outdated)`, which must disturb their users.
  void flush_outdated(const auto& wake) {
    if (!any_outdated_) return;
    wake([&](Index index) { return entries_[index].outdated; });
    for (Entry& entry : entries_) entry.outdated = false;
    any_outdated_ = false;
  }

  [[nodiscard]] std::span<const View<Point<S>>> views() const { return views_; }
  [[nodiscard]] std::span<const Eye<S>> eyes() const { return eyes_; }
  [[nodiscard]] const Optics& optics() const { return optics_; }
  [[nodiscard]] Scales scales() const {
    return scales_ | (optics_.reference > 0 && optics_.is_mixed() ? only(third_scale) : 0);
  }

  [[nodiscard]] std::size_t bytes() const {
    return ids_.bytes() + bytes_of(entries_, retired_, views_, eyes_) + *rule_bytes_;
  }

 private:
  struct Entry {
    Rule rule;
    bool outdated = false, used = false;
  };

  void assign(Entry& entry, const Policy& policy) {
    *rule_bytes_ -= entry.rule.bytes();
    entry.rule.assign(policy);
    *rule_bytes_ += entry.rule.bytes();
    scales_ |= entry.rule.scales();
    any_to_surface_ = any_to_surface_ || PolicyAccess::metric(policy).measure == Measure::to_surface;
    if (optics_.reference == 0 && PolicyAccess::metric(policy).reference > 0) {
      optics_.reference = PolicyAccess::metric(policy).reference;
      place_eyes();
    }
  }

  void outdate(Entry& entry) { any_outdated_ = entry.outdated = true; }

  void place_eyes() {
    eyes_.resize(views_.size());
    for (std::size_t i = 0; i < views_.size(); ++i) eyes_[i] = eye_of(views_[i], optics_.reference);
  }

  HandlePool<PolicyId> ids_;
  Array<Entry> entries_;
  Array<Index> retired_;
  Array<View<Point<S>>> views_;
  Array<Eye<S>> eyes_;
  ResetOnMove<> rule_bytes_, still_used_;
  Optics optics_;
  Scales scales_ = 0;
  bool any_to_surface_ = false, any_outdated_ = false;
};

}  // namespace lodkit::detail
