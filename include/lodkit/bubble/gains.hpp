#pragma once

#include <algorithm>

#include "../detail/array.hpp"
#include "cube_range.hpp"
#include "settings.hpp"

// The one piece of geometry: which cubes are finer in one bubble than in another. What a move loses is what the
// opposite move gains, so that is all there is.

namespace lodkit::detail {

/// Stands for "not held" among a bubble's levels.
inline constexpr std::size_t outside = BubbleSettings::max_levels;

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

/// A list for each pair of a coarse level, or `outside`, and a finer one, as offsets from the finer bubble's centre.
class Gains {
 public:
  explicit Gains(Allocator allocator) : runs_(allocator), starts_(allocator) {}

  /// A box of offsets, within which the coarse bubble is centred on `shift`.
  struct Part {
    CubeBox box;
    Cube shift;
  };

  void find(const Columns& fine, const Columns& coarse, std::span<const Part> parts) {
    starts_.resize(pair_count + 1);
    Start end;
    for (std::size_t from = 1; from <= outside; ++from) {
      for (std::size_t to = 0; to < from; ++to) {
        starts_[index_of(from, to)] = end;
        if (to >= fine.settings.level_count || (from != outside && from >= coarse.settings.level_count)) continue;
        for (const Part& part : parts) append(fine, to, coarse, from, part, end);
      }
    }
    starts_.back() = end;
    runs_.resize(greater<std::size_t>(runs_.size(), end.run + 1));
  }

  /// Gives each cube a run of its own. Short runs of mixed length read slower than that, and cannot be sorted.
  void split_runs(bool nearest_first) {
    runs_.resize(greater<std::size_t>(runs_.size(), starts_.back().cube + 1));
    for (std::size_t from = starts_.back().run, to = starts_.back().cube; from-- > 0;) {
      const CubeRun run = runs_[from];
      for (std::int16_t z = run.last_z; z >= run.z; --z) runs_[--to] = {run.x, run.y, z, z};
    }
    for (Start& start : starts_) start.run = start.cube;
    for (std::size_t pair = 0; nearest_first && pair < pair_count; ++pair) {
      std::sort(runs_.begin() + starts_[pair].run, runs_.begin() + starts_[pair + 1].run,
                [](CubeRun a, CubeRun b) { return order_of(a) < order_of(b); });
    }
  }

  /// For a table that will not be filled again.
  void trim() {
    runs_.resize(starts_.back().run + 1);
    runs_.shrink_to_fit();
  }

  /// The cubes that go from `from` to any of the levels `[first_to, end_to)`.
  [[nodiscard]] LODKIT_INLINE CubeList list(std::size_t from, std::size_t first_to, std::size_t end_to,
                                            Cube center) const {
    const Start first = starts_[index_of(from, first_to)], end = starts_[index_of(from, end_to)];
    return {{runs_.data() + first.run, end.run - first.run}, end.cube - first.cube, center, false, {}};
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(runs_, starts_); }

 private:
  static constexpr std::size_t pair_count = outside * (outside + 1) / 2;

  struct Start {
    std::uint32_t run = 0, cube = 0;
  };

  struct Span {
    int low, high;
  };

  static constexpr std::size_t index_of(std::size_t from, std::size_t to) { return from * (from - 1) / 2 + to; }

  /// Distance, and then column order.
  static std::uint64_t order_of(CubeRun run) {
    const auto squared = static_cast<std::uint64_t>(run.x * run.x + run.y * run.y + run.z * run.z);
    return squared << 27 | static_cast<std::uint64_t>((run.x + 128) << 18 | (run.y + 128) << 9 | (run.z + 128));
  }

  /// In each column, a level is an outer stretch less an inner one: two pieces, which meet two of the other's.
  void append(const Columns& fine, std::size_t to, const Columns& coarse, std::size_t from, Part part, Start& end) {
    const Cube reach = fine.settings.extent(to), shift = part.shift;
    const Span ys{greater(part.box.low.y, -reach.y), lesser(part.box.high.y, reach.y)};
    for (int x = greater(part.box.low.x, -reach.x); x <= lesser(part.box.high.x, reach.x); ++x) {
      const Columns::Row outer = fine.row(to, x), inner = fine.row(to - 1, x), other_outer = coarse.row(from, x, shift);
      const Columns::Row other_inner = coarse.row(lesser(from, coarse.settings.level_count) - 1, x, shift);
      if (from != outside && other_outer.count == 0) continue;
      if (const std::size_t most = end.run + 4 * outer.count + 1; runs_.size() < most) runs_.resize(most + most / 4);

      CubeRun* out = &runs_[end.run];
      std::uint32_t cubes = 0;
      for (int y = ys.low; y <= ys.high; ++y) {
        const int height = outer[y], hollow = inner[y];
        if (height < 0) continue;
        const int other_height = from == outside ? 2000 : other_outer[y], other_hollow = other_inner[y];
        const Span whole{greater(greater(-height, shift.z - other_height), part.box.low.z),
                         lesser(lesser(height, shift.z + other_height), part.box.high.z)};
        const auto keep = [&](int low, int high) {
          *out = {static_cast<std::int16_t>(x), static_cast<std::int16_t>(y), static_cast<std::int16_t>(low),
                  static_cast<std::int16_t>(high)};
          out += low <= high ? 1 : 0;
          cubes += static_cast<std::uint32_t>(greater(high - low + 1, 0));
        };
        const auto keep_outside_other = [&](int low, int high) {
          if (other_hollow < 0) return keep(low, high);
          keep(low, lesser(high, shift.z - other_hollow - 1));
          keep(greater(low, shift.z + other_hollow + 1), high);
        };
        keep_outside_other(whole.low, hollow < 0 ? whole.high : lesser(whole.high, -hollow - 1));
        if (hollow >= 0) keep_outside_other(greater(whole.low, hollow + 1), whole.high);
      }
      end = {static_cast<std::uint32_t>(out - runs_.data()), end.cube + cubes};
    }
  }

  Array<CubeRun> runs_;
  Array<Start> starts_;
};

}  // namespace lodkit::detail
