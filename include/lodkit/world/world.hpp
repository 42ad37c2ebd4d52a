#pragma once

#include "../detail/checks.hpp"
#include "../detail/containers/owned.hpp"
#include "../detail/world/cut_update.hpp"
#include "../detail/world/hierarchy_audit.hpp"
#include "../hierarchy/delta.hpp"
#include "placement.hpp"

namespace lodkit {
namespace detail {
template <class V, class Entity>
class WorldNodes;
}

/// Links placed entities across maps that come and go, and keeps the cut through their hierarchy, as CodeWalker does
/// for GTA V. An update costs in proportion to what changes, and only an update changes what is shown.
///
/// A root is reached within its own distance. A reached entity gives way to all of its children if it has all that it
/// declares, and the eye is within its child distance or within any child's own. Otherwise it is shown.
///
/// `V` is the caller's vector type, and `Entity` any copyable value. A call with an unknown id returns false or
/// nothing, and changes nothing.
template <class V, class Entity>
class World {
  using Scalar = real_of<V>;

 public:
  using Delta = WorldDelta<Entity>;

  struct Request {
    Entity entity;
    PlacementId id;
    float distance;  ///< From the nearest eye, divided by its detail.
  };

  World() : World(Allocator()) {}
  explicit World(Allocator allocator) : World({}, allocator) {}

  static Result<World> make(const WorldOptions& options, Allocator allocator = {}) {
    const auto valid =
        detail::first_error({detail::check_hysteresis(options.hysteresis),
                             detail::check_finite_positive(options.default_lod_dist, "default_lod_dist")});
    if (!valid) return valid.error();
    if (options.initial_mesh > Mesh::empty) return Error{ErrorCode::out_of_range, "initial_mesh"};
    return World(options, allocator);
  }

  /// Copies `projection(records[i])`, a Placement, for each record; the projection is called twice for each. It costs
  /// in proportion to this map and its links. A duplicate id, an entity or map that would be its own ancestor, an enum
  /// out of range or more than 2^31 - 1 placements is refused, and the world stays as it was.
  template <class Records = std::initializer_list<Placement<V, Entity>>, class Projection = Identity>
  Result<> add_map(const MapHeader& header, const Records& records, const Projection& projection = {}) {
    if (contains(header.id)) return Error{ErrorCode::duplicate, "id"}.in_map(header.id);
    if (tree().would_form_cycle(header)) return Error{ErrorCode::leads_back, "parent"}.in_map(header.id);
    const auto read = [&](std::size_t i) -> decltype(auto) {
      const auto record = std::begin(records) + static_cast<std::ptrdiff_t>(i);
      if constexpr (std::is_lvalue_reference_v<decltype(*record)>) {
        return detail::project(projection, *record);
      } else {
        // The list made this record on demand, so a reference into it would dangle.
        return detail::Projected<decltype(record), Projection>(detail::project(projection, *record));
      }
    };
    detail::StoredMap<Scalar, Entity> map(state_->hierarchy.maps.allocator());
    const detail::Slot slot = state_->hierarchy.maps.next_slot();
    const Result<> filled = map.fill(std::size(records), read, slot, options_);
    if (!filled) return filled.error().in_map(header.id);
    map.make_blocks(slot, header.id, next_serial_);
    next_serial_ += std::size(records);
    state_->hierarchy.add_map(header, std::move(map));
    return {};
  }

  /// Its shown entities appear in the next `hidden`, and its memory is returned by the update after that. Entities
  /// whose parents were in it are roots meanwhile.
  bool remove_map(std::uint64_t id) {
    if (!contains(id)) return false;
    state_->hierarchy.remove_map(tree().find(id));
    return true;
  }

  /// Removes every map.
  void clear() {
    for (detail::Slot slot = state_->hierarchy.maps.end(); slot-- > 0;) {
      if (state_->hierarchy.maps.is_present(slot)) state_->hierarchy.remove_map(slot);
    }
  }

