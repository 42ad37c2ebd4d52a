#pragma once

#include "entity_lists.hpp"
#include "visible_set.hpp"

namespace lodkit::detail {

/// One pass's entities for each asset. The lists are patched by what changed, which needs an index from each object to
/// its place and back. That takes longer to make than the lists do, so after a cut it is made over several frames.
/// Until then a chunk is *loose*: its entities are appended again on each frame.
///
///     a list:  | indexed, and patched | of loose chunks |
template <class S, class Entity>
class DrawLists {
 public:
  using Batch = typename SceneFrame<Entity>::Batch;
  using Fading = typename SceneFrame<Entity>::Fading;

  DrawLists(std::size_t pass, const ChunkStore<S, Entity>& store, const ModelTable& models,
            VisibleSet<S, Entity>& visible, Allocator allocator)
      : fading(allocator),
        pass_(pass),
        store_(store),
        models_(models),
        visible_(visible),
        lists_(allocator),
        indexed_sizes_(allocator),
        job_sizes_(allocator),
        stirred_(allocator),
        loose_(allocator),
        is_loose_(allocator),
        entries_(allocator) {}

  Array<Fading> fading;

  [[nodiscard]] std::span<const Batch> batches() const { return lists_.batches(); }

  void update(const Executor& executor) {
    lists_.resize(models_.asset_end());
    entries_.grow(visible_.opens.size());
    is_loose_.resize(visible_.opens.size());
    const bool is_cut = find_stirred();
    if (stirred_.empty()) return;
    if (is_cut) {
      loosen_all();
    } else {
      if (!loose_.empty()) drop_loose();
      for_each_of(stirred_, [&](Slot open, const Chunk<S, Entity>& chunk) LODKIT_INLINE_LAMBDA {
        if (is_loose_[open] == 0) patch(open, chunk);
      });
    }
    if (!loose_.empty()) append_loose(executor);
    lists_.make_batches(models_);
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(fading, lists_, indexed_sizes_, job_sizes_, stirred_, loose_, is_loose_, entries_);
  }

 private:
  using List = typename EntityLists<Entity>::List;

  static constexpr std::size_t frames_to_index = 8;
  static constexpr std::size_t least_indexed_a_frame = 16;
  static constexpr std::size_t job_count = 4;
  static constexpr std::size_t least_chunks_for_jobs = 512;

  /// Where an object is listed.
  struct Entry {
    Slot asset;
    std::uint32_t position;
  };

  struct alignas(cache_line) Entries {
    Entry lanes[chunk_size];
  };

  /// Finds the open chunks to patch. True if it is quicker to start again.
  bool find_stirred() {
    stirred_.clear();
    std::size_t leaving = 0;
    for (const Slot index : visible_.work) {
      const ChunkInPass& chunk = visible_.in_pass(pass_, index);
      const OpenChunk& open = visible_.opens[index];
      const LaneMask touched = open.is_closing ? ~LaneMask{0} : open.changed | open.relisted;
      if ((touched & (chunk.in_frustum | chunk.listed)) == 0) continue;
      stirred_.push_back(index);
      leaving += chunk.in_frustum == 0 ? 1 : 0;
    }
    // Replacing a chunk's objects costs about five times as much as appending them.
    return 5 * leaving >= listed_chunks_;
  }

  void loosen_all() {
    std::fill(lists_.sizes.begin(), lists_.sizes.end(), 0);
    loose_.clear();
    for (Slot index = 0; index < visible_.open_end(); ++index) {
      ChunkInPass& chunk = visible_.in_pass(pass_, index);
      chunk.listed = chunk.in_frustum;
      is_loose_[index] = chunk.in_frustum != 0 ? 1 : 0;
      if (chunk.in_frustum != 0) loose_.push_back(index);
    }
    listed_chunks_ = loose_.size();
    indexed_a_frame_ = greater(loose_.size() / frames_to_index + 1, least_indexed_a_frame);
  }

