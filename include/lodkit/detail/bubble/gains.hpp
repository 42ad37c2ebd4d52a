#pragma once

#include <utility>

#include "../../bubble/bubble_settings.hpp"
#include "../../bubble/cube_range.hpp"
#include "../containers/array.hpp"

// The one piece of geometry: which cubes are finer in one bubble than in another. What a move loses is what the
// opposite move gains, so that is all there is.

namespace lodkit::detail {

/// Comes after a bubble's levels.
inline constexpr std::size_t not_held = BubbleSettings::max_levels;

/// Every shape is symmetric along z, so a level is a half height for each column, or -1.
class Columns {
 public:
  Columns(const BubbleSettings& from, Allocator allocator)
      : settings(from), reach_(from.extent()), heights_(allocator) {
    heights_.reserve(from.level_count * static_cast<std::size_t>((2 * reach_.x + 1) * (2 * reach_.y + 1)));
    for (std::size_t level = 0; level < from.level_count; ++level) {
      for (int x = -reach_.x; x <= reach_.x; ++x) {
        for (int y = -reach_.y, height = -1; y <= reach_.y; ++y) {
          while (from.reaches(level, x, y, height + 1)) ++height;
          while (height >= 0 && !from.reaches(level, x, y, height)) --height;
          heights_.push_back(static_cast<std::int16_t>(height));
        }
      }
    }
  }

  BubbleSettings settings;

  /// The columns at one x, of one level.
  struct Row {
    const std::int16_t* heights = nullptr;
    int first_y = 0;
    unsigned count = 0;

    LODKIT_INLINE int operator[](int y) const {
      const auto index = static_cast<unsigned>(y - first_y);
      return index < count ? heights[index] : -1;
    }
  };

  /// Level -1 has no columns. `shift` is where the centre lies.
  [[nodiscard]] Row row(std::size_t level, int x, Cube shift = {}) const {
    const int width = 2 * reach_.y + 1, from_first = x - shift.x + reach_.x;
    if (level >= settings.level_count || from_first < 0 || from_first > 2 * reach_.x) return {};
    const auto rows_before = level * static_cast<std::size_t>(2 * reach_.x + 1) + static_cast<std::size_t>(from_first);
    return {&heights_[rows_before * static_cast<std::size_t>(width)], shift.y - reach_.y, static_cast<unsigned>(width)};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(heights_); }

 private:
  Cube reach_;
  Array<std::int16_t> heights_;
};

/// Where the other bubble's centre lies. Any farther than this, the two cannot meet.
inline constexpr Cube nowhere{1000, 0, 0};

/// A list for each pair of a coarse level, or `not_held`, and a finer one, as offsets from the finer bubble's centre.
class Gains {
 public:
  explicit Gains(Allocator allocator)
      : offsets_(allocator), starts_(allocator), unsorted_(allocator), places_(allocator) {}

  /// A box of offsets, within which the coarse bubble is centred on `shift`.
  struct Part {
    CubeBox box;
    Cube shift;
  };

