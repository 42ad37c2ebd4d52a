#pragma once

#include "family_plan.hpp"
#include "load_rank.hpp"
#include "pool_nodes.hpp"
#include "world_nodes.hpp"

namespace lodkit::detail {

/// Drives any hierarchy's readiness from an AssetCache, so that whatever is drawn has a mesh. Tenant has the states,
/// FamilyPlan decides what has room, and CoverTable gets it.
///
/// Once the hierarchy has said what it wants: `admit`, and then `hand_over`. If it has yet to say what it shows,
/// `note_shown` follows that. The cache's update comes after `admit`. `nodes` is a WorldNodes, and a client has:
///
///     TenantLook look_of(const Entity&)
///     bool is_fading(PlacementId)
///     void add(Slot, PlacementId, ModelId)      A tenant with a model has come.
///     void rest(Slot, ModelId, float distance)  It is admitted and not drawn, so it needs only its cover.
///     void evict(Slot)                          It is neither admitted nor drawn, so it needs nothing.
///     void remove(Slot, ModelId)
///
/// While every cover fits, a frame costs in proportion to the nodes that changed and the tenants that wait or fade.
/// Otherwise one in which anything moved also passes over all tenants.
class Admission {
 public:
  /// One that replaces another takes its `last_mark`, so that no mark is used twice.
  explicit Admission(Allocator allocator, std::uint64_t last_mark = 0)
      : tenants_(allocator),
        covers_(allocator),
        plan_(tenants_, covers_, allocator),
        to_review_(allocator),
        changed_(allocator),
        waiting_(allocator),
        fading_(allocator),
        last_mark_(last_mark) {}

  /// Asks the cache for the covers that fit, and tells the world of what it must stop showing.
  void admit(auto& nodes, AssetCache& cache, const auto& client, const Rivals& rivals) {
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
    decide(nodes, cache, rivals);
    settle_changes(nodes, cache, client);
    decided_ += waiting_.size();
    rank_loads(nodes, tenants_, waiting_, covers_);
    covers_.send_ranks(cache);
  }

