#pragma once

#include <algorithm>

#include "../../core/cube.hpp"
#include "../containers/flat_map.hpp"

namespace lodkit::detail {

/// Cubes in the order in which they are due, and among equals in the order in which they were set. A cube that is
/// erased or set again leaves a stale entry in the heap, which is dropped when it comes to the top.
class CubeQueue {
 public:
  static constexpr double end_of_time = largest_float;

  explicit CubeQueue(Allocator allocator) : heap_(allocator), set_aside_(allocator), serials_(allocator) {}

  [[nodiscard]] LODKIT_INLINE bool empty() const { return serials_.size() == 0; }
  [[nodiscard]] bool contains(Cube cube) const { return serials_.find(cube) != nullptr; }
  /// Whether `first_due` may give a cube.
  [[nodiscard]] bool has_due(double now) const { return !heap_.empty() && heap_[0].due <= now; }

  void set(Cube cube, double due) {
    ++last_serial_;
    serials_[cube] = last_serial_;
    push({due, last_serial_, cube});
  }

  void erase(Cube cube) { serials_.erase(cube); }

  std::optional<Cube> first_due(double now) {
    for (; has_due(now); pop()) {
      if (is_current(heap_[0])) return heap_[0].cube;
    }
    return std::nullopt;
  }

  /// The same, and removes it.
  std::optional<Cube> take_due(double now) {
    const std::optional<Cube> cube = first_due(now);
    if (!cube) return std::nullopt;
    erase(*cube);
    pop();
    return cube;
  }

  /// Takes the first out of the way until `put_back`.
  void set_first_aside() {
    set_aside_.push_back(heap_[0]);
    pop();
  }

  void put_back() {
    for (const Entry& entry : set_aside_) push(entry);
    set_aside_.clear();
    if (empty()) heap_.clear();
  }

  [[nodiscard]] std::size_t count_if(const auto& counts) const {
    const auto is_counted = [&](const Entry& entry) { return is_current(entry) && counts(entry.cube); };
    return static_cast<std::size_t>(std::count_if(heap_.begin(), heap_.end(), is_counted));
  }

  void shrink_to_fit() { shrink_each(heap_, set_aside_, serials_); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(heap_, set_aside_, serials_); }

 private:
  struct Entry {
    double due;
    std::uint64_t serial;
    Cube cube;

    /// For a heap with the earliest on top.
    bool operator<(const Entry& other) const { return due != other.due ? due > other.due : serial > other.serial; }
  };

  [[nodiscard]] bool is_current(const Entry& entry) const {
    const std::uint64_t* const serial = serials_.find(entry.cube);
    return serial != nullptr && *serial == entry.serial;
  }

  void push(const Entry& entry) {
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
  }

  void pop() {
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }

  Array<Entry> heap_;
  Array<Entry> set_aside_;
  FlatMap<Cube, std::uint64_t, std::hash<Cube>> serials_;  ///< Of each cube's current entry.
  std::uint64_t last_serial_ = 0;
};

}  // namespace lodkit::detail
