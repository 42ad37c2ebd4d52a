#pragma once

#include <utility>

#include "../containers/array.hpp"
#include "band_test.hpp"

// The two layouts that the band test reads.

namespace lodkit::detail {

/// Every slot of a chunk, in slot order, where moving one writes one cache line.
template <class S>
struct SlotRows {
  const Point<S>* centers;
  const Band* bands;

  [[nodiscard]] SlotRows from(std::size_t first) const { return {centers + first, bands + first}; }

  LODKIT_INLINE void prefetch_slot(std::size_t slot) const {
    isa::prefetch(centers + slot);
    isa::prefetch(bands + slot);
  }

  LODKIT_INLINE void prefetch(std::size_t first) const {
    prefetch_block<64>(centers + first);
    prefetch_block<64>(bands + first);
  }

  template <int Width>
  LODKIT_INLINE BandSample<Floats<Width>> sample(std::size_t index, const Point<S>& eye) const {
    if constexpr (Width == 1) {
      const Point<float> offset = centers[index] - eye;
      return {offset.x, offset.y, offset.z, bands[index].low, bands[index].high};
    } else {
      const auto seen = gather<Width>(centers + index, Identity(), eye);
      const auto [low, high] = load_pairs<Width>(bands + index);
      return {seen.x, seen.y, seen.z, low, high};
    }
  }
};

/// Copies of some slots, a column for each number, where testing them takes no shuffles.
template <class S>
class WatchList {
 public:
  struct Columns {
    const S *x, *y, *z;
    const float *low, *high;

    [[nodiscard]] Columns from(std::size_t first) const {
      return {x + first, y + first, z + first, low + first, high + first};
    }

    LODKIT_INLINE void prefetch(std::size_t /*first*/) const {}

    template <int Width>
    LODKIT_INLINE BandSample<Floats<Width>> sample(std::size_t index, const Point<S>& eye) const {
      using F = Floats<Width>;
      return {load_offsets<Width>(x + index, eye.x), load_offsets<Width>(y + index, eye.y),
              load_offsets<Width>(z + index, eye.z), load<F>(low + index), load<F>(high + index)};
    }
  };

  explicit WatchList(Allocator allocator) : centers_(allocator), bands_(allocator), owners_(allocator) {}

  [[nodiscard]] std::size_t capacity() const { return owners_.size(); }

  /// Forgets the contents.
  void set_capacity(std::size_t capacity) {
    stride_ = capacity + 8;  // A test may read a vector past the end.
    grow_to(centers_, 3 * stride_);
    grow_to(bands_, 2 * stride_);
    grow_to(owners_, capacity);
  }

  [[nodiscard]] Columns columns() const {
    const S* const x = centers_.data();
    return {x, x + stride_, x + 2 * stride_, bands_.data(), bands_.data() + stride_};
  }

  /// The slot, within its chunk, of which this entry is a copy.
  [[nodiscard]] LODKIT_INLINE std::uint16_t owner(std::size_t entry) const { return owners_[entry]; }

  LODKIT_INLINE void copy(std::size_t entry, const SlotRows<S>& rows, std::size_t slot) {
    const Point<S> center = rows.centers[slot];
    const Band band = rows.bands[slot];
    centers_[entry] = center.x;
    centers_[entry + stride_] = center.y;
    centers_[entry + 2 * stride_] = center.z;
    bands_[entry] = band.low;
    bands_[entry + stride_] = band.high;
    owners_[entry] = static_cast<std::uint16_t>(slot);
  }

  /// Whether an entry has its slot's centre and band, to the bit.
  [[nodiscard]] bool is_current(std::size_t entry, const SlotRows<S>& rows) const {
    const Columns copies = columns();
    const Point<S> center = rows.centers[owner(entry)];
    const Band band = rows.bands[owner(entry)];
    const auto same = [](auto a, auto b) { return bits(a) == bits(b); };
    return same(copies.x[entry], center.x) && same(copies.y[entry], center.y) && same(copies.z[entry], center.z) &&
           same(copies.low[entry], band.low) && same(copies.high[entry], band.high);
  }

  LODKIT_INLINE void swap(std::size_t a, std::size_t b) {
    LODKIT_UNROLL
    for (std::size_t axis = 0; axis < 3; ++axis) std::swap(centers_[a + axis * stride_], centers_[b + axis * stride_]);
    std::swap(bands_[a], bands_[b]);
    std::swap(bands_[a + stride_], bands_[b + stride_]);
    std::swap(owners_[a], owners_[b]);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(centers_, bands_, owners_); }

 private:
  std::size_t stride_ = 0;
  Array<S> centers_;
  Array<float> bands_;
  Array<std::uint16_t> owners_;
};

}  // namespace lodkit::detail
