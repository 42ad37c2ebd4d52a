#pragma once

#include <span>

#include "geometry.hpp"
#include "offset.hpp"

// Which cubes are finer in one bubble than in another. What a move loses is what the opposite move gains, so this
// one difference gives every list of a delta.
//
// It is worked out a column at a time. Along z, a level is its own interval less that of the level before it. The
// cubes that go from the coarse bubble's level `from` to the fine bubble's level `to` are those in both:
//
//     z                  ------------------0---shift.z------------->
//     fine outer             [===========================]
//     fine inner                     [===========]
//     coarse outer                [=========================]
//     coarse inner                     [=================]
//     result                      [=]
//
//     result = (fine outer & coarse outer & the box) - fine inner - coarse inner
//
// Each subtraction may cut an interval in two. For `not_held`, the coarse outer interval is endless, and the inner
// one is the whole coarse bubble.

namespace lodkit::detail {

/// Comes after a bubble's levels.
inline constexpr std::size_t not_held = BubbleSettings::max_levels;

/// The centre of a bubble that holds nothing nearby.
inline constexpr Cube nowhere{far_apart, 0, 0};

/// A list for each pair of a coarse level, or `not_held`, and a finer one, as offsets from the finer bubble's centre.
class CubeDiff {
 public:
  explicit CubeDiff(Allocator allocator)
      : offsets_(allocator), starts_(allocator), unsorted_(allocator), places_(allocator) {}

  /// A box of offsets, within which the coarse bubble is centred on `shift`.
  struct Part {
    CubeBox box;
    Cube shift;
  };

  /// Lists the cubes within `parts` that are finer in `fine` than in `coarse`.
  void compute(const Columns& fine, const Columns& coarse, std::span<const Part> parts) {
    starts_.resize(pair_count + 1);
    std::uint32_t end = 0;
    for (std::size_t from = 1; from <= not_held; ++from) {
      for (std::size_t to = 0; to < from; ++to) {
        starts_[index_of(from, to)] = end;
        if (to >= fine.settings.level_count || (from != not_held && from >= coarse.settings.level_count)) continue;
        for (const Part& part : parts) end = append(fine, to, coarse, from, part, end);
      }
    }
    starts_.back() = end;
  }

  /// Every shape is symmetric about its centre, so the opposite move gains the opposite offsets.
  void compute_opposite_of(const CubeDiff& other) {
    starts_.assign(other.starts_);
    make_space(starts_.back());
    for (std::size_t pair = 0; pair < pair_count; ++pair) {
      const Offset* __restrict from = other.offsets_.data() + starts_[pair + 1];
      Offset* __restrict to = offsets_.data() + starts_[pair];
      // In whole blocks, which vectorise.
      std::size_t left = starts_[pair + 1] - starts_[pair];
      for (; left >= block; left -= block, from -= block, to += block) {
        for (std::size_t i = 0; i < block; ++i) to[i] = twice_center - (from - block)[block - 1 - i];
      }
      for (std::size_t i = 0; i < left; ++i) to[i] = twice_center - *(from - 1 - i);
    }
  }

  /// A counting sort, so cubes at one distance keep their order.
  void sort_nearest_first() {
    for (std::size_t pair = 0; pair < pair_count; ++pair) {
      unsorted_.assign(std::span(offsets_.data() + starts_[pair], offsets_.data() + starts_[pair + 1]));
      const auto distance = [](Offset offset) { return static_cast<std::size_t>(squared_length(offset)); };
      places_.clear();
      for (const Offset offset : unsorted_) {
        if (distance(offset) >= places_.size()) places_.resize(distance(offset) + 1);
        ++places_[distance(offset)];
      }
      std::uint32_t next = starts_[pair];
      for (std::uint32_t& place : places_) {
        const std::uint32_t count = place;
        place = next;
        next += count;
      }
      for (const Offset offset : unsorted_) offsets_[places_[distance(offset)]++] = offset;
    }
  }

  /// For a table that will not be filled again.
  void trim() {
    offsets_.resize(starts_.back());
    offsets_.shrink_to_fit();
    unsorted_.discard();
    places_.discard();
  }

  /// The cubes that go from `from` to any of the levels `[first_to, end_to)`.
  [[nodiscard]] LODKIT_INLINE std::span<const Offset> list(std::size_t from, std::size_t first_to,
                                                           std::size_t end_to) const {
    return {offsets_.data() + starts_[index_of(from, first_to)], offsets_.data() + starts_[index_of(from, end_to)]};
  }

  /// Whether it has never been filled.
  [[nodiscard]] bool empty() const { return starts_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(offsets_, starts_, unsorted_, places_); }

 private:
  static constexpr std::size_t pair_count = not_held * (not_held + 1) / 2;
  /// Offsets are written this many at a time, whether or not all are needed.
  static constexpr std::size_t block = 8;
  /// Subtracting an offset from this mirrors it through the centre.
  static constexpr Offset twice_center = 2 * packed(0, 0, 0);
  /// A half height that covers the fine bubble from any centre.
  static constexpr int endless = 2 * far_apart;

  static constexpr std::size_t index_of(std::size_t from, std::size_t to) { return from * (from - 1) / 2 + to; }

  void make_space(std::size_t count) {
    if (offsets_.size() < count) offsets_.resize(count);
  }

