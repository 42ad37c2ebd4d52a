#pragma once

#include <optional>

#include "../../core/counters.hpp"
#include "../admission/admission.hpp"
#include "cut_budget.hpp"
#include "fed_objects.hpp"
#include "scene_port.hpp"

namespace lodkit::detail {

/// A feed's parts, and its frame:
///
///     the hierarchy says what it wants -> memory -> cost -> the hierarchy says what it shows -> the scene's objects
///                              Admission     CutBudget                                   FedObjects
///
/// So a mesh that is resident is ready on the update that first wants it.
class FeedEngine {
 public:
  explicit FeedEngine(Allocator allocator)
      : uses(allocator),
        objects(uses, allocator),
        admission_(std::in_place, allocator),
        budget_(uses, allocator),
        frusta_(allocator) {}
  FeedEngine(const FeedEngine&) = delete;
  FeedEngine& operator=(const FeedEngine&) = delete;
  ~FeedEngine() { leave_scene(); }

  ModelUses uses;
  FedObjects objects;
  Counters counters;

  /// The views are valid. Returns the hierarchy's delta.
  template <class S, class Drawn, class V>
  auto prepare(auto& hierarchy, SceneEngine<S, Drawn>& engine, std::span<const View<V>> views, const auto& passes,
               float seconds, const auto& item_of, const RunOptions& options) {
    const ScenePort scene(engine);
    auto nodes = nodes_of(hierarchy);
    const bool is_first_update = nodes.deltas().commit_count() == 0;
    const bool starts_again = join(engine, nodes);
    // Has this feed seen every update of the hierarchy, so that a delta says all that has changed?
    const bool is_in_step = is_first_update || (!starts_again && nodes.deltas().commit_count() == seen_updates_);
    const Client<decltype(scene), decltype(item_of)> client{{uses}, scene, item_of, objects};

    frusta_.clear();
    for_each_pass_of(passes, [&](const Pass& pass) { frusta_.push_back(pass.frustum); });
    nodes.decide(views, frusta_, options);
    admission_->admit(nodes, scene.cache, client, find_other_demand(scene));
    admission_->report_arrivals(nodes, scene.cache);
    budget_.run(nodes, is_in_step, scene, item_of, report_);
    const auto delta = nodes.commit(options);

    if (is_in_step) {
      objects.apply(delta, scene, item_of);
    } else {
      objects.catch_up(hierarchy.visible(), /*is_sudden=*/starts_again, nodes, scene, item_of);
    }
    objects.advance(scene.share_of_fade(seconds), nodes, scene);
    admission_->note_shown(nodes, scene.cache, client);
    budget_.note_shown(nodes, report_);
    fill_report(nodes, scene, item_of);
    uses.end_frame();
    seen_updates_ = nodes.deltas().commit_count();
    counters = {nodes.distances_measured, admission_->decided(), delta.hidden.size() + delta.shown.size()};
    return delta;
  }

  void clear(auto& hierarchy) {
    auto nodes = nodes_of(hierarchy);
    if (admission_->drives(nodes)) nodes.take_back();
    leave_scene();
    uses.end_frame();
    restarts_ = 0;
  }

  [[nodiscard]] Result<> validate() const {
    return first_error({admission_->validate(), objects.validate(), budget_.validate()});
  }

 private:
  /// Starting again this often in a row is a mistake, and not a new level being loaded.
  static constexpr int most_restarts = 4;

  /// The scene's own objects ask for the finer levels, so a candidate needs nothing but its base mesh.
  struct CandidateUses {
    ModelUses& uses;

    void add(Slot /*candidate*/, PlacementId /*id*/, ModelId model) const { uses.add(model); }
    void want_base(Slot /*candidate*/, ModelId /*model*/, float /*distance*/) const {}
    void evict(Slot /*candidate*/) const {}
    void remove(Slot /*candidate*/, ModelId model) const { uses.drop(model); }
  };

  template <class Port, class ItemOf>
  struct Client : CandidateUses {
    Port scene;
    ItemOf item_of;
    const FedObjects& objects;

    [[nodiscard]] CandidateInfo describe(const auto& entity) const {
      const auto item = item_of(entity);
      if (!LODKIT_EXPECT(scene.has_sizes(item.model), "an entity whose mesh is missing needs a model with sizes"))
        return {};
      const float radius = narrowed(magnitude(double{item.instance.radius}));
      return {item.model, is_positive(radius) ? radius : 1};
    }
    [[nodiscard]] bool is_fading(PlacementId id) const { return objects.is_fading(id); }
  };

