#pragma once

#include "array.hpp"
#include "linked_list.hpp"
#include "paged_array.hpp"
#include "sphere_cells.hpp"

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
    const SphereCells cells = SphereCells::for_radius(radius);
    sizes = {sizes.remainders | std::uint64_t{1} << (cells.exponent() & 63),
             lesser(sizes.least, static_cast<std::int16_t>(cells.exponent())),
             greater(sizes.most, static_cast<std::int16_t>(cells.exponent()))};
    insert_key(slot, cells.key_of(space, center));
  }

  /// For a sphere that keeps its space and its radius.
  LODKIT_INLINE void move(Slot slot, std::uint64_t space, const Point<double>& from, const Point<double>& to,
                          double radius) {
    const SphereCells cells = SphereCells::for_radius(radius);
    if (cells.cell_of(from) == cells.cell_of(to)) return;
    erase(slot);
    insert_key(slot, cells.key_of(space, to));
  }

  void erase(Slot slot) {
    unlink_from(entries_, buckets_[bucket_of(entries_[slot].key)], slot);
    --*size_;
  }

  /// Calls `visit(slot)` for each sphere of the space that holds the point, and for some others, once each.
  void for_each_near(std::uint64_t space, const Sizes& sizes, const Point<double>& point, const auto& visit) const {
    for_each_grid(sizes, [&](const SphereCells& cells) {
      // All the buckets first, so that their cache misses overlap.
      std::uint64_t keys[8];
      Slot firsts[8];
      std::size_t count = 0;
      cells.for_each_key_near(space, point, [&](std::uint64_t key) {
        keys[count] = key;
        firsts[count] = buckets_[bucket_of(key)];
        ++count;
      });
      for (std::size_t cell = 0; cell < count; ++cell) {
        for (Slot slot = firsts[cell]; slot != none; slot = entries_[slot].link.next) {
          if (entries_[slot].key == keys[cell]) visit(slot);
        }
      }
    });
  }

  /// `for_each_near(point)` also finds each sphere that holds any other point of this region.
  [[nodiscard]] static Region region_around(const Sizes& sizes, const Point<double>& point) {
    Region region;
    for_each_grid(sizes, [&](const SphereCells& cells) { cells.narrow(region, point); });
    return region;
  }

  void shrink_to_fit() {
    SphereGrid smaller(entries_.allocator());
    for (Slot bucket = 0; bucket < *bucket_count_; ++bucket)
      for_each_from_last(buckets_[bucket], [&](Slot slot) { smaller.insert_key(slot, entries_[slot].key); });
    *this = std::move(smaller);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(entries_, buckets_); }

 private:
  struct Entry {
    std::uint64_t key = 0;
    Link<> link;
  };

  /// Buckets are added this many at a time. A power of two, so that one mask serves a whole batch.
  static constexpr Slot bucket_batch = 16;

  LODKIT_INLINE static void for_each_grid(const Sizes& sizes, const auto& visit) {
    for (int exponent = sizes.least; exponent <= sizes.most; ++exponent) {
      if (has_bit(sizes.remainders, static_cast<unsigned>(exponent) % 64)) visit(SphereCells(exponent));
    }
  }

  void insert_key(Slot slot, std::uint64_t key) {
    while (slot >= entries_.capacity()) entries_.grow(next_capacity(entries_.capacity()));
    ++*size_;
    if (*size_ > *bucket_count_) add_buckets();
    link(slot, key);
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

  void split(Slot bucket) {
    const Slot first = buckets_[bucket];
    buckets_[bucket] = none;
    for_each_from_last(first, [&](Slot slot) { link(slot, entries_[slot].key); });
  }

  /// Entries that are linked again in this order keep their own. `visit(slot)` may do that.
  void for_each_from_last(Slot first, const auto& visit) const {
    Slot last = none;
    for (Slot slot = first; slot != none; slot = entries_[slot].link.next) last = slot;
    for (Slot slot = last; slot != none;) {
      const Slot previous = entries_[slot].link.previous;
      visit(slot);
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