  /// Tells the world of the meshes that have come.
  void hand_over(auto& nodes, AssetCache& cache) {
    is_loading_ = false;
    const std::uint64_t room = covers_.room(cache);
    covers_.pin_arrivals(cache, is_short_ ? plan_.room_left() : room - lesser(room, covers_.needed_bytes()));
    waiting_.keep_if(mark_of(&Tenant::Marks::waiting), [&](Slot slot) {
      Tenant& tenant = tenants_[slot];
      if (!tenant.is_waiting()) return false;
      tenant.is_ready = covers_.has_mesh(tenant.model.index);
      nodes.set_mesh(tenant.node, tenant.is_ready ? Mesh::ready : Mesh::loading);
      const bool is_hopeless = covers_.is_hopeless(cache, tenant.model.index);
      nodes.set_keeps_failing(tenant.node, is_hopeless);
      is_loading_ = is_loading_ || !(tenant.is_ready || is_hopeless || tenant.lingers);
      return !tenant.is_ready;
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

  /// Removes every tenant, without the hierarchy. The next `admit` takes back what that was lent.
  void clear(AssetCache& cache, const auto& client) {
    for (Slot slot = 0; slot < tenants_.end(); ++slot) {
      if (tenants_[slot].is_alive()) remove(cache, client, slot);
    }
    mark_ = 0;
    seen_updates_ = 0;
    is_awake_ = false;
    to_review_.clear();
  }

  [[nodiscard]] std::uint64_t last_mark() const { return last_mark_; }
  [[nodiscard]] std::uint64_t needed_bytes() const { return covers_.needed_bytes(); }
  /// There are none unless memory is short.
  [[nodiscard]] const Bids& bids() const { return plan_.bids; }
  /// Whether a mesh that has room, and is wanted, is likely to come.
  [[nodiscard]] bool is_loading() const { return is_loading_; }

  /// `none` unless it is a tenant with a model.
  [[nodiscard]] Slot find(PlacementId id) const {
    const Slot slot = tenants_.find(id);
    return slot != none && tenants_[slot].has_model() ? slot : none;
  }

  /// How many nodes the last frame looked at.
  [[nodiscard]] std::size_t decided() const { return decided_; }

  /// Checks the steps in Tenant's table, and the counts that follow from them.
  [[nodiscard]] Result<> validate() const {
    std::size_t needs = 0;
    std::size_t uses = 0;
    for (Slot slot = 0; slot < tenants_.end(); ++slot) {
      const Tenant& tenant = tenants_[slot];
      if (!tenant.is_alive()) continue;
      const auto broken = [&](const char* what) { return Error{ErrorCode::broken_invariant, what, slot}; };
      if (tenants_.find(tenant.id) != slot) return broken("a tenant's id");
      if (tenant.is_admitted && !tenant.is_needed) return broken("admitted, and not needed");
      if (tenant.is_waiting() && !tenant.marks.waiting.dirty) return broken("waiting, and not listed");
      if (tenant.is_drawn && !(tenant.uses_cover && covers_.has_mesh(tenant.model.index)))
        return broken("drawn, with no mesh");
      needs += tenant.is_needed && tenant.has_model() ? 1U : 0U;
      uses += tenant.uses_cover ? 1U : 0U;
    }
    return covers_.validate(needs, uses);
  }

 private:
  /// What the plan read, besides the tenants and their prices.
  struct PlanInputs {
    std::uint64_t revision = 0;
    std::uint64_t room = 0;
    bool was_awaiting = false;

    bool operator==(const PlanInputs&) const = default;
  };

  struct MarkOf {
    TenantTable& tenants;
    Tenant::Mark Tenant::Marks::*which;

    Tenant::Mark& operator()(Slot slot) const { return tenants[slot].marks.*which; }
  };

  MarkOf mark_of(Tenant::Mark Tenant::Marks::*which) { return {tenants_, which}; }
  void note_change(Slot slot) { changed_.mark(tenants_[slot].marks.changed, slot); }

  void review_changes(auto& nodes, AssetCache& cache, const auto& client) {
    if (!is_awake_) return;
    list_for_review(nodes, client);
    for (const PlacementId id : to_review_) review(nodes, cache, client, id);
  }

  void settle_changes(auto& nodes, AssetCache& cache, const auto& client) {
    changed_.drain(mark_of(&Tenant::Marks::changed), [&](Slot slot) { settle(nodes, cache, client, slot); });
  }

  /// They are listed first, since a review edits the world.
  void list_for_review(const auto& nodes, const auto& client) {
    to_review_.clear();
    const auto list = [&](PlacementId id) { to_review_.push_back(id); };
    // What an update touched is known until the next begins.
    const bool missed_an_update = nodes.deltas().begin_count() - seen_updates_ > 1;
    seen_updates_ = nodes.deltas().commit_count();
    if (missed_an_update) {
      for (Slot slot = 0; slot < tenants_.end(); ++slot) {
        if (tenants_[slot].is_alive()) list(tenants_[slot].id);
      }
      nodes.for_each_reached([&](NodeRef node) { list(nodes.id(node)); });
    }
    nodes.deltas().for_each_touched([&](const auto& block, std::uint64_t bits) {
      for (const unsigned bit : SetBits{bits}) list(block.id_at(bit));
    });
    fading_.keep_if(mark_of(&Tenant::Marks::fading), [&](Slot slot) {
      const Tenant& tenant = tenants_[slot];
      if (!tenant.is_drawn) return false;
      const bool is_fading = client.is_fading(tenant.id);
      if (!is_fading) list(tenant.id);
      return is_fading;
    });
  }

  /// Brings an id's tenant up to date with the world, which may add or remove it.
  void review(auto& nodes, AssetCache& cache, const auto& client, PlacementId id) {
    const NodeRef node = nodes.find(id);
    const Slot slot = tenants_.find(id);
    if (slot != none) {
      if (follow(nodes, cache, client, slot, node)) return;
      take_back_mesh(nodes, tenants_[slot], node);
      remove(cache, client, slot);
    }
    if (node.map == none) return;
    if (is_ours_to_load(nodes, node)) {
      const TenantLook look = client.look_of(nodes.entity(node));
      if (!LODKIT_EXPECT(cache.knows(look.model), "unknown model id")) return;
      const Slot added = tenants_.add(id, look);
      bind(nodes, cache, added, node);
      client.add(added, id, look.model);
    } else if (nodes.gives_way(node)) {
      bind(nodes, cache, tenants_.add(id, {}), node);
    }
  }

  /// What the engine has called anything but missing is its own.
  static bool is_ours_to_load(const auto& nodes, NodeRef node) {
    return nodes.mesh(node) == Mesh::missing && nodes.presence(node) == Presence::waiting && nodes.is_reached(node);
  }

  /// Whether the node that has a tenant's id now is the one that it was made for.
  static bool is_bound_to(const auto& nodes, const Tenant& tenant, NodeRef node) {
    return node.map != none && nodes.serial(node) == tenant.serial;
  }

  void bind(const auto& nodes, const AssetCache& cache, Slot slot, NodeRef node) {
    tenants_[slot].node = node;
    tenants_[slot].serial = nodes.serial(node);
    tenants_[slot].lingers = false;
    set_needed(cache, slot, true);
    note_change(slot);
  }

  /// Returns whether the tenant stays. `node` has its id now.
  bool follow(const auto& nodes, const AssetCache& cache, const auto& client, Slot slot, NodeRef node) {
    Tenant& tenant = tenants_[slot];
    const bool is_bound = is_bound_to(nodes, tenant, node);
    if (!tenant.has_model()) return is_bound && nodes.gives_way(node) && !is_ours_to_load(nodes, node);

    const bool is_shown = nodes.is_stored(tenant.node, tenant.serial) && nodes.is_shown(tenant.node);
    // Is its mesh on screen, as shown or as fading out?
    const bool was_drawn = tenant.is_drawn;
    tenant.is_drawn = tenant.uses_cover && (is_shown || (was_drawn && client.is_fading(tenant.id)));
    if (tenant.is_drawn && !is_shown) fading_.mark(tenant.marks.fading, slot);

    const bool says_ready = is_bound && nodes.mesh(node) == Mesh::ready;
    tenant.is_ready = tenant.is_ready && says_ready;
    // Is the mesh still ours to load, or has the engine set its state itself?
    const bool is_ours = is_bound && is_loadable(nodes.presence(node)) && says_ready == tenant.is_ready;
    const bool is_wanted = is_ours && (is_shown || nodes.is_reached(node));
    const bool lingers = is_ours && !is_wanted && nodes.lingers(node);
    needs_changed_ = needs_changed_ || lingers != tenant.lingers;
    tenant.lingers = lingers;
    // A load that has started goes on, or a swaying camera would cancel it for ever.
    const bool keeps_mesh = lingers && cache.knows(tenant.model) && CoverTable::is_in_memory(cache, tenant.model.index);
    set_needed(cache, slot, is_wanted || (keeps_mesh && tenant.is_admitted));
    note_change(slot);

    if (was_drawn && !tenant.is_drawn && tenant.is_needed) client.rest(slot, tenant.model, nodes.distance(node));
    // An id has one tenant. So the entity of a reloaded map waits until the old one is gone, unless they can share it.
    const bool has_heir = node.map != none && !is_bound && tenant.is_drawn && !is_shown && is_ours_to_load(nodes, node);
    if (has_heir && client.look_of(nodes.entity(node)).model == tenant.model) bind(nodes, cache, slot, node);
    return tenant.is_needed || tenant.is_drawn || tenant.lingers;
  }

  void remove(AssetCache& cache, const auto& client, Slot slot) {
    const Tenant& tenant = tenants_[slot];
    set_needed(cache, slot, false);
    if (tenant.has_model()) {
      if (tenant.uses_cover) covers_.drop_use(cache, tenant.model.index);
      client.remove(slot, tenant.model);
    }
    tenants_.remove(slot);
  }

  static void take_back_mesh(auto& nodes, const Tenant& tenant, NodeRef node) {
    if (!tenant.has_model() || !is_bound_to(nodes, tenant, node)) return;
    if (tenant.is_ready || nodes.mesh(node) == Mesh::loading) nodes.set_mesh(node, Mesh::missing);
    nodes.set_keeps_failing(node, false);
  }

  void set_needed(const AssetCache& cache, Slot slot, bool is_needed) {
    Tenant& tenant = tenants_[slot];
    if (tenant.is_needed == is_needed) return;
    tenant.is_needed = is_needed;
    tenant.is_admitted = tenant.is_admitted && is_needed;
    needs_changed_ = true;
    if (!tenant.has_model()) return;
    if (is_needed) {
      covers_.add_need(cache, tenant.model.index);
    } else {
      covers_.drop_need(tenant.model.index);
    }
  }

  /// Says which of the needed tenants are admitted.
  void decide(const auto& nodes, const AssetCache& cache, const Rivals& rivals) {
    const bool was_short = is_short_;
    const std::uint64_t needed = covers_.needed_bytes();
    // Do the needs pass the room, alone or with what others ask for?
    is_short_ =
        needed > covers_.room(cache) || static_cast<double>(cache.memory_limit() - needed) < rivals.needed_bytes;
    if (!is_short_ && !was_short) {
      changed_.for_each([&](Slot slot) { tenants_[slot].is_admitted = tenants_[slot].is_needed; });
      return;
    }
    // A price changes only while a cover is awaited, or as it comes.
    const PlanInputs inputs{nodes.revision(), covers_.room(cache), covers_.is_awaiting()};
    // Would a new plan be the same as the last?
    const bool is_same = is_short_ == was_short && inputs == planned_for_ && rivals == planned_against_;
    if (is_same && !inputs.was_awaiting && !needs_changed_) return;
    planned_for_ = inputs;
    planned_against_ = rivals;
    needs_changed_ = false;
    decided_ += tenants_.end();
    plan_.bids.clear();
    if (is_short_) plan_.run(nodes, cache, rivals);
    for (Slot slot = 0; slot < tenants_.end(); ++slot) {
      const bool is_admitted = !is_short_ || plan_.admits(slot);
      if (!tenants_[slot].is_needed || tenants_[slot].is_admitted == is_admitted) continue;
      tenants_[slot].is_admitted = is_admitted;
      note_change(slot);
    }
  }

  /// Carries out what has been decided for a tenant.
  void settle(auto& nodes, AssetCache& cache, const auto& client, Slot slot) {
    Tenant& tenant = tenants_[slot];
    if (!tenant.has_model()) return;
    if ((tenant.is_needed || tenant.lingers) && !tenant.is_admitted) {
      tenant.is_ready = false;
      nodes.set_mesh(tenant.node, Mesh::loading);
    }
    const bool uses_cover = tenant.is_drawn || (tenant.is_admitted && cache.knows(tenant.model));
    if (uses_cover && !tenant.uses_cover) {
      covers_.add_use(tenant.model.index);
      client.rest(slot, tenant.model, nodes.distance(tenant.node));
    } else if (!uses_cover && tenant.uses_cover) {
      covers_.drop_use(cache, tenant.model.index);
      client.evict(slot);
    }
    tenant.uses_cover = uses_cover;
    if (tenant.is_waiting()) waiting_.mark(tenant.marks.waiting, slot);
  }

  TenantTable tenants_;
  CoverTable covers_;
  FamilyPlan plan_;
  Array<PlacementId> to_review_;
  DirtyList<> changed_;
  DirtyList<> waiting_;
  DirtyList<> fading_;  ///< Those that were drawn but not shown.
  PlanInputs planned_for_;
  Rivals planned_against_;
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