  /// Returns whether it has had to start again, since the scene or the hierarchy is not the last one.
  template <class S, class Drawn>
  bool join(SceneEngine<S, Drawn>& engine, const auto& nodes) {
    const ScenePort scene(engine);
    const bool is_same_scene = report_.limits == &scene.limits;
    const bool is_same_pair = is_same_scene && admission_->drives(nodes);
    restarts_ = is_same_pair ? 0 : restarts_ + 1;
    if (!LODKIT_EXPECT(restarts_ <= most_restarts,
                       "a feed joins one hierarchy to one scene, and a hierarchy has one feed"))
      restarts_ = 0;
    if (!is_same_pair) {
      leave_scene();
      // Its models belong to the last scene, and mean nothing in this one.
      if (!is_same_scene) uses = ModelUses(frusta_.allocator());
      scene.limits.join(report_);
      scene.editor.mark_edited();
      scene_ = &engine;
      release_ = [](FeedEngine& feed) { feed.release(ScenePort(*static_cast<SceneEngine<S, Drawn>*>(feed.scene_))); };
    }
    const bool was_cleared = std::exchange(seen_clears_, scene.editor.clear_count()) != scene.editor.clear_count();
    if (was_cleared) objects.clear(scene);
    return !is_same_pair || was_cleared;
  }

  /// If the scene has gone, so has all that was held in it.
  void leave_scene() {
    if (report_.limits != nullptr) return release_(*this);
    const Allocator allocator = frusta_.allocator();
    admission_.emplace(allocator, admission_->last_mark());
    objects = FedObjects(uses, allocator);
    budget_ = CutBudget(uses, allocator);
    uses = ModelUses(allocator);
    report_ = {};
  }

  void release(const auto& scene) {
    objects.clear(scene);
    admission_->clear(scene.cache, CandidateUses{uses});
    budget_.clear();
    scene.limits.leave(report_);
  }

  /// What the scene's objects and the other feeds ask of its memory.
  const OtherDemand& find_other_demand(const auto& scene) {
    if (!scene.cache.has_limit()) return others_ = {};
    others_.all = scene.limits.memory;
    others_.unpinned = scene.limits.memory;
    others_.unpinned.sum_up();
    others_.needed_bytes = others_.unpinned.total();
    for (const FeedReport* other : scene.limits.feeds()) {
      if (other == &report_) continue;
      others_.all.add(other->memory);
      others_.needed_bytes += static_cast<double>(other->needed_bytes);
    }
    others_.all.sum_up();
    return others_;
  }

  void fill_report(const auto& nodes, const auto& scene, const auto& item_of) {
    report_.needed_bytes = admission_->needed_bytes();
    report_.memory = admission_->demand();
    report_.is_loading = admission_->is_loading() || nodes.awaits_children();
    report_.holes = 0;
    const auto count_hole = [&](NodeRef node) {
      if (!is_hole(nodes, node)) return;
      const auto item = item_of(nodes.entity(node));
      if (!scene.cache.knows(item.model)) return;
      // If `item_of` has just made the model, the caller learns that it is unused.
      uses.add(item.model);
      uses.drop(item.model);
      bool is_in_view = false;
      for (std::size_t pass = 0; pass < frusta_.size() && !is_in_view; ++pass)
        is_in_view = is_in_pass(item, frusta_[pass], pass);
      report_.holes += is_in_view ? 1 : 0;
    };
    for (const auto& [block, bits] : nodes.deltas().waiting().subsets) block->for_each_node(bits, count_hole);
  }

  /// Whether a node that waits for its mesh is the highest of its spot to do so, with nothing drawn in its place.
  static bool is_hole(const auto& nodes, NodeRef node) {
    const auto is_blank = [&](NodeRef waiting) {
      return !nodes.descendants_stand_in() || !nodes.has_ready_descendant(waiting);
    };
    for (NodeRef above = nodes.parent(node); above.map != none; above = nodes.parent(above)) {
      if (nodes.is_shown(above) || (nodes.is_waiting(above) && is_blank(above))) return false;
    }
    return is_blank(node);
  }

  std::optional<Admission> admission_;  ///< It is never empty, and is made anew when the scene has gone.
  CutBudget budget_;
  Array<Frustum> frusta_;
  FeedReport report_;
  OtherDemand others_;
  void* scene_ = nullptr;                   ///< Its engine, while `report_.limits` is set.
  void (*release_)(FeedEngine&) = nullptr;  ///< It knows that engine's type.
  std::uint64_t seen_updates_ = 0;          ///< Of the hierarchy.
  std::uint64_t seen_clears_ = 0;           ///< Of the scene.
  int restarts_ = 0;                        ///< In a row.
};

}  // namespace lodkit::detail
