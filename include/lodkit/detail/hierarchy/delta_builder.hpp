#pragma once

#include "../../core/result.hpp"
#include "../../hierarchy/delta.hpp"
#include "../containers/array.hpp"
#include "../containers/dirty_list.hpp"
#include "../simd/isa.hpp"

namespace lodkit::detail {

/// A set of nodes, as a list of parts of blocks.
template <class Entity>
struct NodeSet {
  using Block = NodeBlock<Entity>;

  Array<BlockSubset<Entity>> subsets;
  std::size_t count = 0;  ///< Of nodes.

  explicit NodeSet(Allocator allocator) : subsets(allocator) {}

  [[nodiscard]] EntityRange<Entity> range() const {
    return WorldAccess::make_range<EntityRange<Entity>>(subsets, count);
  }

  void clear() {
    subsets.clear();
    count = 0;
  }

  LODKIT_INLINE void append(Block* block, std::uint64_t bits) {
    if (bits == 0) return;
    subsets.push_back({block, bits});
    count += count_bits(bits);
  }

  /// For a set that lasts from frame to frame, in which each block keeps its position in its member `place`.
  LODKIT_INLINE void replace(Block* block, std::uint32_t Block::*place, std::uint64_t bits) {
    if (block->*place == none) {
      if (bits != 0) block->*place = static_cast<std::uint32_t>(subsets.size());
      return append(block, bits);
    }
    BlockSubset<Entity>& old = subsets[block->*place];
    count += count_bits(bits) - count_bits(old.bits);
    old.bits = bits;
    if (bits != 0) return;
    old = subsets.back();
    old.block->*place = block->*place;
    block->*place = none;
    subsets.pop_back();
  }

  /// The bits that it holds for a block, or nothing if the block is not at its `place`.
  [[nodiscard]] std::optional<std::uint64_t> bits_at(std::uint32_t place, const Block& block) const {
    if (place == none) return 0;
    if (place >= subsets.size() || subsets[place].block != &block) return std::nullopt;
    return subsets[place].bits;
  }

  /// Whether it has this many blocks, and `count` is right.
  [[nodiscard]] bool has_size(std::size_t block_count) const {
    std::size_t nodes = 0;
    for (const BlockSubset<Entity>& subset : subsets) nodes += count_bits(subset.bits);
    return subsets.size() == block_count && nodes == count;
  }
};

/// Turns the blocks that have changed into an update's delta, and keeps the sets of what is shown and awaited.
template <class Entity>
class DeltaBuilder {
  using Block = NodeBlock<Entity>;

 public:
  explicit DeltaBuilder(Allocator allocator)
      : dirty_(allocator),
        hidden_(allocator),
        shown_(allocator),
        released_(allocator),
        visible_(allocator),
        waiting_(allocator),
        touched_(allocator) {}

  /// Left by the feed or link that lends it meshes, so that it can tell a new hierarchy from this one.
  std::uint64_t driver = 0;

  LODKIT_INLINE void touch(Block& block, std::uint64_t nodes) {
    block.touched |= nodes;
    dirty_.mark(block, &block);
  }

  /// Sets, for the nodes in `mask`, whether each is to be shown and whether it is in the cut by distance.
  LODKIT_INLINE void set_targets(Block& block, std::uint64_t mask, std::uint64_t to_show, std::uint64_t in_cut) {
    const std::uint64_t show_flips = (block.to_show ^ to_show) & mask;
    const std::uint64_t cut_flips = (block.in_cut ^ in_cut) & mask;
    if ((show_flips | cut_flips) == 0) return;
    block.to_show ^= show_flips;
    block.in_cut ^= cut_flips;
    touch(block, show_flips | cut_flips);
  }

  /// Ends the ranges of the last update, and makes room for every block.
  void begin(std::size_t block_count) {
    ++begin_count_;
    for (NodeSet<Entity>* set : {&hidden_, &shown_, &released_}) set->clear();
    const std::size_t most = block_count + block_count / 4;
    dirty_.reserve(block_count, most);
    touched_.clear();
    make_room(touched_, block_count, most);
    for (NodeSet<Entity>* set : {&hidden_, &shown_, &released_, &visible_, &waiting_})
      make_room(set->subsets, block_count, most);
  }

  /// Brings each changed block to its targets, and records the difference.
  void commit() {
    dirty_.drain([](Block* block) -> Block& { return *block; }, [&](Block* block) { commit_block(block); });
    ++commit_count_;
  }

  /// It ends the last update's ranges.
  void shrink_to_fit() {
    for (NodeSet<Entity>* set : {&hidden_, &shown_, &released_, &visible_, &waiting_}) set->subsets.shrink_to_fit();
    dirty_.shrink_to_fit();
    touched_.shrink_to_fit();
  }

  [[nodiscard]] std::uint64_t begin_count() const { return begin_count_; }
  [[nodiscard]] std::uint64_t commit_count() const { return commit_count_; }

  /// Calls `visit(block, nodes)` for what was touched before the last commit, and for what has been since.
  void for_each_touched(const auto& visit) const {
    for (const auto& [block, nodes] : touched_) visit(*block, nodes);
    dirty_.for_each([&](const Block* block) { visit(*block, block->touched); });
  }

  /// Calls `visit(NodeRef)` for each node that the last update wanted, and that was not ready.
  void for_each_waiting(const auto& visit) const {
    for (const auto& [block, bits] : waiting_.subsets) block->for_each_node(bits, visit);
  }

