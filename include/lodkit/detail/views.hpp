#pragma once

#include <span>

#include "../core/view.hpp"
#include "containers/array.hpp"

namespace lodkit::detail {

/// How one update's views differ from the last one's. Another number of views differs in every way.
struct ViewChanges {
  bool count = false;
  bool eyes = false;
  bool lenses = false;
  bool details = false;

  [[nodiscard]] bool any() const { return eyes || lenses || details; }
};

/// A stateful class's own copy of its views, which notices what changed.
template <class S>
class StoredViews {
 public:
  explicit StoredViews(Allocator allocator) : views_(allocator) {}

  template <class V>
  LODKIT_INLINE ViewChanges assign(std::span<const View<V>> views) {
    const bool other_count = views.size() != views_.size();
    ViewChanges changes{other_count, other_count, other_count, other_count};
    if (other_count) views_.resize(views.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
      const View<Point<S>> view{point_of(views[i].eye), views[i].lens, views[i].detail};
      changes.eyes = changes.eyes || view.eye != views_[i].eye;
      changes.lenses = changes.lenses || view.lens != views_[i].lens;
      changes.details = changes.details || view.detail != views_[i].detail;
      views_[i] = view;
    }
    return changes;
  }

  void shift_origin(const Point<S>& origin) {
    for (View<Point<S>>& view : views_) view.eye = view.eye - origin;
  }

  [[nodiscard]] LODKIT_INLINE std::span<const View<Point<S>>> all() const { return views_; }
  [[nodiscard]] std::size_t bytes() const { return views_.bytes(); }

 private:
  Array<View<Point<S>>> views_;
};

}  // namespace lodkit::detail
