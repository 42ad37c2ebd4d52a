#pragma once

#include "family_plan.hpp"
#include "load_rank.hpp"
#include "pool_nodes.hpp"
#include "world_nodes.hpp"

namespace lodkit::detail {

/// Drives any hierarchy's readiness from an AssetCache, so that whatever is drawn has a mesh. LoadCandidate has the
/// states, FamilyPlan decides what has room, and BaseMeshTable gets it.
///
/// Once the hierarchy has said what it wants: `admit`, and then `report_arrivals`. If it has yet to say what it shows,
/// `note_shown` follows that. The cache's update comes after `admit`. `nodes` is a WorldNodes, and a client has:
///
///     CandidateInfo describe(const Entity&)
///     bool is_fading(PlacementId)
///     void add(Slot, PlacementId, ModelId)           A candidate with a model has come.
///     void want_base(Slot, ModelId, float distance)  It is admitted and not drawn, so it needs only its base mesh.
///     void evict(Slot)                               It is neither admitted nor drawn, so it needs nothing.
///     void remove(Slot, ModelId)
///
/// While every base mesh fits, a frame costs in proportion to the nodes that changed and the candidates that wait or
/// fade. Otherwise one in which anything moved also passes over all candidates.
class Admission {
 public:
  /// One that replaces another takes its `last_mark`, so that no mark is used twice.
  explicit Admission(Allocator allocator, std::uint64_t last_mark = 0)
      : candidates_(allocator),
        bases_(allocator),
        plan_(candidates_, bases_, allocator),
        to_review_(allocator),
        changed_(allocator),
        waiting_(allocator),
        fading_(allocator),
        last_mark_(last_mark) {}

  /// Asks the cache for the base meshes that fit, and tells the world of what it must stop showing.
  void admit(auto& nodes, AssetCache& cache, const auto& client, const OtherDemand& others) {
    if (!drives(nodes)) {
      clear(cache, client);
      if (nodes.deltas().driver != 0) nodes.take_back();
      last_mark_ = next_mark(this, &nodes.deltas().driver, last_mark_);
      mark_ = last_mark_;
      nodes.deltas().driver = mark_;
      is_awake_ = nodes.deltas().begin_count() > 1;
    }
    is_awake_ = is_awake_ || nodes.deltas().may_wait();
    review_changes(nodes, cache, client);
    decided_ = to_review_.size();
    decide(nodes, cache, others);
    settle_changes(nodes, cache, client);
    decided_ += waiting_.size();
    rank_loads(nodes, candidates_, waiting_, bases_);
    bases_.send_ranks(cache);
  }

  /// Tells the world of the meshes that have come.
  void report_arrivals(auto& nodes, AssetCache& cache) {
    is_loading_ = false;
    const std::uint64_t room = bases_.room(cache);
    bases_.pin_arrivals(cache, is_short_ ? plan_.room_left() : room - lesser(room, bases_.needed_bytes()));
    waiting_.keep_if(mark_of(&LoadCandidate::Marks::waiting), [&](Slot slot) {
      LoadCandidate& candidate = candidates_[slot];
      if (!candidate.is_waiting()) return false;
      candidate.is_ready = bases_.has_mesh(candidate.model);
      nodes.set_mesh(candidate.node, candidate.is_ready ? Mesh::ready : Mesh::loading);
      const bool is_hopeless = bases_.is_hopeless(cache, candidate.model);
      nodes.set_keeps_failing(candidate.node, is_hopeless);
      is_loading_ = is_loading_ || !(candidate.is_ready || is_hopeless || candidate.lingers);
      return !candidate.is_ready;
    });
  }

  /// Follows what the rest of the update has shown and hidden.
  void note_shown(auto& nodes, AssetCache& cache, const auto& client) {
    if (is_awake_) seen_updates_ = nodes.deltas().commit_count();
    review_changes(nodes, cache, client);
    settle_changes(nodes, cache, client);
  }

  /// Whether this is the hierarchy that it last admitted from, and not one that has taken its place.
  [[nodiscard]] bool drives(const auto& nodes) const { return mark_ != 0 && nodes.deltas().driver == mark_; }

  /// Removes every candidate, without the hierarchy. The next `admit` takes back what that was lent.
  void clear(AssetCache& cache, const auto& client) {
    for (Slot slot = 0; slot < candidates_.end(); ++slot) {
      if (candidates_[slot].is_alive()) remove(cache, client, slot);
    }
    mark_ = 0;
    seen_updates_ = 0;
    is_awake_ = false;
    to_review_.clear();
  }