  /// False only if no node waits for a mesh, and none that has changed could.
  [[nodiscard]] bool may_wait() const {
    std::uint64_t unready = 0;
    for_each_touched(
        [&](const Block& block, std::uint64_t nodes) { unready |= nodes & block.loadable & ~block.showable; });
    return unready != 0 || !waiting_.subsets.empty();
  }

  [[nodiscard]] WorldDelta<Entity> delta() const { return {hidden_.range(), shown_.range(), released_.range()}; }
  [[nodiscard]] const NodeSet<Entity>& visible() const { return visible_; }
  /// Wanted, but not ready.
  [[nodiscard]] const NodeSet<Entity>& waiting() const { return waiting_; }

  /// `for_each_block(visit)` visits every block of the hierarchy.
  [[nodiscard]] Result<> validate(const auto& for_each_block) const {
    const char* broken = nullptr;
    std::size_t dirty = 0;
    std::size_t visible = 0;
    std::size_t waiting = 0;
    for_each_block([&](const Block& block) {
      if (broken == nullptr) broken = broken_record_of(block);
      dirty += block.dirty ? 1 : 0;
      visible += block.place_in_visible != none ? 1 : 0;
      waiting += block.place_in_waiting != none ? 1 : 0;
    });
    if (broken != nullptr) return Error{ErrorCode::broken_invariant, broken};
    if (dirty != dirty_.size()) return Error{ErrorCode::broken_invariant, "the number of dirty blocks"};
    if (!visible_.has_size(visible)) return Error{ErrorCode::broken_invariant, "the size of the visible list"};
    if (!waiting_.has_size(waiting)) return Error{ErrorCode::broken_invariant, "the size of the waiting list"};
    return {};
  }

 private:
  /// Null if all hold.
  [[nodiscard]] const char* broken_record_of(const Block& block) const {
    const auto waiting = waiting_.bits_at(block.place_in_waiting, block);
    if (visible_.bits_at(block.place_in_visible, block) != block.shown) return "the visible list";
    if (!waiting) return "a block's place in the waiting list";
    if (block.dirty) return nullptr;
    if (block.shown != block.to_show) return "the bit set of shown nodes";
    if (block.wanted != block.to_want()) return "the bit set of wanted nodes";
    return *waiting != (block.wanted & ~block.showable) ? "the waiting list" : nullptr;
  }

  LODKIT_INLINE void commit_block(Block* block) {
    const std::uint64_t wanted = block->to_want();
    const std::uint64_t flips = block->to_show ^ block->shown;
    if (flips != 0) isa::prefetch(block->entities + std::countr_zero(flips));  // The caller is about to read it.
    hidden_.append(block, block->shown & ~block->to_show);
    shown_.append(block, block->to_show & ~block->shown);
    const std::uint64_t unreleased = wanted | (block->lingering & block->loadable);
    released_.append(block, block->unreleased & ~unreleased);
    block->unreleased = unreleased;
    touched_.push_back({block, block->touched});
    block->touched = 0;
    block->shown = block->to_show;
    block->wanted = wanted;
    visible_.replace(block, &Block::place_in_visible, block->shown);
    waiting_.replace(block, &Block::place_in_waiting, wanted & ~block->showable);
  }

  DirtyList<Block*> dirty_;
  NodeSet<Entity> hidden_;
  NodeSet<Entity> shown_;
  NodeSet<Entity> released_;
  NodeSet<Entity> visible_;
  NodeSet<Entity> waiting_;
  Array<BlockSubset<Entity>> touched_;
  std::uint64_t begin_count_ = 0;
  std::uint64_t commit_count_ = 0;
};

/// The lower depth goes first, and then the lower distance.
struct LoadOrder {
  std::uint32_t depth = 0;  ///< How many of its ancestors have content. A World leaves it 0.
  float distance = 0;
};

/// Lists what a hierarchy waits for, in LoadOrder.
template <class Request>
class RequestList {
 public:
  explicit RequestList(Allocator allocator) : candidates_(allocator), requests_(allocator) {}

  /// `serial` breaks ties, so that the order is the same on every platform.
  void offer(LoadOrder order, std::uint64_t serial, NodeRef ref) {
    candidates_.push_back({order.depth, order.distance, serial, ref});
  }

  /// The first of those offered since the last call. `request_for(NodeRef, float distance)` makes each.
  std::span<const Request> take(std::size_t limit, const auto& request_for) {
    const auto last = candidates_.begin() + static_cast<std::ptrdiff_t>(lesser(limit, candidates_.size()));
    std::nth_element(candidates_.begin(), last, candidates_.end());
    std::sort(candidates_.begin(), last);
    requests_.clear();
    for (const Candidate& each : std::span(candidates_.begin(), last))
      requests_.push_back(request_for(each.ref, each.distance));
    candidates_.clear();
    return requests_;
  }

  /// It ends the last list.
  void shrink_to_fit() {
    candidates_.discard();
    requests_.discard();
  }

 private:
  struct Candidate {
    std::uint32_t depth;
    float distance;
    std::uint64_t serial;
    NodeRef ref;

    bool operator<(const Candidate& other) const {
      if (depth != other.depth) return depth < other.depth;
      return distance != other.distance ? distance < other.distance : serial < other.serial;
    }
  };

  Array<Candidate> candidates_;
  Array<Request> requests_;
};

}  // namespace lodkit::detail
