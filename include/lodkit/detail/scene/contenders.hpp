#pragma once

#include "scene_ledger.hpp"

namespace lodkit::detail {

/// The open chunks with a seen object that the budget could lower. It lists their steps for the solver. Few steps lie
/// in the solver's window, and a test on the vector path finds which objects may have one.
template <class S, class Entity>
class Contenders {
 public:
  Contenders(const ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
             VisibleSet<S, Entity>& visible, const SceneLedger<S, Entity>& ledger, Allocator allocator)
      : store_(store),
        models_(models),
        viewpoints_(viewpoints),
        visible_(visible),
        ledger_(ledger),
        entries_(allocator) {}

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

  /// Calls `visit(Slot open)`.
  void for_each(const auto& visit) const {
    for (const Entry& entry : entries_) visit(entry.open);
  }

  /// The ledger is up to date.
  void update() {
    for (const Slot index : visible_.work) {
      OpenChunk& open = visible_.opens[index];
      const bool was_contender = open.is_contender;
      open.is_contender = !open.is_closing && open.has_steps != 0;
      if (was_contender || !open.is_contender) continue;
      entries_.emplace_back().open = index;
      open.regranted = ~LaneMask{0};
    }
    for (std::size_t index = entries_.size(); index-- > 0;) {
      if (visible_.opens[entries_[index].open].is_contender) continue;
      entries_[index] = entries_.back();
      entries_.pop_back();
    }
  }

  void list_steps(const BudgetWindow& window, Array<BudgetStep>& steps, VectorPath path) {
    run_on_lanes(path, ListSteps{*this, window, steps});
  }

  [[nodiscard]] std::size_t bytes() const { return entries_.bytes(); }

 private:
  /// A key that is worked out in float is within this of the true one.
  static constexpr Key key_tolerance = 8;

  /// Each object's CostLadder::Neighbours.
  struct alignas(cache_line) Entry {
    float held_factor[chunk_size]{};
    float next_factor[chunk_size]{};
    LaneMask has_held = 0;
    LaneMask has_next = 0;
    LaneMask is_extreme = 0;  ///< Float cannot hold a factor.
    Slot open = none;
  };

  struct ListSteps {
    Contenders& contenders;
    const BudgetWindow& window;
    Array<BudgetStep>& steps;

    template <int Width>
    LODKIT_INLINE void run() const {
      for (Entry& entry : contenders.entries_) contenders.template list_chunk<Width>(entry, window, steps);
    }
  };

  template <int Width>
  LODKIT_INLINE void list_chunk(Entry& entry, BudgetWindow window, Array<BudgetStep>& steps) {
    using F = Floats<Width>;
    using Keys = Ints<Width>;
    const OpenChunk& open = visible_.opens[entry.open];
    if ((open.regranted & open.has_steps) != 0) find_factors(entry);
    if (window.low == past_every_step && (entry.has_next & open.has_steps) == 0) return;
    ChunkKeys keys;
    keys.measure<Width>(store_.chunks[open.chunk], models_, viewpoints_);
    LaneMask is_early = 0;
    LaneMask may_gain = 0;
    for (unsigned lane = 0; lane < chunk_size; lane += Width) {
      const F squared_ratio = from_bits(ranked_key(load<Keys>(keys.key + lane)));
      const auto key_with = [&](const float* factors) LODKIT_INLINE_LAMBDA {
        return bits(lesser(squared_ratio * load<F>(factors + lane), F(largest_float)));
      };
      is_early |= LaneMask{lane_bits(key_with(entry.held_factor) < Keys(window.low - key_tolerance))} << lane;
      may_gain |= LaneMask{lane_bits(key_with(entry.next_factor) - Keys(key_tolerance) < Keys(window.high))} << lane;
    }
    const LaneMask needed = (entry.has_held & ~is_early) | (entry.has_next & may_gain) | entry.is_extreme;
    if ((needed & open.has_steps) != 0) list_objects(entry.open, needed & open.has_steps, keys, window, steps);
  }

  [[nodiscard]] LODKIT_INLINE Claimant claimant(Slot open, const Chunk<S, Entity>& chunk, unsigned lane,
                                                Key key) const {
    return {chunk.slot[lane],      chunk.wanted[lane],
            chunk.granted[lane],
            /*seen=*/true,         static_cast<double>(ledger_.draws_of(open, lane)),
            squared_ratio_of(key), order_factor_of(store_.settings_of(chunk, lane).importance)};
  }

  LODKIT_OUTLINE void find_factors(Entry& entry) {
    const auto is_ordinary = [](double factor) { return factor == 0 || (factor > 1e-30 && factor < 1e30); };
    OpenChunk& open = visible_.opens[entry.open];
    const Chunk<S, Entity>& chunk = store_.chunks[open.chunk];
    for (const unsigned lane : SetBits{open.regranted & open.has_steps}) {
      const auto found = models_.fulls[chunk.model[lane]].ladder.neighbours(claimant(entry.open, chunk, lane, 0));
      entry.held_factor[lane] = narrowed(found.held_factor);
      entry.next_factor[lane] = narrowed(found.next_factor);
      set_bit(entry.has_held, lane, found.has_held);
      set_bit(entry.has_next, lane, found.has_next);
      set_bit(entry.is_extreme, lane, !is_ordinary(found.held_factor) || !is_ordinary(found.next_factor));
    }
    open.regranted = 0;
  }

  LODKIT_OUTLINE void list_objects(Slot open, LaneMask lanes, const ChunkKeys& keys, const BudgetWindow& window,
                                   Array<BudgetStep>& steps) const {
    const Chunk<S, Entity>& chunk = store_.chunks[visible_.opens[open].chunk];
    for (const unsigned lane : SetBits{lanes})
      models_.fulls[chunk.model[lane]].ladder.list_steps(claimant(open, chunk, lane, keys.key[lane]), window, steps);
  }

  const ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  VisibleSet<S, Entity>& visible_;
  const SceneLedger<S, Entity>& ledger_;
  Array<Entry> entries_;
};

}  // namespace lodkit::detail
