#pragma once

#include "../containers/free_list.hpp"
#include "../containers/paged_array.hpp"
#include "boxes.hpp"
#include "open_chunk.hpp"

namespace lodkit::detail {

/// The state of the chunks that are in view, and the list of those that this frame must look at.
class OpenChunks {
 public:
  explicit OpenChunks(Allocator allocator)
      : opens(allocator),
        work(allocator),
        bands_(allocator),
        groups_(allocator),
        passes_(allocator),
        free_(allocator) {}

  Array<OpenChunk> opens;
  Array<Slot> work;

  [[nodiscard]] Slot open_end() const { return free_.end(); }
  [[nodiscard]] std::size_t pass_count() const { return pass_count_; }
  LODKIT_INLINE ChunkInPass& in_pass(std::size_t pass, Slot open) { return passes_[pass].chunks[open]; }

  /// `none` if the chunk is not open.
  [[nodiscard]] LODKIT_INLINE Slot find(Slot chunk) const {
    const bool is_open =
        chunk / group_size < groups_.size() && has_bit(groups_[chunk / group_size].open, chunk % group_size);
    return is_open ? groups_[chunk / group_size].opens[chunk % group_size] : none;
  }

  /// Calls `visit(Slot, OpenChunk&)` for each that stays open.
  void for_each_open(const auto& visit) {
    for (Slot index = 0; index < open_end(); ++index) {
      if (opens[index].chunk != none && !opens[index].is_closing) visit(index, opens[index]);
    }
  }

  /// Those that are still in view open again, and their objects keep their levels.
  void close_from(Slot first_chunk) {
    for_each_open([&](Slot /*index*/, const OpenChunk& open) {
      if (open.chunk >= first_chunk) close(open.chunk);
    });
  }

  void end_frame() {
    for (const Slot index : work) {
      OpenChunk& open = opens[index];
      open.dirty = false;
      open.is_new = false;
      open.must_measure = false;
      open.changed = 0;
      open.relisted = 0;
      if (!open.is_closing) continue;
      open.chunk = none;
      free_.release(index);
    }
    work.clear();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(opens, work, bands_, groups_, passes_, free_); }

 protected:
  struct Group {
    float slack[group_size]{};  ///< How far the eyes can go before each chunk must be measured again.
    LaneMask open = 0;
    Slot opens[group_size]{};
  };

  struct Pass {
    Array<BoxBlock::Sides> groups;
    Array<ChunkInPass> chunks;  ///< By open chunk.
    bool has_turned = false;

    [[nodiscard]] std::size_t bytes() const { return bytes_of(groups, chunks); }
  };

  LODKIT_INLINE OpenChunk& queue(Slot index) {
    OpenChunk& open = opens[index];
    if (!open.dirty) work.push_back(index);
    open.dirty = true;
    return open;
  }

  void close(Slot chunk) {
    Group& group = groups_[chunk / group_size];
    const Slot index = group.opens[chunk % group_size];
    group.open &= ~lane_bit(chunk % group_size);
    queue(index).is_closing = true;
    for (Pass& pass : passes_) pass.chunks[index].in_frustum = 0;
  }

  void open_up(Slot chunk) {
    if (free_.next() == opens.size()) {
      opens.resize(next_capacity(opens.size()));
      bands_.grow(opens.size());
      free_.reserve(opens.size());
      for (Pass& pass : passes_) pass.chunks.resize(opens.size());
    }
    const Slot index = free_.acquire();
    groups_[chunk / group_size].open |= lane_bit(chunk % group_size);
    groups_[chunk / group_size].opens[chunk % group_size] = index;
    OpenChunk& open = opens[index];
    open.chunk = chunk;
    open.is_new = true;
    open.is_closing = false;
    open.must_measure = true;
    open.undecided = ~LaneMask{0};
    open.changed = ~LaneMask{0};
    open.has_steps = 0;
    queue(index);
  }

  PagedArray<ChunkBands, 6> bands_;  ///< By open chunk.
  Array<Group> groups_;
  Array<Pass> passes_;  ///< As many as there have ever been.
  FreeList free_;
  std::size_t pass_count_ = 0;
};

}  // namespace lodkit::detail