  /// Takes the loose chunks' entities off the lists. Some of those chunks, and all that have left, stop being loose.
  void drop_loose() {
    std::copy(indexed_sizes_.begin(), indexed_sizes_.end(), lists_.sizes.begin());
    std::fill(lists_.sizes.begin() + std::ssize(indexed_sizes_), lists_.sizes.end(), 0);
    std::size_t quota = indexed_a_frame_;
    loose_.erase_if([&](Slot index) {
      ChunkInPass& chunk = visible_.in_pass(pass_, index);
      chunk.listed = chunk.in_frustum;
      if (chunk.in_frustum != 0 && quota == 0) return false;
      quota -= chunk.in_frustum != 0 ? 1 : 0;
      chunk.listed = 0;
      --listed_chunks_;
      is_loose_[index] = 0;
      stirred_.push_back(index);
      return true;
    });
  }

  /// Calls `visit(Slot open, const Chunk&)`.
  LODKIT_INLINE void for_each_of(std::span<const Slot> opens, const auto& visit) const {
    const auto chunk_of = [&](Slot open) LODKIT_INLINE_LAMBDA { return &store_.chunks[visible_.opens[open].chunk]; };
    const auto touch = [&](Slot open) LODKIT_INLINE_LAMBDA {
      isa::prefetch(chunk_of(open));
      isa::prefetch(&chunk_of(open)->entity[chunk_size - 1]);
      if (is_loose_[open] == 0) isa::prefetch(&entries_[open]);
    };
    const auto fetch = [&](Slot open) LODKIT_INLINE_LAMBDA {
      const Chunk<S, Entity>& chunk = *chunk_of(open);
      prefetch_bytes(chunk.shown, sizeof chunk.shown + sizeof chunk.model + sizeof chunk.entity);
      if (is_loose_[open] == 0) prefetch_bytes(&entries_[open], sizeof(Entries));
    };
    for_each_prefetched(opens, touch, fetch, [&](Slot open) LODKIT_INLINE_LAMBDA { visit(open, *chunk_of(open)); });
  }

  [[nodiscard]] LODKIT_INLINE LaneMask lanes_to_list(Slot open, const Chunk<S, Entity>& chunk) const {
    return visible_.in_pass(pass_, open).in_frustum & drawn_lanes(chunk.shown) & ~chunk.fading;
  }

  /// Calls `visit(unsigned lane, Slot asset)`.
  LODKIT_INLINE void for_each_lane(const Chunk<S, Entity>& chunk, LaneMask lanes, const auto& visit) const {
    const ModelTable::Brief* const briefs = models_.briefs.data();
    for (const unsigned lane : SetBits{lanes}) visit(lane, briefs[chunk.model[lane]].first + chunk.shown[lane]);
  }

  /// Calls `note(unsigned lane, Slot asset, std::uint32_t position)` for each that it appends.
  LODKIT_INLINE void append(const Chunk<S, Entity>& chunk, LaneMask lanes, std::uint32_t* sizes, const auto& note) {
    List* const lists = lists_.lists.data();
    for_each_lane(chunk, lanes, [&](unsigned lane, Slot asset) LODKIT_INLINE_LAMBDA {
      const std::uint32_t position = sizes[asset];
      if (position == lists[asset].capacity) [[unlikely]] {
        lists_.grow(asset, position + 1);
      }
      sizes[asset] = position + 1;
      lists[asset].entities[position] = chunk.entity[lane];
      isa::prefetch(lists[asset].entities + position, cache_line);
      note(lane, asset, position);
    });
  }

  LODKIT_OUTLINE void append_chunks(std::span<const Slot> opens, std::uint32_t* sizes) {
    for_each_of(opens, [&](Slot open, const Chunk<S, Entity>& chunk) LODKIT_INLINE_LAMBDA {
      append(chunk, lanes_to_list(open, chunk), sizes, [](unsigned, Slot, std::uint32_t) {});
    });
  }

