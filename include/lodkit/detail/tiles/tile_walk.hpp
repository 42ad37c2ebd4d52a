#pragma once

#include "tile_sight.hpp"

namespace lodkit::detail {

/// Brings a tree's cut up to date, breadth first from its roots. It passes over each subtree in which nothing can have
/// changed: one that has not been edited, whose tests no eye has outrun, and which crosses no plane that has moved.
///
/// As in a world, there are two walks in one. What is *reached* follows the errors alone, and decides what is wanted.
/// What is *visited* also heeds which meshes are ready, and decides what is shown.
template <class S, class Entity>
class TileWalk {
 public:
  using Store = TileStore<S, Entity>;
  using Sight = TileSight<S>;

  explicit TileWalk(Allocator allocator) : asking(allocator), steps_(allocator), left_(allocator), stack_(allocator) {}

  Array<Slot> asking;  ///< Tiles that would refine, and whose children were missing.

  struct Inputs {
    Store& store;
    const Sight& sight;
    float hysteresis;
    bool starts_afresh;  ///< No earlier test holds.
    bool has_denials;
  };

  /// Returns how many quads it looked at.
  std::size_t run(Inputs inputs) {
    wind_odometer(inputs);
    asking.clear();
    const Slot first = inputs.store.pool.children(none);
    if (first == none) return 0;
    step_count_ = 0;
    make_room_for(1);
    steps_[0] = {&inputs.store.pool.quads[first], nullptr, first, 0, inputs.sight.root_planes(), reached | visited};
    step_count_ = 1;
    // Wave by wave, and each wave in two passes, so that the processor can overlap the quads.
    for (std::size_t start = 0; start < step_count_;) {
      const std::size_t wave_end = step_count_;
      make_room_for((quad_size + 1) * (wave_end - start));
      const std::span<Step> wave(&steps_[start], wave_end - start);
      for (const Step& step : wave) prefetch_bytes(step.quad, sizeof(Quad));
      for (Step& step : wave) cull(inputs, step);
      Step* end = &steps_[wave_end];
      for (Step& step : wave) end = take(inputs, step, end);
      step_count_ = static_cast<std::size_t>(end - steps_.data());
      start = wave_end;
    }
    for (std::size_t index = step_count_; index-- > 0;) report_to_parent(steps_[index]);
    close_left(inputs.store);
    return step_count_;
  }

  void shrink_to_fit() {
    steps_.discard();
    left_.discard();
    stack_.discard();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(asking, steps_, left_, stack_); }

 private:
  using Quad = TileQuad<S>;

  // What a parent hands down.
  static constexpr std::uint8_t reached = 1;
  static constexpr std::uint8_t visited = 2;
  static constexpr std::uint8_t sudden = 4;  ///< It has come into view, or left.
  // What a step finds.
  static constexpr std::uint8_t watches_frustum = 8;

  /// Readings are kept in float, so the odometer starts again this often, and after a leap of this many times its
  /// reading.
  static constexpr std::uint32_t longest_run = 4096;
  static constexpr double longest_leap = 1000;

  struct Step {
    Quad* quad;
    Quad* above;
    Slot index;
    std::uint8_t lane_above;
    typename Sight::Planes planes;
    std::uint8_t flags;
    QuadMask in_view = 0;
    std::uint32_t planes_below = 0;  ///< A byte for each lane.
  };

  /// A family that is no longer walked.
  struct Left {
    Slot quad;
    unsigned sudden;
  };

  /// With room to spare, so that a steady frame allocates nothing.
  void make_room_for(std::size_t more) {
    if (steps_.size() < step_count_ + more) steps_.resize(2 * (step_count_ + more));
  }

  LODKIT_INLINE static void cull(const Inputs& inputs, Step& step) {
    const Quad& quad = *step.quad;
    const auto planes = quad.sticks_out ? inputs.sight.root_planes() : step.planes;
    typename Sight::Culled culled{quad.alive, 0};
    if (planes != 0) culled = inputs.sight.cull(quad, inputs.store.axes_of(step.index, quad), planes);
    if (planes != 0 || quad.sticks_out) step.flags |= watches_frustum;
    step.in_view = static_cast<QuadMask>(culled.in_view);
    step.planes_below = culled.planes;
  }

  void close_left(Store& store) {
    for (std::size_t index = 0; index < left_.size(); ++index) {
      const Left left = left_[index];
      Quad& quad = store.pool.quads[left.quad];
      if (quad.next != none) leave(store, quad.next, left.sudden);
      for (const unsigned lane : SetBits{(unsigned{quad.gives_way} | quad.shows_children) & quad.has_children})
        leave(store, quad.first_child[lane], left.sudden);
      store.pool.set_targets(left.quad, quad, 0, 0, 0, left.sudden);
      store.extras[left.quad].left_on = store.update;
      quad.shows_children = 0;
      quad.watches_frustum = 0;
      quad.is_decided = 0;
      quad.in_view = 0;
      quad.known = 0;
      std::fill_n(quad.below_until, quad_size, not_soon);
    }
    left_.clear();
  }

