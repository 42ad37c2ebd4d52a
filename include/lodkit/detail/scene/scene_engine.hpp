#pragma once

#include <optional>

#include "../../core/counters.hpp"
#include "../containers/owned.hpp"
#include "batching.hpp"
#include "feed_market.hpp"
#include "object_store.hpp"
#include "range_sweep.hpp"
#include "scene_budget.hpp"
#include "scene_fades.hpp"

namespace lodkit::detail {

/// A scene's parts, and its frame, which is worked out afresh:
///
///     edits -> store -> chunks in view -> objects in view -> wanted -> granted -> shown -> batches
///                  search           cull               select    budget     cache      fades, sort
///
/// Between frames it keeps only what a rule needs: each object's last levels and fade, and what is resident. The parts
/// refer to one another, so it never moves.
template <class S, class Entity>
class SceneEngine {
 public:
  SceneEngine(const SceneOptions& given, Allocator allocator)
      : memory(allocator),
        options(given),
        models({given.memory_limit, given.max_in_flight, given.retry_updates}, memory),
        cameras(memory),
        store(models, cameras, memory),
        streaming(models, memory),
        market(memory),
        incoming_(memory),
        fades_(models, cameras, store.settings, memory),
        sweep_(memory),
        passes_(memory) {
    arrays_.emplace(*this);
  }

  CountedMemory memory;
  SceneOptions options;
  ModelTable models;
  Cameras<S> cameras;  ///< Of the last frame.
  ObjectStore<S, Entity> store;
  Streaming streaming;
  FeedMarket market;
  SceneFrame<Entity> frame;
  Counters counters;
  double cost_before_fades = 0;   ///< If there is a limit.
  std::uint64_t clear_count = 0;  ///< For feeds, to notice that their objects are gone.

  static constexpr std::size_t max_objects = std::size_t{1} << 30;

  template <class Given>
  LODKIT_INLINE static Instance<Point<S>> own(const Instance<Given>& instance) {
    return {point_of(instance.center), static_cast<S>(instance.radius), instance.detail};
  }

  template <class Given>
  LODKIT_INLINE SceneHandle add(const Entity& entity, ModelId model, const Instance<Given>& instance) {
    if (!LODKIT_EXPECT(models.cache.knows(model), "unknown model id")) return {};
    if (!LODKIT_EXPECT(store.handles.size() < max_objects, "a scene holds at most 2^30 objects")) return {};
    ++models[model.index].object_count;
    return store.add(entity, model.index, own(instance));
  }

  [[nodiscard]] LODKIT_INLINE bool contains(SceneHandle handle) const { return store.handles.contains(handle); }

  LODKIT_INLINE bool remove(SceneHandle handle) {
    if (!contains(handle)) return false;
    drop_use_of(store.remove(handle.index));
    return true;
  }

  LODKIT_INLINE void drop_use_of(Slot model) {
    --models[model].object_count;
    if (models[model].object_count == 0) streaming.reconsider(model);
  }

  /// Has the next update work the frame out, even if nothing has changed.
  void unsettle() { is_settled_ = false; }

  /// The views are valid.
  template <class V>
  void update(std::span<const View<V>> views, const auto& passes, float seconds, const RunOptions& run) {
    incoming_.assign(views, passes);
    counters = {};
    const bool is_still = is_settled_ && !store.is_edited && incoming_.is_same_as(cameras);
    // Loads go on in a still scene, and only one that changes what is shown calls for a new frame.
    if (is_still && !update_cache(run)) {
      slider_.end_update();
      return report_loading();
    }

    give_back_memory();
    store.place_waiting(run.widest_path);
    find_chunks(run);
    cull_and_select(run);
    if (has_budget() || models.any_streamed) tally(run);
    if (has_budget()) arrays_->budget.solve(aim() - surcharge_, arrays_->tally, slider_);
    if (!is_still) update_cache(run);
    if (has_budget() || models.any_streamed) pay_for_stand_ins();
    frame.cost = fade(seconds);
    batch(run);
    bid_for_cost();
    report_loading();
    end_frame();
  }

  /// For an update that was refused.
  void drop_requests() {
    frame.cancels = {};
    frame.evictions = {};
    frame.loads = {};
  }

  void set_options(const SceneOptions& given) {
    is_settled_ = is_settled_ && given.cost_limit == options.cost_limit && given.fade_seconds == options.fade_seconds;
    if (given.cost_limit != options.cost_limit) slider_ = SliderHold();
    options = given;
  }

