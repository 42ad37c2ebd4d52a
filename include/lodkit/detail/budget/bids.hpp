#pragma once

#include <algorithm>

#include "../select/key.hpp"

namespace lodkit::detail {

/// What several claimants ask of one limit, summed by *order*: a positive number, of which the lower is served first.
/// With it, a claimant can tell how much room those ahead of it take, without knowing them.
class Bids {
 public:
  /// For what is served before any order.
  void add_floor(double amount) { amounts_[0] += amount; }
  void add(float order, double amount) { amounts_[bin_of(order)] += amount; }
  void add(const Bids& other) {
    for (int bin = 0; bin < bin_count; ++bin) amounts_[bin] += other.amounts_[bin];
  }

  void clear() { std::fill_n(amounts_, bin_count, 0.0); }

  /// Call it once, after the last `add` and before the queries.
  void sum_up() {
    for (int bin = 1; bin < bin_count; ++bin) amounts_[bin] += amounts_[bin - 1];
  }

  /// Those within a quarter of an octave may count as equal, and so not as ahead.
  [[nodiscard]] double ahead_of(float order) const { return amounts_[bin_of(order) - 1]; }
  [[nodiscard]] double total() const { return amounts_[bin_count - 1]; }

  bool operator==(const Bids&) const = default;

 private:
  static constexpr int bin_bits = 21;
  static constexpr int lowest_bin = bits(0x1p-32f) >> bin_bits;
  static constexpr int bin_count = (bits(0x1p24f) >> bin_bits) - lowest_bin;

  static int bin_of(float order) { return clamped((bits(order) >> bin_bits) - lowest_bin, 1, bin_count - 1); }

  double amounts_[bin_count]{};
};

}  // namespace lodkit::detail