  void append_loose(const Executor& executor) {
    indexed_sizes_.assign(lists_.sizes);
    const bool repays_jobs = loose_.size() >= greater(least_chunks_for_jobs, lists_.sizes.size() / job_count);
    if (executor && repays_jobs) {
      append_in_jobs(executor);
    } else {
      append_chunks(loose_, lists_.sizes.data());
    }
  }

  /// A counting sort, which gives the same order as one thread does, and allocates nothing in a job.
  void append_in_jobs(const Executor& executor) {
    const std::size_t stride = lists_.sizes.size();
    const auto part = [&](std::size_t job) {
      const std::size_t first = loose_.size() * job / job_count;
      return std::span<const Slot>(loose_).subspan(first, loose_.size() * (job + 1) / job_count - first);
    };
    job_sizes_.assign(job_count * stride, 0);
    executor.run(job_count, [&](std::size_t job) {
      std::uint32_t* const counts = &job_sizes_[job * stride];
      for_each_of(part(job), [&](Slot open, const Chunk<S, Entity>& chunk) LODKIT_INLINE_LAMBDA {
        for_each_lane(chunk, lanes_to_list(open, chunk), [&](unsigned /*lane*/, Slot asset) { ++counts[asset]; });
      });
    });
    for (Slot asset = 0; asset < lists_.lists.size(); ++asset) {
      std::uint32_t& size = lists_.sizes[asset];
      for (std::size_t job = 0; job < job_count; ++job) {
        const std::uint32_t count = job_sizes_[job * stride + asset];
        job_sizes_[job * stride + asset] = size;
        size += count;
      }
      if (size > lists_.lists[asset].capacity) lists_.grow(asset, size);
    }
    executor.run(job_count, [&](std::size_t job) { append_chunks(part(job), &job_sizes_[job * stride]); });
  }

  LODKIT_INLINE void patch(Slot open, const Chunk<S, Entity>& chunk) {
    LaneMask& listed = visible_.in_pass(pass_, open).listed;
    const LaneMask wanted = lanes_to_list(open, chunk);
    const LaneMask kept = listed & wanted & ~visible_.opens[open].relisted;
    Entry* const entries = entries_[open].lanes;
    for (const unsigned lane : SetBits{listed & ~kept}) remove(entries[lane]);
    append(chunk, wanted & ~kept, lists_.sizes.data(), [&](unsigned lane, Slot asset, std::uint32_t position) {
      lists_.lists[asset].owners[position] = open * chunk_size + lane;
      entries[lane] = {asset, position};
    });
    listed_chunks_ += wanted != 0 ? 1 : 0;
    listed_chunks_ -= listed != 0 ? 1 : 0;
    listed = wanted;
  }

  LODKIT_INLINE void remove(Entry entry) {
    const List& list = lists_.lists[entry.asset];
    const std::uint32_t end = lists_.sizes[entry.asset] - 1;
    const Slot last = list.owners[end];
    lists_.sizes[entry.asset] = end;
    list.entities[entry.position] = list.entities[end];
    list.owners[entry.position] = last;
    entries_[last / chunk_size].lanes[last % chunk_size].position = entry.position;
  }

  std::size_t pass_;
  const ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  VisibleSet<S, Entity>& visible_;
  EntityLists<Entity> lists_;
  Array<std::uint32_t> indexed_sizes_;  ///< By asset, while any chunk is loose.
  Array<std::uint32_t> job_sizes_;      ///< By job, and then by asset.
  Array<Slot> stirred_;                 ///< The open chunks to patch.
  Array<Slot> loose_;
  Array<std::uint8_t> is_loose_;    ///< By open chunk.
  PagedArray<Entries, 6> entries_;  ///< By open chunk.
  std::size_t listed_chunks_ = 0;
  std::size_t indexed_a_frame_ = 0;
};

}  // namespace lodkit::detail
