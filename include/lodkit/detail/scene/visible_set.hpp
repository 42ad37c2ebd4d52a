#pragma once

#include "chunk_culling.hpp"
#include "chunk_levels.hpp"
#include "open_chunks.hpp"

namespace lodkit::detail {

/// Which objects are in each pass's frustum, and the level that each wants. A frame costs in proportion to the chunks
/// that cross a frustum's side, come or go, or have an object near a threshold. Those are its *work*.
template <class S, class Entity>
class VisibleSet : public OpenChunks {
 public:
  using OneChunk = Chunk<S, Entity>;

  struct Needs {
    bool fades = false;         ///< A chunk that is out of range stays open while its objects fade out.
    bool shows_wanted = false;  ///< No later stage changes a level.
  };

  VisibleSet(ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
             Allocator allocator)
      : OpenChunks(allocator), store_(store), models_(models), viewpoints_(viewpoints) {}

  /// For the stages that come after this one.
  LODKIT_INLINE OpenChunk& add_work(Slot index) {
    OpenChunk& open = opens[index];
    if (open.dirty) return open;
    open.was_seen = store_.chunks[open.chunk].seen;
    return queue(index);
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

 private:
  static constexpr std::size_t chunks_a_job = 256;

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
          const bool is_in_range = has_bit(in_range, group - first);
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
      for_each_prefetched(
          part, [&](Slot index) LODKIT_INLINE_LAMBDA { set.touch(index); },
          [&](Slot index) LODKIT_INLINE_LAMBDA { set.fetch(index); },
          [&](Slot index) LODKIT_INLINE_LAMBDA { set.template work_on<Width>(index); });
    }
  };

  void make_room() {
    if (viewpoints_.frusta.size() != pass_count_) close_from(0);
    pass_count_ = viewpoints_.frusta.size();
    while (passes_.size() < pass_count_) {
      passes_.push_back({Array<BoxBlock::Sides>(work.allocator()), Array<ChunkInPass>(work.allocator())});
      passes_.back().chunks.resize(opens.size());
    }
    groups_.resize(store_.group_count());
    for (std::size_t pass = 0; pass < pass_count_; ++pass) {
      passes_[pass].groups.resize(groups_.size());
      passes_[pass].has_turned = viewpoints_.has_turned(pass);
    }
  }

  void note_edits(Slot chunk) {
    const Slot index = find(chunk);
    if (index == none) return;
    OpenChunk& open = queue(index);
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
    LaneMask touched = 0;
    LaneMask stirred = 0;
    for (std::size_t pass = 0; pass < pass_count_; ++pass) {
      const LaneFrustum& frustum = viewpoints_.lane_frusta[pass];
      const std::optional<PlaneSet> crossed =
          store_.group_boxes[index / group_size].crossed(frustum, frustum.all(), index % group_size);
      BoxBlock::Sides& sides = passes_[pass].groups[index];
      const LaneMask was_touched = sides.touched;
      const LaneMask was_inside = sides.inside;
      if (crossed) find_range();
      boxes.template find_sides<Width>(frustum, crossed.value_or(0), crossed ? in_range : 0, sides);
      stirred |= (sides.touched ^ was_touched) | (sides.inside ^ was_inside);
      if (passes_[pass].has_turned) stirred |= sides.touched & ~sides.inside;
      touched |= sides.touched;
    }
    const LaneMask staying = touched & group.open;
    if (touched != group.open) open_and_close(index, touched);
    const LaneMask expired = staying != 0 ? use_slack<Width>(group) : 0;
    for (const unsigned lane : SetBits{staying & (stirred | expired)})
      queue(group.opens[lane]).must_measure |= has_bit(expired, lane);
  }

  /// Returns the chunks that have run out.
  template <int Width>
  LODKIT_INLINE LaneMask use_slack(Group& group) const {
    using F = Floats<Width>;
    constexpr float rounding_down = 1 - 0x1p-22f;
    if (viewpoints_.has_rescaled) return ~LaneMask{0};
    if (!viewpoints_.has_moved) return 0;
    LaneMask lasting = 0;
    for (unsigned lane = 0; lane < group_size; lane += Width) {
      const F left = greater(pinned(load<F>(group.slack + lane) * F(rounding_down)) - F(viewpoints_.step), F(0));
      store(group.slack + lane, left);
      lasting |= LaneMask{lane_bits(F(0) < left)} << lane;
    }
    return ~lasting;
  }

