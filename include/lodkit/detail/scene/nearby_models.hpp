#pragma once

#include "../hash.hpp"
#include "chunk_keys.hpp"

namespace lodkit::detail {

/// Which streamed models have an object that would be drawn if it were in view.
///
/// One such object, the model's *witness*, vouches for it until the eyes have gone some way. Meanwhile the model's
/// other objects need no measuring, so only chunks with a rare model near the end of its range are looked at often.
/// Times are readings of the eyes' odometer.
template <class S, class Entity>
class NearbyModels {
 public:
  NearbyModels(const ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
               Allocator allocator)
      : store_(store),
        models_(models),
        viewpoints_(viewpoints),
        witnesses_(allocator),
        groups_(allocator),
        listed_(allocator) {}

  /// Call it on every frame, while the store still says what is dirty. It calls `on_change(Slot model)` for each that
  /// may have come or gone.
  void update(const auto& on_change) {
    witnesses_.resize(models_.briefs.size());
    groups_.resize(store_.group_count());
    if (!viewpoints_.has_moved && store_.dirty.empty()) return;
    store_.dirty.for_each([&](Slot chunk) {
      groups_[chunk / group_size].due = at_once;
      groups_[chunk / group_size].chunks_due[chunk % group_size] = at_once;
    });
    bool searches_all = viewpoints_.has_rescaled;
    for (const Slot model : listed_) {
      if (!viewpoints_.has_rescaled && (store_.dirty.empty() || !has(model) || still_vouches(model))) continue;
      witnesses_[model].until = at_once;
      on_change(model);  // Its slot may now be another model's.
      searches_all = true;
    }
    const std::size_t old_count = listed_.size();
    search(searches_all);
    for (const Slot model : std::span(listed_).subspan(old_count)) on_change(model);
    listed_.erase_if([&](Slot model) {
      if (has(model)) return false;
      witnesses_[model].is_listed = false;
      on_change(model);
      return true;
    });
  }

  [[nodiscard]] bool has(Slot model) const { return witnesses_[model].until >= viewpoints_.odometer; }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(witnesses_, groups_, listed_); }

 private:
  static constexpr double at_once = -1;
  /// A witness vouches for this share of its slack, so that it can move a little without starting a search.
  static constexpr float vouched_share = 0.5f;
  /// A witness that lasts for this share of a chunk's range is good enough to rely on.
  static constexpr float worthwhile_share = 1.0f / 10;

  struct Witness {
    double until = at_once;
    SceneHandle object;
    bool is_listed = false;
  };

  struct Group {
    double due = at_once;   ///< No chunk's is sooner.
    bool is_stale = false;  ///< Every chunk is due.
    double chunks_due[group_size]{};
  };

  struct Finding {
    bool is_drawn;
    float slack;  ///< For which that holds.
  };

  [[nodiscard]] bool still_vouches(Slot model) const {
    const Witness& witness = witnesses_[model];
    if (!store_.handles.contains(witness.object)) return false;
    const auto [index, lane] = store_.place_of(witness.object.index);
    const Chunk<S, Entity>& chunk = store_.chunks[index];
    if (!chunk.dirty) return true;
    if (chunk.model[lane] != model || !has_bit(chunk.placed, lane)) return false;
    const Finding found = measure(chunk, lane);
    return found.is_drawn && viewpoints_.odometer + found.slack >= witness.until;
  }

  void search(bool searches_all) {
    for (Slot index = 0; index < groups_.size(); ++index) {
      Group& group = groups_[index];
      if (searches_all) group.due = at_once;
      group.is_stale = group.is_stale || searches_all;
      if (group.due > viewpoints_.odometer) continue;
      const float way = way_to_range(store_.group_boxes[index / group_size], index % group_size);
      group.due = way > 0 ? viewpoints_.odometer + way : search_group(index);
    }
  }

  /// These return when to look again.
  double search_group(Slot index) {
    if (groups_[index].is_stale) groups_[index] = {};
    double soonest = endless;
    for (const unsigned lane : SetBits{store_.chunk_boxes[index].filled}) {
      double& due = groups_[index].chunks_due[lane];
      if (due <= viewpoints_.odometer) due = search_chunk(index * group_size + lane);
      soonest = lesser(soonest, due);
    }
    return soonest;
  }

  double search_chunk(Slot index) {
    const double now = viewpoints_.odometer;
    const BoxBlock& boxes = store_.chunk_boxes[index / group_size];
    const float way = way_to_range(boxes, index % group_size);
    const float range = viewpoints_.eyes.empty() ? 0 : boxes.range(index % group_size, viewpoints_.eyes[0]);
    const float worthwhile = worthwhile_share * lesser(range, boundless);
    if (way > worthwhile) return now + way;

    const Chunk<S, Entity>& chunk = store_.chunks[index];
    double soonest = now + boundless;
    for (const unsigned lane : SetBits{chunk.placed}) {
      Witness& witness = witnesses_[chunk.model[lane]];
      double due = witness.until;
      if (due <= now + worthwhile) {
        if (!models_.briefs[chunk.model[lane]].is_streamed) continue;
        const Finding found = measure(chunk, lane);
        due = greater(due, now + pinned(found.slack * (found.is_drawn ? vouched_share : 1)));
        if (found.is_drawn && due > witness.until) {
          if (!witness.is_listed) listed_.push_back(chunk.model[lane]);
          witness = {due, store_.handles.handle_at(chunk.slot[lane]), /*is_listed=*/true};
        }
      }
      soonest = lesser(soonest, due);
    }
    // Chunks that rely on one witness come back at different times.
    const double share = 1 - static_cast<double>(scattered(index) >> 56) / 512;
    return now + pinned(share * (soonest - now));
  }

  /// How far an eye must go before anything in a box can be drawn.
  [[nodiscard]] float way_to_range(const BoxBlock& boxes, unsigned lane) const {
    float least = boundless;
    for (const RangeEye& eye : viewpoints_.eyes)
      least = lesser(least, pinned(lesser(boxes.gap(lane, eye.at), boundless) * slack_below) - boxes.range(lane, eye));
    return viewpoints_.eyes.empty() ? 0 : least;
  }

  [[nodiscard]] Finding measure(const Chunk<S, Entity>& chunk, unsigned lane) const {
    const Level forced = store_.settings_of(chunk, lane).forced;
    if (forced != no_level) return {is_drawn(forced), boundless};
    const std::span<const View<Point<S>>> views = viewpoints_.views;
    const Instance<Point<S>> instance = chunk.instance(lane);
    const Metric& metric = models_.briefs[chunk.model[lane]].metric;
    const BandTable& table = models_.table_of(chunk.model[lane]);
    const Key key = key_of(metric, views, instance);
    const Run& run = table.finder().find(table.runs(), key, no_level);
    const Key end = &run == &table.runs().back() ? infinitely_far : (&run + 1)->start_key;
    float slack = slack_in_band(ratio_of(key), run.start_key, end, unit_of(metric, views, instance));
    // A ratio on screen jumps where an eye crosses the object's bound.
    for (const View<Point<S>>& view : views.first(metric.measure == Measure::on_screen ? views.size() : 0)) {
      const double distance = length(Point<double>(instance.center) - Point<double>(view.eye));
      slack = lesser(slack, narrowed(magnitude(distance - magnitude(double{instance.radius})) * slack_below));
    }
    return {is_drawn(run.level), is_positive(slack) ? lesser(slack, boundless) : 0};
  }

  const ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  Array<Witness> witnesses_;  ///< By model.
  Array<Group> groups_;
  Array<Slot> listed_;  ///< The models that have a witness.
};

}  // namespace lodkit::detail