  LODKIT_INLINE void leave(const Store& store, Slot quad, unsigned is_sudden) {
    isa::prefetch(&store.pool.quads[quad]);
    const Left left{quad, is_sudden};
    left_.push_back(left);
  }

  void wind_odometer(Inputs& inputs) {
    constexpr double rounded_up = 1 + 1e-6;
    const double travel = inputs.sight.travel;
    moves_ += travel > 0 ? 1 : 0;
    inputs.starts_afresh = inputs.starts_afresh || inputs.sight.has_rescaled || moves_ > longest_run ||
                           (odometer_ > 0 && travel > longest_leap * odometer_) || odometer_ > largest_tile_size;
    odometer_ = inputs.starts_afresh ? 0 : odometer_ + travel;
    if (inputs.starts_afresh) moves_ = 0;
    low_reading_ = narrowed(odometer_ / rounded_up);
    high_reading_ = inputs.starts_afresh ? largest_float : narrowed(odometer_ * rounded_up);
  }

  /// Decides one quad, and appends the steps that follow from it.
  LODKIT_INLINE Step* take(const Inputs& inputs, Step& step, Step* end) {
    Quad& quad = *step.quad;
    auto& pool = inputs.store.pool;
    if (quad.next != none) {
      *end = step;
      end->quad = &pool.quads[quad.next];
      end->index = quad.next;
      ++end;
    }
    const unsigned in_view = step.in_view;
    const unsigned came_or_went = (in_view ^ quad.in_view) & quad.known;
    const unsigned is_sudden = (step.flags & sudden) != 0 ? whole_quad : came_or_went;
    const unsigned is_reached = (step.flags & reached) != 0 ? in_view : 0;
    const unsigned is_visited = (step.flags & visited) != 0 ? in_view : 0;

    unsigned gives_way = 0;
    unsigned shows_children = 0;
    if ((quad.has_children | quad.lacks_children) != 0) {
      gives_way = find_giving_way(inputs, step.index, quad, is_reached);
      shows_children = is_visited & find_showing_children(inputs, step, is_visited, gives_way);
      const unsigned turned = (gives_way ^ quad.gives_way) | (shows_children ^ quad.shows_children);
      const unsigned is_open = gives_way | shows_children;
      const unsigned stale = is_open & (expired(quad) | stirred(inputs, quad, step.planes_below));
      for (const unsigned lane : SetBits{turned & ~is_open & quad.has_children}) {
        leave(inputs.store, quad.first_child[lane], (is_sudden >> lane & 1) * whole_quad);
        quad.below_until[lane] = not_soon;
      }
      for (const unsigned lane : SetBits{(turned | stale) & is_open & quad.has_children}) {
        const Slot child = quad.first_child[lane];
        const unsigned flags = (gives_way >> lane & 1) * reached | (shows_children >> lane & 1) * visited |
                               (is_sudden >> lane & 1) * sudden;
        *end = {&pool.quads[child],
                &quad,
                child,
                static_cast<std::uint8_t>(lane),
                static_cast<std::uint8_t>(step.planes_below >> 8 * lane),
                static_cast<std::uint8_t>(flags)};
        ++end;
        quad.below_until[lane] = not_soon;
      }
      quad.watches_frustum &= static_cast<QuadMask>(~(turned | stale));
    } else {
      quad.is_decided = 0;
      quad.own_until = not_soon;
    }
    pool.set_targets(step.index, quad, is_visited & quad.showable & (quad.adds | ~shows_children),
                     is_reached & (quad.adds | ~gives_way), gives_way, is_sudden);
    quad.shows_children = static_cast<QuadMask>(shows_children);
    quad.in_view = static_cast<QuadMask>(in_view);
    quad.known = quad.alive;
    return end;
  }

  [[nodiscard]] LODKIT_INLINE unsigned expired(const Quad& quad) const {
    using F = Floats<narrow_width>;
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < quad_size; lane += narrow_width)
      lanes |= lane_bits(load<F>(quad.below_until + lane) < F(high_reading_)) << lane;
    return lanes;
  }

  /// The lanes whose descendants the frustum may have changed.
  LODKIT_INLINE static unsigned stirred(const Inputs& inputs, const Quad& quad, std::uint32_t planes) {
    constexpr std::uint32_t low_bits = 0x7f7f7f7f;
    constexpr std::uint32_t gather_in_top_bits = 0x00204081;
    const std::uint32_t any_in_byte = (((planes & low_bits) + low_bits) | planes) & ~low_bits;
    return inputs.sight.has_turned ? quad.watches_frustum | any_in_byte * gather_in_top_bits >> 28 : 0;
  }