  /// Writes a stretch of one column, which may be empty, and returns the new end.
  LODKIT_INLINE static Offset* write(Offset* out, Offset column, int low, int high) {
    const int count = high - low + 1;
    if (count <= 0) return out;
    int done = 0;
    do {
      const Offset first = column + static_cast<Offset>(low + done);
      for (Offset i = 0; i < block; ++i) (out + done)[i] = first + i;
      done += int{block};
    } while (done < count);
    return out + count;
  }

  /// The same, less what lies within `hollow` of `middle`.
  LODKIT_INLINE static Offset* write_around(Offset* out, Offset column, int low, int high, int middle, int hollow) {
    if (hollow < 0) return write(out, column, low, high);
    out = write(out, column, low, lesser(high, middle - hollow - 1));
    return write(out, column, greater(low, middle + hollow + 1), high);
  }

  /// The four intervals of the diagram, for each column at one x.
  struct Rows {
    Columns::Row fine_outer;
    Columns::Row fine_inner;
    Columns::Row coarse_outer;
    Columns::Row coarse_inner;
  };

  /// Writes one column of the diagram's result.
  LODKIT_INLINE static Offset* write_column(Offset* out, const Rows& rows, int x, int y, bool was_held,
                                            const Part& part) {
    const Offset column = packed(x, y, 0);
    const int middle = part.shift.z;
    const int coarse_height = was_held ? rows.coarse_outer[y] : endless;
    const int bottom = greater(greater(-rows.fine_outer[y], middle - coarse_height), part.box.low.z);
    const int top = lesser(lesser(rows.fine_outer[y], middle + coarse_height), part.box.high.z);
    const int hollow = rows.fine_inner[y];
    const int lower_top = hollow < 0 ? top : lesser(top, -hollow - 1);
    out = write_around(out, column, bottom, lower_top, middle, rows.coarse_inner[y]);
    if (hollow < 0) return out;
    return write_around(out, column, greater(bottom, hollow + 1), top, middle, rows.coarse_inner[y]);
  }

  /// Writes the columns at one x whose cubes were not held. Outside the fine inner level, each is one subtraction.
  LODKIT_OUTLINE static Offset* write_new_row(Offset* out, const Rows& rows, int x, int first_y, int last_y,
                                              const Part& part) {
    int hollow_width = -1;
    while (rows.fine_inner[hollow_width + 1] >= 0) ++hollow_width;
    const int hollow_from = clamped(-hollow_width, first_y, last_y + 1);
    const int hollow_until = clamped(hollow_width + 1, hollow_from, last_y + 1);
    out = write_solid_columns(out, rows, x, first_y, hollow_from, part);
    for (int y = hollow_from; y < hollow_until; ++y) out = write_column(out, rows, x, y, false, part);
    return write_solid_columns(out, rows, x, hollow_until, last_y + 1, part);
  }

  LODKIT_INLINE static Offset* write_solid_columns(Offset* out, const Rows& rows, int x, int first_y, int end_y,
                                                   const Part& part) {
    // Copies, since a store through `out` might change any int.
    const std::int16_t* const heights = rows.fine_outer.heights - rows.fine_outer.first_y;
    const Columns::Row coarse = rows.coarse_inner;
    const int floor = part.box.low.z;
    const int ceiling = part.box.high.z;
    const int middle = part.shift.z;
    Offset column = packed(x, first_y, 0);
    for (int y = first_y; y < end_y; ++y, column += 1U << y_shift)
      out = write_around(out, column, greater(-heights[y], floor), lesser<int>(heights[y], ceiling), middle, coarse[y]);
    return out;
  }

  /// Writes, from `end` on, the cubes of one part that go from `from` to `to`. Returns the new end.
  std::uint32_t append(const Columns& fine, std::size_t to, const Columns& coarse, std::size_t from, Part part,
                       std::uint32_t end) {
    const Cube reach = extent_of(fine.settings, to);
    const Cube low = part.box.low;
    const Cube high = part.box.high;
    const bool was_held = from != not_held;
    for (int x = greater(low.x, -reach.x); x <= lesser(high.x, reach.x); ++x) {
      const Rows rows{fine.row(to, x), fine.row(to - 1, x), coarse.row(from, x, part.shift),
                      coarse.row(lesser(from, coarse.settings.level_count) - 1, x, part.shift)};
      if (was_held && rows.coarse_outer.count == 0) continue;
      int width = reach.y;
      while (rows.fine_outer[width] < 0) --width;
      // The middle column is the tallest.
      make_space(end + static_cast<std::size_t>((2 * width + 1) * (2 * rows.fine_outer[0] + 1)) + block);

      Offset* out = &offsets_[end];
      const int first_y = greater(low.y, -width);
      const int last_y = lesser(high.y, width);
      if (first_y > last_y) continue;
      if (was_held) {
        for (int y = first_y; y <= last_y; ++y) out = write_column(out, rows, x, y, true, part);
      } else {
        out = write_new_row(out, rows, x, first_y, last_y, part);
      }
      end = static_cast<std::uint32_t>(out - offsets_.data());
    }
    return end;
  }

  Array<Offset> offsets_;
  Array<std::uint32_t> starts_;  ///< Of each pair's list in `offsets_`, and then their end.
  Array<Offset> unsorted_;       ///< This and the next are scratch for sorting.
  Array<std::uint32_t> places_;
};

}  // namespace lodkit::detail
