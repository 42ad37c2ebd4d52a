#pragma once

#include "../../effects/cross_fade.hpp"
#include "draw_lists.hpp"
#include "scene_limits.hpp"

namespace lodkit::detail {

/// The objects that are between two levels.
template <class S, class Entity>
class SceneFades {
 public:
  SceneFades(ChunkStore<S, Entity>& store, const ModelTable& models, VisibleSet<S, Entity>& visible,
             Allocator allocator)
      : store_(store), models_(models), visible_(visible), fades_(allocator) {}

  [[nodiscard]] bool empty() const { return fades_.empty(); }

  /// Forgets those whose objects were removed or given another model. Call it before any is started.
  void drop_orphans() {
    std::erase_if(fades_, [&](const Fade& fade) {
      if (!store_.handles.contains(fade.handle)) return true;
      const auto [chunk, lane] = store_.place_of(fade.handle.index);
      return !has_lane(store_.chunks[chunk].fading, lane);
    });
  }

  /// From the level that the object shows now.
  void start(Chunk<S, Entity>& chunk, unsigned lane) {
    if (has_lane(chunk.fading, lane)) return;
    chunk.fading |= lane_bit(lane);
    fades_.push_back({store_.handles.handle_at(chunk.slot[lane]), CrossFade(chunk.shown[lane])});
  }

  /// Lists those that go on, oldest first, while what they add fits in `room`. The others end. Returns what they add.
  /// With `room` below 0, a world's hand-overs end too: what is leaving is not drawn.
  double advance(float speed, float seconds, double room, std::span<DrawLists<S, Entity>> passes,
                 SceneLimits<S, Entity>& limits) {
    double added = 0;
    double saved = 0;
    std::size_t kept = 0;
    for (Fade& fade : fades_) {
      const auto [index, lane] = store_.place_of(fade.handle.index);
      Chunk<S, Entity>& chunk = store_.chunks[index];
      const Slot open = visible_.find(index);
      const Level target = chunk.shown[lane];
      const ObjectSettings settings = store_.settings_of(chunk, lane);
      const auto [from, to, weight] = step(fade.blend, target, settings, speed, seconds);
      const bool goes_on = has_lane(chunk.seen, lane) && target != no_level && from != to;
      const Slot model = chunk.model[lane];
      const double extra =
          goes_on ? pinned(draws_of(open, lane) * (cost(model, from) + cost(model, to) - cost(model, target))) : 0;
      const bool is_dropped = room < 0 && settings.is_leaving;
      if (!goes_on || (added + extra > room && !is_dropped)) {
        chunk.fading &= ~lane_bit(lane);
        if (open != none) visible_.add_work(open).relisted |= lane_bit(lane);
        continue;
      }
      fades_[kept] = fade;
      ++kept;
      if (is_dropped) {
        saved += pinned(draws_of(open, lane) * cost(model, target));
        continue;
      }
      added += extra;
      limits.hold(model, from);
      limits.hold(model, to);
      for (std::size_t pass = 0; pass < visible_.pass_count(); ++pass) {
        if (has_lane(visible_.in_pass(pass, open).in_frustum, lane))
          passes[pass].fading.push_back({chunk.entity[lane], models_.id_at(model), from, to, weight});
      }
    }
    fades_.resize(kept);
    return added - saved;
  }

  [[nodiscard]] std::size_t bytes() const { return fades_.bytes(); }

 private:
  struct Fade {
    SceneHandle handle;
    CrossFade blend;
  };

  struct Mix {
    Level from;
    Level to;
    float weight;
  };

  /// During a world's hand-over, the object has one level, and the other side of its fade is `hidden`.
  static Mix step(CrossFade& blend, Level target, const ObjectSettings& settings, float speed, float seconds) {
    if (settings.opacity < 1) {
      blend = CrossFade(target);
      return settings.is_leaving ? Mix{target, hidden, 1 - settings.opacity} : Mix{hidden, target, settings.opacity};
    }
    blend.advance(target, speed, seconds);
    const Level to = blend.is_fading() ? blend.to() : target;
    return {blend.from(), to, blend.weight(to)};
  }

  [[nodiscard]] double cost(Slot model, Level level) const {
    return is_drawn(level) ? models_.fulls[model].ladder.cost(level) : 0;
  }

  [[nodiscard]] double draws_of(Slot open, unsigned lane) const {
    double draws = 0;
    for (std::size_t pass = 0; pass < visible_.pass_count(); ++pass)
      draws += has_lane(visible_.in_pass(pass, open).in_frustum, lane) ? 1 : 0;
    return draws;
  }

  ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  VisibleSet<S, Entity>& visible_;
  Array<Fade> fades_;
};

}  // namespace lodkit::detail
