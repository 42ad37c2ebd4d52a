#pragma once

#include <algorithm>

#include "../../core/result.hpp"
#include "../select/measure.hpp"
#include "band.hpp"
#include "watch_list.hpp"

namespace lodkit::detail {

/// The least reach of `from` that holds `to`. Both have the same number of eyes.
template <class S>
LODKIT_INLINE Reach drift(const Eye<S>* from, std::span<const Eye<S>> to) {
  const auto zoom = [](float a, float b) {
    constexpr float nearly_zero = 0x1p-100f;
    return a == b ? 0 : magnitude(a - b) / greater(lesser(a, b), nearly_zero);
  };
  Reach most;
  for (const Eye<S>& eye : to) {
    const Point<float> step = eye.at - from->at;
    most.distance = greater(most.distance, length(step));
    most.zoom = greater(most.zoom, zoom(eye.depth, from->depth));
    LODKIT_UNROLL
    for (int scale = 0; scale < scale_count; ++scale)
      most.zoom = greater(most.zoom, zoom(eye.weight[scale], from->weight[scale]));
    ++from;
  }
  return most;
}

/// Guesses how far the eyes will stray on each coming frame. Only speed depends on the guess.
class EyeSpeed {
 public:
  void note(Reach step) {
    // The lesser of two steps ignores a teleport. Zoom often comes in bursts, so a little of each is remembered.
    const float remembered = greater(zoom_memory_ * zoom_decay, lesser(step.zoom, most_remembered_zoom));
    zoom_memory_ = remembered < least_remembered_zoom ? 0 : remembered;
    per_frame_ = {clamped(lesser(step.distance, last_step_.distance), crawl, fastest.distance),
                  clamped(lesser(step.zoom, last_step_.zoom), zoom_memory_, fastest.zoom)};
    last_step_ = step;
  }

  [[nodiscard]] Reach per_frame() const { return per_frame_; }

  /// How long it would take to use up `reach`.
  [[nodiscard]] float frames_within(Reach reach) const {
    const float frames = reach.distance / per_frame_.distance;
    return per_frame_.zoom > 0 ? lesser(frames, reach.zoom / per_frame_.zoom) : frames;
  }

 private:
  /// Stands in for no motion, so that a still eye gets lists that allow for some.
  static constexpr float crawl = 1e-9f;
  static constexpr Reach fastest{1e18f, 1e6f};  ///< Keeps reaches finite.
  static constexpr float zoom_decay = 0.95f;    ///< A frame, so a burst is forgotten in a few seconds.
  static constexpr float most_remembered_zoom = 0.004f;
  static constexpr float least_remembered_zoom = 1e-6f;

  Reach per_frame_{crawl, 0};
  Reach last_step_;
  float zoom_memory_ = 0;
};

/// Nested Verlet lists, as in molecular dynamics, of the slots in one chunk that are near an edge of their band. A
/// tier's reach is its skin. Each tier is a prefix of the one before, so a slot is copied once:
///
///     [ tier 2 |   rest of tier 1   |            rest of tier 0            |  free  ]
///
/// The invariant: while the eyes are within a tier's reach of its anchors, and of those of every tier outside it, each
/// slot that is outside its band has an up-to-date copy in that tier. Other copies may be out of date or repeated,
/// which costs a needless wake and nothing more.
template <class S>
class Tiers {
 public:
  explicit Tiers(Allocator allocator) : list_(allocator), anchors_(allocator) {}

  [[nodiscard]] bool exist() const { return count_ > 0; }
  void drop() { count_ = 0; }

  /// Allocates all that the other calls need, so that they may run on any thread.
  void prepare(std::size_t slot_count, std::size_t eye_count) {
    const std::size_t capacity = slot_count < fewest_slots ? 0 : slot_count * list_sixteenths / 16;
    if (capacity == list_.capacity() && eye_count == eye_count_) return;
    drop();
    if (capacity > 0) list_.set_capacity(capacity);
    if (capacity > 0) grow_to(anchors_, most_tiers * eye_count);
    eye_count_ = eye_count;
  }

  /// Whether the outermost tier will last `frames` more.
  [[nodiscard]] bool will_last(const BandSearch<S>& search, const EyeSpeed& speed, float frames) const {
    return exist() && holds(0, search, speed.per_frame() * frames);
  }

