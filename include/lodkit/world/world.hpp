#pragma once

#include "../detail/checks.hpp"
#include "../detail/world/cut_update.hpp"

namespace lodkit {
namespace detail {
template <class V, class Entity>
class WorldExplainer;
}

struct WorldOptions {
  float hysteresis = 0;  ///< Each decision holds for this share of its distance past it. Below 1.
  float default_lod_dist = lodkit::default_lod_dist;  ///< For an entity with no positive distance of its own.
  Mesh initial_mesh = Mesh::ready;                    ///< `missing`, if the engine loads what the world requests.
};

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
    if (links_.maps.would_loop(header)) return Error{ErrorCode::leads_back, "parent"}.in_map(header.id);
    const auto read = [&](std::size_t i) -> decltype(auto) {
      const auto record = std::begin(records) + static_cast<std::ptrdiff_t>(i);
      if constexpr (std::is_lvalue_reference_v<decltype(*record)>) {
        return detail::project(projection, *record);
      } else {
        // The list made this record on demand, so a reference into it would dangle.
        return detail::Projected<decltype(record), Projection>(detail::project(projection, *record));
      }
    };
    detail::StoredMap<Scalar, Entity> map(links_.maps.allocator());
    map.header = header;
    const auto filled = map.fill(std::size(records), read, links_.maps.next_slot(), next_serial_,
                                 options_.default_lod_dist, options_.initial_mesh);
    if (!filled) return filled.error().in_map(header.id);
    next_serial_ += std::size(records);
    links_.add(std::move(map));
    return {};
  }

  /// Its shown entities appear in the next `hidden`, and its memory is returned by the update after that. Entities
  /// whose parents were in it are roots meanwhile.
  bool remove_map(std::uint64_t id) {
    if (!contains(id)) return false;
    links_.remove(links_.maps.find(id));
    return true;
  }

  /// Less important entities are not shown, which changes nothing for their relatives. A change takes one pass over
  /// the world.
  void set_priority_cap(Priority cap) {
    if (LODKIT_EXPECT(cap <= Priority::optional_low, "no such priority")) links_.set_filters(cap, links_.finest());
  }

  /// Finer entities are not shown, and a parent of any stays instead of giving way. A change takes one pass over the
  /// world.
  void set_finest_level(WorldLevel level) {
    if (LODKIT_EXPECT(level <= WorldLevel::slod4, "no such level")) links_.set_filters(links_.cap(), coarseness(level));
  }

  /// A disabled entity is not shown, which changes nothing for its relatives.
  bool set_enabled(PlacementId id, bool enabled) {
    return restate(id, [&](detail::Node& node) { node.disabled = !enabled; });
  }

  /// A ready parent stays until its children can cover it, and ready descendants stand in for one that is not ready.
  bool set_mesh(PlacementId id, Mesh mesh) {
    return LODKIT_EXPECT(mesh <= Mesh::empty, "no such mesh state") &&
           restate(id, [&](detail::Node& node) { node.mesh = mesh; });
  }

  /// Subtracts `origin` from every position, in one pass over the world. Do the same to the views.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const Point<Scalar> offset = origin;
    if (LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) links_.shift_origin(offset);
  }

  /// Only the eyes and details of the views count. Any other call is allowed while reading the delta. An invalid view
  /// trips the assert hook and changes nothing.
  template <Views T>
  Delta update(const T& views, const RunOptions& options = {}) {
    const auto list = detail::span_for<Scalar>(views);
    counters_ = {};
    if (!detail::expect_valid(list)) return {};
    links_.begin_update();

    const auto change = judge_.set_views(list);
    if (change.outdates_outside) {
      links_.families.disturb_if([&](detail::NodeRef ref) {
        const auto& map = links_.maps[ref.map];
        return map.families[map.nodes[ref.node].family].side != detail::Side::inside;
      });
    }
    if (change.any || !links_.pending.empty() || links_.roots.has_changes() || links_.families.has_changes()) {
      detail::Cut<Scalar, Entity>{links_, judge_, options, ++frame_, counters_}.run();
    }
    links_.ledger.commit();
    const Delta delta = links_.ledger.delta();
    counters_.changes = delta.hidden.size() + delta.shown.size();
    return delta;
  }

  /// Everything shown as of the last update.
  [[nodiscard]] EntityRange<Entity> visible() const { return links_.ledger.visible(); }

  /// Up to `limit` of the meshes that the last update wanted and that are still `missing`, nearest first. It takes time
  /// in proportion to all that are awaited. The list lasts until the next call of this.
  std::span<const Request> requests(std::size_t limit = ~std::size_t{0}) {
    by_distance_.clear();
    for (const auto& [word, bits] : links_.ledger.waiting()) {
      const auto& map = links_.maps[word->first.map];
      for (const unsigned bit : detail::SetBits{map.removed ? 0 : bits}) {
        const std::uint32_t node = word->first.node + bit;
        if (map.nodes[node].mesh != Mesh::missing || map.nodes[node].presence != detail::Presence::waiting) continue;
        by_distance_.push_back({judge_.reading(map.spots[node].at), word->first_serial + bit, {word->first.map, node}});
      }
    }
    const auto last = by_distance_.begin() + static_cast<std::ptrdiff_t>(detail::lesser(limit, by_distance_.size()));
    std::nth_element(by_distance_.begin(), last, by_distance_.end());
    std::sort(by_distance_.begin(), last);
    requests_.clear();
    for (const auto& [distance, serial, ref] : std::span(by_distance_.begin(), last)) {
      const auto& map = links_.maps[ref.map];
      requests_.push_back({map.entities[ref.node].entity, {map.header.id, map.nodes[ref.node].index}, distance});
    }
    return requests_;
  }

  [[nodiscard]] bool contains(std::uint64_t map) const { return links_.maps.find(map) != detail::none; }
  /// Placements in all maps.
  [[nodiscard]] std::size_t size() const { return links_.size(); }

  [[nodiscard]] bool is_shown(PlacementId id) const { return has_bit(id, &detail::Word<Entity>::shown); }
  /// Shown, or due to be once it and its siblings are ready. The engine should not evict it.
  [[nodiscard]] bool is_wanted(PlacementId id) const { return has_bit(id, &detail::Word<Entity>::wanted); }

  [[nodiscard]] std::optional<Entity> entity(PlacementId id) const {
    const detail::NodeRef ref = links_.maps.find(id);
    if (ref.map == detail::none) return std::nullopt;
    return links_.maps[ref.map].entities[ref.node].entity;
  }

  [[nodiscard]] std::optional<ContentFlags> content_flags(std::uint64_t map) const {
    if (!contains(map)) return std::nullopt;
    const auto& stored = links_.maps[links_.maps.find(map)];
    return ContentFlags{stored.header.content_flags, stored.calculated_content};
  }

  [[nodiscard]] Counters counters() const {
    return counters_.with_bytes(links_.bytes() + judge_.bytes() + bytes_of(by_distance_, requests_));
  }

 private:
  friend detail::WorldExplainer<V, Entity>;

  struct Awaited {
    float distance;
    std::uint64_t serial;
    detail::NodeRef ref;

    bool operator<(const Awaited& other) const {
      return distance != other.distance ? distance < other.distance : serial < other.serial;
    }
  };

  World(const WorldOptions& options, Allocator allocator)
      : options_(options),
        links_(allocator),
        judge_(allocator, options.hysteresis),
        by_distance_(allocator),
        requests_(allocator) {}

  bool restate(PlacementId id, const auto& edit) {
    const detail::NodeRef ref = links_.maps.find(id);
    if (ref.map != detail::none) links_.restate(ref, edit);
    return ref.map != detail::none;
  }

  [[nodiscard]] bool has_bit(PlacementId id, std::uint64_t detail::Word<Entity>::*bits) const {
    const detail::NodeRef ref = links_.maps.find(id);
    return ref.map != detail::none && (links_.maps[ref.map].words[ref.node / 64].*bits >> ref.node % 64 & 1) != 0;
  }

  WorldOptions options_;
  detail::Links<Scalar, Entity> links_;
  detail::Judge<Scalar> judge_;
  detail::Array<Awaited> by_distance_;
  detail::Array<Request> requests_;
  std::uint64_t frame_ = 0, next_serial_ = 0;
  Counters counters_;
};

}  // namespace lodkit
