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
      : fading(allocator),
        batches_(allocator),
        lists_(allocator),
        storage_(allocator),
        stirred_(allocator),
        entries_(allocator) {}

  Array<Fading> fading;

  [[nodiscard]] std::span<const Batch> batches() const { return {batches_.data(), batch_count_}; }

  void update(std::size_t pass, VisibleSet<S, Entity>& visible, const ChunkStore<S, Entity>& store,
              const ModelTable& models) {
    lists_.resize(models.asset_end());
    while (storage_.size() < lists_.size())
      storage_.push_back({Array<Entity>(lists_.allocator()), Array<Slot>(lists_.allocator())});
    entries_.grow(visible.opens.capacity());
    stirred_.clear();
    if (is_mostly_new(pass, visible)) {
      for (List& list : lists_) list.size = 0;
      count_ = 0;
      has_changed_ = true;
      for (Slot index = 0; index < visible.open_end(); ++index) {
        visible.in_pass(pass, index).listed = 0;
        if (visible.in_pass(pass, index).in_frustum != 0) stirred_.push_back(index);
      }
    } else {
      for (const Slot index : visible.work) {
        const ChunkInPass& chunk = visible.in_pass(pass, index);
        const OpenChunk& open = visible.opens[index];
        const LaneMask touched = open.is_closing ? ~LaneMask{0} : open.changed | open.relisted;
        if ((touched & (chunk.in_frustum | chunk.listed)) != 0) stirred_.push_back(index);
      }
    }
    for (std::size_t at = 0; at < stirred_.size(); ++at) {
      const Slot next = stirred_[lesser(at + look_ahead, stirred_.size() - 1)];
      prefetch(next, store.chunks[visible.opens[next].chunk]);
      const OpenChunk& open = visible.opens[stirred_[at]];
      patch(stirred_[at], visible.in_pass(pass, stirred_[at]), open.relisted, store.chunks[open.chunk], models);
    }
    if (has_changed_) make_batches(models);
    has_changed_ = false;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(batches_, fading, lists_, storage_, stirred_, entries_); }

 private:
  static constexpr std::size_t look_ahead = 2;

  /// It is small, so that all of a pass's stay in the cache.
  struct List {
    Entity* entities = nullptr;
    Slot* owners = nullptr;  ///< The open chunk times 64, plus the lane.
    std::uint32_t size = 0;
    std::uint32_t capacity = 0;
  };

  struct Storage {
    Array<Entity> entities;
    Array<Slot> owners;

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

  LODKIT_INLINE void patch(Slot open, ChunkInPass& lanes, LaneMask relisted, const Chunk<S, Entity>& chunk,
                           const ModelTable& models) {
    const LaneMask wanted = lanes.in_frustum & drawn_lanes(chunk.shown) & ~chunk.fading;
    const LaneMask kept = lanes.listed & wanted & ~relisted;
    if (kept != lanes.listed) remove(open, lanes.listed & ~kept);
    if (kept != wanted) add(open, wanted & ~kept, chunk, models);
    lanes.listed = wanted;
  }

  LODKIT_OUTLINE void grow(Slot asset) {
    constexpr std::uint32_t least_growth = 24;
    List& list = lists_[asset];
    Storage& storage = storage_[asset];
    list.capacity += list.capacity / 2 + least_growth;
    grow_to(storage.entities, list.capacity);
    grow_to(storage.owners, list.capacity);
    list.entities = storage.entities.data();
    list.owners = storage.owners.data();
  }

  LODKIT_INLINE void prefetch(Slot open, const Chunk<S, Entity>& chunk) const {
    isa::prefetch(&chunk);
    prefetch_bytes(chunk.model, sizeof chunk.model + sizeof chunk.entity + 3 * sizeof chunk.shown);
    prefetch_bytes(&entries_[open], sizeof(Entries));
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
        grow(asset);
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
        batches_[count] = {id, level, {list.entities, list.size}};
        count += list.size > 0 ? 1 : 0;
      }
    }
    batch_count_ = count;
  }

  Array<Batch> batches_;
  std::size_t batch_count_ = 0;
  Array<List> lists_;               ///< By asset.
  Array<Storage> storage_;          ///< Beside them.
  Array<Slot> stirred_;             ///< The open chunks to patch.
  PagedArray<Entries, 6> entries_;  ///< By open chunk.
  std::size_t count_ = 0;
  bool has_changed_ = false;
};

}  // namespace lodkit::detail
