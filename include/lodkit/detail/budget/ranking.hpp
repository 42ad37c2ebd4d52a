#pragma once

#include <algorithm>

#include "../../core/unit.hpp"
#include "../containers/array.hpp"
#include "../select/key_kernel.hpp"

namespace lodkit::detail {

/// How much of what it wants an object has been given.
enum class Grant : std::uint8_t { least, part, all };

/// The objects that could be made cheaper, ranked by size on screen. Instead of sorting them, it sums their costs into
/// bins of size, and sorts only the bin in which the money runs out.
template <class S>
class Ranking {
 public:
  Ranking(Allocator allocator, float hysteresis)
      : probes_(allocator),
        extras_(allocator),
        grants_(allocator),
        owners_(allocator),
        keys_(allocator),
        bins_(allocator),
        unsettled_(allocator),
        marginal_(allocator),
        step_(bits(squared(1 + hysteresis)) - bits(1.0f)) {}

  /// Returns its place.
  std::uint32_t add(Slot owner, const Instance<Point<S>>& probe, double extra, Grant grant) {
    probes_.push_back(probe);
    extras_.push_back(extra);
    grants_.push_back(grant);
    owners_.push_back(owner);
    return static_cast<std::uint32_t>(owners_.size() - 1);
  }

  /// Returns the owner that now has that place, or the same one if it was the last.
  Slot remove(std::uint32_t place) {
    const Slot moved = owners_.back();
    const auto take_last = [&](auto&... arrays) { (..., (arrays[place] = arrays.back(), arrays.pop_back())); };
    take_last(probes_, extras_, grants_, owners_);
    return moved;
  }

  void move(std::uint32_t place, const Point<S>& center) { probes_[place].center = center; }

  [[nodiscard]] std::size_t size() const { return owners_.size(); }
  [[nodiscard]] Grant grant(std::uint32_t place) const { return grants_[place]; }

  void reserve(std::size_t count) {
    const auto each = [&](auto&... arrays) { (..., make_room(arrays, count, count + count / 4)); };
    each(probes_, extras_, grants_, owners_, keys_, unsettled_, marginal_);
    grow_to(bins_, bin_count);
  }

  /// `granted(owner)` hears of each change.
  void grant_all(const auto& granted) {
    for (std::uint32_t place = 0; place < size(); ++place) set(place, Grant::all, granted);
  }

