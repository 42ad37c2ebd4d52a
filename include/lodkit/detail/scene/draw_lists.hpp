#pragma once

#include "../../scene/scene_frame.hpp"
#include "visible_set.hpp"

namespace lodkit::detail {

/// One pass's entities for each asset. The lists are patched by what changed, or made afresh when most of it did.
template <class S, class Entity>
class DrawLists {
 public:
  using Batch = typename SceneFrame<Entity>::Batch;
  using Fading = typename SceneFrame<Entity>::Fading;

  explicit DrawLists(Allocator allocator)
      : fading(allocator), batches_(allocator), lists_(allocator), entries_(allocator) {}

  Array<Fading> fading;

  [[nodiscard]] std::span<const Batch> batches() const { return {batches_.data(), batch_count_}; }

  void update(std::size_t pass, VisibleSet<S, Entity>& visible, const ChunkStore<S, Entity>& store,
              const ModelTable& models) {
    while (lists_.size() < models.asset_end()) lists_.emplace_back(lists_.allocator());
    entries_.grow(visible.opens.capacity());
    const auto lanes_to_list = [&](Slot index) {
      const LaneMask in_frustum = visible.in_pass(pass, index).in_frustum;
      if (in_frustum == 0) return in_frustum;
      const Chunk<S, Entity>& chunk = store.chunks[visible.opens[index].chunk];
      return in_frustum & drawn_lanes(chunk.shown) & ~chunk.fading;
    };
    const auto add_missing = [&](Slot index, LaneMask wanted) {
      LaneMask& listed = visible.in_pass(pass, index).listed;
      if (wanted != listed) add(index, wanted & ~listed, store.chunks[visible.opens[index].chunk], models);
      listed = wanted;
    };

    if (is_mostly_new(pass, visible)) {
      for (List& list : lists_) list.size = 0;
      count_ = 0;
      has_changed_ = true;
      for (Slot index = 0; index < visible.open_end(); ++index) {
        visible.in_pass(pass, index).listed = 0;
        add_missing(index, lanes_to_list(index));
      }
    } else {
      for (const Slot index : visible.work) {
        const LaneMask wanted = lanes_to_list(index);
        LaneMask& listed = visible.in_pass(pass, index).listed;
        const LaneMask kept = listed & wanted & ~visible.opens[index].relisted;
        if (kept != listed) remove(index, listed & ~kept);
        listed = kept;
        add_missing(index, wanted);
      }
    }
    if (has_changed_) make_batches(models);
    has_changed_ = false;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(batches_, fading, lists_, entries_); }

 private:
  /// Both arrays are as long as their capacity, so that appending tests only one.
  struct List {
    explicit List(Allocator allocator) : entities(allocator), owners(allocator) {}

    std::uint32_t size = 0;
    std::uint32_t capacity = 0;
    Array<Entity> entities;
    Array<Slot> owners;  ///< The open chunk times 64, plus the lane.

    LODKIT_OUTLINE void grow() {
      constexpr std::uint32_t least_capacity = 16;
      capacity = greater(2 * capacity, least_capacity);
      entities.resize(capacity);
      owners.resize(capacity);
    }

    [[nodiscard]] std::size_t bytes() const { return entities.block_bytes() + owners.bytes(); }
  };

  /// Where an object is listed.
  struct Entry {
    Slot asset;
    std::uint32_t position;
  };

  struct Entries {
    Entry lanes[chunk_size];
  };

  [[nodiscard]] bool is_mostly_new(std::size_t pass, VisibleSet<S, Entity>& visible) const {
    // A removal costs about twice an addition.
    std::size_t leaving = 0;
    for (const Slot index : visible.work) {
      const ChunkInPass& chunk = visible.in_pass(pass, index);
      if (chunk.in_frustum == 0 && chunk.listed != 0) leaving += static_cast<std::size_t>(std::popcount(chunk.listed));
    }
    return 3 * leaving > count_;
  }

  LODKIT_INLINE void add(Slot open, LaneMask lanes, const Chunk<S, Entity>& chunk, const ModelTable& models) {
    Entry* const entries = entries_[open].lanes;
    List* const lists = lists_.data();
    const ModelTable::Brief* const briefs = models.briefs.data();
    std::size_t added = 0;
    for (const unsigned lane : SetBits{lanes}) {
      const Slot asset = briefs[chunk.model[lane]].first + chunk.shown[lane];
      List& list = lists[asset];
      const std::uint32_t position = list.size;
      if (position == list.capacity) [[unlikely]] {
        list.grow();
      }
      list.size = position + 1;
      list.entities[position] = chunk.entity[lane];
      list.owners[position] = open * chunk_size + lane;
      entries[lane] = {asset, position};
      ++added;
    }
    count_ += added;
    has_changed_ = true;
  }

  LODKIT_INLINE void remove(Slot open, LaneMask lanes) {
    for (const unsigned lane : SetBits{lanes}) {
      const auto [asset, position] = entries_[open].lanes[lane];
      List& list = lists_[asset];
      --list.size;
      const Slot last = list.owners[list.size];
      list.entities[position] = list.entities[list.size];
      list.owners[position] = last;
      entries_[last / chunk_size].lanes[last % chunk_size].position = position;
      --count_;
    }
    has_changed_ = true;
  }

  void make_batches(const ModelTable& models) {
    batches_.resize(lists_.size());
    std::size_t count = 0;
    for (Slot model = 0; model < models.briefs.size(); ++model) {
      const ModelTable::Brief& brief = models.briefs[model];
      const ModelId id = models.id_at(model);
      for (Level level = 0; level < brief.level_count; ++level) {
        const List& list = lists_[brief.first + level];
        batches_[count] = {id, level, {list.entities.data(), list.size}};
        count += list.size > 0 ? 1 : 0;
      }
    }
    batch_count_ = count;
  }

  Array<Batch> batches_;
  std::size_t batch_count_ = 0;
  Array<List> lists_;               ///< By asset.
  PagedArray<Entries, 6> entries_;  ///< By open chunk.
  std::size_t count_ = 0;
  bool has_changed_ = false;
};

}  // namespace lodkit::detail