  /// Lists about a fifth of the slots, unless the eyes would outrun that list too soon for it to repay the work.
  void build(const SlotRows<S>& rows, std::size_t slot_count, const BandSearch<S>& search, const EyeSpeed& speed,
             std::size_t& examined) {
    drop();
    if (list_.capacity() == 0) return;
    float frames = sample_lifetime(rows, slot_count, search.eyes, speed.per_frame());
    for (int attempt = 0; attempt < build_attempts && frames >= least_outer_frames; ++attempt, frames /= retry_shrink) {
      std::size_t size = 0;
      const std::size_t last = list_.capacity() - 1;
      const Reach reach = speed.per_frame() * frames;
      search.for_each_near(rows, 0, slot_count, reach,
                           [&](std::size_t slot) { list_.copy(lesser(size++, last), rows, slot); });
      examined += slot_count;
      if (size > last) continue;
      open_tier(search, reach).size = size;
      return nest(search, speed, examined);
    }
  }

  /// Rebuilds the inner tiers that the eyes have left. The outermost one holds.
  void follow(const BandSearch<S>& search, const EyeSpeed& speed, std::size_t& examined) {
    std::size_t valid = 1;
    while (valid < count_ && holds(valid, search, {})) ++valid;
    count_ = valid;
    nest(search, speed, examined);
  }

  /// Lists slots that have moved or have a new band. False if they do not fit.
  bool admit(const SlotRows<S>& rows, std::span<const std::uint16_t> changed, const BandSearch<S>& search,
             std::size_t& examined) {
    std::size_t first = tiers_[0].size;
    std::size_t end = first + changed.size();
    if (end > list_.capacity()) return false;
    for (const std::uint16_t slot : changed) rows.prefetch_slot(slot);
    for (std::size_t i = 0; i < changed.size(); ++i) list_.copy(first + i, rows, changed[i]);
    for (std::size_t tier = 0; tier < count_ && first < end; ++tier) {
      const std::size_t old_size = tiers_[tier].size;
      promote(tier, first, end, search, examined);
      first = old_size;
      end = tiers_[tier].size;
    }
    return true;
  }

  [[nodiscard]] const WatchList<S>& list() const { return list_; }
  [[nodiscard]] std::size_t innermost_size() const { return tiers_[count_ - 1].size; }
  /// Brings an entry of the innermost tier up to date.
  void refresh(std::size_t entry, const SlotRows<S>& rows) { list_.copy(entry, rows, list_.owner(entry)); }

  /// Checks the invariant from the present eyes, and from as far as every tier's reach still allows. Slots in `changed`
  /// are admitted at the next frame.
  [[nodiscard]] Result<> validate(const SlotRows<S>& rows, std::size_t slot_count,
                                  std::span<const std::uint16_t> changed, const BandSearch<S>& search) const {
    Array<std::uint8_t> is_listed(anchors_.allocator());
    std::size_t outer_size = list_.capacity();
    float distance_left = largest_float;
    for (std::size_t tier = 0; tier < count_; ++tier) {
      if (tiers_[tier].size > outer_size) return Error{ErrorCode::broken_invariant, "the nesting of tiers", tier};
      if (!holds(tier, search, {})) return Error{ErrorCode::broken_invariant, "the reach of tiers", tier};
      outer_size = tiers_[tier].size;
      const Reach used = drift(anchors_.data() + tier * eye_count_, search.eyes);
      distance_left = lesser(distance_left, tiers_[tier].reach.distance - used.distance);
      is_listed.assign(slot_count, 0);
      for (const std::uint16_t slot : changed) is_listed[slot] = 1;
      for (std::size_t entry = 0; entry < outer_size; ++entry) {
        if (list_.is_current(entry, rows)) is_listed[list_.owner(entry)] = 1;
      }
      bool complete = true;
      // Half of what is left, since this test rounds as well.
      search.for_each_near(rows, 0, slot_count, {distance_left / 2, 0},
                           [&](std::size_t slot) { complete = complete && is_listed[slot] != 0; });
      if (!complete) return Error{ErrorCode::broken_invariant, "the completeness of tiers", tier};
    }
    return {};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(list_, anchors_); }

 private:
  struct Tier {
    std::size_t size = 0;
    Reach reach;
  };

