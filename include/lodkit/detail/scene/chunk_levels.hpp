#pragma once

#include "chunk_keys.hpp"
#include "open_chunk.hpp"

namespace lodkit::detail {

/// Gives each object of one chunk the level that `select` would, and says how far the eyes can go before any changes.
///
/// Where all have one policy, all are decided together and nothing is kept. Otherwise each keeps the band in which its
/// level holds, and is looked up again only when it leaves that.
template <class S, class Entity>
class ChunkLevels {
 public:
  ChunkLevels(const ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
              Chunk<S, Entity>& chunk, OpenChunk& open, ChunkBands& bands)
      : store_(store), models_(models), viewpoints_(viewpoints), chunk_(chunk), open_(open), bands_(bands) {}

  template <int Width>
  LODKIT_INLINE float run() {
    if (chunk_.placed == 0) return boundless;
    keys_.measure<Width>(chunk_, models_, viewpoints_);
    const EdgeList& edges = models_.edges_of(chunk_.first_model);
    const bool may_share = chunk_.has_one_policy && edges.is_whole;
    const bool remembers = edges.has_hysteresis && (!open_.is_new || chunk_.seen != 0);
    if (may_share && !remembers && chunk_.has_settings == 0) return decide_together<Width>(edges);
    return decide_by_bands<Width>();
  }

 private:
  template <int Width>
  LODKIT_INLINE static float least_of(const Floats<Width>& values) {
    float lanes[Width];
    store(lanes, values);
    LODKIT_UNROLL
    for (int half = Width / 2; half > 0; half /= 2) {
      LODKIT_UNROLL
      for (int lane = 0; lane < half; ++lane) lanes[lane] = lesser(lanes[lane], lanes[lane + half]);
    }
    return lanes[0];
  }

  /// The slack is to the plain edges, which hysteresis only moves further off.
  template <int Width>
  LODKIT_INLINE float decide_together(const EdgeList& edges) {
    using F = Floats<Width>;
    using Keys = Ints<Width>;
    constexpr unsigned depth = block_depth;
    Level levels[chunk_size];
    F least = boundless;
    for (unsigned first = 0; first < chunk_size; first += depth * Width) {
      Keys level[depth];
      F ratio[depth];
      F gap[depth];
      LODKIT_UNROLL
      for (unsigned row = 0; row < depth; ++row) {
        level[row] = Keys(edges.first_level);
        ratio[row] = ratio_of(load<Keys>(keys_.key + first + row * Width));
        gap[row] = F(first_huge_ratio) - ratio[row];
      }
      for (const EdgeList::Edge& edge : edges.all()) {
        LODKIT_UNROLL
        for (unsigned row = 0; row < depth; ++row) {
          const auto is_before = load<Keys>(keys_.key + first + row * Width) < Keys(edge.key);
          level[row] = pick(is_before, level[row], Keys(edge.level));
          gap[row] = lesser(gap[row], magnitude(ratio[row] - F(edge.ratio)));
        }
      }
      LODKIT_UNROLL
      for (unsigned row = 0; row < depth; ++row) {
        const F sure_gap = pinned(gap[row] * F(slack_below)) - pinned(ratio[row] * F(slack_above - 1));
        least = lesser(least, pinned(sure_gap * load<F>(keys_.unit + first + row * Width)));
        least = lesser(least, clearance(first + row * Width, ratio[row]));
      }
      if constexpr (Width == 1) {
        for (unsigned row = 0; row < depth; ++row) levels[first + row] = static_cast<Level>(level[row]);
      } else {
        store_bytes(levels + first, level);
      }
    }
    if (!open_.is_new) open_.changed |= differing_lanes(levels, chunk_.wanted) & chunk_.placed;
    std::memcpy(chunk_.wanted, levels, sizeof levels);
    open_.undecided = ~LaneMask{0};
    return least_of<Width>(least);
  }

  template <int Width>
  LODKIT_INLINE float decide_by_bands() {
    using Keys = Ints<Width>;
    LaneMask held = 0;
    for (unsigned lane = 0; lane < chunk_size && open_.undecided != ~LaneMask{0}; lane += Width) {
      const Keys key = load<Keys>(keys_.key + lane);
      held |=
          LaneMask{lane_bits(key < load<Keys>(bands_.high + lane)) & ~lane_bits(key < load<Keys>(bands_.low + lane))}
          << lane;
    }
    const LaneMask undecided = open_.undecided | ~held;
    if (undecided != 0) look_up(undecided);
    open_.undecided = 0;

    Floats<Width> least = boundless;
    for (unsigned lane = 0; lane < chunk_size; lane += Width) {
      const Floats<Width> ratio = ratio_of(load<Keys>(keys_.key + lane));
      least = lesser(least, slack_in_band(ratio, load<Keys>(bands_.low + lane), load<Keys>(bands_.high + lane),
                                          load<Floats<Width>>(keys_.unit + lane)));
      least = lesser(least, clearance(lane, ratio));
    }
    return least_of<Width>(least);
  }

  LODKIT_OUTLINE void look_up(LaneMask lanes) {
    const LaneMask remembered = open_.is_new ? chunk_.seen : ~LaneMask{0};
    LaneMask changed = 0;
    const auto give = [&](unsigned lane, const Run& run) LODKIT_INLINE_LAMBDA {
      bands_.low[lane] = run.hold_from;
      bands_.high[lane] = run.hold_until;
      changed |= LaneMask{run.level != chunk_.wanted[lane]} << lane;
      chunk_.wanted[lane] = run.level;
    };
    for (const unsigned lane : SetBits{lanes & chunk_.has_settings}) {
      const Level forced = store_.settings_of(chunk_, lane).forced;
      if (forced == no_level) continue;
      give(lane, {0, 0, 0, infinitely_far, forced});
      lanes &= ~lane_bit(lane);
    }
    for (const unsigned lane : SetBits{lanes & ~chunk_.placed}) give(lane, {0, 0, 0, infinitely_far, hidden});
    for (const unsigned lane : SetBits{lanes & chunk_.placed}) {
      const BandTable& table = models_.table_of(chunk_.model[lane]);
      const Level previous = has_bit(remembered, lane) ? chunk_.wanted[lane] : no_level;
      give(lane, table.finder().find(table.runs(), keys_.key[lane], previous));
    }
    open_.changed |= changed & chunk_.placed;
  }

  /// A ratio on screen jumps where an eye enters the object's bound. This is how far it is from that, at least.
  template <class F>
  [[nodiscard]] LODKIT_INLINE F clearance(unsigned lane, const F& ratio) const {
    const F distance = pinned(pinned(ratio * F(slack_below)) * load<F>(keys_.unit + lane));
    return distance - load<F>(keys_.radius + lane);
  }

  const ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  Chunk<S, Entity>& chunk_;
  OpenChunk& open_;
  ChunkBands& bands_;
  ChunkKeys keys_;
};

}  // namespace lodkit::detail
