#pragma once

#include "../detail/containers/cursor_range.hpp"
#include "../detail/world/stored_map.hpp"

namespace lodkit {

template <class Entity>
struct WorldItem {
  const Entity& entity;
  PlacementId id;
  std::uint64_t serial;  ///< Unlike the id, it is new each time that the map is added.
};

namespace detail {

/// Some of a word's nodes, and at least one.
template <class Entity>
struct Segment {
  Word<Entity>* word;
  std::uint64_t bits;
};

enum class Yield : std::uint8_t { entities, ids, items };

template <class Entity, Yield What>
struct SegmentCursor {
  const Segment<Entity>*segment = nullptr, *end = nullptr;
  const Kept<Entity>* entities = nullptr;
  std::uint64_t bits = 0;  ///< 0 only at the end.

  SegmentCursor() = default;
  explicit SegmentCursor(std::span<const Segment<Entity>> all) : segment(all.data()), end(all.data() + all.size()) {
    enter();
  }

  [[nodiscard]] LODKIT_INLINE decltype(auto) get() const {
    const auto bit = static_cast<unsigned>(std::countr_zero(bits));
    if constexpr (What == Yield::entities) {
      return (entities[bit].entity);
    } else if constexpr (What == Yield::ids) {
      return PlacementId{segment->word->map_id, segment->word->nodes[bit].index};
    } else {
      const Word<Entity>& word = *segment->word;
      return WorldItem<Entity>{entities[bit].entity, {word.map_id, word.nodes[bit].index}, word.first_serial + bit};
    }
  }

  LODKIT_INLINE void advance() {
    bits &= bits - 1;
    if (bits != 0) return;
    ++segment;
    enter();
  }

  LODKIT_INLINE void enter() {
    if (segment == end) return;
    entities = segment->word->entities;
    bits = segment->bits;
  }

  LODKIT_INLINE bool operator==(const SegmentCursor& other) const {
    return bits == other.bits && (bits == 0 || segment == other.segment);
  }
};

}  // namespace detail

/// A sized forward range of Entity that points into a World. It lasts until that world's next update.
template <class Entity>
class EntityRange : public detail::CursorRange<detail::SegmentCursor<Entity, detail::Yield::entities>> {
  template <detail::Yield What>
  using Of = detail::CursorRange<detail::SegmentCursor<Entity, What>>;

 public:
  EntityRange() = default;
  EntityRange(std::span<const detail::Segment<Entity>> segments, std::size_t count)
      : Of<detail::Yield::entities>(as<detail::Yield::entities>(segments, count)), segments_(segments) {}

  /// The PlacementId of each, in the same order.
  [[nodiscard]] auto ids() const { return as<detail::Yield::ids>(segments_, this->size()); }
  /// A WorldItem for each, in the same order.
  [[nodiscard]] auto items() const { return as<detail::Yield::items>(segments_, this->size()); }

 private:
  template <detail::Yield What>
  static Of<What> as(std::span<const detail::Segment<Entity>> segments, std::size_t count) {
    return {detail::SegmentCursor<Entity, What>(segments), {}, count};
  }

  std::span<const detail::Segment<Entity>> segments_;
};

/// Net since the last update. Apply `hidden` before `shown`.
template <class Entity>
struct WorldDelta {
  EntityRange<Entity> hidden;
  EntityRange<Entity> shown;
  EntityRange<Entity> released;  ///< No longer shown or wanted, so the engine may evict them or cancel their loads.
};

}  // namespace lodkit