  /// For a model that is new, or has another policy.
  void note_model(Slot model) {
    streaming.add_model(model);
    streaming.reconsider(model);
    is_settled_ = false;
  }

  /// What the last frame drew for an object, and why. Each is `hidden` or `no_level` as in LastLevels.
  [[nodiscard]] LastLevels levels_of(const SceneObject<S>& object) const {
    LastLevels levels = object.last;
    if (!kept_granted_) levels.granted = levels.wanted;
    if (!kept_shown_) levels.shown = levels.granted;
    return levels;
  }

  /// The level that an object is drawn at, or else the one that it wants.
  [[nodiscard]] Level level_of(Slot slot) const {
    const SceneObject<S> object = store.object(slot);
    const LastLevels last = levels_of(object);
    if (is_drawn(last.shown)) return last.shown;
    const Level forced = store.settings_of(slot).forced;
    if (forced != no_level) return forced;
    const Key key = key_of(models[object.model].metric, cameras.views(), object.instance);
    return models.level_at(object.model, key, last.wanted);
  }

  /// Whether the last frame had an object in a pass. It has not been edited since.
  [[nodiscard]] bool is_in_pass(Slot slot, std::size_t pass) const {
    const Place place = store.placed.places[slot];
    const Visit<S>* const visit = store.is_in_chunk(place) ? arrays_->in_view.find(place.chunk) : nullptr;
    if (visit == nullptr) return false;
    bool is_in = false;
    arrays_->in_view.for_each_pass(*visit, [&](const PassChunk& in_pass) {
      is_in = is_in || (in_pass.pass == pass && has_bit(in_pass.lanes, place.lane));
    });
    return is_in;
  }

  /// The frame's own arrays go at the next update, since it is still being read.
  void shrink_to_fit() {
    store.shrink_to_fit();
    models.shrink_to_fit();
    streaming.shrink_to_fit();
    sweep_ = RangeSweep<S>(memory);
    Batcher<S, Entity> batcher = std::move(arrays_->batcher);
    arrays_.emplace(*this);
    arrays_->batcher = std::move(batcher);
    arrays_->batcher.keep_only_batches();
    is_oversized_ = true;
  }

 private:
  /// What the stages hand to one another. It can be made anew before any frame.
  struct Arrays {
    explicit Arrays(SceneEngine& engine)
        : search(engine.store.placed.trees, engine.store.placed.classes, engine.memory),
          in_view(engine.memory),
          tally(engine.models, engine.memory),
          budget(engine.models, in_view, engine.cameras, engine.memory),
          batcher(engine.memory) {}

    ChunkSearch<S> search;
    ChunksInView<S> in_view;
    MeshTally tally;
    SceneBudget<S> budget;
    Batcher<S, Entity> batcher;
  };

  /// Of the cost limit, kept from the budget so that its own changes can fade.
  static constexpr double fade_share = 0.04;

  [[nodiscard]] bool has_fades() const { return options.fade_seconds > 0; }
  [[nodiscard]] bool has_budget() const { return models.any_priced && is_finite(options.cost_limit); }
  [[nodiscard]] double aim() const { return options.cost_limit * (has_fades() ? 1 - fade_share : 1); }
  [[nodiscard]] LevelsOf<S> granted() const { return has_budget() ? &Chunk<S>::granted : &Chunk<S>::wanted; }

  /// The arrays are made anew once they have long been far larger than frames need.
  void give_back_memory() {
    constexpr std::uint64_t updates_a_review = 256;
    constexpr std::size_t spare_factor = 4;
    constexpr std::size_t few_chunks = 64;
    recent_peak_ = greater(recent_peak_, arrays_->in_view.pass_chunks.size());
    if (cameras.update % updates_a_review == 0) {
      const std::size_t room = arrays_->in_view.pass_chunks.capacity();
      is_oversized_ = is_oversized_ || room > spare_factor * greater(recent_peak_, few_chunks);
      recent_peak_ = 0;
    }
    if (!std::exchange(is_oversized_, false)) return;
    note_chunks_on_show();
    arrays_.emplace(*this);
    fades_.shrink_to_fit();
  }

  void note_chunks_on_show() {
    if (!has_fades()) return;
    for (const Visit<S>& visit : arrays_->in_view.visits) store.placed.entered.push_back(visit.index);
  }

