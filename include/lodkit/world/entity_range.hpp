#pragma once

#include "../detail/hierarchy/entity_cursor.hpp"
#include "../detail/world/world_access.hpp"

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

}  // namespace lodkit