  [[nodiscard]] LODKIT_OUTLINE LaneMask still_showing(Slot group, LaneMask among) const {
    for (const unsigned lane : SetBits{among}) {
      const OneChunk& chunk = store_.chunks[group * group_size + lane];
      set_bit(among, lane, (chunk.seen & (drawn_lanes(chunk.shown) | chunk.fading)) != 0);
    }
    return among;
  }

  LODKIT_OUTLINE void open_and_close(Slot group, LaneMask wanted) {
    const LaneMask before = groups_[group].open;
    for (const unsigned lane : SetBits{before & ~wanted}) close(group * group_size + lane);
    for (const unsigned lane : SetBits{wanted & ~before}) {
      open_up(group * group_size + lane);
      if (needs_.fades || models_.any_hysteresis) recall_hidden(group * group_size + lane);
    }
  }

  void forget_if_closed(Slot chunk) {
    if (find(chunk) == none) store_.chunks[chunk].seen = 0;
  }

  /// An object that was in a frustum while its chunk was closed was out of range, and so hidden.
  void recall_hidden(Slot index) {
    LaneMask was_in_view = 0;
    for (std::size_t pass = 0; pass < viewpoints_.last_frusta.size(); ++pass) {
      const Frustum& frustum = viewpoints_.last_frusta[pass];
      const LaneFrustum& lanes = viewpoints_.last_lane_frusta[pass];
      if (const auto planes = store_.chunk_boxes[index / group_size].crossed(lanes, lanes.all(), index % group_size))
        was_in_view |= cull_chunk<narrow_width>(store_, index, frustum, lanes, *planes);
    }
    if (was_in_view == 0) return;
    OneChunk& chunk = store_.chunks[index];
    const LaneMask unknown = chunk.placed & ~chunk.edited & ~chunk.seen & ~chunk.has_settings;
    for (const unsigned lane : SetBits{unknown & was_in_view}) {
      chunk.wanted[lane] = hidden;
      chunk.granted[lane] = hidden;
      chunk.shown[lane] = hidden;
    }
    chunk.seen |= unknown & was_in_view;
  }

  LODKIT_INLINE void touch(Slot index) const {
    const OpenChunk& open = opens[index];
    if (open.is_closing) return;
    isa::prefetch(&store_.chunks[open.chunk]);
    isa::prefetch(store_.chunks[open.chunk].detail);
    for (const Pass& pass : passes_) isa::prefetch(&pass.chunks[index]);
  }

  LODKIT_INLINE void fetch(Slot index) const {
    const OpenChunk& open = opens[index];
    if (open.is_closing) return;
    const OneChunk& chunk = store_.chunks[open.chunk];
    prefetch_bytes(chunk.x, 4 * sizeof chunk.x);
    if (!open.must_measure) return;
    prefetch_bytes(chunk.wanted, sizeof chunk.wanted + sizeof chunk.shown);
  }

  /// It writes only what belongs to this chunk, so that jobs can share the work.
  template <int Width>
  LODKIT_INLINE void work_on(Slot index) {
    OpenChunk& open = opens[index];
    if (open.is_closing) return;
    OneChunk& chunk = store_.chunks[open.chunk];
    const Slot group = open.chunk / group_size;
    const unsigned lane = open.chunk % group_size;
    open.was_seen = chunk.seen;
    if (open.must_measure) {
      groups_[group].slack[lane] =
          ChunkLevels<S, Entity>(store_, models_, viewpoints_, chunk, open, bands_[index]).template run<Width>();
      if (needs_.shows_wanted) {
        std::memcpy(chunk.shown, chunk.wanted, sizeof chunk.shown);
        open.relisted |= open.changed;
      }
    }

    LaneMask seen = 0;
    for (std::size_t pass = 0; pass < pass_count_; ++pass) {
      const BoxBlock::Sides& sides = passes_[pass].groups[group];
      LaneMask kept = has_bit(sides.touched, lane) ? chunk.placed : 0;
      if (kept != 0 && !has_bit(sides.inside, lane))
        kept = cull_chunk<Width>(store_, open.chunk, viewpoints_.frusta[pass], viewpoints_.lane_frusta[pass],
                                 sides.crossed_by(lane));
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
  Needs needs_;
};

}  // namespace lodkit::detail
