#pragma once

#include <algorithm>

#include "../../core/counters.hpp"
#include "tile_cameras.hpp"

namespace lodkit::detail {

/// Finds a tree's cut afresh, breadth first from its roots, in two steps. `want` follows the errors and the frusta, and
/// says what is *reached*. `show` also heeds which meshes are ready, and says what is *visited*, and so drawn.
///
/// The frusta decide where to refine and what to list, but never whether children cover their parent. So a family is
/// reached *whole* if it replaces a tile with content: were only its part in view loaded, turning would open a hole or
/// bring the parent back.
template <class S, class Entity>
class TileWalk {
 public:
  using Store = TileStore<S, Entity>;
  using Cameras = TileCameras<S>;

  explicit TileWalk(Allocator allocator)
      : awaiting_children(allocator), steps_(allocator), walked_(allocator), stack_(allocator) {}

  Array<Slot> awaiting_children;  ///< Tiles that would refine, and whose children are not complete.

  /// Returns how many tiles it culled, and how many had their errors tested. Both are counted by whole quads.
  Counters want(Store& store, const Cameras& cameras, float hysteresis, bool has_denials) {
    awaiting_children.clear();
    steps_.clear();
    if (const Slot first = store.pool.children(none); first != none)
      steps_.push_back(
          {&store.pool.quads[first], nullptr, first, 0, cameras.root_planes(), /*is_below_view=*/true, false});
    unsigned not_ready = 0;
    std::size_t decided = 0;
    for (std::size_t next = 0; next < steps_.size(); ++next) {
      const Step step = steps_[next];
      Quad& quad = *step.quad;
      const std::uint32_t planes = enter(store, cameras, step);
      not_ready |= quad.alive & ~unsigned{quad.showable};
      quad.reached = quad.counted;
      const QuadMask wanting = find_wanting(store, cameras, step, hysteresis, has_denials);
      decided += quad.is_decided != 0 ? 1 : 0;
      quad.wants_children = wanting;
      if (wanting == 0) continue;
      for (const unsigned lane : SetBits{wanting & unsigned{quad.lacks_children}})
        awaiting_children.push_back(step.index * quad_size + lane);
      descend(store, step, giving_way(quad), planes);
    }
    is_all_ready_ = not_ready == 0;
    reached_steps_ = steps_.size();
    return {.examined = quad_size * reached_steps_, .decided = quad_size * decided};
  }

  /// It may be called again once meshes have changed. With `lists_unseen`, the part of the cut that is out of view is
  /// shown too.
  void show(Store& store, const Cameras& cameras, bool lists_unseen) {
    steps_.truncate(reached_steps_);
    const bool may_have_gaps = !std::exchange(is_all_ready_, false);
    for (std::size_t index = may_have_gaps ? steps_.size() : 0; index-- > 0;) report_cover(store, steps_[index]);
    const std::uint32_t count = ++show_count_;
    for (std::size_t next = 0; next < steps_.size(); ++next) {
      const Step step = steps_[next];
      Quad& quad = *step.quad;
      if (next >= reached_steps_) enter_unreached(store, cameras, step);
      const bool is_visited = step.above == nullptr || has_bit(step.above->shows_children, step.lane_above);
      const unsigned visited = is_visited ? quad.counted : 0;
      const unsigned gives_way = giving_way(quad);
      const unsigned shows_children = visited & (may_have_gaps ? showing_children(quad, gives_way)
                                                               : gives_way & (quad.adds | ~unsigned{quad.stays}));
      const unsigned covering = visited & quad.showable & (quad.adds | ~shows_children);
      const unsigned to_show = covering & (lists_unseen ? whole_quad : quad.in_view);
      store.pool.set_targets(step.index, quad, to_show, quad.reached | (covering & ~to_show), gives_way, quad.sudden);
      quad.shows_children = static_cast<QuadMask>(shows_children);
      quad.shows_nothing = static_cast<QuadMask>(may_have_gaps ? visited & quad.blank & uncovered(quad) : 0);
      quad.has_gap_below = 0;
      quad.shown_on = count;
      if (may_have_gaps) descend(store, step, shows_children & ~gives_way, every_plane(cameras));
    }
    for (const Slot index : walked_) {
      if (store.pool.quads[index].shown_on != count) leave(store, index);
    }
    walked_.resize(steps_.size());
    std::transform(steps_.begin(), steps_.end(), walked_.begin(), [](const Step& step) { return step.index; });
  }

  void shrink_to_fit() {
    steps_.discard();
    reached_steps_ = 0;
    walked_.shrink_to_fit();
    stack_.discard();
  }

