#pragma once

#include <cstring>
#include <span>

#include "../../hierarchy/entity.hpp"
#include "../containers/cursor_range.hpp"
#include "node_block.hpp"

namespace lodkit::detail {

enum class CursorValue : std::uint8_t { entity, id, item };

/// Steps through the set bits of a list of block subsets.
template <class Entity, CursorValue Value>
class EntityCursor {
 public:
  EntityCursor() = default;
  explicit EntityCursor(std::span<const BlockSubset<Entity>> all) : subset_(all.data()), end_(all.data() + all.size()) {
    enter_subset();
  }

  [[nodiscard]] LODKIT_INLINE decltype(auto) get() const {
    const auto bit = static_cast<unsigned>(std::countr_zero(bits_));
    if constexpr (Value == CursorValue::entity) {
      return entities_[bit];
    } else if constexpr (Value == CursorValue::id) {
      return subset_->block->id_at(bit);
    } else {
      const NodeBlock<Entity>& block = *subset_->block;
      return WorldItem<Entity>{entities_[bit], block.id_at(bit), block.serial_at(bit)};
    }
  }

  LODKIT_INLINE void advance() {
    bits_ &= bits_ - 1;
    if (bits_ != 0) return;
    ++subset_;
    enter_subset();
  }

  LODKIT_INLINE bool operator==(const EntityCursor& other) const {
    return bits_ == other.bits_ && (bits_ == 0 || subset_ == other.subset_);
  }

 private:
  LODKIT_INLINE void enter_subset() {
    if (subset_ == end_) return;
    entities_ = subset_->block->entities;
    bits_ = subset_->bits;
  }

  const BlockSubset<Entity>* subset_ = nullptr;
  const BlockSubset<Entity>* end_ = nullptr;
  const Entity* entities_ = nullptr;
  std::uint64_t bits_ = 0;  ///< Those still to come in this subset. 0 only at the end.
};

/// Copies in pieces of a fixed size, the last of which overlaps, since most runs are too short to repay a call.
template <std::size_t Piece, class Entity>
LODKIT_INLINE void copy_in_pieces(const Entity* from, std::size_t count, Entity* to) {
  const auto copy_at = [&](std::size_t at) {
    std::memcpy(static_cast<void*>(to + at), from + at, Piece * sizeof(Entity));
  };
  for (std::size_t at = 0; at + Piece < count; at += Piece) copy_at(at);
  copy_at(count - Piece);
}

/// Returns the end of what it wrote.
template <class Entity>
Entity* copy_entities(std::span<const BlockSubset<Entity>> subsets, Entity* to) {
  for (const auto& [block, all_bits] : subsets) {
    const Entity* const entities = block->entities;
    for (std::uint64_t bits = all_bits; bits != 0;) {
      const std::uint64_t carried = bits + (bits & (0 - bits));  // The lowest run becomes the one bit past its end.
      const int first = std::countr_zero(bits);
      const auto count = static_cast<std::size_t>(std::countr_zero(carried) - first);
      if constexpr (std::is_trivially_copyable_v<Entity>) {
        if (count >= quad_size) {
          copy_in_pieces<quad_size>(entities + first, count, to);
        } else {
          for (const std::size_t at : {std::size_t{0}, count / 2, count - 1}) to[at] = (entities + first)[at];
        }
      } else {
        for (std::size_t at = 0; at < count; ++at) to[at] = (entities + first)[at];
      }
      to += count;
      bits &= carried;
    }
  }
  return to;
}

/// `count` is the number of bits set in `subsets`.
template <CursorValue Value, class Entity>
CursorRange<EntityCursor<Entity, Value>> range_over(std::span<const BlockSubset<Entity>> subsets, std::size_t count) {
  return {EntityCursor<Entity, Value>(subsets), {}, count};
}

}  // namespace lodkit::detail
