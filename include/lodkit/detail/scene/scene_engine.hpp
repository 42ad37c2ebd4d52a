#pragma once

#include <optional>

#include "../../core/counters.hpp"
#include "frame_arrays.hpp"
#include "range_sweep.hpp"
#include "scene_editor.hpp"
#include "scene_fades.hpp"
#include "shared_limits.hpp"

namespace lodkit::detail {

/// Runs the stages of a scene's frame, which is worked out afresh:
///
///     edits -> store -> chunks in view -> objects in view -> wanted -> granted -> shown -> batches
///                  search           cull               select    budget     cache      fades, sort
///
/// Between frames it keeps only what a rule needs: each object's last levels and fade, and what is resident.
template <class S, class Entity>
class SceneEngine {
 public:
  explicit SceneEngine(Allocator allocator)
      : models(allocator),
        cameras(allocator),
        store(models, cameras, allocator),
        streaming(models, allocator),
        editor(store, models, streaming),
        limits(allocator),
        incoming_(allocator),
        fades_(models, cameras, store.settings, allocator),
        sweep_(allocator),
        passes_(allocator) {
    renew_arrays();
  }

  SceneOptions options;
  ModelTable models;
  Cameras<S> cameras;  ///< Of the last frame.
  ObjectStore<S, Entity> store;
  Streaming streaming;
  SceneEditor<S, Entity> editor;
  SharedLimits limits;
  SceneFrame<Entity> frame;
  Counters counters;
  ShownTotals shown;  ///< Of the last frame. It has costs only if there is a limit.

  /// The views are valid.
  template <class V>
  void update(std::span<const View<V>> views, const auto& passes, float seconds, const RunOptions& run) {
    incoming_.assign(views, passes);
    counters = {};
    const bool is_still = is_settled_ && !store.is_edited && incoming_.is_same_as(cameras);
    // Loads go on in a still scene, and only one that changes what is shown calls for a new frame.
    if (is_still && !update_cache(run)) {
      hysteresis_.end_update();
      return report_loading();
    }

    give_back_memory();
    store.place_waiting(run.widest_path);
    find_chunks(run);
    cull_and_select(run);
    if (has_budget() || models.any_streamed) tally(run);
    if (has_budget()) arrays_->budget.solve(aim() - shown.surcharge, arrays_->tally, hysteresis_);
    if (!is_still) update_cache(run);
    if (has_budget() || models.any_streamed) find_stand_ins();
    frame.cost = fade(seconds);
    batch(run);
    publish_cost_demand();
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
    if (given.cost_limit != options.cost_limit) hysteresis_ = BudgetHysteresis();
    models.cache.set_options({given.memory_limit, given.max_in_flight, given.retry_updates});
    options = given;
  }

  /// For a model that is new, or has another policy.
  void note_model(Slot model) {
    streaming.add_model(model);
    streaming.reconsider(model);
    editor.mark_edited();
  }

  /// What the last frame drew for an object, and why. Each is `hidden` or `no_level` as in LastLevels.
  [[nodiscard]] LastLevels levels_of(const SceneObject<S>& object) const { return kept_.filled(object.last); }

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
    return arrays_->in_view.is_in_pass(store.placed.places[slot], pass);
  }

  /// The frame's own arrays go at the next update, since it is still being read.
  void shrink_to_fit() {
    store.shrink_to_fit();
    models.shrink_to_fit();
    streaming.shrink_to_fit();
    sweep_ = RangeSweep<S>(passes_.allocator());
    Batcher<S, Entity> batcher = std::move(arrays_->batcher);
    renew_arrays();
    arrays_->batcher = std::move(batcher);
    arrays_->batcher.keep_only_batches();
    oversize_.force();
  }

  [[nodiscard]] Result<> validate() const {
    std::size_t counted = 0;
    for (Slot model = 0; model < models.end(); ++model) counted += models[model].object_count;
    if (counted != store.handles.size()) return Error{ErrorCode::broken_invariant, "the models' counts of objects"};
    return first_error({store.validate(), models.cache.validate()});
  }

 private:
  /// Of the cost limit, kept from the budget so that its own changes can fade.
  static constexpr double fade_share = 0.04;

  [[nodiscard]] bool has_fades() const { return options.fade_seconds > 0; }
  [[nodiscard]] bool has_budget() const { return models.any_priced && is_finite(options.cost_limit); }
  [[nodiscard]] double aim() const { return options.cost_limit * (has_fades() ? 1 - fade_share : 1); }
  [[nodiscard]] LevelsOf<S> granted() const { return has_budget() ? &Chunk<S>::granted : &Chunk<S>::wanted; }