  [[nodiscard]] std::uint64_t last_mark() const { return last_mark_; }
  [[nodiscard]] std::uint64_t needed_bytes() const { return bases_.needed_bytes(); }
  /// It is empty unless memory is short.
  [[nodiscard]] const DemandHistogram& demand() const { return plan_.demand; }
  /// Whether a mesh that has room, and is wanted, is likely to come.
  [[nodiscard]] bool is_loading() const { return is_loading_; }

  /// `none` unless it is a candidate with a model.
  [[nodiscard]] Slot find(PlacementId id) const {
    const Slot slot = candidates_.find(id);
    return slot != none && candidates_[slot].has_model() ? slot : none;
  }

  /// How many nodes the last frame looked at.
  [[nodiscard]] std::size_t decided() const { return decided_; }

  /// Checks the steps in LoadCandidate's table, and the counts that follow from them.
  [[nodiscard]] Result<> validate() const {
    std::size_t needs = 0;
    std::size_t uses = 0;
    for (Slot slot = 0; slot < candidates_.end(); ++slot) {
      const LoadCandidate& candidate = candidates_[slot];
      if (!candidate.is_alive()) continue;
      const auto broken = [&](const char* what) { return Error{ErrorCode::broken_invariant, what, slot}; };
      if (candidates_.find(candidate.id) != slot) return broken("a candidate's id");
      if (candidate.is_admitted && !candidate.is_needed) return broken("admitted, and not needed");
      if (candidate.is_waiting() && !candidate.marks.waiting.dirty) return broken("waiting, and not listed");
      if (candidate.is_drawn && !(candidate.uses_base && bases_.has_mesh(candidate.model)))
        return broken("drawn, with no mesh");
      needs += candidate.is_needed && candidate.has_model() ? 1U : 0U;
      uses += candidate.uses_base ? 1U : 0U;
    }
    return bases_.validate(needs, uses);
  }

 private:
  /// What the plan read, besides the candidates and their prices.
  struct PlanInputs {
    std::uint64_t revision = 0;
    std::uint64_t room = 0;
    bool was_awaiting = false;

    bool operator==(const PlanInputs&) const = default;
  };

  struct MarkOf {
    CandidateTable& candidates;
    LoadCandidate::Mark LoadCandidate::Marks::*which;

    LoadCandidate::Mark& operator()(Slot slot) const { return candidates[slot].marks.*which; }
  };

  MarkOf mark_of(LoadCandidate::Mark LoadCandidate::Marks::*which) { return {candidates_, which}; }
  void note_change(Slot slot) { changed_.mark(candidates_[slot].marks.changed, slot); }

  void review_changes(auto& nodes, AssetCache& cache, const auto& client) {
    if (!is_awake_) return;
    list_for_review(nodes, client);
    for (const PlacementId id : to_review_) review(nodes, cache, client, id);
  }

  void settle_changes(auto& nodes, AssetCache& cache, const auto& client) {
    changed_.drain(mark_of(&LoadCandidate::Marks::changed), [&](Slot slot) { settle(nodes, cache, client, slot); });
  }

  /// They are listed first, since a review edits the world.
  void list_for_review(const auto& nodes, const auto& client) {
    to_review_.clear();
    const auto list = [&](PlacementId id) { to_review_.push_back(id); };
    // What an update touched is known until the next begins.
    const bool missed_an_update = nodes.deltas().begin_count() - seen_updates_ > 1;
    seen_updates_ = nodes.deltas().commit_count();
    if (missed_an_update) {
      for (Slot slot = 0; slot < candidates_.end(); ++slot) {
        if (candidates_[slot].is_alive()) list(candidates_[slot].id);
      }
      nodes.for_each_reached([&](NodeRef node) { list(nodes.id(node)); });
    }
    nodes.deltas().for_each_touched([&](const auto& block, std::uint64_t bits) {
      for (const unsigned bit : SetBits{bits}) list(block.id_at(bit));
    });
    fading_.keep_if(mark_of(&LoadCandidate::Marks::fading), [&](Slot slot) {
      const LoadCandidate& candidate = candidates_[slot];
      if (!candidate.is_drawn) return false;
      const bool is_fading = client.is_fading(candidate.id);
      if (!is_fading) list(candidate.id);
      return is_fading;
    });
  }

