#pragma once

#include <span>

#include "gather.hpp"

// The watch's one question: could these centres be outside their bands, from any eye within some reach of these?

namespace lodkit::detail {

/// Gives each centre a reading: `weight * distance + depth`. With several eyes, the least reading counts.
template <class S>
struct Eye {
  Point<S> at;
  float weight[2]{};  ///< For plain bands, and for those that follow the lens.
  float depth = 0;    ///< For those that follow the lens only.
};

/// The readings between which a slot needs no attention.
struct Band {
  float low = 0;  ///< Its sign is set if the band follows the lens.
  float high = std::bit_cast<float>(INT32_MAX);

  /// Holds for every reading, even NaN.
  static constexpr Band always() { return {}; }
  static constexpr Band never() { return {0, -1}; }
  /// Holds only for a finite centre. Neither end is negative.
  static constexpr Band between(float from, float to, bool follows_lens = false) {
    return {follows_lens ? -from : from, lesser(to, largest_float)};
  }
};

/// How far eyes may stray.
struct Reach {
  float distance = 0;
  float zoom = 0;  ///< Each weight and depth may be multiplied or divided by up to 1 + zoom.

  constexpr Reach operator*(float factor) const { return {distance * factor, zoom * factor}; }
};

/// Readings are taken to be this much in error. It covers the watch's rounding, and as much again for the client's.
inline constexpr Reach rounding{1e-15f, 3e-6f};

/// The least and the greatest reading from within a reach of one eye, each as `slope * distance + offset`.
struct ReadingRange {
  float low_slope[2], low_offset[2], high_slope[2], high_offset[2];

  template <class S>
  LODKIT_INLINE ReadingRange(const Eye<S>& eye, Reach reach) {
    const float distance = reach.distance * 1.001f + rounding.distance;
    const float up = (1 + reach.zoom) * (1 + rounding.zoom), down = 1 / up;
    for (int lens = 0; lens < 2; ++lens) {
      const float depth = lens == 1 ? eye.depth : 0;
      low_slope[lens] = eye.weight[lens] * down;
      low_offset[lens] = (depth - eye.weight[lens] * distance) * down;
      high_slope[lens] = eye.weight[lens] * up;
      high_offset[lens] = (depth + eye.weight[lens] * distance) * up;
    }
  }
};

/// A vector of slots, with their centres relative to an eye.
template <class F>
struct Probe {
  F x, y, z, low, high;
};

/// Which kinds of band there are to test. One kind alone is cheaper.
enum Kinds : std::uint8_t { plain_bands = 1, lens_bands = 2, both_kinds = 3 };

template <Kinds Present, class F>
LODKIT_INLINE F for_kind(const float (&values)[2], const F& low) {
  if constexpr (Present == both_kinds) return pick(bits(low) < 0, F(values[1]), F(values[0]));
  return values[Present == lens_bands ? 1 : 0];
}

/// Sets a bit in `words` for each of `count` slots that may be outside its band. `source.probe<Width>(index, eye)`
/// reads slots, and may be asked for some past the end, up to a multiple of 8.
template <Kinds Present, class Source, class S>
struct BandTest {
  Source source;
  std::size_t count;
  std::span<const Eye<S>> eyes;
  Reach reach;
  std::uint64_t* __restrict words;

  static constexpr std::size_t most = 2048;  ///< Slots in one call.

  template <int Width>
  LODKIT_INLINE void run() const {
    const std::size_t word_count = (count + 63) / 64;
    if (eyes.size() == 1) {
      const Source own_copy = source;
      const Point<S> at = eyes[0].at;
      const ReadingRange range(eyes[0], reach);
      for (std::size_t word = 0; word < word_count; ++word) {
        const Sides sides = test_word<Width, true>(own_copy, word * 64, at, range);
        words[word] = sides.below;
      }
    } else {
      // The least reading is below a band if any is, and above it only if all are.
      std::uint64_t above[most / 64];
      for (std::size_t word = 0; word < word_count; ++word) {
        words[word] = 0;
        above[word] = ~std::uint64_t{0};
      }
      for (const Eye<S>& eye : eyes) {
        const ReadingRange range(eye, reach);
        for (std::size_t word = 0; word < word_count; ++word) {
          const Sides sides = test_word<Width, false>(source, word * 64, eye.at, range);
          words[word] |= sides.below;
          above[word] &= sides.above;
        }
      }
      for (std::size_t word = 0; word < word_count; ++word) words[word] |= above[word];
    }
    if (count % 64 != 0) words[word_count - 1] &= (std::uint64_t{1} << count % 64) - 1;
  }

 private:
  struct Sides {
    std::uint64_t below = 0, above = 0;
  };

  /// With `Merged`, both sides go in `below`.
  template <int Width, bool Merged>
  LODKIT_INLINE Sides test_word(const Source& from, std::size_t first, const Point<S>& at,
                                const ReadingRange& range) const {
    using F = Floats<Width>;
    from.prefetch(first);
    Sides sides;
    for (std::size_t lane = 0, end = lesser<std::size_t>(64, count - first); lane < end; lane += Width) {
      const Probe<F> probe = from.template probe<Width>(first + lane, at);
      const F distance = root(probe.x * probe.x + probe.y * probe.y + probe.z * probe.z);
      const F least =
          distance * for_kind<Present>(range.low_slope, probe.low) + for_kind<Present>(range.low_offset, probe.low);
      const F utmost =
          distance * for_kind<Present>(range.high_slope, probe.low) + for_kind<Present>(range.high_offset, probe.low);
      const auto below = greater(least, F(0)) < magnitude(probe.low);
      const auto above = bits(probe.high) < bits(magnitude(utmost));  // As bits, so that NaN is above every number.
      if constexpr (Merged) {
        sides.below |= std::uint64_t{lane_bits(below | above)} << lane;
      } else {
        sides.below |= std::uint64_t{lane_bits(below)} << lane;
        sides.above |= std::uint64_t{lane_bits(above)} << lane;
      }
    }
    return sides;
  }
};

/// One frame's inputs.
template <class S>
struct Lookout {
  std::span<const Eye<S>> eyes;
  Kinds kinds;
  VectorPath path;

  /// Calls `visit(index)`, in order, for each of `[first, end)` that may be outside its band within `reach`.
  /// `visit` may rearrange what lies at or before its index.
  template <class Source>
  void for_each_near(const Source& source, std::size_t first, std::size_t end, Reach reach, auto&& visit) const {
    constexpr std::size_t most = BandTest<both_kinds, Source, S>::most;
    for (; first < end; first += most) {
      std::uint64_t words[most / 64];
      const std::size_t count = lesser(most, end - first);
      test(source.from(first), count, reach, words);
      for (std::size_t word = 0; word * 64 < count; ++word) {
        for (const unsigned bit : SetBits{words[word]}) visit(first + word * 64 + bit);
      }
    }
  }

 private:
  template <class Source>
  void test(const Source& source, std::size_t count, Reach reach, std::uint64_t* words) const {
    if (kinds == both_kinds)
      return run_on_lanes(path, BandTest<both_kinds, Source, S>{source, count, eyes, reach, words});
    if (kinds == lens_bands)
      return run_on_lanes(path, BandTest<lens_bands, Source, S>{source, count, eyes, reach, words});
    run_on_lanes(path, BandTest<plain_bands, Source, S>{source, count, eyes, reach, words});
  }
};

}  // namespace lodkit::detail
