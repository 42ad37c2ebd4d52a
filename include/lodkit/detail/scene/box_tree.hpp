#pragma once

#include "../../core/result.hpp"
#include "../containers/free_list.hpp"
#include "../simd/dispatch.hpp"
#include "../simd/rows.hpp"
#include "box.hpp"

namespace lodkit::detail {

/// Lanes of boxes, relative to a point.
template <class F>
struct BoxLanes {
  F low[3];
  F high[3];
  F radius;
  F reach;
};

/// Up to sixteen boxes, field by field. Its children are either all nodes or all leaves.
template <class S>
struct alignas(cache_line) BoxNode {
  static constexpr unsigned width = 16;

  S low[3][width]{};
  S high[3][width]{};
  float radius[width]{};
  float reach[width]{};
  Slot children[width]{};
  Slot parent = none;
  unsigned count = 0;
  bool has_leaves = false;

  [[nodiscard]] Box<S> box(unsigned place) const {
    return {{low[0][place], low[1][place], low[2][place]},
            {high[0][place], high[1][place], high[2][place]},
            radius[place],
            reach[place]};
  }

  void set_box(unsigned place, const Box<S>& box) {
    low[0][place] = box.low.x;
    low[1][place] = box.low.y;
    low[2][place] = box.low.z;
    high[0][place] = box.high.x;
    high[1][place] = box.high.y;
    high[2][place] = box.high.z;
    radius[place] = box.radius;
    reach[place] = box.reach;
  }

  template <int Width>
  [[nodiscard]] LODKIT_INLINE BoxLanes<Floats<Width>> boxes(unsigned first, const Point<S>& origin) const {
    return {{load_offsets<Width>(low[0] + first, origin.x), load_offsets<Width>(low[1] + first, origin.y),
             load_offsets<Width>(low[2] + first, origin.z)},
            {load_offsets<Width>(high[0] + first, origin.x), load_offsets<Width>(high[1] + first, origin.y),
             load_offsets<Width>(high[2] + first, origin.z)},
            load<Floats<Width>>(radius + first),
            load<Floats<Width>>(reach + first)};
  }

  [[nodiscard]] Box<S> bounds() const {
    Box<S> all = box(0);
    for (unsigned place = 1; place < count; ++place) all.include(box(place));
    return all;
  }

  [[nodiscard]] unsigned place_of(Slot child) const {
    return static_cast<unsigned>(std::find(children, children + count, child) - children);
  }
};

/// R-trees whose leaves the caller numbers. A tree is named by its root, which the caller keeps, and which is `none`
/// while it is empty. A leaf joins the node of its nearest neighbour, and a full node is cut in two. So every leaf is
/// at the same depth, and an edit visits only the path to the root.
template <class S>
class BoxTrees {
 public:
  using Node = BoxNode<S>;

  explicit BoxTrees(Allocator allocator) : nodes_(allocator), free_nodes_(allocator), leaf_parents_(allocator) {}

  VectorPath path = VectorPath::scalar;  ///< The widest that it may use.

  [[nodiscard]] LODKIT_INLINE const Node& node(Slot index) const { return nodes_[index]; }
  [[nodiscard]] Slot node_end() const { return free_nodes_.end(); }
  [[nodiscard]] Slot parent_of(Slot leaf) const { return leaf_parents_[leaf]; }

  void reserve(std::size_t leaves) {
    leaf_parents_.reserve(leaves);
    nodes_.reserve(leaves / (Node::width / 2));
  }

  /// The leaf that a point would join, in a tree that is not empty.
  [[nodiscard]] Slot nearest_leaf(Slot root, const Point<S>& point) const {
    Slot found = root;
    with_lanes(path, [&](auto width) LODKIT_INLINE_LAMBDA {
      for (bool is_leaf = false; !is_leaf;) {
        const Node& node = nodes_[found];
        found = node.children[nearest_child<width>(node, point)];
        is_leaf = node.has_leaves;
      }
    });
    return found;
  }

  void add_first(Slot& root, Slot leaf, const Box<S>& box) {
    root = new_node(/*has_leaves=*/true);
    append(root, leaf, box);
  }

  void add_beside(Slot& root, Slot neighbour, Slot leaf, const Box<S>& box) {
    insert(root, leaf_parents_[neighbour], leaf, box);
  }

  /// Its ancestors grow or shrink with it.
  void set_box(Slot leaf, const Box<S>& box) { replace_box(leaf_parents_[leaf], leaf, box); }

  /// The same for a box that holds the leaf's last one, which is quicker.
  void grow_box(Slot leaf, const Box<S>& box) {
    Slot child = leaf;
    for (Slot index = leaf_parents_[leaf]; index != none; index = nodes_[index].parent) {
      Node& node = nodes_[index];
      const unsigned place = node.place_of(child);
      Box<S> grown = node.box(place);
      if (grown.contains(box)) return;
      grown.include(box);
      node.set_box(place, grown);
      child = index;
    }
  }