  /// Brings an id's candidate up to date with the world, which may add or remove it.
  void review(auto& nodes, AssetCache& cache, const auto& client, PlacementId id) {
    const NodeRef node = nodes.find(id);
    const Slot slot = candidates_.find(id);
    if (slot != none) {
      if (follow(nodes, cache, client, slot, node)) return;
      take_back_mesh(nodes, candidates_[slot], node);
      remove(cache, client, slot);
    }
    if (node.map == none) return;
    if (is_ours_to_load(nodes, node)) {
      const CandidateInfo info = client.describe(nodes.entity(node));
      if (!LODKIT_EXPECT(cache.knows(info.model), "unknown model id")) return;
      const Slot added = candidates_.add(id, info);
      bind(nodes, cache, added, node);
      client.add(added, id, info.model);
    } else if (nodes.gives_way(node)) {
      bind(nodes, cache, candidates_.add(id, {}), node);
    }
  }

  /// What the engine has called anything but missing is its own.
  static bool is_ours_to_load(const auto& nodes, NodeRef node) {
    return nodes.mesh(node) == Mesh::missing && nodes.presence(node) == Presence::waiting && nodes.is_reached(node);
  }

  /// Whether the node that has a candidate's id now is the one that it was made for.
  static bool is_bound_to(const auto& nodes, const LoadCandidate& candidate, NodeRef node) {
    return node.map != none && nodes.serial(node) == candidate.serial;
  }

  void bind(const auto& nodes, const AssetCache& cache, Slot slot, NodeRef node) {
    candidates_[slot].node = node;
    candidates_[slot].serial = nodes.serial(node);
    candidates_[slot].lingers = false;
    set_needed(cache, slot, true);
    note_change(slot);
  }

  /// Returns whether the candidate stays. `node` has its id now.
  bool follow(const auto& nodes, const AssetCache& cache, const auto& client, Slot slot, NodeRef node) {
    LoadCandidate& candidate = candidates_[slot];
    const bool is_bound = is_bound_to(nodes, candidate, node);
    if (!candidate.has_model()) return is_bound && nodes.gives_way(node) && !is_ours_to_load(nodes, node);

    const bool is_shown = nodes.is_stored(candidate.node, candidate.serial) && nodes.is_shown(candidate.node);
    // Is its mesh on screen, as shown or as fading out?
    const bool was_drawn = candidate.is_drawn;
    candidate.is_drawn = candidate.uses_base && (is_shown || (was_drawn && client.is_fading(candidate.id)));
    if (candidate.is_drawn && !is_shown) fading_.mark(candidate.marks.fading, slot);

    const bool says_ready = is_bound && nodes.mesh(node) == Mesh::ready;
    candidate.is_ready = candidate.is_ready && says_ready;
    // Is the mesh still ours to load, or has the engine set its state itself?
    const bool is_ours = is_bound && is_loadable(nodes.presence(node)) && says_ready == candidate.is_ready;
    const bool is_wanted = is_ours && (is_shown || nodes.is_reached(node));
    const bool lingers = is_ours && !is_wanted && nodes.lingers(node);
    needs_changed_ = needs_changed_ || lingers != candidate.lingers;
    candidate.lingers = lingers;
    // A load that has started goes on, or a swaying camera would cancel it for ever.
    const bool keeps_mesh =
        lingers && cache.knows(candidate.model) && BaseMeshTable::is_in_memory(cache, candidate.model);
    set_needed(cache, slot, is_wanted || (keeps_mesh && candidate.is_admitted));
    note_change(slot);

    if (was_drawn && !candidate.is_drawn && candidate.is_needed)
      client.want_base(slot, candidate.model, nodes.distance(node));
    // An id has one candidate. So a reloaded map's entity waits until the old one is gone, unless they share a model.
    const bool is_replaced =
        node.map != none && !is_bound && candidate.is_drawn && !is_shown && is_ours_to_load(nodes, node);
    if (is_replaced && client.describe(nodes.entity(node)).model == candidate.model) bind(nodes, cache, slot, node);
    return candidate.is_needed || candidate.is_drawn || candidate.lingers;
  }

  void remove(AssetCache& cache, const auto& client, Slot slot) {
    const LoadCandidate& candidate = candidates_[slot];
    set_needed(cache, slot, false);
    if (candidate.has_model()) {
      if (candidate.uses_base) bases_.drop_use(cache, candidate.model);
      client.remove(slot, candidate.model);
    }
    candidates_.remove(slot);
  }

