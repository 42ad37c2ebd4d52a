#pragma once

#include "../detail/checks.hpp"
#include "../detail/containers/owned.hpp"
#include "../detail/world/hierarchy_audit.hpp"
#include "../detail/world/world_engine.hpp"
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
    if (maps().tree().would_form_cycle(header)) return Error{ErrorCode::leads_back, "parent"}.in_map(header.id);
    const auto read = [&](std::size_t i) -> decltype(auto) {
      const auto record = std::begin(records) + static_cast<std::ptrdiff_t>(i);
      if constexpr (std::is_lvalue_reference_v<decltype(*record)>) {
        return detail::project(projection, *record);
      } else {
        // The list made this record on demand, so a reference into it would dangle.
        return detail::Projected<decltype(record), Projection>(detail::project(projection, *record));
      }
    };
    detail::StoredMap<Scalar, Entity> map(maps().allocator());
    const Result<> filled = map.fill(std::size(records), read, maps().next_slot(), header.id, next_serial_, options_);
    if (!filled) return filled.error().in_map(header.id);
    next_serial_ += std::size(records);
    engine_->hierarchy.add_map(header, std::move(map));
    return {};
  }

  /// Its shown entities appear in the next `hidden`, and its memory is returned by the update after that. Entities
  /// whose parents were in it are roots meanwhile.
  bool remove_map(std::uint64_t id) {
    if (!contains(id)) return false;
    engine_->hierarchy.remove_map(maps().tree().find(id));
    return true;
  }

  /// Removes every map.
  void clear() {
    for (detail::Slot slot = maps().end(); slot-- > 0;) {
      if (maps().is_present(slot)) engine_->hierarchy.remove_map(slot);
    }
  }

  /// Gives back the working memory that removed maps needed. It ends the last update's ranges and requests, and the
  /// next update tests every root again.
  void shrink_to_fit() {
    engine_->shrink_to_fit();
    engine_->requests.shrink_to_fit();
  }

  /// Less important entities are not shown, which changes nothing for their relatives. A change is applied as the cut
  /// comes to each family, and at once below meshes that are not ready.
  void set_priority_cap(Priority cap) {
    if (!LODKIT_EXPECT(cap <= Priority::optional_low, "no such priority")) return;
    engine_->hierarchy.set_filter({cap, engine_->hierarchy.filter.current().too_fine_levels});
  }

  /// Finer entities are not shown, and a parent of any stays instead of giving way. It costs as a new cap does.
  void set_finest_level(WorldLevel level) {
    if (!LODKIT_EXPECT(level <= WorldLevel::slod4, "no such level")) return;
    engine_->hierarchy.set_filter(
        {engine_->hierarchy.filter.current().priority_cap, detail::NodeFilter::levels_finer_than(level)});
  }

  /// A disabled entity is not shown, which changes nothing for its relatives.
  bool set_enabled(PlacementId id, bool enabled) {
    const detail::NodeRef ref = maps().find(id);
    if (ref.map == detail::none) return false;
    engine_->hierarchy.filter.edit_node(ref, [&](detail::Node& node) { node.disabled = !enabled; });
    return true;
  }

  /// A ready parent stays until its children can cover it, and ready descendants stand in for one that is not ready.
  bool set_mesh(PlacementId id, Mesh mesh) {
    if (!LODKIT_EXPECT(mesh <= Mesh::empty, "no such mesh state")) return false;
    const detail::NodeRef ref = maps().find(id);
    if (ref.map != detail::none) engine_->hierarchy.set_mesh(ref, mesh);
    return ref.map != detail::none;
  }

  /// Subtracts `origin` from every position, in one pass over the world. Do the same to the views.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite"))
      engine_->hierarchy.shift_origin(offset);
  }

  /// Only the eyes and details of the views count. Any other call is allowed while reading the delta. An invalid view
  /// trips the assert hook and changes nothing.
  template <Views T>
  Delta update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    engine_->counters = {};
    if (!detail::expect_valid(list)) return {};
    decide(list, options);
    return commit(options);
  }

  /// Everything shown as of the last update.
  [[nodiscard]] EntityRange<Entity> visible() const& { return engine_->hierarchy.deltas.visible().range(); }
  void visible() const&& = delete;

  /// Up to `limit` of the meshes that the last update wanted and that are still `missing`, nearest first. It takes time
  /// in proportion to all that are awaited. The list lasts until the next call of this.
  std::span<const Request> requests(std::size_t limit = ~std::size_t{0}) & {
    State& engine = *engine_;
    const auto& maps = engine.hierarchy.maps;
    engine.hierarchy.deltas.for_each_waiting([&](detail::NodeRef ref) {
      const detail::Node& node = maps.node(ref);
      if (maps[ref.map].removed || node.mesh != Mesh::missing) return;
      if (engine.hierarchy.filter.current().presence_of(node) != detail::Presence::waiting) return;
      const std::uint64_t serial = maps.block(ref).serial_at(ref.node % detail::nodes_a_block);
      engine.requests.offer({0, engine.rules.reading(maps.sphere(ref).center)}, serial, ref);
    });
    return engine.requests.take(limit, [&](detail::NodeRef ref, float distance) {
      return Request{maps[ref.map].entities[ref.node], maps.block(ref).id_at(ref.node % detail::nodes_a_block),
                     distance};
    });
  }

  [[nodiscard]] bool contains(std::uint64_t map) const { return maps().tree().find(map) != detail::none; }
  /// Placements in all maps.
  [[nodiscard]] std::size_t size() const { return maps().node_count(); }

  [[nodiscard]] bool is_shown(PlacementId id) const { return has_bit(id, &detail::NodeBlock<Entity>::shown); }
  /// Shown, or due to be once it and its siblings are ready. The engine should not evict it.
  [[nodiscard]] bool is_wanted(PlacementId id) const { return has_bit(id, &detail::NodeBlock<Entity>::wanted); }

  [[nodiscard]] std::optional<Entity> entity(PlacementId id) const {
    const detail::NodeRef ref = maps().find(id);
    if (ref.map == detail::none) return std::nullopt;
    return maps()[ref.map].entities[ref.node];
  }

  [[nodiscard]] std::optional<ContentFlags> content_flags(std::uint64_t map) const {
    const detail::Slot slot = maps().tree().find(map);
    if (slot == detail::none) return std::nullopt;
    return ContentFlags{maps().tree().header(slot).content_flags, maps()[slot].calculated_content};
  }

  [[nodiscard]] Counters counters() const { return engine_->counters.with_bytes(engine_.bytes()); }

  /// Works out the world's own records afresh, in one pass over it, and names the first that differs. No sequence of
  /// calls should make it fail, so it is for tests and for hunting damage to memory. MapValidator checks the maps.
  [[nodiscard]] Result<> validate() const { return detail::HierarchyAudit<Scalar, Entity>(engine_->hierarchy).run(); }

 private:
  friend detail::WorldAccess;
  friend detail::WorldNodes<V, Entity>;

  struct State : detail::WorldEngine<Scalar, Entity> {
    explicit State(Allocator allocator) : detail::WorldEngine<Scalar, Entity>(allocator), requests(allocator) {}

    detail::RequestList<Request> requests;
  };

  World(const WorldOptions& options, Allocator allocator) : options_(options), engine_(allocator) {}

  void decide(const auto& views, const RunOptions& options) { engine_->decide(views, options_.hysteresis, options); }
  Delta commit(const RunOptions& options) { return engine_->commit(options); }

  [[nodiscard]] const detail::MapTable<Scalar, Entity>& maps() const { return engine_->hierarchy.maps; }

  [[nodiscard]] bool has_bit(PlacementId id, std::uint64_t detail::NodeBlock<Entity>::*mask) const {
    const detail::NodeRef ref = maps().find(id);
    return ref.map != detail::none && (maps().block(ref).*mask & detail::node_bit(ref.node)) != 0;
  }

  WorldOptions options_;
  std::uint64_t next_serial_ = 0;
  detail::Owned<State> engine_;
};

}  // namespace lodkit
