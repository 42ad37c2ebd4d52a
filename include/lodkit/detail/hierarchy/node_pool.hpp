#pragma once

#include "../containers/fifo.hpp"
#include "../containers/free_list.hpp"
#include "../containers/paged_array.hpp"
#include "delta_builder.hpp"

// A tree whose nodes come and go one by one. Siblings lie in *quads* of four lanes, so that they can be tested
// together, and a family is a list of quads. A node is numbered by its quad times 4, plus its lane.

namespace lodkit::detail {

/// A bit for each lane of a quad.
using QuadMask = std::uint8_t;
inline constexpr unsigned whole_quad = (1U << quad_size) - 1;

LODKIT_INLINE constexpr unsigned lane_of(Slot node) { return node % quad_size; }

/// What a walk reads of every quad.
struct QuadLinks {
  Slot first_child[quad_size]{none, none, none, none};  ///< A quad.
  Slot next = none;                                     ///< In its family.
  Slot parent = none;                                   ///< A node.

  QuadMask alive = 0;
  QuadMask adds = 0;  ///< Its children are drawn with it, and not in its place.
  QuadMask has_children = 0;
  QuadMask showable = 0;
  QuadMask blank = 0;
  QuadMask has_showable_below = 0;
  QuadMask stays = 0;  ///< A scene cannot afford to draw its children.

  // As the last update, or this one, has decided.
  QuadMask to_show = 0;
  QuadMask in_cut = 0;  ///< Or above it, or kept as a fallback: all that is wanted but for being shown.
  QuadMask gives_way = 0;
  std::uint16_t depth = 0;  ///< See LoadOrder.
};

/// `Quad` derives from QuadLinks, and adds what its hierarchy needs.
template <class Entity, class Quad>
class NodePool {
 public:
  static constexpr std::size_t most_quads = std::size_t{1} << 29;

  explicit NodePool(Allocator allocator)
      : deltas(allocator),
        quads(allocator),
        blocks_(allocator),
        free_(allocator),
        removed_(allocator),
        reported_(allocator),
        stack_(allocator),
        lingering_(allocator) {}

  DeltaBuilder<Entity> deltas;
  PagedArray<Quad, 8> quads;

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Past the last node.
  [[nodiscard]] Slot end() const { return free_.end() * quad_size; }
  [[nodiscard]] bool is_full() const { return free_.next() == most_quads; }

  /// The first quad of a node's children, or with `none` of the roots.
  [[nodiscard]] LODKIT_INLINE Slot children(Slot node) const {
    return node == none ? first_root_ : quad_of(node).first_child[lane_of(node)];
  }

  LODKIT_INLINE Quad& quad_of(Slot node) { return quads[node / quad_size]; }
  LODKIT_INLINE const Quad& quad_of(Slot node) const { return quads[node / quad_size]; }
  template <class Part>
  [[nodiscard]] LODKIT_INLINE bool has(Slot node, QuadMask Part::*mask) const {
    return (quad_of(node).*mask >> lane_of(node) & 1) != 0;
  }

  [[nodiscard]] bool is_alive(Slot node) const { return has(node, &QuadLinks::alive); }
  [[nodiscard]] bool is_shown(Slot node) const { return (block_of(node).masks.shown & node_bit(node)) != 0; }
  [[nodiscard]] bool is_wanted(Slot node) const { return (block_of(node).masks.wanted & node_bit(node)) != 0; }
  [[nodiscard]] NodeBlock<Entity>& masks_of(Slot node) { return block_of(node).masks; }
  [[nodiscard]] LODKIT_INLINE Slot parent(Slot node) const { return quad_of(node).parent; }
  [[nodiscard]] PlacementId id(Slot node) const { return block_of(node).masks.id_at(node % nodes_a_block); }
  [[nodiscard]] std::uint64_t serial(Slot node) const { return block_of(node).masks.serial_at(node % nodes_a_block); }
  [[nodiscard]] LODKIT_INLINE const Entity& entity(Slot node) const {
    return block_of(node).entities[node % nodes_a_block];
  }
  [[nodiscard]] Mesh mesh(Slot node) const { return record_of(node).mesh[lane_of(node)]; }

  /// Any one of a node's children, or with `none` of the roots. `none` if there is none.
  [[nodiscard]] Slot any_child(Slot node) const {
    const Slot quad = children(node);
    return quad == none ? none : quad * quad_size + static_cast<Slot>(std::countr_zero(quads[quad].alive));
  }

  /// Calls `visit(Slot)` for each child.
  LODKIT_INLINE void for_each_child(Slot node, const auto& visit) const {
    for (Slot quad = children(node); quad != none; quad = quads[quad].next) {
      for (const unsigned lane : SetBits{quads[quad].alive}) visit(quad * quad_size + lane);
    }
  }

