#pragma once

#include <algorithm>

#include "../budget/budget_step.hpp"
#include "mesh_tally.hpp"

namespace lodkit::detail {

/// Tells the asset cache what a scene wants: the meshes that are drawn, something to show for each model that is in
/// range, so that turning round leaves no hole, and in spare room the levels of what is out of view. It also holds the
/// meshes that a fade may need.
class Streaming {
 public:
  Streaming(ModelTable& models, Allocator allocator)
      : models_(models),
        states_(allocator),
        in_view_(allocator),
        nearby_(allocator),
        stale_(allocator),
        holders_(allocator) {}

  void add_model(Slot model) { states_.make_room_for(model); }

  /// Before the model is removed. It stays in the lists until they next pass over it.
  void remove_model(Slot model) {
    states_[model].forget_sweeps();
    states_[model].to_hold = 0;
    settle_holds(model);
  }

  /// For a model whose last object has gone, or whose policy has changed.
  void reconsider(Slot model) {
    if (!models_[model].is_streamed) return;
    std::fill_n(states_[model].unseen, remembered_sweeps, 0);
    if (models_[model].object_count == 0) states_[model].forget_sweeps();
    stale_.mark(states_[model], model);
  }

  /// The sweep has found an object of this model in range. `unseen` has the bit of its level if it is in no pass.
  LODKIT_INLINE void note_nearby(Slot model, LevelSet unseen) {
    State& state = states_[model];
    // Has this sweep already found the same?
    if ((state.sightings & this_sweep) != 0 && (unseen & ~state.unseen[0]) == 0) return;
    if (state.sightings == 0 || (unseen & ~state.unseen_lately()) != 0) stale_.mark(state, model);
    state.sightings |= this_sweep;
    state.unseen[0] |= unseen;
    if (!std::exchange(state.is_nearby, true)) nearby_.push_back(model);
  }

  void end_sweep() {
    nearby_.erase_if([&](Slot model) {
      State& state = states_[model];
      const LevelSet before = state.unseen_lately();
      std::copy_backward(state.unseen, state.unseen + remembered_sweeps - 1, state.unseen + remembered_sweeps);
      state.unseen[0] = 0;
      state.sightings = static_cast<std::uint8_t>(state.sightings << 1 & ((1 << remembered_sweeps) - 1));
      state.is_nearby = state.sightings != 0;
      if (!state.is_nearby || state.unseen_lately() != before) stale_.mark(state, model);
      return !state.is_nearby;
    });
  }

  /// For a frame with a new tally.
  void note_models_in_view(const MeshTally& tally) {
    for (const Slot model : in_view_) stale_.mark(states_[model], model);
    in_view_.assign(tally.models);
    for (const Slot model : in_view_) stale_.mark(states_[model], model);
  }

  /// Returns whether anything that is wanted has another stand-in.
  bool update_cache(const MeshTally& tally) {
    ++turn_;
    stale_.keep_if([&](Slot model) -> State& { return states_[model]; },
                   [&](Slot model) { return !state_demand(model, tally); });
    bool has_changed = false;
    models_.cache.update([&](AssetIndex /*asset*/) { has_changed = true; });
    return has_changed;
  }

  /// See SharedLimits::memory. `half_height` is of the lens that sizes were measured through.
  void add_demand(const MeshTally& tally, float half_height, DemandHistogram& demand) const {
    const AssetTable& table = models_.cache.table();
    const auto add_for = [&](Slot model) {
      if (!models_[model].is_streamed) return;
      const Model& cached = table.models[model];
      for (const unsigned place : SetBits{cached.wanted | (cached.wanted != 0 ? bit_at(cached.smallest) : 0)}) {
        const Asset& asset = table[cached.asset_at(place)];
        const auto bytes = static_cast<double>(asset.bytes);
        if (place != cached.smallest) {
          const auto size = static_cast<float>(static_cast<std::int64_t>(tally.size_of(model, asset.level)));
          demand.add(1 + 1 / greater(pinned(size * MeshTally::size_unit * half_height), MeshTally::size_unit), bytes);
        } else if (asset.pins == 0 && cached.smallest_rank == 0) {
          demand.add_floor(bytes);
        }
      }
    };
    for (const Slot model : nearby_) add_for(model);
    for (const Slot model : in_view_) {
      if (!states_[model].is_nearby) add_for(model);
    }
  }

