#pragma once

#include "handle_pool.hpp"
#include "rule.hpp"

namespace lodkit::detail {

/// A tracker's policies and views, and which policies' bands a change to either has outdated.
template <class S>
class Rulebook {
 public:
  using Index = std::uint16_t;
  static constexpr Index no_rule = 65535;

  explicit Rulebook(Allocator allocator) : ids_(allocator), entries_(allocator), views_(allocator), eyes_(allocator) {}

  [[nodiscard]] bool knows(PolicyId id) const { return LODKIT_EXPECT(ids_.contains(id), "unknown policy id"); }
  [[nodiscard]] LODKIT_INLINE const Rule& operator[](Index index) const { return entries_[index].rule; }

  PolicyId add(const Policy& policy) {
    if (!LODKIT_EXPECT(ids_.next() < no_rule, "a tracker holds at most 65,535 policies")) return {};
    const PolicyId id = ids_.acquire();
    if (id.index == entries_.size()) entries_.push_back({Rule(entries_.get_allocator().source)});
    replace(id, policy);
    return id;
  }

  void replace(PolicyId id, const Policy& policy) {
    Entry& entry = entries_[id.index];
    *rule_bytes_ -= entry.rule.bytes();
    entry.rule.assign(policy);
    *rule_bytes_ += entry.rule.bytes();
    kinds_ |= entry.rule.kinds();
    depends_on_optics_ =
        depends_on_optics_ || entry.rule.kinds() == both_kinds || policy.metric().measure == Measure::to_surface;
    outdate(entry);
  }

  /// The rule stays until its last user leaves.
  void remove(PolicyId id) {
    ids_.invalidate(id.index);
    if (entries_[id.index].users == 0) ids_.recycle(id.index);
  }

  Index join(PolicyId id) {
    ++entries_[id.index].users;
    return static_cast<Index>(id.index);
  }

  void leave(Index index) {
    if (--entries_[index].users == 0 && !ids_.in_use(index)) ids_.recycle(index);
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
    if (same_optics && same_place) return false;
    views_.resize(views.size());
    eyes_.resize(views.size());
    for (std::size_t i = 0; i < views.size(); ++i) eyes_[i] = eye_of(views_[i] = own(views[i]));
    if (!same_optics) adopt(Optics(std::span<const View<Point<S>>>(views_)));
    return true;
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
  [[nodiscard]] Kinds kinds() const { return static_cast<Kinds>(kinds_); }

  LODKIT_INLINE Rule::Decision decide(Index index, const Instance<Point<S>>& object, Level previous) const {
    return entries_[index].rule.template decide<S>(views_, optics_, weight_ceiling_, object, previous);
  }

  [[nodiscard]] std::size_t bytes() const { return ids_.bytes() + bytes_of(entries_, views_, eyes_) + *rule_bytes_; }

 private:
  struct Entry {
    Rule rule;
    std::uint32_t users = 0;
    bool outdated = false;
  };

  void outdate(Entry& entry) {
    if (entry.users > 0) any_outdated_ = entry.outdated = true;
  }

  void adopt(const Optics& optics) {
    const bool ceiling_passed = optics.moderate && optics.most_weight[1] > weight_ceiling_;
    const bool screens = ceiling_passed || optics.all_flat != optics_.all_flat;
    const bool all = optics.moderate != optics_.moderate;
    if (all || screens || depends_on_optics_) {
      for (Entry& entry : entries_) {
        const bool on_screen = entry.rule.kinds() == lens_bands;
        if (all || (screens && on_screen) || entry.rule.is_outdated_by(optics_, optics)) outdate(entry);
      }
    }
    if (ceiling_passed) weight_ceiling_ = 4 * optics.most_weight[1];
    optics_ = optics;
  }

  HandlePool<PolicyId> ids_;
  Array<Entry> entries_;
  Array<View<Point<S>>> views_;
  Array<Eye<S>> eyes_;
  Tally<> rule_bytes_;
  Optics optics_;
  float weight_ceiling_ = 4;
  unsigned kinds_ = 0;
  bool depends_on_optics_ = false, any_outdated_ = false;
};

}  // namespace lodkit::detail