  /// Shares out `room`, largest first. If the first that does not fit leaves more than `negligible`, it and later ones
  /// get what they can: `offer(owner, room)` returns the extra that the owner takes.
  template <class V>
  void share_out(std::span<const View<V>> views, double room, double negligible, const RunOptions& options,
                 const auto& granted, const auto& offer) {
    keys_.resize(size());
    find_all_keys<Measure::on_screen>(metric_of(Unit::proportion), views, probes_, Identity(), size(), KeySink{keys_},
                                      options);
    // The money usually runs out near where it last did, so only the objects about there need counting.
    const Bins nearby{last_ - lesser(last_, nearby_bins), lesser(last_ + nearby_bins, bin_count)};
    if (!find_last_bin(nearby, /*favour=*/step_, room)) find_last_bin({0, bin_count}, 0, room);
    const std::size_t last = last_;

    marginal_.clear();
    for (const std::uint32_t place : unsettled_) {
      if (bin_of(keys_[place]) == last) marginal_.push_back(entry_of(place));
    }
    bool passed_one = false;
    const auto serve_marginal = [&] {
      sort_marginal();
      for (const std::uint64_t entry : marginal_) {
        const auto place = static_cast<std::uint32_t>(entry);
        passed_one = passed_one || extras_[place] > room;
        const double taken = passed_one && room <= negligible ? 0
                             : extras_[place] <= room         ? extras_[place]
                                                              : offer(owners_[place], room);
        room -= taken;
        set(place, taken == extras_[place] ? Grant::all : taken > 0 ? Grant::part : Grant::least, granted);
      }
    };
    serve_marginal();
    const bool goes_on = room > negligible;
    if (goes_on) {
      marginal_.clear();
      for (std::uint32_t place = 0; place < size(); ++place) {
        if (bin_of(keys_[place]) > last) marginal_.push_back(entry_of(place));
      }
      serve_marginal();
    }
    for (const std::uint32_t place : unsettled_) {
      const std::size_t bin = bin_of(keys_[place]);
      if (bin < last || (bin > last && !goes_on)) set(place, bin < last ? Grant::all : Grant::least, granted);
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(probes_, extras_, grants_, owners_, keys_, bins_, unsettled_, marginal_);
  }

 private:
  static constexpr int bin_shift = 18;
  static constexpr std::size_t bin_count = std::size_t{1} << (31 - bin_shift), nearby_bins = 12;
  LODKIT_INLINE static std::size_t bin_of(Key key) { return static_cast<std::size_t>(key >> bin_shift); }

  struct KeySink {
    std::span<Key> keys;

    void write(std::size_t index, Key key) const { keys[index] = key; }

    template <int Width>
    LODKIT_INLINE void write_blocks(std::size_t first, std::span<const Key> found) const {
      std::copy(found.begin(), found.end(), &keys[first]);
    }
  };

  /// A part may have changed in size, so it is always reported.
  void set(std::uint32_t place, Grant grant, const auto& granted) {
    if (std::exchange(grants_[place], grant) != grant || grant == Grant::part) granted(owners_[place]);
  }

  struct Bins {
    std::size_t first, end;
  };

  /// Lists the places that lie in `range`, or outside it with the wrong grant for their side. Returns what the others
  /// take. What is granted counts as larger by up to `favour`, so that two of a size do not keep trading places.
  double list_unsettled(Bins range, Key favour) {
    const struct {
      Key favour;
      std::size_t first_bin, bin_span;
      double share;
    } by_grant[]{{0, range.end, bin_count - range.end, 0}, {favour / 2, 0, 0, 0}, {favour, 0, range.first, 1}};
    unsettled_.clear();
    double taken = 0;
    const Grant* const grants = grants_.data();
    const double* const extras = extras_.data();
    const std::span<Key> keys = keys_;
    for (std::uint32_t place = 0; place < keys.size(); ++place) {
      const auto& settled = by_grant[static_cast<std::size_t>(grants[place])];
      keys[place] = greater(keys[place] - settled.favour, 0);
      if (bin_of(keys[place]) - settled.first_bin < settled.bin_span) [[likely]] {
        taken += settled.share * extras[place];
      } else {
        unsettled_.push_back(std::uint32_t{place});
      }
    }
    return taken;
  }

  /// If the money runs out within `range`, notes the bin and leaves what is left for it in `room`.
  bool find_last_bin(Bins range, Key favour, double& room) {
    double left = room - list_unsettled(range, favour);
    std::fill(bins_.data() + range.first, bins_.data() + range.end, 0);
    for (const std::uint32_t place : unsettled_) {
      const std::size_t bin = bin_of(keys_[place]);
      if (bin < range.first) left -= extras_[place];
      if (bin >= range.first && bin < range.end) bins_[bin] += extras_[place];
    }
    if (left < 0 && range.first > 0) return false;
    for (last_ = range.first; last_ < range.end && bins_[last_] <= left; ++last_) left -= bins_[last_];
    if (last_ == range.end && range.end < bin_count) return false;
    room = left;
    return true;
  }

  [[nodiscard]] std::uint64_t entry_of(std::uint32_t place) const {
    return static_cast<std::uint64_t>(keys_[place]) << 32 | place;
  }

  /// Largest first. Of equals, the lower owner wins.
  void sort_marginal() {
    std::sort(marginal_.begin(), marginal_.end(), [&](std::uint64_t a, std::uint64_t b) {
      return a >> 32 != b >> 32 ? a < b
                                : owners_[static_cast<std::uint32_t>(a)] < owners_[static_cast<std::uint32_t>(b)];
    });
  }

  Array<Instance<Point<S>>> probes_;
  Array<double> extras_;
  Array<Grant> grants_;
  Array<Slot> owners_;
  Array<Key> keys_;
  Array<double> bins_;
  Array<std::uint32_t> unsettled_;
  std::size_t last_ = 0;           ///< The bin in which the money ran out.
  Array<std::uint64_t> marginal_;  ///< A key, then a place.
  Key step_;  ///< Keys are nearly logarithms, so subtracting this scales a size by about 1 + hysteresis.
};

}  // namespace lodkit::detail
