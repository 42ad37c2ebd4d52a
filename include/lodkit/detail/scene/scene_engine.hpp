#pragma once

#include "../../core/counters.hpp"
#include "scene_fades.hpp"
#include "scene_limits.hpp"

namespace lodkit::detail {

/// A scene's parts, and its frame. The parts refer to one another, so it never moves.
///
///     store -> visible set -> limits -> fades -> draw lists
///              wanted         granted, shown
template <class S, class Entity>
class SceneEngine {
 public:
  SceneEngine(const SceneOptions& given, Allocator allocator)
      : options(given),
        models({given.memory_limit, given.max_in_flight, given.retry_updates}, allocator),
        store(allocator),
        viewpoints(allocator),
        visible(store, models, viewpoints, allocator),
        holds(models, allocator),
        limits(store, models, viewpoints, visible, holds, allocator),
        fades_(store, models, visible, holds, allocator),
        lists_(allocator),
        passes_(allocator) {}

  SceneEngine(const SceneEngine&) = delete;
  SceneEngine& operator=(const SceneEngine&) = delete;

  SceneOptions options;
  ModelTable models;
  ChunkStore<S, Entity> store;
  Viewpoints<S> viewpoints;
  VisibleSet<S, Entity> visible;
  AssetHolds holds;
  SceneLimits<S, Entity> limits;
  SceneFrame<Entity> frame;
  Counters counters;
  // For feeds, to notice that their objects are gone.
  std::uint64_t mark = 0;  ///< The first feed sets it, so a new scene has none.
  std::uint64_t clear_count = 0;

  /// The viewpoints have been set.
  void run_frame(float seconds, const RunOptions& run_options) {
    const bool keeps_accounts = models.any_priced || models.any_streamed;
    const bool is_still = !viewpoints.has_moved && store.dirty.empty() && !viewpoints.have_passes_changed();
    counters = {};
    if (is_still && !keeps_accounts && fades_.empty()) return;

    if (keeps_accounts != kept_accounts_ || has_fades() != holds.keeps_stand_ins) visible.close_from(0);
    // A fade starts from a mesh that has been held since the last update.
    starts_fades_ = has_fades() && (holds.keeps_stand_ins || !models.any_streamed);
    holds.keeps_stand_ins = has_fades();
    kept_accounts_ = keeps_accounts;
    if (const Slot first_sorted = store.sort_if_due(); first_sorted != none) visible.close_from(first_sorted);
    store.fit_boxes(models);
    viewpoints.prepare(store.origin);
    const bool shows_wanted = !keeps_accounts && !has_fades();
    visible.update({has_fades(), shows_wanted}, run_options);
    while (lists_.size() < visible.pass_count())
      lists_.emplace_back(lists_.size(), store, models, visible, lists_.allocator());

    const double aim = options.cost_limit * (has_fades() ? 1 - fade_share : 1);
    if (keeps_accounts) limits.update(aim, options.cost_limit, run_options.widest_path);
    if (!store.dirty.empty()) fades_.drop_orphans();
    show_changes(shows_wanted);
    frame.cost = limits.cost + run_fades(seconds);
    for (std::size_t pass = 0; pass < lists_.size(); ++pass) lists_[pass].update(run_options.executor);
    publish();
    visible.end_frame();
    store.end_frame();
    store.trim();
  }

  /// For an update that was refused.
  void drop_requests() {
    frame.cancels = {};
    frame.evictions = {};
    frame.loads = {};
  }

  [[nodiscard]] std::size_t bytes() const {
    return sizeof *this + bytes_of(models, store, viewpoints, visible, limits, holds, fades_, lists_, passes_);
  }

 private:
  /// Of the cost limit, kept from the budget so that its own changes can fade.
  static constexpr double fade_share = 0.04;

  [[nodiscard]] bool has_fades() const { return options.fade_seconds > 0; }

  void show_changes(bool shows_wanted) {
    for (const Slot index : visible.work) {
      OpenChunk& open = visible.opens[index];
      if (open.is_closing || open.changed == 0) continue;
      counters.decided += count_bits(open.changed);
      if (!shows_wanted) show(open, store.chunks[open.chunk]);
    }
  }

  LODKIT_INLINE void show(OpenChunk& open, Chunk<S, Entity>& chunk) {
    const LaneMask may_fade = starts_fades_ ? open.was_seen & chunk.seen : 0;
    for (const unsigned lane : SetBits{open.changed & chunk.seen}) {
      Level level = lesser(kept_accounts_ ? chunk.granted[lane] : chunk.wanted[lane], hidden);
      if (kept_accounts_ && is_drawn(level)) level = limits.shown_for(chunk, lane);
      if (store.settings_of(chunk, lane).opacity < 1) fades_.start(open, lane);
      if (level == chunk.shown[lane]) continue;
      if (has_bit(may_fade, lane) && level != no_level && chunk.shown[lane] != no_level) fades_.start(open, lane);
      chunk.shown[lane] = level;
      open.relisted |= lane_bit(lane);
    }
  }

  /// Returns what they add to the cost.
  double run_fades(float seconds) {
    for (DrawLists<S, Entity>& pass : lists_) pass.fading.clear();
    const double room = options.cost_limit - limits.cost;
    if (!has_fades()) return fades_.advance(largest_float, largest_float, room, lists_);
    return fades_.advance(lesser(1 / options.fade_seconds, largest_float), lesser(seconds, largest_float), room,
                          lists_);
  }

  void publish() {
    passes_.clear();
    for (const DrawLists<S, Entity>& pass : std::span(lists_).first(visible.pass_count()))
      passes_.push_back({pass.batches(), pass.fading});
    frame.passes_ = passes_;
    frame.cancels = models.cache.cancels();
    frame.evictions = models.cache.evictions();
    frame.loads = models.cache.loads();
    frame.excess = greater(frame.cost - options.cost_limit, 0.0);
    frame.missing = limits.missing();
    counters.examined = visible.work.size() * chunk_size;
  }

  SceneFades<S, Entity> fades_;
  Array<DrawLists<S, Entity>> lists_;  ///< For as many passes as there have ever been.
  Array<typename SceneFrame<Entity>::Pass> passes_;
  bool kept_accounts_ = false;
  bool starts_fades_ = false;
};

}  // namespace lodkit::detail