  /// Calls `visit(Slot)` for each node that the last update wanted, and whose mesh is still `missing`.
  void for_each_missing(const auto& visit) const {
    deltas.for_each_waiting([&](NodeRef ref) {
      if (is_alive(ref.node) && mesh(ref.node) == Mesh::missing) visit(ref.node);
    });
  }

  /// `requests` is a RequestList.
  void offer(auto& requests, Slot node, float distance) const {
    requests.offer({quad_of(node).depth, distance}, serial(node), {0, node});
  }

  /// `own_id` is for a `Quad` that `has_own_ids`. Serials rise, and are never 0.
  Slot add(Slot parent, const Entity& entity, Mesh mesh, bool adds, [[maybe_unused]] PlacementId own_id = {}) {
    Slot quad = children(parent);
    if (quad == none || record_of(quad * quad_size).used == quad_size) quad = add_quad(parent);
    Record& record = record_of(quad * quad_size);
    const Slot node = quad * quad_size + record.used;
    ++record.used;
    ++record.unreported;
    ++size_;
    block_of(node).entities[node % nodes_a_block] = entity;
    if constexpr (Quad::has_own_ids) block_of(node).ids[node % nodes_a_block] = own_id;
    set_bit(quads[quad].alive, lane_of(node), true);
    set_bit(quads[quad].adds, lane_of(node), adds);
    store_mesh(node, mesh);
    return node;
  }

  void set_mesh(Slot node, Mesh mesh) {
    block_of(node).masks.lent &= ~node_bit(node);
    if (mesh == this->mesh(node)) return;
    store_mesh(node, mesh);
    deltas.touch(block_of(node).masks, node_bit(node));
  }

  /// With all its descendants. It calls `on_removed(Slot)` for each. They can be read until the update after next.
  void remove(Slot top, const auto& on_removed) {
    const Slot above = parent(top);
    carry_up(top, /*is_showable=*/false);
    stack_.push_back(top);
    while (!stack_.empty()) {
      const Slot node = stack_.back();
      stack_.pop_back();
      for_each_child(node, [&](Slot child) { stack_.push_back(child); });
      on_removed(node);
      retire(node);
    }
    if (quad_of(top).alive == 0) unlink(top / quad_size);
    if (above != none) set_bit(quad_of(above).has_children, lane_of(above), children(above) != none);
  }

  /// Each is a mask of the quad's lanes. Those of `sudden` that come or go do not fade.
  LODKIT_INLINE void set_targets(Slot index, Quad& quad, unsigned to_show, unsigned in_cut, unsigned gives_way,
                                 unsigned sudden) {
    if (((quad.to_show ^ to_show) | (quad.in_cut ^ in_cut) | (quad.gives_way ^ gives_way)) == 0) return;
    NodeBlock<Entity>& block = block_of(index * quad_size).masks;
    const unsigned shift = index * quad_size % nodes_a_block;
    const auto placed = [shift](unsigned mask) { return std::uint64_t{mask} << shift; };
    const unsigned show_flips = quad.to_show ^ to_show;
    const unsigned unwanted = (quad.to_show | quad.in_cut) & ~(to_show | in_cut);
    block.lingering = (block.lingering | placed(unwanted)) & ~placed(to_show | in_cut);
    if (unwanted != 0) start_lingering(index, unwanted);
    block.sudden = (block.sudden & ~placed(show_flips)) | placed(sudden & show_flips);
    block.to_show ^= placed(show_flips);
    block.in_cut ^= placed(quad.in_cut ^ in_cut);
    deltas.touch(block, placed(show_flips | (quad.in_cut ^ in_cut) | (quad.gives_way ^ gives_way)));
    quad.to_show = static_cast<QuadMask>(to_show);
    quad.in_cut = static_cast<QuadMask>(in_cut);
    quad.gives_way = static_cast<QuadMask>(gives_way);
  }

  /// Frees what the last delta referred to.
  void begin_update() {
    for (const Slot node : reported_) {
      block_of(node).entities[node % nodes_a_block] = {};
      --record_of(node).unreported;
      if (record_of(node).unreported == 0) free_.release(node / quad_size);
    }
    reported_.clear();
    deltas.begin(blocks_.capacity());
  }

  /// Releases the nodes that have been unwanted for `release_updates`, and calls `on_released(Slot)` for each. That may
  /// remove it.
  WorldDelta<Entity> end_update(std::uint32_t release_updates, const auto& on_released) {
    std::size_t count = 0;
    for (; count < lingering_.size() && now() - lingering_.items()[count].since >= release_updates; ++count) {
      const Lingering entry = lingering_.items()[count];
      for (Slot node = entry.quad * quad_size; node < (entry.quad + 1) * quad_size && node < end(); ++node) {
        NodeBlock<Entity>& block = block_of(node).masks;
        // Has it been wanted again since this entry was made?
        if ((block.lingering & node_bit(node)) == 0 || record_of(node).unwanted_since[lane_of(node)] != entry.since)
          continue;
        block.lingering &= ~node_bit(node);
        deltas.touch(block, node_bit(node));
        on_released(node);
      }
    }
    lingering_.pop(count);
    deltas.commit();
    reported_.swap(removed_);
    return deltas.delta();
  }

