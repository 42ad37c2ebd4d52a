#pragma once

#include <span>
#include <utility>

#include "lanes.hpp"

// Reading arrays of structs, and turning their rows into a vector for each field.

namespace lodkit::detail {

/// Calls a projection, which may be a pointer to a member.
template <class Projection, class Item>
LODKIT_INLINE constexpr decltype(auto) project(const Projection& projection, const Item& item) {
  if constexpr (std::is_member_function_pointer_v<Projection>) {
    return (item.*projection)();
  } else if constexpr (std::is_member_object_pointer_v<Projection>) {
    return (item.*projection);
  } else {
    return projection(item);
  }
}

template <class Iterator, class Projection>
using Projected = std::remove_cvref_t<decltype(project(std::declval<const Projection&>(), *std::declval<Iterator>()))>;

/// Asks for the memory that lies a few blocks on. Items wider than a cache line are left to the processor.
template <std::size_t Count, class Iterator>
LODKIT_INLINE void prefetch_block(Iterator first) {
  constexpr std::size_t ahead = 4096;  // One page, since a processor's own prefetcher stops at a page's end.
  constexpr std::size_t item_size = sizeof(*first);  // NOLINT(bugprone-sizeof-expression): items may be pointers
  if constexpr (requires { std::span(first, 1); } && item_size <= cache_line) {
    LODKIT_UNROLL
    for (std::size_t at = 0; at < Count * item_size; at += cache_line)
      isa::prefetch(std::span(first, 1).data(), ahead + at);
  }
}

template <class F>
struct Quads {
  F first;
  F second;
  F third;
  F fourth;
};

#ifdef LODKIT_LANES

/// It takes values, since GCC fills a vector lane by lane, on every use, if it is initialised from calls.
template <class T, class... Rest>
LODKIT_INLINE Lanes<T, 1 + sizeof...(Rest)> lanes_of(T first, Rest... rest) {
  const isa::Native<T, 1 + sizeof...(Rest)> values{first, rest...};
  return values;
}

/// Turns four rows into four columns, within each group of four lanes.
template <class F>
LODKIT_INLINE Quads<F> transposed(const F& a, const F& b, const F& c, const F& d) {
  const F front_ab = mix<0, 1, 0, 1>(a, b);
  const F back_ab = mix<2, 3, 2, 3>(a, b);
  const F front_cd = mix<0, 1, 0, 1>(c, d);
  const F back_cd = mix<2, 3, 2, 3>(c, d);
  return {mix<0, 2, 0, 2>(front_ab, front_cd), mix<1, 3, 1, 3>(front_ab, front_cd), mix<0, 2, 0, 2>(back_ab, back_cd),
          mix<1, 3, 1, 3>(back_ab, back_cd)};
}

#else

// Never called: without lanes, every kernel runs at width 1.
template <int First>
void every_other();
template <int Width>
void row_of();

#endif

/// Two 64-bit fields of one item.
struct WordPair {
  std::uint64_t first;
  std::uint64_t second;
};

/// Splits a WordPair for each lane into its four halves, low before high.
template <int Width>
LODKIT_INLINE Quads<Floats<Width>> split_words(const WordPair (&pairs)[Width]) {
  static_assert(Width <= 8);
  Floats<Width> rows[4];
  LODKIT_UNROLL
  for (int row = 0; row < 4; ++row) {
    if constexpr (Width == 4) {
      rows[row] = row_of<4>(pairs[row]);
    } else {
      rows[row] = join(row_of<Width / 2>(pairs[row]), row_of<Width / 2>(pairs[row + 4]));
    }
  }
  return transposed(rows[0], rows[1], rows[2], rows[3]);
}

template <class F>
struct Pairs {
  F first;
  F second;
};

/// Reads `Width` structs of two floats.
template <int Width, class Pair>
LODKIT_INLINE Pairs<Floats<Width>> load_pairs(const Pair* pairs) {
  static_assert(sizeof(Pair) == 2 * sizeof(float));
  const auto a = load<Floats<Width>>(pairs);
  const auto b = load<Floats<Width>>(pairs + Width / 2);
  return {every_other<0>(a, b), every_other<1>(a, b)};
}

/// Reads `Width` coordinates, subtracts the eye's in their own precision, and rounds.
template <int Width, class S>
LODKIT_INLINE Floats<Width> load_offsets(const S* values, S eye) {
  if constexpr (std::is_same_v<S, float>) {
    return load<Floats<Width>>(values) - eye;
  } else {
    float offsets[Width];
    for (int lane = 0; lane < Width; ++lane) offsets[lane] = static_cast<float>(values[lane] - eye);
    return load<Floats<Width>>(offsets);
  }
}

}  // namespace lodkit::detail