 private:
  using Quad = TileQuad<S>;

  /// One quad, and what its parent hands down.
  struct Step {
    Quad* quad;
    Quad* above;
    Slot index;
    std::uint8_t lane_above;
    typename Cameras::Planes planes;
    bool is_below_view;  ///< Its parent is in view.
    bool is_whole;
  };

  /// A byte of planes for each lane, for when a quad's own have not been kept.
  static std::uint32_t every_plane(const Cameras& cameras) { return cameras.root_planes() * 0x01010101U; }

  LODKIT_INLINE static unsigned giving_way(const Quad& quad) { return quad.wants_children & quad.able_to_give_way(); }

  /// A tile that adds counts as blank here, since its mesh never holds back its children.
  LODKIT_INLINE static unsigned showing_children(const Quad& quad, unsigned gives_way) {
    const unsigned stands_in_below = quad.blank & ~unsigned{quad.reached};
    return quad.has_children & ParentMasks{quad.showable & ~unsigned{quad.adds}, unsigned{quad.blank} | quad.adds,
                                           (gives_way & ~unsigned{quad.stays}) | stands_in_below,
                                           ~unsigned{quad.has_gap_below}, quad.has_showable_below}
                                   .show_children();
  }

  /// The tiles that their children do not cover. Below the cut, any ready descendant stands in.
  LODKIT_INLINE static unsigned uncovered(const Quad& quad) {
    const unsigned has_stand_ins = quad.has_showable_below & ~unsigned{quad.reached};
    return ~(quad.wants_children | has_stand_ins) | quad.has_gap_below;
  }

  /// Culls a quad, and queues the next of its family. Returns the planes for each lane's children.
  LODKIT_INLINE std::uint32_t enter(Store& store, const Cameras& cameras, const Step& step) {
    Quad& quad = *step.quad;
    if (quad.next != none) {
      Step& sibling = steps_.emplace_back() = step;
      sibling.quad = &store.pool.quads[quad.next];
      sibling.index = quad.next;
    }
    const auto planes = quad.sticks_out ? cameras.root_planes() : step.planes;
    typename Cameras::Culled culled{step.is_below_view ? quad.alive : 0U, 0};
    if (planes != 0 && step.is_below_view) culled = cameras.cull(quad, store.axes_of(step.index, quad), planes);

    const bool is_sudden_above = step.above != nullptr && has_bit(step.above->sudden, step.lane_above);
    quad.sudden = static_cast<QuadMask>(is_sudden_above ? whole_quad : (culled.in_view ^ quad.in_view) & quad.known);
    quad.in_view = static_cast<QuadMask>(culled.in_view);
    quad.known = quad.alive;
    quad.counted = step.is_whole ? quad.alive : quad.in_view;
    quad.depth = step.above == nullptr ? 0 : depth_below(*step.above, step.lane_above);
    return culled.planes;
  }

  /// For ready descendants that stand in for a mesh that is not there.
  LODKIT_OUTLINE void enter_unreached(Store& store, const Cameras& cameras, const Step& step) {
    enter(store, cameras, step);
    step.quad->reached = 0;
    step.quad->wants_children = 0;
    step.quad->is_decided = 0;
  }

  LODKIT_INLINE static std::uint16_t depth_below(const Quad& quad, unsigned lane) {
    return static_cast<std::uint16_t>(lesser(quad.depth + (has_bit(quad.blank, lane) ? 0 : 1), int{UINT16_MAX}));
  }

  /// Queues the children of some lanes.
  LODKIT_INLINE void descend(Store& store, const Step& step, unsigned lanes, std::uint32_t planes) {
    Quad& quad = *step.quad;
    const unsigned in_view = quad.in_view;
    // Whose children replace a mesh? Below an empty tile, that depends on the family above.
    const unsigned whole =
        step.is_whole ? quad.blank | ~unsigned{quad.adds} : ~unsigned{quad.blank} & ~unsigned{quad.adds};
    for (const unsigned lane : SetBits{lanes}) {
      const Slot index = quad.first_child[lane];
      Quad* const children = &store.pool.quads[index];
      prefetch_bytes(children, sizeof(Quad));
      // It is made in place, since a copy would wait for each of its narrow stores.
      Step& below = steps_.emplace_back();
      below.quad = children;
      below.above = &quad;
      below.index = index;
      below.lane_above = static_cast<std::uint8_t>(lane);
      below.planes = static_cast<std::uint8_t>(planes >> 8 * lane);
      below.is_below_view = has_bit(in_view, lane);
      below.is_whole = has_bit(whole, lane);
    }
  }