  static void take_back_mesh(auto& nodes, const LoadCandidate& candidate, NodeRef node) {
    if (!candidate.has_model() || !is_bound_to(nodes, candidate, node)) return;
    if (candidate.is_ready || nodes.mesh(node) == Mesh::loading) nodes.set_mesh(node, Mesh::missing);
    nodes.set_keeps_failing(node, false);
  }

  void set_needed(const AssetCache& cache, Slot slot, bool is_needed) {
    LoadCandidate& candidate = candidates_[slot];
    if (candidate.is_needed == is_needed) return;
    candidate.is_needed = is_needed;
    candidate.is_admitted = candidate.is_admitted && is_needed;
    needs_changed_ = true;
    if (!candidate.has_model()) return;
    if (is_needed) {
      bases_.add_need(cache, candidate.model);
    } else {
      bases_.drop_need(candidate.model);
    }
  }

  /// Says which of the needed candidates are admitted.
  void decide(const auto& nodes, const AssetCache& cache, const OtherDemand& others) {
    const bool was_short = is_short_;
    const std::uint64_t needed = bases_.needed_bytes();
    // Do the needs pass the room, alone or with what others ask for?
    is_short_ = needed > bases_.room(cache) || static_cast<double>(cache.memory_limit() - needed) < others.needed_bytes;
    if (!is_short_ && !was_short) {
      changed_.for_each([&](Slot slot) { candidates_[slot].is_admitted = candidates_[slot].is_needed; });
      return;
    }
    // A price changes only while a base mesh is awaited, or as it comes.
    const PlanInputs inputs{nodes.revision(), bases_.room(cache), bases_.is_awaiting()};
    // Would a new plan be the same as the last?
    const bool is_same = is_short_ == was_short && inputs == planned_for_ && others == planned_against_;
    if (is_same && !inputs.was_awaiting && !needs_changed_) return;
    planned_for_ = inputs;
    planned_against_ = others;
    needs_changed_ = false;
    decided_ += candidates_.end();
    plan_.demand.clear();
    if (is_short_) plan_.run(nodes, cache, others);
    for (Slot slot = 0; slot < candidates_.end(); ++slot) {
      const bool is_admitted = !is_short_ || plan_.admits(slot);
      if (!candidates_[slot].is_needed || candidates_[slot].is_admitted == is_admitted) continue;
      candidates_[slot].is_admitted = is_admitted;
      note_change(slot);
    }
  }

  /// Carries out what has been decided for a candidate.
  void settle(auto& nodes, AssetCache& cache, const auto& client, Slot slot) {
    LoadCandidate& candidate = candidates_[slot];
    if (!candidate.has_model()) return;
    if ((candidate.is_needed || candidate.lingers) && !candidate.is_admitted) {
      candidate.is_ready = false;
      nodes.set_mesh(candidate.node, Mesh::loading);
    }
    const bool uses_base = candidate.is_drawn || (candidate.is_admitted && cache.knows(candidate.model));
    if (uses_base && !candidate.uses_base) {
      bases_.add_use(candidate.model);
      client.want_base(slot, candidate.model, nodes.distance(candidate.node));
    } else if (!uses_base && candidate.uses_base) {
      bases_.drop_use(cache, candidate.model);
      client.evict(slot);
    }
    candidate.uses_base = uses_base;
    if (candidate.is_waiting()) waiting_.mark(candidate.marks.waiting, slot);
  }

  CandidateTable candidates_;
  BaseMeshTable bases_;
  FamilyPlan plan_;
  Array<PlacementId> to_review_;
  DirtyList<> changed_;
  DirtyList<> waiting_;
  DirtyList<> fading_;  ///< Those that were drawn but not shown.
  PlanInputs planned_for_;
  OtherDemand planned_against_;
  std::uint64_t mark_ = 0;  ///< On the hierarchy that it drives.
  std::uint64_t last_mark_;
  std::uint64_t seen_updates_ = 0;
  std::size_t decided_ = 0;
  bool is_awake_ = false;  ///< It does nothing until a mesh is first wanted that is not ready.
  bool is_short_ = false;
  bool is_loading_ = false;
  bool needs_changed_ = false;  ///< Since the last plan.
};

}  // namespace lodkit::detail