  /// Gives back the working memory that removed maps needed. It ends the last update's ranges and requests, and the
  /// next update tests every root again.
  void shrink_to_fit() {
    state_->hierarchy.shrink_to_fit();
    state_->requests.shrink_to_fit();
  }

  /// Less important entities are not shown, which changes nothing for their relatives. A change is applied as the cut
  /// comes to each family, and at once below meshes that are not ready.
  void set_priority_cap(Priority cap) {
    if (!LODKIT_EXPECT(cap <= Priority::optional_low, "no such priority")) return;
    state_->hierarchy.set_filter({cap, state_->hierarchy.filter().too_fine_levels});
  }

  /// Finer entities are not shown, and a parent of any stays instead of giving way. It costs as a new cap does.
  void set_finest_level(WorldLevel level) {
    if (!LODKIT_EXPECT(level <= WorldLevel::slod4, "no such level")) return;
    state_->hierarchy.set_filter(
        {state_->hierarchy.filter().priority_cap, detail::NodeFilter::levels_finer_than(level)});
  }

  /// A disabled entity is not shown, which changes nothing for its relatives.
  bool set_enabled(PlacementId id, bool enabled) {
    return edit_node(id, [&](detail::Node& node) { node.disabled = !enabled; });
  }

  /// A ready parent stays until its children can cover it, and ready descendants stand in for one that is not ready.
  bool set_mesh(PlacementId id, Mesh mesh) {
    if (!LODKIT_EXPECT(mesh <= Mesh::empty, "no such mesh state")) return false;
    const detail::NodeRef ref = state_->hierarchy.maps.find(id);
    if (ref.map != detail::none) state_->hierarchy.set_mesh(ref, mesh);
    return ref.map != detail::none;
  }

  /// Subtracts `origin` from every position, in one pass over the world. Do the same to the views.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite"))
      state_->hierarchy.shift_origin(offset);
  }

