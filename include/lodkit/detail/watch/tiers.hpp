#pragma once

#include <algorithm>

#include "watch_list.hpp"
#include "eye_speed.hpp"

namespace lodkit::detail {

/// Nested lists of the slots in one chunk that are near an edge of their band. Each is a prefix of the one before, so a
/// slot is copied once.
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
    const std::size_t capacity = slot_count < fewest_slots ? 0 : slot_count * 5 / 16;
    if (capacity == list_.capacity() && eye_count == eye_count_) return;
    drop();
    if (capacity > 0) list_.set_capacity(capacity);
    if (capacity > 0) grow_to(anchors_, most_tiers * eye_count);
    eye_count_ = eye_count;
  }

  /// Whether the outermost tier will last `frames` more.
  [[nodiscard]] bool will_last(const Lookout<S>& lookout, const Pace& pace, float frames) const {
    return exist() && holds(0, lookout, pace.per_frame() * frames);
  }

  /// Lists about a fifth of the slots, unless the eyes would outrun that list too soon for it to repay the work.
  void build(const SlotRows<S>& rows, std::size_t slot_count, const Lookout<S>& lookout, const Pace& pace,
             std::size_t& examined) {
    drop();
    if (list_.capacity() == 0) return;
    float frames = sample_lifetime(rows, slot_count, lookout.eyes, pace.per_frame());
    for (int attempt = 0; attempt < 3 && frames >= 3; ++attempt, frames /= 4) {
      std::size_t size = 0;
      const std::size_t last = list_.capacity() - 1;
      const Reach reach = pace.per_frame() * frames;
      lookout.for_each_near(rows, 0, slot_count, reach,
                            [&](std::size_t slot) { list_.copy(lesser(size++, last), rows, slot); });
      examined += slot_count;
      if (size > last) continue;
      open_tier(lookout, reach).size = size;
      return nest(lookout, pace, examined);
    }
  }

  /// Rebuilds the inner tiers that the eyes have left. The outermost one holds.
  void follow(const Lookout<S>& lookout, const Pace& pace, std::size_t& examined) {
    std::size_t valid = 1;
    while (valid < count_ && holds(valid, lookout, {})) ++valid;
    count_ = valid;
    nest(lookout, pace, examined);
  }

  /// Lists slots that have moved or have a new band. False if they do not fit.
  bool admit(const SlotRows<S>& rows, std::span<const std::uint16_t> changed, const Lookout<S>& lookout,
             std::size_t& examined) {
    std::size_t first = tiers_[0].size, end = first + changed.size();
    if (end > list_.capacity()) return false;
    for (const std::uint16_t slot : changed) rows.prefetch_slot(slot);
    for (std::size_t i = 0; i < changed.size(); ++i) list_.copy(first + i, rows, changed[i]);
    for (std::size_t tier = 0; tier < count_ && first < end; ++tier) {
      const std::size_t old_size = tiers_[tier].size;
      promote(tier, first, end, lookout, examined);
      first = old_size;
      end = tiers_[tier].size;
    }
    return true;
  }

  [[nodiscard]] const WatchList<S>& list() const { return list_; }
  [[nodiscard]] std::size_t innermost_size() const { return tiers_[count_ - 1].size; }
  /// Brings an entry of the innermost tier up to date.
  void refresh(std::size_t entry, const SlotRows<S>& rows) { list_.copy(entry, rows, list_.owner(entry)); }

  [[nodiscard]] std::size_t bytes() const { return list_.bytes() + bytes_of(anchors_); }

 private:
  struct Tier {
    std::size_t size = 0;
    Reach reach;
  };

  static constexpr std::size_t most_tiers = 6;
  /// Fewer slots or entries than these are quicker to test than to sort out.
  static constexpr std::size_t fewest_slots = 512, fewest_entries = 128;

  [[nodiscard]] LODKIT_INLINE bool holds(std::size_t tier, const Lookout<S>& lookout, Reach ahead) const {
    const Reach used = drift(anchors_.data() + tier * eye_count_, lookout.eyes), allowed = tiers_[tier].reach;
    return used.distance + ahead.distance <= allowed.distance && used.zoom + ahead.zoom <= allowed.zoom;
  }

  Tier& open_tier(const Lookout<S>& lookout, Reach reach) {
    std::copy(lookout.eyes.begin(), lookout.eyes.end(), anchors_.data() + count_ * eye_count_);
    return tiers_[count_++] = {0, reach};
  }

  /// Adds inner tiers while each would save more tests than its upkeep costs.
  void nest(const Lookout<S>& lookout, const Pace& pace, std::size_t& examined) {
    while (count_ < most_tiers && innermost_size() > fewest_entries) {
      const Tier outer = tiers_[count_ - 1];
      const float frames = pace.frames_within(outer.reach);
      if (!(frames >= 20)) return;
      open_tier(lookout, pace.per_frame() * greater(frames / 8, root(frames)));
      promote(count_ - 1, 0, outer.size, lookout, examined);
    }
  }

  /// Moves into `tier` those of the entries `[first, end)`, which lie outside it, that belong there.
  void promote(std::size_t tier, std::size_t first, std::size_t end, Lookout<S> lookout, std::size_t& examined) {
    lookout.eyes = {anchors_.data() + tier * eye_count_, eye_count_};
    std::size_t size = tiers_[tier].size;
    lookout.for_each_near(list_.columns(), first, end, tiers_[tier].reach,
                          [&](std::size_t entry) { list_.swap(size++, entry); });
    tiers_[tier].size = size;
    examined += end - first;
  }

  /// In how many frames a fifth of the slots could have left their bands, judging by a sample.
  static float sample_lifetime(const SlotRows<S>& rows, std::size_t slot_count, std::span<const Eye<S>> eyes,
                               Reach step) {
    constexpr std::size_t samples = 128;
    float lifetimes[samples];
    std::size_t found = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      const std::size_t slot = i * 2654435761U % slot_count;  // A prime stride, which no regular layout shares.
      const Band band = rows.bands[slot];
      if (!is_finite(band.high) || !is_finite(rows.centers[slot])) continue;
      const Scale scale = band.scale();
      float reading = 1e30f, weight = 0;
      for (const Eye<S>& eye : eyes) {
        const float distance = lesser(length(Point<float>(rows.centers[slot] - eye.at)), 1e19f);
        reading = lesser(reading, distance * eye.weight[scale] + eye.depth_on(scale));
        weight = greater(weight, eye.weight[scale]);
      }
      const float slack = lesser(band.low == 0 ? 1e30f : reading - magnitude(band.low), band.high - reading);
      lifetimes[found++] = slack / (weight * step.distance + reading * step.zoom + 1e-30f);
    }
    const float longest = lesser(1e15f / step.distance, 0.5f / (step.zoom + 1e-30f));
    if (found == 0) return longest;
    float* const nth = lifetimes + lesser(samples / 5, found / 2);
    std::nth_element(lifetimes, nth, lifetimes + found);
    return lesser(*nth * 0.99f, longest);
  }

  WatchList<S> list_;
  Array<Eye<S>> anchors_;  ///< For each tier, the eyes from which it was built.
  std::size_t eye_count_ = 0, count_ = 0;
  Tier tiers_[most_tiers];
};

}  // namespace lodkit::detail