  void renew_arrays() { arrays_.emplace(store.placed, models, cameras, passes_.allocator()); }

  void give_back_memory() {
    if (!oversize_.is_oversized(cameras.update, arrays_->in_view.pass_chunks)) return;
    note_chunks_on_show();
    renew_arrays();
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
    // Does an option that was off need the last frame's levels?
    if ((has_budget() && !kept_.granted) || (has_fades() && !kept_.shown)) {
      for (const Visit<S>& visit : visits) kept_.fill(*visit.chunk);
    }
    kept_ = {.granted = has_budget(), .shown = has_fades() || models.any_streamed};
    const std::size_t jobs = run.executor ? greater<std::size_t>(visits.size() / chunks_a_job, 1) : 1;
    run.executor.run(jobs, [&](std::size_t job) {
      const std::size_t first = visits.size() * job / jobs;
      const std::span<Visit<S>> own = visits.subspan(first, visits.size() * (job + 1) / jobs - first);
      detail::cull_and_select(own, arrays_->in_view, incoming_, store.last, models, run.widest_path);
    });
    std::swap(cameras, incoming_);
  }

  void tally(const RunOptions& run) {
    FrameArrays<S, Entity>& arrays = *arrays_;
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
    counters.changes = frame.cancels.size() + frame.evictions.size() + frame.loads.size();
    limits.memory.clear();
    if (!limits.feeds().empty() && !cameras.views().empty() && models.cache.has_limit())
      streaming.add_demand(arrays_->tally, cameras.views()[0].lens.half_height(), limits.memory);
    return has_changed;
  }

  void find_stand_ins() {
    MeshTally& tally = arrays_->tally;
    tally.find_ready_levels();
    shown = has_budget()
                ? arrays_->budget.pay_for_stand_ins(options.cost_limit, aim(), shown.surcharge, tally, hysteresis_)
                : tally.add_up_shown(/*with_costs=*/false);
  }

  /// Returns what the fading objects cost.
  double fade(float seconds) {
    const MeshTally& tally = arrays_->tally;
    if (has_budget()) arrays_->budget.end();
    fades_.advance(arrays_->in_view, granted(), tally, options.fade_seconds, seconds);
    if (has_budget()) fades_.fit_in(options.cost_limit - shown.cost);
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
        const Level resident = models.any_streamed ? arrays_->tally.stand_in(model, granted) : granted;
        return models.drawn_in_pass(model, resident, granted, coarser);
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

  void publish_cost_demand() {
    limits.is_cost_short = false;
    if (has_budget()) limits.note_cost(arrays_->budget.charge().wanted + shown.surcharge, aim());
    if (!limits.is_cost_short) return;
    limits.cost.clear();
    limits.cost.add_floor(arrays_->budget.charge().cheapest + shown.surcharge - fades_.leaving_cost());
    arrays_->budget.add_demand(limits.cost);
    limits.cost.sum_up();
  }

  void report_loading() {
    frame.missing = shown.missing;
    bool is_loading = models.cache.table().in_flight() > 0;
    for (FeedReport* report : limits.feeds()) {
      frame.missing += report->holes;
      is_loading = is_loading || report->is_loading;
      report->cost_to_come = report->cost_still_to_come;
    }
    frame.is_loaded = frame.missing == 0 && !is_loading;
  }

  void end_frame() {
    frame.excess = greater(frame.cost - options.cost_limit, 0.0);
    store.last.recalls_hidden = has_fades() || models.any_hysteresis;
    const Key ceiling = hysteresis_.ceiling();
    hysteresis_.end_update();
    // Could the budget grant other levels next time, with no other change?
    const bool may_regrant =
        arrays_->budget.has_regranted || hysteresis_.is_counting() || hysteresis_.ceiling() != ceiling;
    is_settled_ = fades_.empty() && !(has_budget() && may_regrant);
    counters.examined = arrays_->in_view.visits.size() * chunk_size;
    for (const Visit<S>& visit : arrays_->in_view.visits) counters.decided += count_bits(visit.finer);
  }

  Cameras<S> incoming_;  ///< Of the frame under way, until its objects have been selected.
  SceneFades<S, Entity> fades_;
  RangeSweep<S> sweep_;
  BudgetHysteresis hysteresis_;
  std::optional<FrameArrays<S, Entity>> arrays_;
  Array<typename SceneFrame<Entity>::Lists> passes_;
  KeptLevels kept_;
  OversizeCheck oversize_;
  bool is_settled_ = false;  ///< Whether the same inputs would give the last frame again.
};

}  // namespace lodkit::detail