  /// Only the eyes and details of the views count. Any other call is allowed while reading the delta. An invalid view
  /// trips the assert hook and changes nothing.
  template <Views T>
  Delta update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    state_->counters = {};
    if (!detail::expect_valid(list)) return {};
    decide(list, options);
    return commit(options);
  }

  /// Everything shown as of the last update.
  [[nodiscard]] EntityRange<Entity> visible() const& { return state_->hierarchy.deltas.visible().range(); }
  void visible() const&& = delete;

  /// Up to `limit` of the meshes that the last update wanted and that are still `missing`, nearest first. It takes time
  /// in proportion to all that are awaited. The list lasts until the next call of this.
  std::span<const Request> requests(std::size_t limit = ~std::size_t{0}) & {
    State& state = *state_;
    const auto& maps = state.hierarchy.maps;
    const auto is_missing = [&](detail::NodeRef ref) {
      const detail::Node& node = maps.node(ref);
      return !maps[ref.map].removed && node.mesh == Mesh::missing &&
             state.hierarchy.filter().presence_of(node) == detail::Presence::waiting;
    };
    state.requests.offer_waiting(state.hierarchy.deltas, is_missing, [&](detail::NodeRef ref) {
      return detail::LoadOrder{0, state.rules.reading(maps.sphere(ref).center)};
    });
    return state.requests.take(limit, [&](detail::NodeRef ref, float distance) {
      return Request{maps[ref.map].entities[ref.node], maps.block(ref).id_at(ref.node % detail::nodes_a_block),
                     distance};
    });
  }

  [[nodiscard]] bool contains(std::uint64_t map) const { return tree().find(map) != detail::none; }
  /// Placements in all maps.
  [[nodiscard]] std::size_t size() const { return state_->hierarchy.node_count(); }

  [[nodiscard]] bool is_shown(PlacementId id) const { return has_bit(id, &detail::NodeBlock<Entity>::shown); }
  /// Shown, or due to be once it and its siblings are ready. The engine should not evict it.
  [[nodiscard]] bool is_wanted(PlacementId id) const { return has_bit(id, &detail::NodeBlock<Entity>::wanted); }

  [[nodiscard]] std::optional<Entity> entity(PlacementId id) const {
    const detail::NodeRef ref = state_->hierarchy.maps.find(id);
    if (ref.map == detail::none) return std::nullopt;
    return state_->hierarchy.maps[ref.map].entities[ref.node];
  }

  [[nodiscard]] std::optional<ContentFlags> content_flags(std::uint64_t map) const {
    const detail::Slot slot = tree().find(map);
    if (slot == detail::none) return std::nullopt;
    return ContentFlags{tree().header(slot).content_flags, state_->hierarchy.maps[slot].calculated_content};
  }

  [[nodiscard]] Counters counters() const { return state_->counters.with_bytes(state_.bytes()); }

  /// Works out the world's own records afresh, in one pass over it, and names the first that differs. No sequence of
  /// calls should make it fail, so it is for tests and for hunting damage to memory. MapValidator checks the maps.
  [[nodiscard]] Result<> validate() const { return detail::HierarchyAudit<Scalar, Entity>(state_->hierarchy).run(); }

 private:
  friend detail::WorldAccess;
  friend detail::WorldNodes<V, Entity>;

  struct State {
    explicit State(Allocator allocator) : hierarchy(allocator), rules(allocator), requests(allocator) {}

    detail::Hierarchy<Scalar, Entity> hierarchy;
    detail::DistanceRules<Scalar> rules;
    detail::RequestList<Request> requests;
    std::uint64_t frame = 0;  ///< Counts the updates that had work to do.
    Counters counters;
  };

  World(const WorldOptions& options, Allocator allocator) : options_(options), state_(allocator) {}

  /// An update's first step. The views are valid.
  template <class Given>
  void decide(std::span<const View<Given>> views, const RunOptions& options) {
    state_->counters = {};
    state_->hierarchy.begin_update();
    const auto change = state_->rules.set_views(views, options_.hysteresis);
    if (change.outdates_outside) {
      state_->hierarchy.parent_triggers.disturb_if(
          [&](detail::NodeRef ref) { return state_->hierarchy.maps.family(ref).side != detail::Side::inside; });
    }
    if (change.any || state_->hierarchy.has_changes()) update_cut(options);
  }

  /// Its last step. Meshes may have become ready or not since `decide`.
  Delta commit(const RunOptions& options) {
    if (!state_->hierarchy.dirty_nodes.empty()) update_cut(options);
    state_->hierarchy.deltas.commit();
    const Delta delta = state_->hierarchy.deltas.delta();
    state_->counters.changes = delta.hidden.size() + delta.shown.size();
    return delta;
  }

  void update_cut(const RunOptions& options) {
    ++state_->frame;
    detail::CutUpdate<Scalar, Entity>{state_->hierarchy, state_->rules, options, state_->frame, state_->counters}.run();
  }

  [[nodiscard]] const detail::MapTree& tree() const { return state_->hierarchy.maps.tree(); }

  bool edit_node(PlacementId id, const auto& edit) {
    const detail::NodeRef ref = state_->hierarchy.maps.find(id);
    if (ref.map == detail::none) return false;
    state_->hierarchy.edit_node(ref, edit);
    return true;
  }

  [[nodiscard]] bool has_bit(PlacementId id, std::uint64_t detail::NodeBlock<Entity>::*mask) const {
    const detail::NodeRef ref = state_->hierarchy.maps.find(id);
    return ref.map != detail::none && (state_->hierarchy.maps.block(ref).*mask & detail::node_bit(ref.node)) != 0;
  }

  WorldOptions options_;
  std::uint64_t next_serial_ = 0;
  detail::Owned<State> state_;
};

}  // namespace lodkit