  void remove(Slot& root, Slot leaf) {
    Slot child = leaf;
    Slot index = leaf_parents_[leaf];
    for (; index != none && nodes_[index].count == 1; index = nodes_[index].parent) {
      child = index;
      free_nodes_.release(index);
    }
    if (index == none) {
      root = none;
      return;
    }
    Node& node = nodes_[index];
    const unsigned place = node.place_of(child);
    --node.count;
    node.children[place] = node.children[node.count];
    node.set_box(place, node.box(node.count));
    refit(index);
    while (nodes_[root].count == 1 && !nodes_[root].has_leaves) {
      free_nodes_.release(root);
      root = nodes_[root].children[0];
      nodes_[root].parent = none;
    }
  }

  /// Rounding never reverses an order, so boxes still hold the points that get the same shift.
  void shift_origin(const Point<S>& origin) {
    for (Node& node : nodes_) {
      for (unsigned place = 0; place < node.count; ++place) {
        const Box<S> box = node.box(place);
        node.set_box(place, {box.low - origin, box.high - origin, box.radius, box.reach});
      }
    }
  }

  /// Whether a path leads from the leaf to the root, and each box on it holds the one below.
  [[nodiscard]] bool holds(Slot root, Slot leaf, Box<S> box) const {
    Slot child = leaf;
    for (Slot index = leaf_parents_[leaf]; index != none; index = nodes_[index].parent) {
      const Node& node = nodes_[index];
      const unsigned place = node.place_of(child);
      if (place == node.count || !node.box(place).contains(box)) return false;
      box = node.box(place);
      child = index;
    }
    return child == root;
  }

 private:
  /// The box that would grow least. Of those that hold the point already, that is the smallest.
  template <int Width>
  LODKIT_INLINE static unsigned nearest_child(const Node& node, const Point<S>& point) {
    using F = Floats<Width>;
    using Ranks = Ints<Width>;
    constexpr float size_share = 1.0f / 64;
    constexpr std::int32_t place_bits = Node::width - 1;
    static constexpr std::int32_t places[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    // A rank is the bits of a cost, with the child's place in the lowest.
    Ranks best = INT32_MAX;
    LODKIT_UNROLL
    for (unsigned first = 0; first < Node::width; first += Width) {
      const BoxLanes<F> box = node.template boxes<Width>(first, point);
      F gap = 0;
      F size = 0;
      LODKIT_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        gap = pinned(gap + greater(greater(box.low[axis], F(0) - box.high[axis]), F(0)));
        size = pinned(size + pinned(box.high[axis] - box.low[axis]));
      }
      const auto place = load<Ranks>(places + first);
      const Ranks rank = (bits(gap + pinned(size * F(size_share))) & (INT32_MAX - place_bits)) | place;
      best = pick(place < Ranks(static_cast<std::int32_t>(node.count)), lesser(best, rank), best);
    }
    std::int32_t ranks[Width];
    store(ranks, best);
    std::int32_t least = INT32_MAX;
    for (const std::int32_t rank : ranks) least = lesser(least, rank);
    return static_cast<unsigned>(least & place_bits);
  }

  Slot new_node(bool has_leaves) {
    const Slot index = free_nodes_.acquire();
    if (index == nodes_.size()) nodes_.emplace_back();
    nodes_[index] = {.has_leaves = has_leaves};
    return index;
  }

  /// The node has room. Its ancestors are left as they are.
  void append(Slot index, Slot child, const Box<S>& box) {
    Node& node = nodes_[index];
    node.children[node.count] = child;
    node.set_box(node.count, box);
    ++node.count;
    if (node.has_leaves && child >= leaf_parents_.size()) leaf_parents_.resize(child + std::size_t{1});
    Slot& parent = node.has_leaves ? leaf_parents_[child] : nodes_[child].parent;
    parent = index;
  }

  void insert(Slot& root, Slot index, Slot child, Box<S> box) {
    while (nodes_[index].count == Node::width) {
      child = split(index, child, box);
      box = nodes_[child].bounds();
      if (index == root) {
        root = new_node(/*has_leaves=*/false);
        append(root, index, nodes_[index].bounds());
      }
      refit(index);
      index = nodes_[index].parent;
    }
    append(index, child, box);
    refit(index);
  }

  /// Shares a full node's children, and one more, with a new node. Returns that.
  LODKIT_OUTLINE Slot split(Slot index, Slot extra, const Box<S>& extra_box) {
    const Node full = nodes_[index];
    const auto box_at = [&](unsigned place) { return place < Node::width ? full.box(place) : extra_box; };
    Located<S> items[Node::width + 1];
    for (unsigned place = 0; place <= Node::width; ++place) items[place] = {box_at(place).middle(), place};
    const LaneMask upper = upper_side<S>(items);

    const Slot sibling = new_node(full.has_leaves);
    nodes_[index].count = 0;
    for (unsigned place = 0; place <= Node::width; ++place)
      append(has_bit(upper, place) ? sibling : index, place < Node::width ? full.children[place] : extra,
             box_at(place));
    return sibling;
  }

  void refit(Slot index) { replace_box(nodes_[index].parent, index, nodes_[index].bounds()); }

  void replace_box(Slot index, Slot child, Box<S> box) {
    for (; index != none; index = nodes_[index].parent) {
      Node& node = nodes_[index];
      const unsigned place = node.place_of(child);
      if (node.box(place) == box) return;
      node.set_box(place, box);
      if (node.parent != none) box = node.bounds();
      child = index;
    }
  }

  Array<Node> nodes_;
  FreeList free_nodes_;
  Array<Slot> leaf_parents_;
};

}  // namespace lodkit::detail