  /// The reached tiles that would refine. Out of view, only an empty one does, since it has no mesh to cover with.
  LODKIT_INLINE static QuadMask find_wanting(const Store& store, const Cameras& cameras, const Step& step,
                                             float hysteresis, bool has_denials) {
    Quad& quad = *step.quad;
    const unsigned to_decide = quad.reached & (quad.has_children | quad.lacks_children) & (quad.in_view | quad.blank);
    if (to_decide != 0) {
      float stretch[quad_size];
      if (hysteresis > 0) Cameras::find_stretch(quad, hysteresis, stretch);
      quad.refines = static_cast<QuadMask>(
          cameras.refining(quad, store.axes_of(step.index, quad), hysteresis > 0 ? stretch : nullptr));
    }
    quad.is_decided = static_cast<QuadMask>(to_decide);
    const unsigned denied = has_denials ? store.extras[step.index].denied & quad.in_view : 0;
    return static_cast<QuadMask>(to_decide & quad.refines & ~denied);
  }

  /// Tells a quad's parent if it would leave a hole. Its own children have done so already.
  LODKIT_INLINE void report_cover(const Store& store, const Step& step) {
    Quad& quad = *step.quad;
    const unsigned not_ready = quad.alive & ~unsigned{quad.showable};
    if (not_ready == 0) return;
    quad.has_gap_below |= static_cast<QuadMask>(quad.blank & quad.wants_children & quad.lacks_children);
    // Does an empty tile have a gap below it, other than one that is on show already?
    bool has_gap = (quad.blank & quad.has_gap_below & ~unsigned{quad.shows_nothing}) != 0;
    for (const unsigned lane : SetBits{not_ready & ~unsigned{quad.blank}}) {
      const Slot node = step.index * quad_size + lane;
      if (has_gap || !is_awaited(store, node)) continue;
      const bool is_walked_below = has_bit(giving_way(quad), lane);
      has_gap = !has_bit(replaced_by_children(quad), lane) ||
                (is_walked_below ? has_bit(quad.has_gap_below, lane) : has_gap_in_unreached(store, node));
    }
    if (step.above != nullptr && has_gap) set_bit(step.above->has_gap_below, step.lane_above, true);
  }

  /// A mesh that has failed, or keeps failing, counts as ready. So one bad file does not hold a city at its root.
  static bool is_awaited(const Store& store, Slot node) {
    return presence_of(store.pool.mesh(node)) == Presence::waiting && !store.pool.has(node, &Quad::keeps_failing);
  }

  static unsigned replaced_by_children(const Quad& quad) {
    return quad.has_children & ~unsigned{quad.lacks_children} & ~unsigned{quad.adds};
  }

  /// Whether a tile's descendants fail to cover it. It goes no deeper than the first that are ready.
  LODKIT_OUTLINE bool has_gap_in_unreached(const Store& store, Slot top) {
    bool has_gap = false;
    stack_.assign(1, top);
    while (!stack_.empty() && !has_gap) {
      const Slot node = stack_.back();
      stack_.pop_back();
      store.pool.for_each_child(node, [&](Slot child) {
        const Quad& quad = store.pool.quad_of(child);
        const bool is_blank = has_bit(quad.blank, lane_of(child));
        if (!is_blank && !is_awaited(store, child)) return;
        const unsigned may_cover = is_blank ? ~unsigned{quad.lacks_children} : replaced_by_children(quad);
        has_gap = has_gap || !has_bit(may_cover, lane_of(child));
        stack_.push_back(child);
      });
    }
    return has_gap;
  }

  /// For a quad that the walk no longer comes to. Its parent's has been walked or left already.
  static void leave(Store& store, Slot index) {
    Quad& quad = store.pool.quads[index];
    quad.sudden = quad.parent != none && store.pool.has(quad.parent, &Quad::sudden) ? whole_quad : 0;
    store.pool.set_targets(index, quad, 0, 0, 0, quad.sudden);
    store.extras[index].left_on = store.update;
    for (QuadMask* mask : {&quad.in_view, &quad.known, &quad.reached, &quad.is_decided, &quad.wants_children,
                           &quad.shows_children, &quad.shows_nothing})
      *mask = 0;
  }

  Array<Step> steps_;  ///< Those of `want`, and then those that `show` added.
  std::size_t reached_steps_ = 0;
  Array<Slot> walked_;  ///< The quads of the last `show`, parents first.
  Array<Slot> stack_;
  std::uint32_t show_count_ = 0;
  bool is_all_ready_ = false;  ///< Of the quads that `want` has just walked.
};

}  // namespace lodkit::detail
