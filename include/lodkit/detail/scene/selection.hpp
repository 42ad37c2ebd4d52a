#pragma once

#include "../simd/dispatch.hpp"
#include "chunk_search.hpp"

// The second stage: which of a chunk's objects are in each pass, and the level that each wants.

namespace lodkit::detail {

/// The keys of a chunk's objects, as `select` finds them.
struct alignas(cache_line) ChunkKeys {
  Key of[chunk_size];

  /// Only those of `lanes` are sure to be right.
  template <int Width, class S>
  LODKIT_INLINE void measure(const Chunk<S>& chunk, LaneMask lanes, const ModelTable& models,
                             std::span<const View<Point<S>>> views) {
    LaneMask odd = views.empty() ? lanes : chunk.has_other_metric;
    with_measure(chunk.metric.measure, [&](auto how) LODKIT_INLINE_LAMBDA {
      for (const View<Point<S>>& view : views)
        odd |= measure_in<Width>(chunk, {how, chunk.metric.reference}, view, &view == views.data());
    });
    if ((odd & lanes) != 0) measure_one_by_one(chunk, odd & lanes, models, views);
  }

 private:
  /// Returns the lanes that float may have spoilt.
  template <int Width, class S>
  LODKIT_INLINE LaneMask measure_in(const Chunk<S>& chunk, Metric metric, View<Point<S>> view, bool is_first) {
    using Keys = Ints<Width>;
    const ViewScale scale(metric, view);
    LaneMask odd = 0;
    for (unsigned first = 0; first < chunk_size; first += Width) {
      const auto [ratio, range_check] =
          measure_ratio(metric.measure, scale, chunk.template sight<Width>(first, view.eye));
      store(of + first, is_first ? bits(ratio) : lesser(bits(ratio), load<Keys>(of + first)));
      odd |= LaneMask{range_check.lanes()} << first;
    }
    return odd;
  }

  template <class S>
  LODKIT_OUTLINE void measure_one_by_one(const Chunk<S>& chunk, LaneMask lanes, const ModelTable& models,
                                         std::span<const View<Point<S>>> views) {
    for (const unsigned lane : SetBits{lanes})
      of[lane] = key_of(models[chunk.model[lane]].metric, views, chunk.instance(lane));
  }
};

/// What `select_levels` found.
struct Selected {
  LaneMask drawn;
  LaneMask finer;  ///< See Visit.
};

/// Gives the objects in `lanes` the levels that `select` would, or those that they are forced to. Hysteresis holds what
/// the chunk remembers for those in `remembered`.
template <int Width, class S>
LODKIT_INLINE Selected select_levels(const Chunk<S>& chunk, LaneMask lanes, LaneMask remembered,
                                     const ModelTable& models, std::span<const View<Point<S>>> views,
                                     std::span<const ObjectSettings> settings, Level (&levels)[chunk_size]) {
  using Keys = Ints<Width>;
  ChunkKeys keys;
  keys.measure<Width>(chunk, lanes, models, views);
  // Which are surely at their last level, and which surely past it? Only the others need their model.
  LaneMask at_last = 0;
  LaneMask beyond = 0;
  LODKIT_UNROLL
  for (unsigned first = 0; first < chunk_size; first += Width) {
    const auto band = load<Keys>(chunk.last_band + first);
    const auto key = load<Keys>(keys.of + first);
    at_last |= LaneMask{LastBand::holds(band, key)} << first;
    beyond |= LaneMask{LastBand::ends_before(band, key)} << first;
  }

  Level previous[chunk_size];
  const LaneMask was_drawn = chunk.drawn & remembered;
  if (remembered != 0) {
    // Only a level that stays as it was is sure not to be held back.
    at_last &= ~remembered | (was_drawn & equal_lanes<Width>(chunk.wanted, chunk.last_level));
    beyond &= ~was_drawn;
    std::memcpy(previous, chunk.wanted, sizeof previous);
  }
  std::memcpy(levels, chunk.last_level, sizeof levels);

  LaneMask finer = lanes & ~at_last & ~beyond;
  if (models.any_not_plain) {
    for (const unsigned lane : SetBits{finer}) {
      const Level if_undrawn = has_bit(remembered, lane) ? hidden : no_level;
      const Level last = has_bit(was_drawn, lane) ? previous[lane] : if_undrawn;
      levels[lane] = models.level_at<Width>(chunk.model[lane], keys.of[lane], last);
    }
  } else {
    const LevelRow* const rows = models.rows();
    for (const unsigned lane : SetBits{finer})
      levels[lane] = rows[chunk.model[lane]].template plain_level<Width>(keys.of[lane]);
  }
  finer &= lanes_where<Width>([&](unsigned first)
                                  LODKIT_INLINE_LAMBDA { return load_widened<Width>(levels + first) < Keys(hidden); });

  LaneMask drawn = (lanes & at_last) | finer;
  for (const unsigned lane : SetBits{lanes & chunk.has_settings}) {
    const Level forced = settings[chunk.settings[lane]].forced;
    if (forced == no_level) continue;
    levels[lane] = forced;
    set_bit(drawn, lane, is_drawn(forced));
    finer &= ~lane_bit(lane);
  }
  return {drawn, finer};
}

/// Which of a chunk's later levels the last frame wrote. Each is kept only while an option needs it, and otherwise
/// counts as equal to the one before it.
struct KeptLevels {
  bool granted = false;
  bool shown = false;

  [[nodiscard]] LastLevels filled(LastLevels levels) const {
    if (!granted) levels.granted = levels.wanted;
    if (!shown) levels.shown = levels.granted;
    return levels;
  }

  template <class S>
  void fill(Chunk<S>& chunk) const {
    if (!granted) std::memcpy(chunk.granted, chunk.wanted, sizeof chunk.granted);
    if (shown) return;
    std::memcpy(chunk.shown, chunk.granted, sizeof chunk.shown);
    std::memcpy(chunk.shown_for, chunk.granted, sizeof chunk.shown_for);
  }
};

/// Culls and selects some of the chunks in view. It writes only to those, so jobs can share them out.
template <class S>
void cull_and_select(std::span<Visit<S>> visits, ChunksInView<S>& in_view, const Cameras<S>& cameras,
                     const LastUpdate<S>& last, const ModelTable& models, VectorPath path) {
  constexpr std::size_t look_ahead = 4;
  const std::span<const ObjectSettings> settings = last.settings;
  with_lanes(path, [&](auto width) LODKIT_INLINE_LAMBDA {
    for (std::size_t at = 0; at < visits.size(); ++at) {
      if (at + look_ahead < visits.size()) visits[at + look_ahead].chunk->prefetch_for_selection();
      Visit<S>& visit = visits[at];
      Chunk<S>& chunk = *visit.chunk;
      last.catch_up(chunk);
      visit.was_seen = chunk.seen;
      visit.was_drawn = chunk.drawn;

      LaneMask seen = 0;
      in_view.for_each_pass(visit, [&](PassChunk& in_pass) LODKIT_INLINE_LAMBDA {
        in_pass.lanes = cull_chunk<width>(chunk, cameras, in_pass.pass, in_pass.planes, in_pass.margin, settings);
        seen |= in_pass.lanes;
      });
      const LaneMask remembered = models.any_hysteresis ? chunk.seen : 0;
      const Selected selected =
          select_levels<width>(chunk, seen, remembered, models, cameras.views(), settings, chunk.wanted);

      visit.drawn = selected.drawn;
      visit.finer = selected.finer;
      chunk.update = cameras.update;
      chunk.seen = seen;
      chunk.drawn = selected.drawn;
    }
  });
}

}  // namespace lodkit::detail
