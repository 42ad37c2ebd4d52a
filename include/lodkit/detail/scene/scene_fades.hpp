#pragma once

#include "../../effects/cross_fade.hpp"
#include "../../scene/scene_frame.hpp"
#include "chunk_search.hpp"
#include "streaming.hpp"

namespace lodkit::detail {

/// The stage that says which level each object shows, and which objects are between two. Each frame makes a new list of
/// fades from the last one's, so a fade whose object has gone, or left the view, is simply not carried over.
template <class S, class Entity>
class SceneFades {
 public:
  using Fading = typename SceneFrame<Entity>::Fading;

  SceneFades(const ModelTable& models, const Cameras<S>& cameras, const Array<ObjectSettings>& settings,
             Allocator allocator)
      : models_(models),
        cameras_(cameras),
        settings_(settings),
        fades_(allocator),
        last_fades_(allocator),
        lists_(allocator) {}

  [[nodiscard]] bool empty() const { return fades_.empty(); }
  /// Of the cheapest levels of the objects that a hierarchy hands over from.
  [[nodiscard]] double leaving_cost() const { return leaving_cost_; }
  [[nodiscard]] std::span<const Fading> in_pass(std::size_t pass) const { return lists_[pass]; }

  /// Sets each chunk's `shown` from its `levels`, starts a fade where that changes, and takes every fade a step on.
  void advance(const ChunksInView<S>& in_view, LevelsOf<S> levels, const MeshTally& tally, float fade_seconds,
               float seconds) {
    fades_.swap(last_fades_);
    fades_.clear();
    leaving_cost_ = 0;
    if (fade_seconds == 0 && last_fades_.empty() && !models_.any_streamed) return;
    speed_ = fade_seconds > 0 ? lesser(1 / fade_seconds, largest_float) : 0;
    seconds_ = lesser(seconds, largest_float);
    for (const Visit<S>& visit : in_view.visits) {
      if (in_view.visits.end() - &visit > look_ahead) (&visit + look_ahead)->chunk->prefetch_levels();
      Chunk<S>& chunk = *visit.chunk;
      Level shown[chunk_size];
      std::memcpy(shown, chunk.*levels, sizeof shown);
      if (models_.any_streamed) tally.find_stand_ins(chunk.model, visit.drawn, shown);
      for (const unsigned lane : SetBits{speed_ > 0 ? lanes_to_step(visit, shown) : 0})
        step(in_view, visit, lane, has_bit(visit.drawn, lane) ? Side{shown[lane], (chunk.*levels)[lane]} : Side());
      std::memcpy(chunk.shown, shown, sizeof shown);
      std::memcpy(chunk.shown_for, chunk.*levels, sizeof shown);
      chunk.fading = 0;
    }
  }

  /// Cuts short the fades that do not fit in `room`. Those that were under way come first. With `room` below 0, a
  /// hierarchy's hand-overs end too: what is leaving is not drawn.
  void fit_in(double room) {
    const bool is_over_limit = room < 0;
    for (const bool is_new : {false, true}) {
      for (Fade& fade : fades_) {
        if (fade.is_new != is_new) continue;
        if (is_over_limit && fade.is_leaving) {
          fade.outcome = Outcome::dropped;
        } else if (fade.added_cost > room) {
          fade.outcome = Outcome::cut_short;
        } else {
          room -= fade.added_cost;
        }
      }
    }
  }

  /// Makes each pass's list, and keeps those objects out of its batches. Returns what the lists cost.
  double list(ChunksInView<S>& in_view, Streaming& streaming) {
    while (lists_.size() < cameras_.passes.size()) lists_.emplace_back(lists_.allocator());
    for (Array<Fading>& list : lists_) list.clear();
    double cost = 0;
    for (Slot index = 0; index < fades_.size(); ++index) {
      const Fade& fade = fades_[index];
      if (fade.outcome == Outcome::cut_short) continue;
      auto& chunk = static_cast<EntityChunk<S, Entity>&>(*fade.visit->chunk);
      chunk.fading |= lane_bit(fade.lane);
      chunk.fade[fade.lane] = index;
      const Slot model = chunk.model[fade.lane];
      const bool is_listed = fade.outcome == Outcome::goes_on;
      in_view.for_each_pass(*fade.visit, [&](PassChunk& in_pass) LODKIT_INLINE_LAMBDA {
        if (!has_bit(in_pass.lanes, fade.lane)) return;
        const Level from = in_pass_of(in_pass.coarser, model, fade.from);
        const Level to = in_pass_of(in_pass.coarser, model, fade.to);
        if (from == to) return;
        in_pass.fading |= lane_bit(fade.lane);
        if (!is_listed) return;
        lists_[in_pass.pass].emplace_back() = {chunk.entity[fade.lane], models_.id_at(model), from, to, fade.weight};
        if (in_pass.coarser != 0) streaming.hold(model, from, to);
      });
      if (!is_listed) continue;
      cost += fade.cost;
      streaming.hold(model, fade.from.shown, fade.to.shown);
    }
    return cost;
  }

  /// For when the last frame's lists are no longer read.
  void shrink_to_fit() {
    fades_.shrink_to_fit();
    last_fades_.discard();
    lists_.discard();
  }

 private:
  static constexpr std::ptrdiff_t look_ahead = 4;

  enum class Outcome : std::uint8_t { goes_on, cut_short, dropped };

  /// One end of a fade. A coarser pass goes down from the level that was granted.
  struct Side {
    Level shown = hidden;
    Level granted = hidden;
  };

