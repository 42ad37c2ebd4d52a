#pragma once

#include "../containers/handle_pool.hpp"
#include "../views.hpp"
#include "tracked_policy.hpp"

namespace lodkit::detail {

using PolicyIndex = std::uint16_t;
inline constexpr PolicyIndex no_policy = 65535;

/// A tracker's policies and views, and which policies' bands a change to either has outdated.
template <class S>
class PolicyTable {
 public:
  explicit PolicyTable(Allocator allocator)
      : ids_(allocator), entries_(allocator), removed_(allocator), views_(allocator), eyes_(allocator) {}

  /// Trips the assert hook if it does not.
  [[nodiscard]] bool knows(PolicyId id) const { return LODKIT_EXPECT(ids_.contains(id), "unknown policy id"); }
  [[nodiscard]] LODKIT_INLINE const TrackedPolicy& operator[](std::size_t index) const {
    return entries_[index].policy;
  }

  /// `for_each_object(keep)` calls `keep(index)` with the policy of each of about `object_count` objects.
  PolicyId add(const Policy& policy, std::size_t object_count, const auto& for_each_object) {
    reclaim(object_count, for_each_object);
    if (!LODKIT_EXPECT(ids_.next() < no_policy, "a tracker holds at most 65,535 policies")) return {};
    const PolicyId id = ids_.acquire();
    if (id.index == entries_.size()) entries_.push_back({TrackedPolicy(entries_.allocator())});
    assign(entries_[id.index], policy);
    return id;
  }

  void replace(PolicyId id, const Policy& policy) {
    assign(entries_[id.index], policy);
    outdate(entries_[id.index]);
  }

  /// The policy stays until `reclaim` finds it unused. Counting users would make each removal wait for a cache miss.
  void remove(PolicyId id) {
    ids_.invalidate(id.index);
    removed_.push_back(static_cast<PolicyIndex>(id.index));
  }

  /// Returns whether the views differ from the last ones.
  template <class V>
  bool set_views(std::span<const View<V>> views) {
    const ViewChanges changes = views_.assign(views);
    if (changes.any()) place_eyes();
    OutdatedBands outdated;
    if (changes.lenses || changes.details) outdated = lenses_.assign(views_.all());
    if (any_to_surface_) outdated.to_surface = lenses_.follow_weights(eyes());
    if (outdated.any()) {
      for (Entry& entry : entries_) {
        if (entry.policy.is_among(outdated)) outdate(entry);
      }
    }
    return changes.any();
  }

  /// If any policies are outdated, calls `wake()`, which must wake each object whose policy `is_outdated`.
  void flush_outdated(const auto& wake) {
    if (!any_outdated_) return;
    wake();
    for (Entry& entry : entries_) entry.outdated = false;
    any_outdated_ = false;
  }

  /// Between frames, only a replaced policy is outdated.
  [[nodiscard]] bool any_outdated() const { return any_outdated_; }
  [[nodiscard]] bool is_outdated(PolicyIndex index) const { return entries_[index].outdated; }

  [[nodiscard]] std::span<const View<Point<S>>> views() const { return views_.all(); }
  [[nodiscard]] std::span<const Eye<S>> eyes() const { return eyes_; }
  [[nodiscard]] const LensSummary& lenses() const { return lenses_; }
  [[nodiscard]] Scales scales() const {
    return scales_ | (lenses_.reference > 0 && lenses_.is_mixed() ? only(mixed_scale) : 0);
  }

 private:
  struct Entry {
    TrackedPolicy policy;
    bool outdated = false;
    bool used = false;
  };

  /// Frees the unused policies, once enough have been removed to repay a pass over the objects.
  void reclaim(std::size_t object_count, const auto& for_each_object) {
    constexpr std::size_t objects_a_policy = 256;  // What one removal pays toward the pass.
    const std::size_t newly_removed = removed_.size() - removed_but_used_;
    const bool repays = newly_removed > greater(object_count / objects_a_policy, removed_but_used_);
    if (removed_.empty() || !(repays || ids_.next() >= no_policy)) return;
    for (const PolicyIndex index : removed_) entries_[index].used = false;
    for_each_object([&](PolicyIndex index) { entries_[index].used = true; });
    for (const PolicyIndex index : removed_) {
      if (!entries_[index].used) ids_.recycle(index);
    }
    removed_.erase_if([&](PolicyIndex index) { return !entries_[index].used; });
    removed_but_used_ = removed_.size();
  }

  void assign(Entry& entry, const Policy& policy) {
    entry.policy.assign(policy);
    const Metric& metric = entry.policy.metric();
    scales_ |= entry.policy.scales();
    any_to_surface_ = any_to_surface_ || metric.measure == Measure::to_surface;
    if (lenses_.reference == 0 && metric.reference > 0) {
      lenses_.reference = metric.reference;
      place_eyes();
    }
  }

  void outdate(Entry& entry) {
    entry.outdated = true;
    any_outdated_ = true;
  }

  void place_eyes() {
    eyes_.resize(views().size());
    for (std::size_t i = 0; i < eyes_.size(); ++i) eyes_[i] = eye_of(views()[i], lenses_.reference);
  }

  HandlePool<PolicyId> ids_;
  Array<Entry> entries_;
  Array<PolicyIndex> removed_;
  StoredViews<S> views_;
  Array<Eye<S>> eyes_;
  std::size_t removed_but_used_ = 0;
  LensSummary lenses_;
  Scales scales_ = 0;
  bool any_to_surface_ = false;
  bool any_outdated_ = false;
};

}  // namespace lodkit::detail