  /// Keeps one or two resident meshes from the next `settle_holds` until the one after. Other levels are passed over.
  LODKIT_INLINE void hold(Slot model, Level level, Level other = hidden) {
    if (!models_[model].is_streamed) return;
    State& state = states_[model];
    // The bit of each level that is drawn. Any other shifts a 0, so there is no branch.
    state.to_hold |= LevelSet{is_drawn(level)} << level % max_levels | LevelSet{is_drawn(other)} << other % max_levels;
    if (!std::exchange(state.is_holder, true)) holders_.push_back(model);
  }

  void settle_holds() {
    holders_.erase_if([&](Slot model) {
      settle_holds(model);
      states_[model].is_holder = states_[model].held != 0;
      return !states_[model].is_holder;
    });
  }

  /// Call it after the model table's.
  void shrink_to_fit() {
    const Slot end = models_.end();
    for (Array<Slot>* list : {&in_view_, &nearby_, &holders_}) {
      list->erase_if([&](Slot model) { return model >= end; });
      list->shrink_to_fit();
    }
    stale_.shrink_to(end);
    states_.shrink(end);
  }

 private:
  /// A sweep can miss an object that changes chunks meanwhile, so what it found is wanted until two have missed it.
  static constexpr int remembered_sweeps = 3;
  static constexpr std::uint8_t this_sweep = 1;

  /// Each set has a bit for each level.
  struct State {
    LevelSet held = 0;
    LevelSet to_hold = 0;
    LevelSet unseen[remembered_sweeps]{};  ///< What objects in no pass would draw, by each recent sweep.
    std::uint8_t sightings = 0;            ///< A bit for each recent sweep that found it.
    // Whether it is in each list.
    bool is_nearby = false;
    bool is_holder = false;
    bool dirty = false;

    [[nodiscard]] LevelSet unseen_lately() const { return unseen[0] | unseen[1] | unseen[2]; }

    void forget_sweeps() {
      std::fill_n(unseen, remembered_sweeps, 0);
      sightings = 0;
    }
  };

  /// A smaller change in an urgency is not worth a new plan. With the plan's own margin it stays below a factor of 2.
  static constexpr float urgency_tolerance = 0.02f;

  /// Unless a load may depend on them, a model's urgencies are restated on one update in this many.
  static constexpr Slot updates_a_turn = 8;

  /// Returns false if it can wait for its turn.
  LODKIT_INLINE bool state_demand(Slot model, const MeshTally& tally) {
    if (!models_[model].is_streamed) return true;
    AssetCache& cache = models_.cache;
    const AssetTable& table = cache.table();
    const Model& cached = table.models[model];
    const Places base = states_[model].sightings != 0 ? bit_at(cached.smallest) : 0;
    const Places wanted = table.places_of(model, tally.drawn_levels(model)) | base;
    const Places prefetched = table.places_of(model, states_[model].unseen_lately());
    const Places changed = (wanted ^ cached.wanted) | (prefetched ^ cached.prefetched);
    // Is the same wanted as before, and all of it in memory, so that only urgencies differ?
    const bool can_wait = changed == 0 && (wanted & ~cached.in_memory) == 0;
    if (can_wait && (model + turn_) % updates_a_turn != 0) return false;

    for (const unsigned place : SetBits{wanted | changed}) {
      const Asset& asset = table[cached.asset_at(place)];
      const auto size = static_cast<std::int64_t>(tally.size_of(model, asset.level));
      const float urgency = static_cast<float>(size) * MeshTally::size_unit;
      if (has_bit(changed, place) || magnitude(urgency - asset.urgency) > urgency_tolerance * urgency)
        cache.set_demand(cached.asset_at(place), {has_bit(wanted, place), has_bit(prefetched, place), urgency});
    }
    return true;
  }

  void settle_holds(Slot model) {
    State& state = states_[model];
    const auto asset_of = [&](unsigned level) { return models_.cache.table().find(model, static_cast<Level>(level)); };
    for (const unsigned level : SetBits{state.to_hold & ~state.held}) {
      if (!models_.cache.hold(asset_of(level))) state.to_hold &= ~bit_at(level);
    }
    for (const unsigned level : SetBits{state.held & ~state.to_hold}) models_.cache.release(asset_of(level));
    state.held = std::exchange(state.to_hold, 0);
  }

  ModelTable& models_;
  PagedArray<State, small_page_bits> states_;  ///< By model.
  Array<Slot> in_view_;
  Array<Slot> nearby_;
  DirtyList<> stale_;  ///< The models whose demand may have changed.
  Array<Slot> holders_;
  Slot turn_ = 0;
};

}  // namespace lodkit::detail