  struct Fade {
    CrossFade blend;
    const Visit<S>* visit;  ///< Of the frame that made it.
    double cost;            ///< Of both its levels, in the passes in which they differ.
    double added_cost;      ///< That, less what the object would cost there with no fade.
    float weight;
    Side from;
    Side to;
    std::uint8_t lane;
    bool is_new;
    bool is_leaving;
    Outcome outcome;
  };

  /// Those that were fading, those whose level has changed while they stayed in view, and those in a hand-over.
  [[nodiscard]] LODKIT_INLINE LaneMask lanes_to_step(const Visit<S>& visit, const Level (&shown)[chunk_size]) const {
    const Chunk<S>& chunk = *visit.chunk;
    const LaneMask at_another_level = visit.drawn & ~equal_lanes<narrow_width>(shown, chunk.shown);
    LaneMask lanes = chunk.fading | (visit.was_seen & (at_another_level | (visit.drawn ^ visit.was_drawn)));
    for (const unsigned lane : SetBits{chunk.has_settings & visit.drawn})
      lanes |= LaneMask{settings_[chunk.settings[lane]].hand_over < 1} << lane;
    return lanes & chunk.seen;
  }

  /// The chunk still has the last update's levels.
  LODKIT_INLINE void step(const ChunksInView<S>& in_view, const Visit<S>& visit, unsigned lane, Side target) {
    if (target.shown == no_level) return;
    const Chunk<S>& chunk = *visit.chunk;
    const ObjectSettings settings =
        has_bit(chunk.has_settings, lane) ? settings_[chunk.settings[lane]] : ObjectSettings();
    // It is made in place, since a copy would wait for each of its narrow stores.
    Fade& fade = fades_.emplace_back();
    fade.visit = &visit;
    fade.lane = static_cast<std::uint8_t>(lane);
    fade.is_new = !has_bit(chunk.fading, lane);
    fade.is_leaving = settings.is_leaving;
    if (settings.hand_over < 1) {
      // During a hierarchy's hand-over the object has one level, and the other side of its fade is `hidden`.
      fade.blend = CrossFade(target.shown);
      (settings.is_leaving ? fade.from : fade.to) = target;
      fade.weight = settings.hand_over;
    } else if (!fade.is_new) {
      const Fade& last = last_fades_[chunk.fade[lane]];
      go_on(fade, last.blend, last.from, last.to, target);
    } else {
      const Side last = has_bit(visit.was_drawn, lane) ? Side{chunk.shown[lane], chunk.shown_for[lane]} : Side();
      if (can_draw(chunk.model[lane], last.shown)) go_on(fade, CrossFade(last.shown), last, last, target);
    }
    if (fade.from.shown == fade.to.shown) return fades_.pop_back();

    const Slot model = chunk.model[lane];
    const auto add_draws = [&](int coarser, int draws) LODKIT_INLINE_LAMBDA {
      const Level from = in_pass_of(coarser, model, fade.from);
      const Level to = in_pass_of(coarser, model, fade.to);
      if (from == to) return;
      const double both = pinned(draws * (cost_of(model, from) + cost_of(model, to)));
      fade.cost += both;
      const CostLadder& ladder = models_[model].ladder;
      if (fade.is_leaving) leaving_cost_ += pinned(draws * ladder.cost(ladder.cheapest(target.granted), coarser));
      fade.added_cost += both - pinned(draws * cost_of(model, in_pass_of(coarser, model, target)));
    };
    for (const int coarser : models_.any_priced ? std::span(cameras_.coarsers) : std::span<const int>()) {
      int draws = 0;
      in_view.for_each_pass(visit, [&](const PassChunk& in_pass) LODKIT_INLINE_LAMBDA {
        draws += in_pass.coarser == coarser ? has_bit(in_pass.lanes, lane) : 0;
      });
      if (draws > 0) add_draws(coarser, draws);
    }
  }

  /// Takes a blend between two sides a step towards a target.
  LODKIT_INLINE void go_on(Fade& fade, const CrossFade& blend, Side from, Side to, Side target) const {
    const auto side_of = [&](Level shown) {
      if (shown == target.shown) return target;
      return shown == from.shown ? from : to;
    };
    fade.blend = blend;
    fade.blend.advance(target.shown, speed_, seconds_);
    fade.from = side_of(fade.blend.from());
    fade.to = fade.blend.is_fading() ? side_of(fade.blend.to()) : target;
    fade.weight = fade.blend.weight(fade.to.shown);
  }

  [[nodiscard]] LODKIT_INLINE Level in_pass_of(int coarser, Slot model, Side side) const {
    return coarser == 0 ? side.shown : models_.drawn_in_pass(model, side.shown, side.granted, coarser);
  }

  [[nodiscard]] bool can_draw(Slot model, Level level) const {
    if (level == no_level) return false;
    if (level == hidden || !models_[model].is_streamed) return true;
    return models_.cache.is_resident(models_.cache.table().find(model, level));
  }

  [[nodiscard]] LODKIT_INLINE double cost_of(Slot model, Level level) const {
    return models_.any_priced && is_drawn(level) ? models_[model].ladder.cost(level) : 0;
  }

  const ModelTable& models_;
  const Cameras<S>& cameras_;
  const Array<ObjectSettings>& settings_;
  Array<Fade> fades_;
  Array<Fade> last_fades_;
  Array<Array<Fading>> lists_;  ///< By pass.
  double leaving_cost_ = 0;
  float speed_ = 0;
  float seconds_ = 0;
};

}  // namespace lodkit::detail
