#pragma once

#include <cmath>

#include "../../core/vector.hpp"
#include "../hash.hpp"
#include "linked_list.hpp"
#include "paged_array.hpp"
#include "reset_on_move.hpp"

namespace lodkit::detail {

/// Finds the spheres that may hold a point, for any number of askers. A sphere is filed once, under its centre, in a
/// grid whose cells are a power of two wider than it is; so a point need look in only eight cells of each grid in use.
/// Spheres belong to spaces, which the caller numbers, and whose Sizes the caller keeps.
class SphereGrid {
 public:
  /// The grids that one space has used.
  struct Sizes {
    std::uint64_t remainders = 0;  ///< A bit for each exponent, modulo 64.
    std::int16_t least = INT16_MAX;
    std::int16_t most = INT16_MIN;
  };

  explicit SphereGrid(Allocator allocator) : entries_(allocator), buckets_(allocator) {}

  /// The centre is finite, and the radius is not negative or NaN.
  void insert(Slot slot, std::uint64_t space, Sizes& sizes, const Point<double>& center, double radius) {
    while (slot >= entries_.capacity()) entries_.grow(next_capacity(entries_.capacity()));
    ++*size_;
    if (*size_ > *bucket_count_) add_buckets();
    const int exponent = exponent_for(radius);
    sizes = {sizes.remainders | std::uint64_t{1} << (exponent & 63),
             lesser(sizes.least, static_cast<std::int16_t>(exponent)),
             greater(sizes.most, static_cast<std::int16_t>(exponent))};
    const Point<double> cell = in_cells(center, exponent);
    link(slot, key_of(space, exponent, std::floor(cell.x), std::floor(cell.y), std::floor(cell.z)));
  }

  void erase(Slot slot) {
    unlink_from(entries_, buckets_[bucket_of(entries_[slot].key)], slot);
    --*size_;
  }

  /// Calls `visit(slot)` for each sphere of the space that holds the point, and for some others, once each.
  void for_each_near(std::uint64_t space, const Sizes& sizes, const Point<double>& point, const auto& visit) const {
    for (int exponent = sizes.least; exponent <= sizes.most; ++exponent) {
      if ((sizes.remainders >> (exponent & 63) & 1) == 0) continue;
      const Point<double> cell = in_cells(point, exponent);
      const auto around = [](double at, const auto& next) {
        const double own = std::floor(at);
        const double nearer = at - own < 0.5 ? own - 1 : own + 1;
        next(own);
        if (nearer != own) next(nearer);
      };
      around(cell.x, [&](double x) {
        around(cell.y, [&](double y) {
          around(cell.z, [&](double z) {
            const std::uint64_t key = key_of(space, exponent, x, y, z);
            for (Slot slot = buckets_[bucket_of(key)]; slot != none; slot = entries_[slot].link.next) {
              if (entries_[slot].key == key) visit(slot);
            }
          });
        });
      });
    }
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(entries_, buckets_); }

 private:
  struct Entry {
    std::uint64_t key = 0;
    Link<> link;
  };

  /// Buckets are added this many at a time. A power of two, so that one mask serves a whole batch.
  static constexpr Slot bucket_batch = 16;

  /// The cells of a sphere's grid are 2 to this power wide.
  static int exponent_for(double radius) {
    // Near the top of a double's range. The scale 2^-1100 is 0, so all of space is one cell.
    constexpr double huge_radius = 1e300;
    constexpr int huge_exponent = 1100;
    // Below this, squares start to underflow and a distance may pass for 0. 2^-490 is about 3e-148.
    constexpr double tiny_radius = 1e-150;
    constexpr int tiny_exponent = -490;
    // A diameter, and a little more for rounding in the caller's test of distance.
    constexpr double padded_diameter = 2.000001;

    if (radius > huge_radius) return huge_exponent;
    if (radius < tiny_radius) return tiny_exponent;
    return std::ilogb(radius * padded_diameter) + 1;
  }

  static Point<double> in_cells(const Point<double>& at, int exponent) {
    const double scale = std::ldexp(1.0, -exponent);
    return {at.x * scale, at.y * scale, at.z * scale};
  }

  static std::uint64_t key_of(std::uint64_t space, int exponent, double x, double y, double z) {
    std::uint64_t key = space << 16 | static_cast<std::uint16_t>(exponent);
    for (const double cell : {x, y, z}) key = scattered(key) + (cell == 0 ? 0 : std::bit_cast<std::uint64_t>(cell));
    return scattered(key);
  }

  /// Linear hashing (Litwin, 1980): a bucket that does not exist yet is still part of the one that it will split from.
  [[nodiscard]] Slot bucket_of(std::uint64_t key) const {
    const Slot bucket = static_cast<Slot>(key) & mask_;
    return bucket & mask_ >> (bucket < *bucket_count_ ? 0 : 1);
  }

  void link(Slot slot, std::uint64_t key) {
    entries_[slot].key = key;
    link_first(entries_, buckets_[bucket_of(key)], slot);
  }

  /// The table grows a little at a time, so no insertion pays for rehashing all of it.
  void add_buckets() {
    const Slot first = *bucket_count_;
    buckets_.make_room_for(first);
    *bucket_count_ += bucket_batch;
    mask_ = ~Slot{0} >> std::countl_zero(*bucket_count_ - 1);
    for (Slot bucket = first; bucket < *bucket_count_; ++bucket) {
      buckets_[bucket] = none;
      if (first > 0) split(bucket & mask_ >> 1);
    }
  }

  /// Files a bucket's entries again, from the last to the first, so that they keep their order.
  void split(Slot bucket) {
    Slot last = none;
    for (Slot slot = buckets_[bucket]; slot != none; slot = entries_[slot].link.next) last = slot;
    buckets_[bucket] = none;
    for (Slot slot = last; slot != none;) {
      const Slot previous = entries_[slot].link.previous;
      link(slot, entries_[slot].key);
      slot = previous;
    }
  }

  PagedArray<Entry, small_page_bits> entries_;
  PagedArray<Slot> buckets_;
  ResetOnMove<Slot> bucket_count_;
  Slot mask_ = 0;  ///< The fewest low bits that number every bucket.
  ResetOnMove<> size_;
};

}  // namespace lodkit::detail