  /// Gives back the pages past the last quad that is in use or still to be read in a delta.
  void shrink_to_fit() {
    free_.shrink_to_fit();
    blocks_.shrink_by_pages((free_.end() + quads_a_block - 1) / quads_a_block);
    quads.shrink(blocks_.capacity() * quads_a_block);
    for (Array<Slot>* list : {&removed_, &reported_, &stack_}) list->shrink_to_fit();
    lingering_.shrink_to_fit();
    deltas.shrink_to_fit();
  }

  /// `broken_record_of(Slot)` adds the hierarchy's own checks of a node. It names what does not hold, or gives null.
  [[nodiscard]] Result<> validate(const auto& broken_record_of) const {
    std::size_t alive = 0;
    std::size_t listed = 0;
    for_each_child(none, [&](Slot /*root*/) { ++listed; });
    for (Slot node = 0; node < end(); ++node) {
      if (!is_alive(node)) continue;
      const char* broken = broken_link_of(node);
      if (broken == nullptr) broken = broken_record_of(node);
      if (broken != nullptr) return Error{ErrorCode::broken_invariant, broken, node};
      ++alive;
      for_each_child(node, [&](Slot /*child*/) { ++listed; });
    }
    if (alive != size_ || listed != size_) return Error{ErrorCode::broken_invariant, "the number of nodes"};
    return deltas.validate([&](const auto& visit) {
      for (Slot block = 0; block < blocks_.capacity(); ++block) visit(blocks_[block].masks);
    });
  }

 private:
  static constexpr unsigned quads_a_block = nodes_a_block / quad_size;
  static constexpr int block_page_bits = 4;

  /// What only edits need of a quad. A lane is not used twice, so a serial names one node for good.
  struct Record {
    std::uint32_t unwanted_since[quad_size]{};     ///< An update, while it lingers.
    std::uint32_t showable_children[quad_size]{};  ///< Or that have a descendant that is.
    Slot previous = none;
    Mesh mesh[quad_size]{};
    QuadMask counted_as_showable = 0;  ///< By its parent.
    std::uint8_t used = 0;
    std::uint8_t unreported = 0;  ///< Alive, or still to be read in a delta.
  };

  struct Block {
    NodeBlock<Entity> masks;
    Entity entities[nodes_a_block]{};
    PlacementId ids[Quad::has_own_ids ? nodes_a_block : 1];
    Lineage lineages[quads_a_block];
    Record records[quads_a_block];
  };

  /// A quad some of whose nodes stopped being wanted on an update.
  struct Lingering {
    Slot quad;
    std::uint32_t since;
  };

  LODKIT_INLINE Block& block_of(Slot node) { return blocks_[node / nodes_a_block]; }
  LODKIT_INLINE const Block& block_of(Slot node) const { return blocks_[node / nodes_a_block]; }
  Record& record_of(Slot node) { return block_of(node).records[node / quad_size % quads_a_block]; }
  [[nodiscard]] const Record& record_of(Slot node) const {
    return block_of(node).records[node / quad_size % quads_a_block];
  }
  Lineage& lineage_of(Slot node) { return block_of(node).lineages[node / quad_size % quads_a_block]; }
  Slot& first_quad(Slot parent) { return parent == none ? first_root_ : quad_of(parent).first_child[lane_of(parent)]; }

  /// The number of the update under way. It may wrap.
  [[nodiscard]] std::uint32_t now() const { return static_cast<std::uint32_t>(deltas.commit_count()); }

  LODKIT_INLINE void start_lingering(Slot quad, unsigned lanes) {
    Record& record = record_of(quad * quad_size);
    for (const unsigned lane : SetBits{lanes}) record.unwanted_since[lane] = now();
    lingering_.push({quad, now()});
  }

  /// By whole pages, so that nothing moves.
  LODKIT_OUTLINE void grow() {
    const auto first = static_cast<Slot>(blocks_.capacity());
    blocks_.grow(first + (1U << block_page_bits));
    quads.grow(blocks_.capacity() * quads_a_block);
    for (Slot index = first; index < blocks_.capacity(); ++index) {
      Block& block = blocks_[index];
      block.masks.first = {0, index * nodes_a_block};
      block.masks.entities = block.entities;
      block.masks.ids = Quad::has_own_ids ? block.ids : nullptr;
      block.masks.lineages = block.lineages;
    }
  }

