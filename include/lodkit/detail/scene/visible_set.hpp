#pragma once

#include "chunk_culling.hpp"
#include "chunk_levels.hpp"

namespace lodkit::detail {

/// Which objects are in each pass's frustum, and the level that each wants. A frame costs in proportion to the chunks
/// that cross a frustum's side, come or go, or have an object near a threshold. Those are its *work*.
template <class S, class Entity>
class VisibleSet {
 public:
  using OneChunk = Chunk<S, Entity>;

  struct Needs {
    bool fades = false;   ///< A chunk that is out of range stays open while its objects fade out.
    bool unseen = false;  ///< Chunks that are in range but out of view are open too.
    bool keys = false;    ///< Objects that have steps are measured on every frame.
  };

  VisibleSet(ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
             Allocator allocator)
      : opens(allocator),
        work(allocator),
        store_(store),
        models_(models),
        viewpoints_(viewpoints),
        groups_(allocator),
        passes_(allocator),
        free_(allocator) {}

  PagedArray<OpenChunk, 6> opens;
  Array<Slot> work;

  [[nodiscard]] Slot open_end() const { return free_.end(); }
  [[nodiscard]] std::size_t pass_count() const { return pass_count_; }
  LODKIT_INLINE ChunkInPass& in_pass(std::size_t pass, Slot open) { return passes_[pass].chunks[open]; }

  /// `none` if the chunk is not open.
  [[nodiscard]] LODKIT_INLINE Slot find(Slot chunk) const {
    const bool is_open =
        chunk / group_size < groups_.size() && has_lane(groups_[chunk / group_size].open, chunk % group_size);
    return is_open ? groups_[chunk / group_size].opens[chunk % group_size] : none;
  }