  static constexpr std::size_t most_tiers = 6;
  /// The list has room for this many sixteenths of the slots: the fifth that a build aims at, and some for moves.
  static constexpr std::size_t list_sixteenths = 5;
  /// A build that overflows the list is tried again with less reach.
  static constexpr int build_attempts = 3;
  static constexpr float retry_shrink = 4;
  /// A tier that lasts fewer frames than these does not repay being built, or having a tier inside it.
  static constexpr float least_outer_frames = 3, least_frames_to_nest = 20;
  static constexpr float inner_shrink = 8;  ///< An inner tier has this much less reach.
  /// Fewer slots or entries than these are quicker to test than to sort out.
  static constexpr std::size_t fewest_slots = 512, fewest_entries = 128;

  [[nodiscard]] LODKIT_INLINE bool holds(std::size_t tier, const BandSearch<S>& search, Reach ahead) const {
    const Reach used = drift(anchors_.data() + tier * eye_count_, search.eyes);
    const Reach allowed = tiers_[tier].reach;
    return used.distance + ahead.distance <= allowed.distance && used.zoom + ahead.zoom <= allowed.zoom;
  }

  Tier& open_tier(const BandSearch<S>& search, Reach reach) {
    std::copy(search.eyes.begin(), search.eyes.end(), anchors_.data() + count_ * eye_count_);
    tiers_[count_] = {0, reach};
    return tiers_[count_++];
  }

  /// Adds inner tiers while each would save more tests than its upkeep costs.
  void nest(const BandSearch<S>& search, const EyeSpeed& speed, std::size_t& examined) {
    while (count_ < most_tiers && innermost_size() > fewest_entries) {
      const Tier outer = tiers_[count_ - 1];
      const float frames = speed.frames_within(outer.reach);
      if (!(frames >= least_frames_to_nest)) return;
      open_tier(search, speed.per_frame() * greater(frames / inner_shrink, root(frames)));
      promote(count_ - 1, 0, outer.size, search, examined);
    }
  }

  /// Moves into `tier` those of the entries `[first, end)`, which lie outside it, that belong there.
  void promote(std::size_t tier, std::size_t first, std::size_t end, BandSearch<S> search, std::size_t& examined) {
    search.eyes = {anchors_.data() + tier * eye_count_, eye_count_};
    std::size_t size = tiers_[tier].size;
    search.for_each_near(list_.columns(), first, end, tiers_[tier].reach,
                         [&](std::size_t entry) { list_.swap(size++, entry); });
    tiers_[tier].size = size;
    examined += end - first;
  }

  /// In how many frames a fifth of the slots could have left their bands, judging by a sample.
  static float sample_lifetime(const SlotRows<S>& rows, std::size_t slot_count, std::span<const Eye<S>> eyes,
                               Reach step) {
    constexpr std::size_t samples = 128;
    constexpr std::size_t stride = 2654435761U;  // A prime, which no regular layout shares.
    // These stand in for infinity and 0, so that the arithmetic stays finite.
    constexpr float huge = 1e30f, tiny = 1e-30f, farthest = 1e19f;
    constexpr Reach most_reach{1e15f, 0.5f};
    constexpr float just_short = 0.99f;  // Of the sampled slot, and so of any that tie with it.
    float lifetimes[samples];
    std::size_t found = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      const std::size_t slot = i * stride % slot_count;
      const Band band = rows.bands[slot];
      if (!is_finite(band.high) || !is_finite(rows.centers[slot])) continue;
      const Scale scale = band.scale();
      float reading = huge;
      float weight = 0;
      for (const Eye<S>& eye : eyes) {
        const float distance = lesser(length(Point<float>(rows.centers[slot] - eye.at)), farthest);
        reading = lesser(reading, distance * eye.weight[scale] + eye.depth_on(scale));
        weight = greater(weight, eye.weight[scale]);
      }
      const float slack = lesser(band.low == 0 ? huge : reading - magnitude(band.low), band.high - reading);
      lifetimes[found++] = slack / (weight * step.distance + reading * step.zoom + tiny);
    }
    const float longest = lesser(most_reach.distance / step.distance, most_reach.zoom / (step.zoom + tiny));
    if (found == 0) return longest;
    float* const nth = lifetimes + lesser(samples / 5, found / 2);
    std::nth_element(lifetimes, nth, lifetimes + found);
    return lesser(*nth * just_short, longest);
  }

  WatchList<S> list_;
  Array<Eye<S>> anchors_;  ///< For each tier, the eyes from which it was built.
  std::size_t eye_count_ = 0;
  std::size_t count_ = 0;
  Tier tiers_[most_tiers];
};

}  // namespace lodkit::detail