  Slot add_quad(Slot parent) {
    if (free_.next() == quads.capacity()) grow();
    const Slot quad = free_.acquire();
    const Slot next = first_quad(parent);
    quads[quad] = {};
    quads[quad].parent = parent;
    quads[quad].next = next;
    record_of(quad * quad_size) = {};
    if (next != none) record_of(next * quad_size).previous = quad;
    first_quad(parent) = quad;

    Lineage lineage;
    if (parent != none) {
      set_bit(quad_of(parent).has_children, lane_of(parent), true);
      lineage = has(parent, &QuadLinks::adds) ? lineage_of(parent) : Lineage{id(parent), &lineage_of(parent)};
    }
    last_serial_ += quad_size;
    lineage.first_serial = last_serial_;
    lineage_of(quad * quad_size) = lineage;
    return quad;
  }

  void unlink(Slot quad) {
    const Slot previous = record_of(quad * quad_size).previous;
    const Slot next = quads[quad].next;
    Slot& link = previous != none ? quads[previous].next : first_quad(quads[quad].parent);
    link = next;
    if (next != none) record_of(next * quad_size).previous = previous;
  }

  void retire(Slot node) {
    Quad& quad = quad_of(node);
    const unsigned others = whole_quad & ~(1U << lane_of(node));
    set_targets(node / quad_size, quad, quad.to_show & others, quad.in_cut & others, quad.gives_way & others, 0);
    NodeBlock<Entity>& block = block_of(node).masks;
    block.lingering &= ~node_bit(node);
    block.lent &= ~node_bit(node);
    deltas.touch(block, node_bit(node));
    set_bit(quad.alive, lane_of(node), false);
    set_bit(quad.has_children, lane_of(node), false);
    removed_.push_back(node);
    --size_;
  }

  void store_mesh(Slot node, Mesh mesh) {
    const Presence presence = presence_of(mesh);
    record_of(node).mesh[lane_of(node)] = mesh;
    set_bit(quad_of(node).showable, lane_of(node), presence == Presence::showable);
    set_bit(quad_of(node).blank, lane_of(node), presence == Presence::blank);
    NodeBlock<Entity>& block = block_of(node).masks;
    const std::uint64_t bit = node_bit(node);
    block.showable = (block.showable & ~bit) | (presence == Presence::showable ? bit : 0);
    block.loadable = (block.loadable & ~bit) | (is_loadable(presence) ? bit : 0);
    carry_up(node, presence == Presence::showable || has(node, &QuadLinks::has_showable_below));
  }

  /// Tells a node's ancestors whether it, or a descendant, is showable, for as far up as that has any effect.
  void carry_up(Slot node, bool is_showable) {
    for (Slot above = parent(node); above != none; node = above, above = parent(node)) {
      Record& own = record_of(node);
      if (has_bit(own.counted_as_showable, lane_of(node)) == is_showable) return;
      set_bit(own.counted_as_showable, lane_of(node), is_showable);
      std::uint32_t& count = record_of(above).showable_children[lane_of(above)];
      count = is_showable ? count + 1 : count - 1;
      set_bit(quad_of(above).has_showable_below, lane_of(above), count > 0);
      is_showable = count > 0 || has(above, &QuadLinks::showable);
    }
  }

  /// Null if the node agrees with its children and its block.
  [[nodiscard]] const char* broken_link_of(Slot node) const {
    std::uint32_t showable = 0;
    bool are_linked = has(node, &QuadLinks::has_children) == (children(node) != none);
    for_each_child(node, [&](Slot child) {
      are_linked = are_linked && parent(child) == node;
      if (has(child, &QuadLinks::showable) || has(child, &QuadLinks::has_showable_below)) ++showable;
    });
    if (!are_linked) return "a parent's list of children";
    if (showable != record_of(node).showable_children[lane_of(node)]) return "a parent's count of its children";
    if (has(node, &QuadLinks::has_showable_below) != (showable > 0)) return "the bit of showable descendants";

    const NodeBlock<Entity>& block = block_of(node).masks;
    const auto agree = [&](QuadMask QuadLinks::*own, std::uint64_t copy) {
      return has(node, own) == ((copy & node_bit(node)) != 0);
    };
    const bool is_copied = agree(&QuadLinks::to_show, block.to_show) && agree(&QuadLinks::in_cut, block.in_cut) &&
                           agree(&QuadLinks::showable, block.showable);
    return is_copied ? nullptr : "a block's copy of a quad's bits";
  }

  PagedArray<Block, block_page_bits> blocks_;
  FreeList free_;
  Array<Slot> removed_;   ///< Since the last update.
  Array<Slot> reported_;  ///< In the last delta.
  Array<Slot> stack_;
  Fifo<Lingering> lingering_;
  Slot first_root_ = none;
  std::size_t size_ = 0;
  std::uint64_t last_serial_ = 0;
};

}  // namespace lodkit::detail
