#pragma once

#include "../../effects/cross_fade.hpp"
#include "asset_holds.hpp"
#include "draw_lists.hpp"

namespace lodkit::detail {

/// The objects that are between two levels.
template <class S, class Entity>
class SceneFades {
 public:
  SceneFades(ChunkStore<S, Entity>& store, const ModelTable& models, VisibleSet<S, Entity>& visible, AssetHolds& holds,
             Allocator allocator)
      : store_(store), models_(models), visible_(visible), holds_(holds), fades_(allocator) {}

  [[nodiscard]] bool empty() const { return fades_.empty(); }

  /// Forgets those whose objects were removed or given another model. Call it before any is started.
  void drop_orphans() {
    fades_.erase_if([&](const Fade& fade) {
      if (!may_have_changed(fade) || !is_orphan(fade)) return false;
      holds_.replace(fade.model, fade.held, 0);
      return true;
    });
  }

  /// From the level that the object shows now.
  void start(const OpenChunk& open, unsigned lane) {
    Chunk<S, Entity>& chunk = store_.chunks[open.chunk];
    if (has_bit(chunk.fading, lane)) return;
    chunk.fading |= lane_bit(lane);
    const Slot model = chunk.model[lane];
    fades_.push_back({.blend = CrossFade(chunk.shown[lane]),
                      .handle = store_.handles.handle_at(chunk.slot[lane]),
                      .model = models_.id_at(model),
                      .entity = chunk.entity[lane],
                      .first_asset = models_.briefs[model].first});
  }

  /// Lists those that go on, oldest first, while what they add fits in `room`. The others end. Returns what they add.
  /// With `room` below 0, a world's hand-overs end too: what is leaving is not drawn.
  double advance(float speed, float seconds, double room, std::span<DrawLists<S, Entity>> passes) {
    double added = 0;
    double saved = 0;
    std::size_t kept = 0;
    for (Fade& fade : fades_) {
      if (may_have_changed(fade)) look_up(fade);
      const Mix mix = step(fade, speed, seconds);
      const Level from = mix.from;
      const Level to = mix.to;
      const bool goes_on = fade.draws > 0 && fade.target != no_level && from != to;
      const double extra = pinned(fade.draws * (cost(fade, from) + cost(fade, to) - cost(fade, fade.target)));
      const bool is_dropped = room < 0 && fade.is_leaving;
      if (!goes_on || (added + extra > room && !is_dropped)) {
        end(fade);
        continue;
      }
      if (is_dropped) {
        hold(fade, 0);
        saved += pinned(fade.draws * cost(fade, fade.target));
      } else {
        added += extra;
        hold(fade, AssetHolds::bit_of(from) | AssetHolds::bit_of(to));
        for_each_pass(fade, [&](std::size_t pass) LODKIT_INLINE_LAMBDA {
          const Fading item{fade.entity, fade.model, mix.from, mix.to, mix.weight};
          passes[pass].fading.push_back(item);
        });
      }
      fades_[kept] = fade;
      ++kept;
    }
    fades_.resize(kept);
    return added - saved;
  }

  [[nodiscard]] std::size_t bytes() const { return fades_.bytes(); }

 private:
  using Fading = typename SceneFrame<Entity>::Fading;

  static constexpr std::size_t masked_passes = 8 * sizeof(PassMask);

  struct Fade {
    CrossFade blend;
    SceneHandle handle;
    ModelId model;
    Entity entity{};
    Slot first_asset = 0;
    Places held = 0;

    // Copies, so that a frame need not visit the object unless it has changed.
    PassMask passes = 0;
    Slot open = none;
    std::uint32_t draws = 0;
    float opacity = 1;
    std::uint8_t lane = 0;
    Level target = no_level;
    bool is_leaving = false;
  };

  struct Mix {
    Level from;
    Level to;
    float weight;
  };

  [[nodiscard]] LODKIT_INLINE bool may_have_changed(const Fade& fade) const {
    if (fade.open == none) return true;
    const OpenChunk& open = visible_.opens[fade.open];
    return open.is_closing || has_bit(open.changed, fade.lane);
  }

  [[nodiscard]] bool is_orphan(const Fade& fade) const {
    if (!store_.handles.contains(fade.handle)) return true;
    const auto [chunk, lane] = store_.place_of(fade.handle.index);
    return !has_bit(store_.chunks[chunk].fading, lane);
  }

  LODKIT_INLINE void hold(Fade& fade, Places levels) {
    if (levels != fade.held) holds_.replace(fade.model, fade.held, levels);
    fade.held = levels;
  }

  LODKIT_OUTLINE void look_up(Fade& fade) const {
    const auto [index, lane] = store_.place_of(fade.handle.index);
    const Chunk<S, Entity>& chunk = store_.chunks[index];
    const ObjectSettings settings = store_.settings_of(chunk, lane);
    fade.open = visible_.find(index);
    fade.lane = static_cast<std::uint8_t>(lane);
    fade.target = chunk.shown[lane];
    fade.opacity = settings.opacity;
    fade.is_leaving = settings.is_leaving;
    fade.passes = 0;
    fade.draws = 0;
    for (std::size_t pass = 0; fade.open != none && pass < visible_.pass_count(); ++pass) {
      if (!has_bit(visible_.in_pass(pass, fade.open).in_frustum, lane)) continue;
      ++fade.draws;
      if (pass < masked_passes) fade.passes |= PassMask{1} << pass;
    }
  }

  LODKIT_INLINE void for_each_pass(const Fade& fade, const auto& visit) const {
    for (const unsigned pass : SetBits{fade.passes}) visit(pass);
    for (std::size_t pass = masked_passes; pass < visible_.pass_count(); ++pass) {
      if (has_bit(visible_.in_pass(pass, fade.open).in_frustum, fade.lane)) visit(pass);
    }
  }

  void end(Fade& fade) {
    hold(fade, 0);
    const Slot chunk = fade.open != none ? visible_.opens[fade.open].chunk : store_.place_of(fade.handle.index).chunk;
    store_.chunks[chunk].fading &= ~lane_bit(fade.lane);
    if (fade.open != none) visible_.add_work(fade.open).relisted |= lane_bit(fade.lane);
  }

  /// During a world's hand-over, the object has one level, and the other side of its fade is `hidden`.
  LODKIT_INLINE static Mix step(Fade& fade, float speed, float seconds) {
    CrossFade& blend = fade.blend;
    if (fade.opacity < 1) {
      blend = CrossFade(fade.target);
      return fade.is_leaving ? Mix{fade.target, hidden, 1 - fade.opacity} : Mix{hidden, fade.target, fade.opacity};
    }
    blend.advance(fade.target, speed, seconds);
    const Level to = blend.is_fading() ? blend.to() : fade.target;
    return {blend.from(), to, blend.weight(to)};
  }

  [[nodiscard]] LODKIT_INLINE double cost(const Fade& fade, Level level) const {
    return is_drawn(level) ? models_.assets[fade.first_asset + level].cost : 0;
  }

  ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  VisibleSet<S, Entity>& visible_;
  AssetHolds& holds_;
  Array<Fade> fades_;
};

}  // namespace lodkit::detail