  LODKIT_INLINE OpenChunk& add_work(Slot index) {
    OpenChunk& open = opens[index];
    if (open.dirty) return open;
    open.dirty = true;
    open.was_seen = store_.chunks[open.chunk].seen;
    work.push_back(index);
    return open;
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

  /// The boxes are up to date.
  void update(const Needs& needs, const RunOptions& options) {
    needs_ = needs;
    make_room();
    store_.dirty.for_each([&](Slot chunk) { note_edits(chunk); });
    run_on_lanes(options.widest_path, FindWork{*this});
    store_.dirty.for_each([&](Slot chunk) { forget_if_closed(chunk); });
    for (const Slot index : work) {
      if (opens[index].is_closing) forget_if_closed(opens[index].chunk);
    }
    const std::size_t job_count = options.executor ? (work.size() + chunks_a_job - 1) / chunks_a_job : 1;
    options.executor.run(job_count, [&](std::size_t job) {
      const std::span<const Slot> rest = std::span(work).subspan(job * chunks_a_job);
      run_on_lanes(options.widest_path, DoWork{*this, job + 1 == job_count ? rest : rest.first(chunks_a_job)});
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

  /// The budget ranks these objects on every frame on which an eye moves.
  void keep_measured(const OpenChunk& open) {
    groups_[open.chunk / group_size].expires[open.chunk % group_size] = at_once;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(opens, work, groups_, passes_, free_); }

 private:
  static constexpr std::size_t chunks_a_job = 256;
  static constexpr std::size_t look_ahead = 2;
  static constexpr double at_once = -1;

  struct Group {
    LaneMask open = 0;
    double expires[group_size]{};  ///< The odometer's reading at which each chunk must be measured again.
    Slot opens[group_size]{};
  };

  struct GroupInPass {
    BoxBlock::Sides sides;
    PlaneSet planes = 0;  ///< That the group crosses.
  };

  struct Pass {
    Array<GroupInPass> groups;
    Array<ChunkInPass> chunks;  ///< By open chunk.
    bool has_turned = false;

    [[nodiscard]] std::size_t bytes() const { return bytes_of(groups, chunks); }
  };

  struct FindWork {
    static constexpr int max_width = 16;
    VisibleSet& set;

    template <int Width>
    LODKIT_INLINE void run() const {
      for (Slot first = 0; first < set.groups_.size(); first += group_size) {
        const LaneMask in_range =
            set.store_.group_boxes[first / group_size].template in_range<Width>(set.viewpoints_.eyes);
        const Slot end = lesser(first + group_size, static_cast<Slot>(set.groups_.size()));
        for (Slot group = first; group < end; ++group) {
          const bool is_in_range = has_lane(in_range, group - first);
          if (is_in_range || set.groups_[group].open != 0) set.template find_work_in<Width>(group, is_in_range);
        }
      }
    }
  };

  struct DoWork {
    static constexpr int max_width = 16;
    VisibleSet& set;
    std::span<const Slot> part;

    template <int Width>
    LODKIT_INLINE void run() const {
      for (std::size_t at = 0; at < part.size(); ++at) {
        if (at + look_ahead < part.size()) set.prefetch(part[at + look_ahead]);
        set.template work_on<Width>(part[at]);
      }
    }
  };

  void make_room() {
    if (viewpoints_.frusta.size() != pass_count_) close_from(0);
    pass_count_ = viewpoints_.frusta.size();
    while (passes_.size() < pass_count_)
      passes_.push_back({Array<GroupInPass>(work.allocator()), Array<ChunkInPass>(opens.capacity(), work.allocator())});
    groups_.resize(store_.group_count());
    for (std::size_t pass = 0; pass < pass_count_; ++pass) {
      passes_[pass].groups.resize(groups_.size());
      passes_[pass].has_turned = viewpoints_.has_turned(pass);
    }
  }

  void note_edits(Slot chunk) {
    const Slot index = find(chunk);
    if (index == none) return;
    OpenChunk& open = add_work(index);
    const LaneMask edited = store_.chunks[chunk].edited;
    open.must_measure = true;
    open.undecided |= edited;
    open.changed |= edited;
    open.relisted |= edited;
  }

  template <int Width>
  LODKIT_INLINE void find_work_in(Slot index, bool is_in_range) {
    Group& group = groups_[index];
    const BoxBlock& boxes = store_.chunk_boxes[index];
    bool has_range = false;
    LaneMask in_range = 0;
    const auto find_range = [&]() LODKIT_INLINE_LAMBDA {
      if (has_range) return;
      has_range = true;
      in_range = is_in_range ? boxes.template in_range<Width>(viewpoints_.eyes) : 0;
      if (needs_.fades) in_range |= still_showing(index, group.open & ~in_range);
    };
    if (needs_.unseen) find_range();
    LaneMask touched = 0;
    LaneMask stirred = 0;
    for (std::size_t pass = 0; pass < pass_count_; ++pass) {
      const LaneFrustum& frustum = viewpoints_.lane_frusta[pass];
      const std::optional<PlaneSet> crossed =
          store_.group_boxes[index / group_size].crossed(frustum, frustum.all(), index % group_size);
      BoxBlock::Sides sides;
      if (crossed) {
        find_range();
        sides = boxes.template sides<Width>(frustum, *crossed, in_range);
      }
      GroupInPass& last = passes_[pass].groups[index];
      stirred |= (sides.touched ^ last.sides.touched) | (sides.inside ^ last.sides.inside);
      if (passes_[pass].has_turned) stirred |= sides.touched & ~sides.inside;
      last = {sides, crossed.value_or(0)};
      touched |= sides.touched;
    }
    const LaneMask wanted = needs_.unseen ? in_range : touched;
    if (wanted != group.open) open_and_close(index, wanted);
    LaneMask expired = viewpoints_.has_rescaled ? wanted : 0;
    for (const unsigned lane : SetBits{viewpoints_.has_moved ? wanted : 0})
      expired |= LaneMask{group.expires[lane] <= viewpoints_.odometer} << lane;
    for (const unsigned lane : SetBits{wanted & (stirred | expired)})
      add_work(group.opens[lane]).must_measure |= has_lane(expired, lane);
  }

  [[nodiscard]] LODKIT_OUTLINE LaneMask still_showing(Slot group, LaneMask among) const {
    for (const unsigned lane : SetBits{among}) {
      const OneChunk& chunk = store_.chunks[group * group_size + lane];
      set_lane(among, lane, (chunk.seen & (drawn_lanes(chunk.shown) | chunk.fading)) != 0);
    }
    return among;
  }

  LODKIT_OUTLINE void open_and_close(Slot group, LaneMask wanted) {
    const LaneMask before = groups_[group].open;
    for (const unsigned lane : SetBits{before & ~wanted}) close(group * group_size + lane);
    for (const unsigned lane : SetBits{wanted & ~before}) open_up(group * group_size + lane);
  }

  void forget_if_closed(Slot chunk) {
    if (find(chunk) == none) store_.chunks[chunk].seen = 0;
  }

  void close(Slot chunk) {
    Group& group = groups_[chunk / group_size];
    const Slot index = group.opens[chunk % group_size];
    group.open &= ~lane_bit(chunk % group_size);
    add_work(index).is_closing = true;
    for (Pass& pass : passes_) pass.chunks[index].in_frustum = 0;
  }

  void open_up(Slot chunk) {
    if (free_.next() == opens.capacity()) {
      opens.grow(opens.capacity() + group_size);
      free_.reserve(opens.capacity());
      for (Pass& pass : passes_) pass.chunks.resize(opens.capacity());
    }
    const Slot index = free_.acquire();
    groups_[chunk / group_size].open |= lane_bit(chunk % group_size);
    groups_[chunk / group_size].opens[chunk % group_size] = index;
    if (needs_.fades || models_.any_hysteresis) recall_hidden(chunk);
    OpenChunk& open = opens[index];
    open.chunk = chunk;
    open.is_new = true;
    open.is_closing = false;
    open.must_measure = true;
    open.undecided = ~LaneMask{0};
    open.changed = ~LaneMask{0};
    open.has_steps = 0;
    add_work(index);
  }

  /// An object that was in a frustum while its chunk was closed was out of range, and so hidden.
  void recall_hidden(Slot index) {
    OneChunk& chunk = store_.chunks[index];
    const LaneMask unknown = chunk.placed & ~chunk.edited & ~chunk.seen & ~chunk.has_settings;
    LaneMask was_in_view = 0;
    for (const Frustum& frustum : viewpoints_.last_frusta) {
      const LaneFrustum lanes(frustum, store_.origin);
      was_in_view |= cull_chunk<narrow_width>(store_, index, frustum, lanes, lanes.all());
    }
    for (const unsigned lane : SetBits{unknown & was_in_view}) {
      chunk.wanted[lane] = hidden;
      chunk.granted[lane] = hidden;
      chunk.shown[lane] = hidden;
    }
    chunk.seen |= unknown & was_in_view;
  }

  LODKIT_INLINE void prefetch(Slot index) const {
    const OpenChunk& open = opens[index];
    if (open.is_closing) return;
    const OneChunk& chunk = store_.chunks[open.chunk];
    prefetch_bytes(&chunk, 4 * sizeof chunk.x + 8 * sizeof(LaneMask));
    if (!open.must_measure) return;
    prefetch_bytes(chunk.detail, sizeof chunk.detail + sizeof chunk.model[0]);
    prefetch_bytes(open.key, sizeof open.key + sizeof open.low + sizeof open.high);
  }

  /// It writes only what belongs to this chunk, so that jobs can share the work.
  template <int Width>
  LODKIT_INLINE void work_on(Slot index) {
    OpenChunk& open = opens[index];
    if (open.is_closing) return;
    OneChunk& chunk = store_.chunks[open.chunk];
    const Slot group = open.chunk / group_size;
    const unsigned lane = open.chunk % group_size;
    double& expires = groups_[group].expires[lane];
    if (open.must_measure || (needs_.keys && open.has_steps != 0))
      expires = viewpoints_.odometer +
                ChunkLevels<S, Entity>(store_, models_, viewpoints_, chunk, open).template run<Width>();

    LaneMask seen = 0;
    for (std::size_t pass = 0; pass < pass_count_; ++pass) {
      const GroupInPass& whole = passes_[pass].groups[group];
      LaneMask kept = has_lane(whole.sides.touched, lane) ? chunk.placed : 0;
      if (kept != 0 && !has_lane(whole.sides.inside, lane))
        kept = cull_chunk<Width>(store_, open.chunk, viewpoints_.frusta[pass], viewpoints_.lane_frusta[pass],
                                 whole.planes);
      if ((kept & chunk.has_settings) != 0) kept &= ~left_out(store_, chunk, pass);
      LaneMask& in_frustum = passes_[pass].chunks[index].in_frustum;
      open.changed |= kept ^ in_frustum;
      in_frustum = kept;
      seen |= kept;
    }
    chunk.seen = seen;
  }

  ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  Array<Group> groups_;
  Array<Pass> passes_;  ///< As many as there have ever been.
  FreeList free_;
  std::size_t pass_count_ = 0;
  Needs needs_;
};

}  // namespace lodkit::detail