  LODKIT_INLINE unsigned find_giving_way(const Inputs& inputs, Slot index, Quad& quad, unsigned is_reached) {
    const unsigned to_decide = is_reached & (quad.has_children | quad.lacks_children);
    if (to_decide == 0) {
      quad.is_decided = 0;
      quad.own_until = not_soon;
      return 0;
    }
    if (quad.own_until < high_reading_ || (to_decide & ~unsigned{quad.is_decided}) != 0) {
      float stretch[quad_size];
      const bool remembers = inputs.hysteresis > 0;
      if (remembers) Sight::find_stretch(quad, inputs.hysteresis, stretch);
      const auto [refines, slack] = inputs.sight.measure(quad, inputs.store.axes_of(index, quad), to_decide,
                                                         remembers ? stretch : nullptr, inputs.hysteresis);
      quad.refines = static_cast<QuadMask>(refines);
      quad.own_until = low_reading_ + slack;
    }
    quad.is_decided = to_decide & whole_quad;
    unsigned wants = to_decide & quad.refines;
    if (inputs.has_denials) wants &= ~unsigned{inputs.store.extras[index].denied};
    if ((wants & quad.lacks_children) != 0) ask_for_children(inputs, index, quad, wants);
    return wants & quad.has_children & (quad.adds | ~unsigned{quad.lacks_children});
  }

  /// The list is made afresh on each walk, so each walk must come here.
  LODKIT_OUTLINE void ask_for_children(const Inputs& inputs, Slot index, Quad& quad, unsigned wants) {
    for (const unsigned lane : SetBits{wants & inputs.store.extras[index].asks}) {
      asking.push_back(index * quad_size + lane);
      quad.own_until = at_once;
    }
  }

  LODKIT_INLINE unsigned find_showing_children(const Inputs& inputs, Step& step, unsigned is_visited,
                                               unsigned gives_way) {
    const Quad& quad = *step.quad;
    const unsigned replaces = ~unsigned{quad.adds};
    unsigned covered = whole_quad;
    for (const unsigned lane : SetBits{is_visited & gives_way & quad.showable & replaces & quad.has_waiting_child}) {
      if (!children_cover(inputs, step.index * quad_size + lane)) covered &= ~(1U << lane);
      step.flags |= watches_frustum;
    }
    return Parents{quad.showable & replaces, unsigned{quad.blank} | quad.adds, gives_way, covered,
                   quad.has_showable_below}
        .show_children();
  }

  /// Only children that are in view count. It goes no deeper than the first tiles that are not waiting.
  LODKIT_OUTLINE bool children_cover(const Inputs& inputs, Slot parent) {
    const auto& pool = inputs.store.pool;
    const auto planes = inputs.sight.root_planes();
    stack_.assign(1, parent);
    while (!stack_.empty()) {
      const Slot node = stack_.back();
      stack_.pop_back();
      for (Slot index = pool.children(node); index != none; index = pool.quads[index].next) {
        const Quad& quad = pool.quads[index];
        const unsigned in_view =
            planes != 0 ? inputs.sight.cull(quad, inputs.store.axes_of(index, quad), planes).in_view : quad.alive;
        const unsigned may_cover = quad.has_children & ~unsigned{quad.lacks_children} & ~unsigned{quad.adds};
        for (const unsigned lane : SetBits{in_view & ~unsigned{quad.showable}}) {
          const Slot child = index * quad_size + lane;
          const Presence presence = presence_of(pool.mesh(child));
          if (!is_covered(presence, has_bit(may_cover, lane))) return false;
          if (presence == Presence::waiting && pool.has(child, &QuadLinks::has_waiting_child)) stack_.push_back(child);
        }
      }
    }
    return true;
  }

  LODKIT_INLINE static void report_to_parent(const Step& step) {
    if (step.above == nullptr) return;
    const Quad& quad = *step.quad;
    const float* const below = quad.below_until;
    const float soonest = lesser(lesser(lesser(below[0], below[1]), lesser(below[2], below[3])), quad.own_until);
    float& until = step.above->below_until[step.lane_above];
    until = lesser(until, soonest);
    const bool watches = ((step.flags & watches_frustum) | quad.watches_frustum) != 0;
    step.above->watches_frustum |= static_cast<QuadMask>(unsigned{watches} << step.lane_above);
  }

  Array<Step> steps_;
  std::size_t step_count_ = 0;
  Array<Left> left_;
  Array<Slot> stack_;
  double odometer_ = 0;  ///< No eye has travelled further, in all.
  std::uint32_t moves_ = 0;
  float low_reading_ = 0;  ///< The odometer, rounded each way.
  float high_reading_ = 0;
};

}  // namespace lodkit::detail
