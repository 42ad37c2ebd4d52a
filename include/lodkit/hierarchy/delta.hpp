#pragma once

#include <cstddef>

#include "../detail/hierarchy/entity_cursor.hpp"

namespace lodkit::detail {

/// The library's own way into the hierarchies, EntityRange and WorldFader.
struct WorldAccess {
  static auto& hierarchy(auto& world) { return world.engine_->hierarchy; }
  static const auto& rules(const auto& world) { return world.engine_->rules; }
  static auto frame(const auto& world) { return world.engine_->frame; }
  static auto& engine(auto& tree) { return *tree.engine_; }
  static auto subsets(const auto& range) { return range.subsets_; }
  static const auto& fades(const auto& fader) { return fader.engine_->fades; }

  template <class Range>
  static Range make_range(const auto& subsets, std::size_t count) {
    return Range(subsets, count);
  }
};

}  // namespace lodkit::detail

namespace lodkit {

/// A sized forward range of Entity that points into a hierarchy. It lasts until that one's next update.
template <class Entity>
class EntityRange : private detail::CursorRange<detail::EntityCursor<Entity, detail::CursorValue::entity>> {
  using Base = detail::CursorRange<detail::EntityCursor<Entity, detail::CursorValue::entity>>;
  using Subsets = std::span<const detail::BlockSubset<Entity>>;

 public:
  using typename Base::Iterator;

  EntityRange() = default;

  using Base::begin;
  using Base::empty;
  using Base::end;
  using Base::size;

  /// Faster than a loop, since it copies run by run. `buffer` has room for `size()`. Returns the end of what it wrote.
  Entity* copy_to(Entity* buffer) const { return detail::copy_entities(subsets_, buffer); }

  /// A sized forward range of the PlacementId of each, in the same order. It too points into the world.
  [[nodiscard]] auto ids() const { return detail::range_over<detail::CursorValue::id>(subsets_, size()); }
  /// The same, with a WorldItem for each.
  [[nodiscard]] auto items() const { return detail::range_over<detail::CursorValue::item>(subsets_, size()); }

 private:
  friend detail::WorldAccess;

  EntityRange(Subsets subsets, std::size_t count)
      : Base(detail::range_over<detail::CursorValue::entity>(subsets, count)), subsets_(subsets) {}

  Subsets subsets_;
};

/// Net since the last update. Apply `hidden` before `shown`.
template <class Entity>
struct WorldDelta {
  EntityRange<Entity> hidden;
  EntityRange<Entity> shown;
  EntityRange<Entity> released;  ///< No longer shown or wanted, so the engine may evict them or cancel their loads.
};

}  // namespace lodkit