  void find(const Columns& fine, const Columns& coarse, std::span<const Part> parts) {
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
  void find_opposite_of(const Gains& other) {
    starts_.assign(other.starts_.begin(), other.starts_.end());
    make_space(starts_.back());
    for (std::size_t pair = 0; pair < pair_count; ++pair) {
      const Offset* __restrict from = other.offsets_.data() + starts_[pair + 1];
      Offset* __restrict to = offsets_.data() + starts_[pair];
      // In whole blocks, which vectorise.
      std::size_t left = starts_[pair + 1] - starts_[pair];
      for (; left >= block; left -= block, from -= block, to += block) {
        for (std::size_t i = 0; i < block; ++i) to[i] = packed(128, 128, 128) - (from - block)[block - 1 - i];
      }
      while (left-- > 0) *to++ = packed(128, 128, 128) - *--from;
    }
  }

  /// By counting, so cubes at one distance keep their order.
  void sort_nearest_first() {
    for (std::size_t pair = 0; pair < pair_count; ++pair) {
      unsorted_.assign(offsets_.data() + starts_[pair], offsets_.data() + starts_[pair + 1]);
      const auto distance = [](Offset offset) { return static_cast<std::size_t>(squared_length(offset)); };
      places_.clear();
      for (const Offset offset : unsorted_) {
        if (distance(offset) >= places_.size()) places_.resize(distance(offset) + 1);
        ++places_[distance(offset)];
      }
      std::uint32_t next = starts_[pair];
      for (std::uint32_t& place : places_) place = std::exchange(next, next + place);
      for (const Offset offset : unsorted_) offsets_[places_[distance(offset)]++] = offset;
    }
  }

  /// For a table that will not be filled again.
  void trim() {
    offsets_.resize(starts_.back());
    unsorted_.clear();
    places_.clear();
    for (Array<std::uint32_t>* array : {&offsets_, &unsorted_, &places_}) Array<std::uint32_t>(*array).swap(*array);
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

  static constexpr std::size_t index_of(std::size_t from, std::size_t to) { return from * (from - 1) / 2 + to; }

  void make_space(std::size_t count) {
    if (offsets_.size() < count) offsets_.resize(count);
  }

  /// Writes a stretch of one column, which may be empty, and returns the new end.
  LODKIT_INLINE static Offset* write(Offset* out, Offset column, int low, int high) {
    const int count = greater(high - low + 1, 0);
    int done = 0;
    do {
      const Offset first = column + static_cast<Offset>(low + done);
      for (Offset i = 0; i < block; ++i) (out + done)[i] = first + i;
    } while ((done += int{block}) < count);
    return out + count;
  }

  /// The same, less what lies within `hollow` of `middle`.
  LODKIT_INLINE static Offset* write_around(Offset* out, Offset column, int low, int high, int middle, int hollow) {
    if (hollow < 0) return write(out, column, low, high);
    out = write(out, column, low, lesser(high, middle - hollow - 1));
    return write(out, column, greater(low, middle + hollow + 1), high);
  }

  /// In each column, a level is an outer stretch less an inner one: two pieces, which meet two of the other's.
  std::uint32_t append(const Columns& fine, std::size_t to, const Columns& coarse, std::size_t from, Part part,
                       std::uint32_t end) {
    const Cube reach = fine.settings.extent(to), shift = part.shift, low = part.box.low, high = part.box.high;
    for (int x = greater(low.x, -reach.x); x <= lesser(high.x, reach.x); ++x) {
      const Columns::Row outer = fine.row(to, x), inner = fine.row(to - 1, x), other_outer = coarse.row(from, x, shift);
      const Columns::Row other_inner = coarse.row(lesser(from, coarse.settings.level_count) - 1, x, shift);
      if (from != not_held && other_outer.count == 0) continue;
      int width = reach.y;
      while (outer[width] < 0) --width;
      make_space(end + static_cast<std::size_t>((2 * width + 1) * (2 * outer[0] + 1)) + block);

      Offset* out = &offsets_[end];
      const int first_y = greater(low.y, -width), last_y = lesser(high.y, width);
      if (from == not_held && inner[0] < 0) {
        // Most rows: solid, and against everything that the other does not hold.
        for (int y = first_y; y <= last_y; ++y) {
          out = write_around(out, packed(x, y, 0), greater(-outer[y], low.z), lesser(outer[y], high.z), shift.z,
                             other_inner[y]);
        }
      } else {
        for (int y = first_y; y <= last_y; ++y) {
          const int hollow = inner[y], other_height = from == not_held ? 2 * nowhere.x : other_outer[y];
          const int bottom = greater(greater(-outer[y], shift.z - other_height), low.z);
          const int top = lesser(lesser(outer[y], shift.z + other_height), high.z);
          out = write_around(out, packed(x, y, 0), bottom, hollow < 0 ? top : lesser(top, -hollow - 1), shift.z,
                             other_inner[y]);
          if (hollow >= 0)
            out = write_around(out, packed(x, y, 0), greater(bottom, hollow + 1), top, shift.z, other_inner[y]);
        }
      }
      end = static_cast<std::uint32_t>(out - offsets_.data());
    }
    return end;
  }

  Array<Offset> offsets_;
  Array<std::uint32_t> starts_;
  Array<Offset> unsorted_;  ///< This and the next are scratch for sorting.
  Array<std::uint32_t> places_;
};

}  // namespace lodkit::detail