  void find_chunks(const RunOptions& run) {
    ChunkStore<S, Entity>& placed = store.placed;
    ChunkSearch<S>& search = arrays_->search;
    ChunksInView<S>& in_view = arrays_->in_view;
    note_chunks_on_show();
    for (const Slot index : placed.entered) {
      if (has_fades() && placed.chunks.contains(index) && placed.chunks[index].is_on_show(cameras.update))
        search.keep_in_range(index);
    }
    placed.entered.clear();

    incoming_.prepare(cameras.update + 1);
    in_view.clear(placed.chunks.end());
    for (std::size_t pass = 0; pass < incoming_.passes.size(); ++pass) {
      for (const auto& found :
           search.search(incoming_, incoming_.planes[pass], incoming_.passes[pass].occludes, run.widest_path))
        in_view.add(placed.chunks[found.index], found.index, incoming_.passes[pass].coarser, found.planes,
                    found.margin);
      in_view.end_pass();
    }
    search.forget_kept();
  }

  void cull_and_select(const RunOptions& run) {
    constexpr std::size_t chunks_a_job = 512;
    const std::span<Visit<S>> visits = arrays_->in_view.visits;
    start_keeping_levels(visits);
    const std::size_t jobs = run.executor ? greater<std::size_t>(visits.size() / chunks_a_job, 1) : 1;
    run.executor.run(jobs, [&](std::size_t job) {
      const std::size_t first = visits.size() * job / jobs;
      const std::span<Visit<S>> own = visits.subspan(first, visits.size() * (job + 1) / jobs - first);
      detail::cull_and_select(own, arrays_->in_view, incoming_, store.last, models, run.widest_path);
    });
    std::swap(cameras, incoming_);
  }

  /// A chunk keeps `granted` and `shown` only while an option needs them. When one is turned on, they start from the
  /// last frame's levels.
  void start_keeping_levels(std::span<Visit<S>> visits) {
    const bool starts_granted = has_budget() && !kept_granted_;
    const bool starts_shown = has_fades() && !kept_shown_;
    for (const Visit<S>& visit : starts_granted || starts_shown ? visits : visits.first(0)) {
      Chunk<S>& chunk = *visit.chunk;
      if (!kept_granted_) std::memcpy(chunk.granted, chunk.wanted, sizeof chunk.granted);
      if (kept_shown_) continue;
      std::memcpy(chunk.shown, chunk.granted, sizeof chunk.shown);
      std::memcpy(chunk.shown_for, chunk.granted, sizeof chunk.shown_for);
    }
    kept_granted_ = has_budget();
    kept_shown_ = has_fades() || models.any_streamed;
  }

  void tally(const RunOptions& run) {
    Arrays& arrays = *arrays_;
    tally_objects(arrays.in_view, cameras, models, store.settings, has_budget(), run.widest_path, arrays.tally,
                  arrays.budget.claims);
    if (has_budget()) {
      arrays.budget.begin(arrays.tally);
    } else {
      arrays.tally.summarise();
    }
    if (!models.any_streamed) return;
    streaming.note_models_in_view(arrays.tally);
    sweep_.wake();
  }

  /// Returns whether any stand-in has changed.
  bool update_cache(const RunOptions& run) {
    if (!models.any_streamed) return false;
    sweep_.advance(store.placed.chunks, arrays_->search, cameras, models, store.settings, run.widest_path, streaming);
    const bool has_changed = streaming.update_cache(arrays_->tally);
    frame.cancels = models.cache.cancels();
    frame.evictions = models.cache.evictions();
    frame.loads = models.cache.loads();
    market.memory.clear();
    if (!market.shares().empty() && !cameras.views().empty() && models.cache.has_limit())
      streaming.bid(arrays_->tally, cameras.views()[0].lens.half_height(), market.memory);
    return has_changed;
  }

  /// Others step down to pay for stand-ins that are finer than was granted, and may need stand-ins themselves.
  void pay_for_stand_ins() {
    constexpr int most_attempts = 4;
    const double last_surcharge = surcharge_;
    arrays_->tally.find_ready_levels();
    add_up_shown();
    for (int attempt = 1; attempt <= most_attempts && has_budget(); ++attempt) {
      if (cost_before_fades <= options.cost_limit || surcharge_ == 0) break;
      arrays_->budget.solve(attempt < most_attempts ? aim() - attempt * surcharge_ : 0, arrays_->tally, slider_);
      add_up_shown();
    }
    arrays_->budget.has_regranted = has_budget() && (arrays_->budget.has_regranted || surcharge_ != last_surcharge);
  }

