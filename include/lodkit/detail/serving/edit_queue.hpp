#pragma once

#include <algorithm>

#include "../../core/cube.hpp"
#include "../containers/flat_map.hpp"
#include "../simd/lanes.hpp"

namespace lodkit::detail {

/// The cubes that a client holds an old version of, nearest first. Each tick of waiting brings one a cube nearer, so
/// none waits for ever.
class EditQueue {
 public:
  struct Edit {
    double due;
    std::uint64_t serial;
    Cube cube;

    /// For a heap with the earliest on top.
    bool operator<(const Edit& other) const { return due != other.due ? due > other.due : serial > other.serial; }
  };

  explicit EditQueue(Allocator allocator) : heap_(allocator), set_aside_(allocator), serials_(allocator) {}

  [[nodiscard]] LODKIT_INLINE bool empty() const { return serials_.size() == 0; }
  [[nodiscard]] bool contains(Cube cube) const { return serials_.find(cube) != nullptr; }

  /// One that is there already keeps its place.
  void add(Cube cube, int squared_distance) {
    std::uint64_t& serial = serials_[cube];
    if (serial != 0) return;
    ++last_serial_;
    serial = last_serial_;
    push({ticks_ + root(static_cast<double>(squared_distance)), serial, cube});
  }

  /// Its entry in the heap is dropped when it comes to the top.
  void erase(Cube cube) { serials_.erase(cube); }

  /// The first that `is_held(cube)`. Those before it are erased.
  std::optional<Cube> first(const auto& is_held) {
    for (; !heap_.empty(); pop()) {
      if (!is_current(heap_[0])) continue;
      if (is_held(heap_[0].cube)) return heap_[0].cube;
      erase(heap_[0].cube);
    }
    return std::nullopt;
  }

  /// Takes the first out of the way until the tick ends.
  void set_first_aside() {
    set_aside_.push_back(heap_[0]);
    pop();
  }

  void end_tick() {
    ++ticks_;
    for (const Edit& edit : set_aside_) push(edit);
    set_aside_.clear();
    if (empty()) heap_.clear();
  }

  [[nodiscard]] std::size_t count_if(const auto& counts) const {
    const auto is_counted = [&](const Edit& edit) { return is_current(edit) && counts(edit.cube); };
    return static_cast<std::size_t>(std::count_if(heap_.begin(), heap_.end(), is_counted));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(heap_, set_aside_, serials_); }

 private:
  [[nodiscard]] bool is_current(const Edit& edit) const {
    const std::uint64_t* const serial = serials_.find(edit.cube);
    return serial != nullptr && *serial == edit.serial;
  }

  void push(const Edit& edit) {
    heap_.push_back(edit);
    std::push_heap(heap_.begin(), heap_.end());
  }

  void pop() {
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }

  Array<Edit> heap_;
  Array<Edit> set_aside_;
  FlatMap<Cube, std::uint64_t, std::hash<Cube>> serials_;
  std::uint64_t last_serial_ = 0;
  double ticks_ = 0;
};

}  // namespace lodkit::detail
