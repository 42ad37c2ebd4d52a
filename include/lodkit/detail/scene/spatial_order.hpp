#pragma once

#include <algorithm>
#include <span>

#include "chunk.hpp"

namespace lodkit::detail {

/// Orders points along a Morton curve, in time that follows their number. The code's bits go to whichever axes are
/// longest, so a flat world wastes none. Points that share a cell are ordered again within it, so neither does an
/// outlier.
class SpatialOrder {
 public:
  struct Entry {
    std::uint32_t code;
    std::uint32_t index;
  };

  explicit SpatialOrder(Allocator allocator) : spare_(allocator), spread_(allocator) {}

  /// `point_at(index)` gives a Point<double>.
  void sort(std::span<Entry> entries, const auto& point_at, int depth = 0) {
    if (entries.size() <= chunk_size || depth == most_depth) return;
    const int code_bits = entries.size() > many_points ? 3 * digit_bits : 2 * digit_bits;
    if (!encode(entries, point_at, code_bits)) return;
    sort_by_code(entries, code_bits);
    for (std::size_t first = 0; first < entries.size();) {
      std::size_t end = first + 1;
      while (end < entries.size() && entries[end].code == entries[first].code) ++end;
      if (end - first > chunk_size) sort(entries.subspan(first, end - first), point_at, depth + 1);
      first = end;
    }
  }

 private:
  static constexpr int most_depth = 6;
  static constexpr int digit_bits = 8;
  static constexpr int most_axis_bits = 12;
  static constexpr std::size_t many_points = 1 << 16;

  /// False if the points all coincide.
  bool encode(std::span<Entry> entries, const auto& point_at, int code_bits) {
    constexpr double farthest = 1e300;
    double low[3]{farthest, farthest, farthest};
    double high[3]{-farthest, -farthest, -farthest};
    const auto for_each_axis = [&](const Entry& entry, const auto& visit) LODKIT_INLINE_LAMBDA {
      const Point<double> at = point_at(entry.index);
      if (!is_finite(at)) return;
      visit(0, clamped(at.x, -farthest, farthest));
      visit(1, clamped(at.y, -farthest, farthest));
      visit(2, clamped(at.z, -farthest, farthest));
    };
    for (const Entry& entry : entries) {
      for_each_axis(entry, [&](int axis, double value) {
        low[axis] = lesser(low[axis], value);
        high[axis] = greater(high[axis], value);
      });
    }
    constexpr double shortest = 1e-290;
    double sides[3];
    for (int axis = 0; axis < 3; ++axis) sides[axis] = greater(high[axis] - low[axis], shortest);
    if (greater(greater(sides[0], sides[1]), sides[2]) == shortest) return false;

    std::uint32_t cells[3];
    share_bits(sides, code_bits, cells);
    const double scales[3]{cells[0] / sides[0], cells[1] / sides[1], cells[2] / sides[2]};
    for (Entry& entry : entries) {
      std::uint32_t code = 0;
      for_each_axis(entry, [&](int axis, double value) {
        const auto cell = static_cast<std::uint32_t>((value - low[axis]) * scales[axis]);
        code |= table_of(axis)[lesser(cell, cells[axis] - 1)];
      });
      entry.code = code;
    }
    return true;
  }

  std::uint32_t* table_of(int axis) { return &spread_[static_cast<std::size_t>(axis) << most_axis_bits]; }

  /// Each bit halves the longest side that is left. Fills a table for each axis, from a cell to its bits of the code.
  void share_bits(const double (&sides)[3], int code_bits, std::uint32_t (&cells)[3]) {
    spread_.resize(std::size_t{3} << most_axis_bits);
    double left[3]{sides[0], sides[1], sides[2]};
    int places[3][most_axis_bits]{};
    int counts[3]{};
    for (int place = code_bits; place-- > 0;) {
      int axis = left[1] > left[0] ? 1 : 0;
      if (left[2] > left[axis]) axis = 2;
      if (counts[axis] == most_axis_bits) break;
      places[axis][counts[axis]] = place;
      ++counts[axis];
      left[axis] /= 2;
    }
    for (int axis = 0; axis < 3; ++axis) {
      cells[axis] = 1U << counts[axis];
      std::uint32_t* const table = table_of(axis);
      table[0] = 0;
      for (std::uint32_t cell = 1; cell < cells[axis]; ++cell)
        table[cell] = table[cell & (cell - 1)] | 1U << places[axis][counts[axis] - 1 - std::countr_zero(cell)];
    }
  }

  /// A radix sort, lowest digit first.
  void sort_by_code(std::span<Entry> entries, int code_bits) {
    constexpr std::uint32_t digit_mask = (1U << digit_bits) - 1;
    spare_.resize(greater(spare_.size(), entries.size()));
    for (int shift = 0; shift < code_bits; shift += digit_bits) {
      std::uint32_t starts[digit_mask + 2]{};
      for (const Entry& entry : entries) ++starts[(entry.code >> shift & digit_mask) + 1];
      for (std::uint32_t digit = 0; digit < digit_mask; ++digit) starts[digit + 1] += starts[digit];
      for (const Entry& entry : entries) spare_[starts[entry.code >> shift & digit_mask]++] = entry;
      std::copy_n(spare_.begin(), entries.size(), entries.begin());
    }
  }

  Array<Entry> spare_;
  Array<std::uint32_t> spread_;
};

}  // namespace lodkit::detail
