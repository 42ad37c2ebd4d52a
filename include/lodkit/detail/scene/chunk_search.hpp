#pragma once

#include "../simd/dispatch.hpp"
#include "chunk_store.hpp"

// The first stage: from the trees to the chunks that each pass may draw something of.

namespace lodkit::detail {

/// One chunk in one pass.
struct PassChunk {
  Slot visit;
  Slot next;  ///< The same chunk in an earlier pass, or `none`.
  Slot pass;
  int coarser;      ///< Of the pass.
  PlaneSet planes;  ///< With `margin`, the verdict on its box.
  float margin;
  LaneMask lanes = 0;   ///< From `cull`: the objects in the pass.
  LaneMask fading = 0;  ///< From the fades: those that are not to be batched.
};

/// A chunk that is in some pass.
template <class S>
struct Visit {
  Chunk<S>* chunk;
  Slot index;
  Slot last_pass = none;  ///< Its PassChunk in the last pass that it is in.

  // From `select`.
  LaneMask was_seen = 0;
  LaneMask was_drawn = 0;
  LaneMask drawn = 0;
  LaneMask finer = 0;  ///< Drawn, not forced, and perhaps not at their cheapest level.
};

/// The chunks in view, and the passes that each is in.
template <class S>
class ChunksInView {
 public:
  explicit ChunksInView(Allocator allocator)
      : visits(allocator), pass_chunks(allocator), pass_ends_(allocator), visit_of_(allocator) {}

  Array<Visit<S>> visits;
  Array<PassChunk> pass_chunks;  ///< Pass after pass.

  [[nodiscard]] std::span<const PassChunk> in_pass(std::size_t pass) const {
    const std::size_t first = pass == 0 ? 0 : pass_ends_[pass - 1];
    return std::span(pass_chunks).subspan(first, pass_ends_[pass] - first);
  }

  /// Null for a chunk that is not in view.
  [[nodiscard]] LODKIT_INLINE const Visit<S>* find(Slot chunk) const {
    const Slot visit = chunk < visit_of_.size() ? visit_of_[chunk] : none;
    return visit < visits.size() && visits[visit].index == chunk ? &visits[visit] : nullptr;
  }

  LODKIT_INLINE void for_each_pass(const Visit<S>& visit, const auto& action) {
    for (Slot at = visit.last_pass; at != none; at = pass_chunks[at].next) action(pass_chunks[at]);
  }
  LODKIT_INLINE void for_each_pass(const Visit<S>& visit, const auto& action) const {
    for (Slot at = visit.last_pass; at != none; at = pass_chunks[at].next) action(pass_chunks[at]);
  }

  [[nodiscard]] bool is_in_pass(Place place, std::size_t pass) const {
    const Visit<S>* const visit = find(place.chunk);
    for (Slot at = visit != nullptr ? visit->last_pass : none; at != none; at = pass_chunks[at].next) {
      if (pass_chunks[at].pass == pass) return has_bit(pass_chunks[at].lanes, place.lane);
    }
    return false;
  }

  void clear(Slot chunk_end) {
    visits.clear();
    pass_chunks.clear();
    pass_ends_.clear();
    visit_of_.resize(chunk_end);
  }

  LODKIT_INLINE void add(Chunk<S>& chunk, Slot index, int coarser, PlaneSet planes, float margin) {
    if (find(index) == nullptr) {
      visit_of_[index] = static_cast<Slot>(visits.size());
      visits.emplace_back() = {&chunk, index};
    }
    Visit<S>& visit = visits[visit_of_[index]];
    pass_chunks.emplace_back() = {visit_of_[index], visit.last_pass, static_cast<Slot>(pass_ends_.size()),
                                  coarser,          planes,          margin};
    visit.last_pass = static_cast<Slot>(pass_chunks.size() - 1);
  }

  void end_pass() { pass_ends_.push_back(pass_chunks.size()); }

 private:
  Array<std::size_t> pass_ends_;
  Array<Slot> visit_of_;  ///< By chunk. An entry counts only if its visit agrees, so it is never cleared.
};

/// Walks the trees, testing a node's boxes together, and hands down the planes that each crosses.
template <class S>
class ChunkSearch {
 public:
  struct Found {
    Slot index;
    PlaneSet planes;
    float margin;
  };

