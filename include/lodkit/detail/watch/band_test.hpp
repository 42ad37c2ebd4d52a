#pragma once

#include <span>

#include "../select/gather.hpp"
#include "../simd/dispatch.hpp"
#include "band.hpp"

// The watch's one question: could these centres be outside their bands, from any eye within some reach of these?

namespace lodkit::detail {

/// Readings are taken to be this much in error. It covers the watch's rounding, and as much again for the client's.
inline constexpr Reach rounding{1e-15f, 3e-6f};

/// How far an eye has moved is taken to be this much in error, which is ample for a length in float.
inline constexpr float drift_error = 1.001f;

/// A vector of slots, with their centres relative to an eye.
template <class F>
struct BandSample {
  F x, y, z, low, high;
};

/// The least and the greatest reading from within a reach of one eye, each as `slope * distance + offset`, on `Count`
/// scales from `first_scale` on.
template <int Count>
struct ReadingRange {
  float low_slope[Count], low_offset[Count], high_slope[Count], high_offset[Count];

  template <class S>
  LODKIT_INLINE ReadingRange(const Eye<S>& eye, Reach reach, int first_scale) {
    const float distance = reach.distance * drift_error + rounding.distance;
    const float up = (1 + reach.zoom) * (1 + rounding.zoom);
    const float down = 1 / up;
    for (int i = 0; i < Count; ++i) {
      const float weight = eye.weight[first_scale + i], depth = eye.depth_on(first_scale + i);
      low_slope[i] = weight * down;
      low_offset[i] = (depth - weight * distance) * down;
      high_slope[i] = weight * up;
      high_offset[i] = (depth + weight * distance) * up;
    }
  }
};

/// For each slot, the value for its band's scale.
template <class F, int Count>
LODKIT_INLINE F on_scale_of(const BandSample<F>& sample, const float (&values)[Count]) {
  F value = values[Count - 1];
  if constexpr (Count == 3) value = pick((bits(sample.high) & 1) == 0, F(values[lens_scale]), value);
  if constexpr (Count > 1) value = pick(bits(sample.low) < 0, value, F(values[plain_scale]));
  return value;
}

/// Sets a bit in `words` for each of `count` slots that may be outside its band. `source.sample<Width>(index, eye)`
/// reads slots, and may be asked for some past the end, up to a multiple of 8.
template <int ScaleCount, class Source, class S>
struct BandTest {
  Source source;
  std::size_t count;
  std::span<const Eye<S>> eyes;
  Reach reach;
  std::uint64_t* __restrict words;
  int first_scale = plain_scale;

  static constexpr std::size_t most = 2048;  ///< Slots in one call.

  template <int Width>
  LODKIT_INLINE void run() const {
    const std::size_t word_count = (count + 63) / 64;
    if (eyes.size() == 1) {
      const Source own_copy = source;
      const Point<S> at = eyes[0].at;
      const ReadingRange<ScaleCount> range(eyes[0], reach, first_scale);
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
        const ReadingRange<ScaleCount> range(eye, reach, first_scale);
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
                                const ReadingRange<ScaleCount>& range) const {
    using F = Floats<Width>;
    from.prefetch(first);
    Sides sides;
    for (std::size_t lane = 0, end = lesser<std::size_t>(64, count - first); lane < end; lane += Width) {
      const BandSample<F> sample = from.template sample<Width>(first + lane, at);
      const F distance = root(sample.x * sample.x + sample.y * sample.y + sample.z * sample.z);
      const F least = distance * on_scale_of(sample, range.low_slope) + on_scale_of(sample, range.low_offset);
      const F utmost = distance * on_scale_of(sample, range.high_slope) + on_scale_of(sample, range.high_offset);
      const auto below = greater(least, F(0)) < magnitude(sample.low);
      const auto above = bits(sample.high) < bits(magnitude(utmost));  // As bits, so that NaN is above every number.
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

/// Runs the band test from one frame's eyes.
template <class S>
struct BandSearch {
  std::span<const Eye<S>> eyes;
  Scales scales;
  VectorPath path;

  /// Calls `visit(index)`, in order, for each of `[first, end)` that may be outside its band within `reach`.
  /// `visit` may rearrange what lies at or before its index.
  template <class Source>
  void for_each_near(const Source& source, std::size_t first, std::size_t end, Reach reach, auto&& visit) const {
    constexpr std::size_t most = BandTest<1, Source, S>::most;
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
    // How many scales, counting from the plain one, take in all that are used?
    if (scales >= only(mixed_scale))
      return run_on_lanes(path, BandTest<3, Source, S>{source, count, eyes, reach, words});
    if (scales > only(lens_scale)) return run_on_lanes(path, BandTest<2, Source, S>{source, count, eyes, reach, words});
    run_on_lanes(path, BandTest<1, Source, S>{source, count, eyes, reach, words,
                                              scales == only(lens_scale) ? lens_scale : plain_scale});
  }
};

}  // namespace lodkit::detail
