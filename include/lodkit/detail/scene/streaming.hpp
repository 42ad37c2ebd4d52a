#pragma once

#include "tally.hpp"

namespace lodkit::detail {

/// Tells the asset cache what a scene wants: the meshes that are drawn, and something to show for each model that is in
/// range, so that turning round leaves no hole. It also holds the meshes that a fade may need.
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
    states_[model].sightings = 0;
    states_[model].to_hold = 0;
    settle_holds(model);
  }

  /// For a model whose last object has gone, or whose policy has changed.
  void reconsider(Slot model) {
    if (!models_[model].is_streamed) return;
    if (models_[model].object_count == 0) states_[model].sightings = 0;
    stale_.mark(states_[model], model);
  }

  /// The sweep has found an object of this model in range.
  LODKIT_INLINE void note_nearby(Slot model) {
    State& state = states_[model];
    if ((state.sightings & this_sweep) != 0) return;
    if (state.sightings == 0) stale_.mark(state, model);
    state.sightings |= this_sweep;
    if (!std::exchange(state.is_nearby, true)) nearby_.push_back(model);
  }

  void end_sweep() {
    nearby_.erase_if([&](Slot model) {
      State& state = states_[model];
      state.sightings = static_cast<std::uint8_t>(state.sightings << 1 & recent_sweeps);
      state.is_nearby = state.sightings != 0;
      if (!state.is_nearby) stale_.mark(state, model);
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
    models_.cache.update([&](Slot /*asset*/) { has_changed = true; });
    return has_changed;
  }

  /// Keeps a resident mesh from the next `settle_holds` until the one after.
  LODKIT_INLINE void hold(Slot model, Level level) {
    if (!is_drawn(level) || !models_[model].is_streamed) return;
    State& state = states_[model];
    state.to_hold |= bit_at(level);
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
  struct State {
    Places held = 0;  ///< By level, as is `to_hold`.
    Places to_hold = 0;
    std::uint8_t sightings = 0;  ///< A bit for each recent sweep that found it.
    // Whether it is in each list.
    bool is_nearby = false;
    bool is_holder = false;
    bool dirty = false;
  };

  /// A sweep can miss an object that changes chunks meanwhile, so a model is wanted until two have missed it.
  static constexpr std::uint8_t this_sweep = 0b001;
  static constexpr std::uint8_t recent_sweeps = 0b111;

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
    const Places cover = states_[model].sightings != 0 ? bit_at(cached.smallest) : 0;
    const Places wanted = table.places_of(model, tally.drawn_levels(model)) | cover;
    const bool can_wait = wanted == cached.wanted && (wanted & ~cached.in_memory) == 0;
    if (can_wait && (model + turn_) % updates_a_turn != 0) return false;

    for (const unsigned place : SetBits{wanted | cached.wanted}) {
      const Asset& asset = table.assets[cached.first + place];
      const auto size = static_cast<std::int64_t>(tally.size_of(model, asset.level));
      const float urgency = static_cast<float>(size) * MeshTally::size_unit;
      if (has_bit(wanted ^ cached.wanted, place) || magnitude(urgency - asset.urgency) > urgency_tolerance * urgency)
        cache.set_demand(cached.first + place, {.wanted = has_bit(wanted, place), .urgency = urgency});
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

/// Looks at the chunks that are in range, a share of them on each update, to find the models that they would draw.
template <class S>
class RangeSweep {
 public:
  explicit RangeSweep(Allocator allocator) : chunks_(allocator) {}

  /// For an update in which something changed.
  void wake() { sweeps_to_rest_ = sweeps_after_change; }

  void advance(const auto& chunks, ChunkSearch<S>& search, const Cameras<S>& cameras, const ModelTable& models,
               std::span<const ObjectSettings> settings, VectorPath path, Streaming& streaming) {
    if (sweeps_to_rest_ == 0) return;
    if (chunks_.empty()) {
      for (const auto& found : search.search(cameras, LaneFrustum(Frustum(), {}), path)) chunks_.push_back(found.index);
      share_ = greater(chunks_.size() / longest_sweep + 1, least_share);
    }
    for (std::size_t count = lesser(share_, chunks_.size()); count > 0; --count) {
      const Slot index = chunks_.back();
      chunks_.pop_back();
      if (!chunks_.empty() && chunks.contains(chunks_.back())) chunks[chunks_.back()].prefetch_for_selection();
      if (chunks.contains(index)) look_at(chunks[index], cameras, models, settings, streaming);
    }
    if (!chunks_.empty()) return;
    streaming.end_sweep();
    --sweeps_to_rest_;
  }

 private:
  /// In updates. An object that one sweep just misses is found by the next, within 60.
  static constexpr std::size_t longest_sweep = 28;
  static constexpr std::size_t least_share = 8;
  static constexpr int sweeps_after_change = 4;  ///< The one under way, and as many as are remembered.

  static void look_at(const Chunk<S>& chunk, const Cameras<S>& cameras, const ModelTable& models,
                      std::span<const ObjectSettings> settings, Streaming& streaming) {
    Level levels[chunk_size];
    const Selected selected =
        select_levels<narrow_width>(chunk, chunk.used, /*remembered=*/0, models, cameras.views(), settings, levels);
    for (const unsigned lane : SetBits{selected.drawn}) streaming.note_nearby(chunk.model[lane]);
  }

  Array<Slot> chunks_;  ///< That this sweep has yet to look at.
  std::size_t share_ = 0;
  int sweeps_to_rest_ = 0;
};

}  // namespace lodkit::detail