  ChunkSearch(const BoxTrees<S>& trees, const Array<ReachClass>& classes, Allocator allocator)
      : trees_(trees), classes_(classes), queue_(allocator), found_(allocator), kept_(allocator), marked_(allocator) {}

  /// Has a chunk count as in range until `forget_kept`, so that what it drew can fade out.
  void keep_in_range(Slot chunk) {
    kept_.resize(trees_.node_end());
    Slot child = chunk;
    for (Slot index = trees_.parent_of(chunk); index != none; index = trees_.node(index).parent) {
      const bool is_marked = kept_[index] != 0;
      kept_[index] |= 1U << trees_.node(index).place_of(child);
      if (is_marked) return;
      marked_.push_back(index);
      child = index;
    }
  }

  void forget_kept() {
    for (const Slot index : marked_) kept_[index] = 0;
    marked_.clear();
  }

  /// The chunks that are in range and neither outside the frustum nor occluded. They last until the next search.
  std::span<const Found> search(const Cameras<S>& cameras, const LaneFrustum& frustum, const OcclusionTest& occludes,
                                VectorPath path) {
    found_.clear();
    kept_.resize(trees_.node_end());
    with_lanes(path, [&](auto width) LODKIT_INLINE_LAMBDA {
      for (const ReachClass& reach_class : classes_) {
        queue_.clear();
        if (reach_class.root != none) queue_.push_back({reach_class.root, frustum.all(), 0});
        for (std::size_t next = 0; next < queue_.size(); ++next) {
          if (next + look_ahead < queue_.size())
            prefetch_bytes(&trees_.node(queue_[next + look_ahead].index), sizeof(Node));
          test_children<width>(queue_[next], reach_class.is_by_lens, cameras, frustum, occludes);
        }
      }
    });
    return found_;
  }

 private:
  using Node = BoxNode<S>;

  static constexpr std::size_t look_ahead = 3;

  template <int Width>
  LODKIT_INLINE void test_children(Found parent, bool is_by_lens, const Cameras<S>& cameras, const LaneFrustum& frustum,
                                   const OcclusionTest& occludes) {
    constexpr unsigned all_lanes = (1U << Width) - 1;
    const Node& node = trees_.node(parent.index);
    std::int32_t crossed[Node::width];
    float margins[Node::width];
    unsigned kept = 0;
    for (unsigned first = 0; first < node.count; first += Width) {
      const BoxLanes<Floats<Width>> boxes = node.template boxes<Width>(first, cameras.origin);
      const unsigned in_range = boxes_in_range(boxes, cameras, is_by_lens) | kept_[parent.index] >> first;
      const BoxVerdict<Width> verdict = cull_boxes<Width>(boxes, frustum, parent.planes);
      kept |= (in_range & verdict.kept & all_lanes) << first;
      store(crossed + first, verdict.crossed);
      store(margins + first, verdict.margin);
    }
    kept &= (1U << node.count) - 1;
    if (occludes) kept = unoccluded(node, kept, occludes);
    Array<Found>& list = node.has_leaves ? found_ : queue_;
    for (const unsigned place : SetBits{kept})
      list.emplace_back() = {node.children[place], static_cast<PlaneSet>(crossed[place]), margins[place]};
  }

  LODKIT_OUTLINE static unsigned unoccluded(const Node& node, unsigned places, const OcclusionTest& occludes) {
    constexpr double rounded_up = 1 + 0x1p-20;  // A radius may have been rounded to float.
    for (const unsigned place : SetBits{places}) {
      const Box<S> box = node.box(place);
      const double radius = box.radius < largest_float ? pinned(box.radius * rounded_up) : double{infinity};
      const Point<double> padding{radius, radius, radius};
      if (occludes.hides(Point<double>(box.low) - padding, Point<double>(box.high) + padding)) places &= ~(1U << place);
    }
    return places;
  }

  const BoxTrees<S>& trees_;
  const Array<ReachClass>& classes_;
  Array<Found> queue_;
  Array<Found> found_;
  Array<unsigned> kept_;  ///< By node: a bit for each child that counts as in range.
  Array<Slot> marked_;    ///< The nodes that have any.
};

}  // namespace lodkit::detail
