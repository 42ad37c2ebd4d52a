#pragma once

#include <optional>
#include <utility>

#include "../numbers.hpp"
#include "array.hpp"

namespace lodkit::detail {

struct NumberHash {
  constexpr std::size_t operator()(std::uint64_t key) const { return static_cast<std::size_t>(scattered(key)); }
};

/// A hash table by linear probing, in one allocation from the caller's allocator.
/// Pointers to values last until the next insertion or erasure.
template <class Key, class Value, class Hash = NumberHash>
class FlatMap {
 public:
  explicit FlatMap(Allocator allocator) : cells_(allocator) {}

  [[nodiscard]] std::size_t size() const { return *size_; }

  [[nodiscard]] const Value* find(const Key& key) const {
    if (cells_.empty()) return nullptr;
    const std::optional<Entry>& cell = cells_[place_of(key)];
    return cell ? &cell->value : nullptr;
  }
  [[nodiscard]] Value* find(const Key& key) { return const_cast<Value*>(std::as_const(*this).find(key)); }

  /// Keeps the memory.
  void clear() {
    if (*size_ == 0) return;
    for (std::optional<Entry>& cell : cells_) cell.reset();
    *size_ = 0;
  }

  /// Inserts a default value if there is none.
  Value& operator[](const Key& key) {
    if (2 * *size_ >= cells_.size()) rehash(greater(2 * cells_.size(), fewest_cells));
    std::optional<Entry>& cell = cells_[place_of(key)];
    if (!cell) {
      cell = Entry{key, Value()};
      ++*size_;
    }
    return cell->value;
  }

  void erase(const Key& key) {
    if (cells_.empty()) return;
    std::size_t hole = place_of(key);
    if (!cells_[hole]) return;
    for (std::size_t next = (hole + 1) & mask(); cells_[next]; next = (next + 1) & mask()) {
      // An entry may fall back into the hole unless its home lies after the hole.
      if (((next - home_of(cells_[next]->key)) & mask()) < ((next - hole) & mask())) continue;
      cells_[hole] = cells_[next];
      hole = next;
    }
    cells_[hole].reset();
    --*size_;
  }

  void shrink_to_fit() { rehash(*size_ == 0 ? 0 : greater(std::bit_ceil(2 * *size_), fewest_cells)); }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(cells_); }

 private:
  static constexpr std::size_t fewest_cells = 16;

  struct Entry {
    Key key;
    Value value;
  };

  [[nodiscard]] std::size_t mask() const { return cells_.size() - 1; }
  [[nodiscard]] std::size_t home_of(const Key& key) const { return Hash()(key) & mask(); }

  [[nodiscard]] std::size_t place_of(const Key& key) const {
    std::size_t place = home_of(key);
    while (cells_[place] && cells_[place]->key != key) place = (place + 1) & mask();
    return place;
  }

  void rehash(std::size_t cell_count) {
    Array<std::optional<Entry>> old(cells_.allocator());
    old.resize(cell_count);
    old.swap(cells_);
    for (const std::optional<Entry>& cell : old) {
      if (cell) cells_[place_of(cell->key)] = cell;
    }
  }

  Array<std::optional<Entry>> cells_;
  ResetOnMove<> size_;
};

}  // namespace lodkit::detail