  void add_up_shown() {
    const MeshTally& tally = arrays_->tally;
    cost_before_fades = 0;
    surcharge_ = 0;
    missing_ = 0;
    tally.for_each_drawn([&](Slot model, Level level, const MeshTally::Entry& entry) {
      const Level shown = tally.stand_in(model, level);
      if (shown == no_level) {
        missing_ += entry.objects;
        return;
      }
      if (!has_budget()) return;
      const CostLadder& ladder = models[model].ladder;
      const double cost = pinned(ladder.cost(shown) * entry.draws);
      cost_before_fades += cost;
      surcharge_ += greater(cost - pinned(ladder.cost(level) * entry.draws), 0.0);
    });
  }

  /// Returns what the fading objects cost.
  double fade(float seconds) {
    const MeshTally& tally = arrays_->tally;
    if (has_budget()) arrays_->budget.end();
    fades_.advance(arrays_->in_view, granted(), tally, options.fade_seconds, seconds);
    if (has_budget()) fades_.fit_in(options.cost_limit - cost_before_fades);
    const double cost = fades_.list(arrays_->in_view, streaming);
    // The next frame may start a fade from any mesh on show.
    if (has_fades() && models.any_streamed) {
      tally.for_each_drawn([&](Slot model, Level level, const MeshTally::Entry& /*entry*/) {
        streaming.hold(model, tally.stand_in(model, level));
      });
    }
    streaming.settle_holds();
    return cost;
  }

  void batch(const RunOptions& run) {
    Batcher<S, Entity>& batcher = arrays_->batcher;
    const ChunksInView<S>& in_view = arrays_->in_view;
    batcher.begin(in_view);
    passes_.clear();
    for (std::size_t pass = 0; pass < cameras.passes.size(); ++pass) {
      const auto drawn_level = [&, coarser = cameras.passes[pass].coarser](Slot model, Level granted) {
        const Level shown = models.any_streamed ? arrays_->tally.stand_in(model, granted) : granted;
        return models.drawn_in_pass(model, shown, granted, coarser);
      };
      const std::size_t first = batcher.batches.size();
      batcher.add_pass(in_view.in_pass(pass), in_view, granted(), models, drawn_level, run);
      passes_.push_back({first, batcher.batches.size() - first, fades_.in_pass(pass)});
    }
    frame.batches_ = batcher.batches;
    frame.passes_ = passes_;
    for (const auto& batch : models.any_priced ? frame.batches_ : frame.batches_.first(0)) {
      const double cost = models[batch.model.index].ladder.cost(batch.level);
      frame.cost += pinned(cost * static_cast<double>(batch.entities.size()));
    }
  }

  void bid_for_cost() {
    market.is_cost_short = false;
    if (has_budget()) market.note_cost(arrays_->budget.charge().wanted + surcharge_, aim());
    if (!market.is_cost_short) return;
    market.cost.clear();
    market.cost.add_floor(arrays_->budget.charge().cheapest + surcharge_ - fades_.leaving_cost());
    arrays_->budget.bid(market.cost);
    market.cost.sum_up();
  }

  void report_loading() {
    frame.missing = missing_;
    bool is_loading = models.cache.table().in_flight() > 0;
    for (FeedShare* share : market.shares()) {
      frame.missing += share->holes;
      is_loading = is_loading || share->is_loading;
      share->cost_to_come = share->cost_still_to_come;
    }
    frame.is_loaded = frame.missing == 0 && !is_loading;
  }

  void end_frame() {
    frame.excess = greater(frame.cost - options.cost_limit, 0.0);
    store.last.recalls_hidden = has_fades() || models.any_hysteresis;
    const Key ceiling = slider_.ceiling();
    slider_.end_update();
    const bool may_regrant = arrays_->budget.has_regranted || slider_.is_counting() || slider_.ceiling() != ceiling;
    is_settled_ = fades_.empty() && !(has_budget() && may_regrant);
    counters.examined = arrays_->in_view.visits.size() * chunk_size;
    for (const Visit<S>& visit : arrays_->in_view.visits) counters.decided += count_bits(visit.finer);
  }

  Cameras<S> incoming_;  ///< Of the frame under way, until its objects have been selected.
  SceneFades<S, Entity> fades_;
  RangeSweep<S> sweep_;
  SliderHold slider_;
  std::optional<Arrays> arrays_;
  Array<typename SceneFrame<Entity>::Lists> passes_;

  std::size_t missing_ = 0;  ///< Objects.
  double surcharge_ = 0;     ///< What stand-ins cost beyond the levels that were granted.
  bool is_settled_ = false;  ///< Whether the same inputs would give the last frame again.
  bool kept_granted_ = false;
  bool kept_shown_ = false;
  bool is_oversized_ = false;
  std::size_t recent_peak_ = 0;
};

}  // namespace lodkit::detail
