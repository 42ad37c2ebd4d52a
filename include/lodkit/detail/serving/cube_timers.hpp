#pragma once

#include <algorithm>

#include "../../core/cube.hpp"
#include "../containers/flat_map.hpp"

namespace lodkit::detail {

/// Cubes that each wait for an update, soonest first, and among equals in the order in which they were set.
class CubeTimers {
 public:
  explicit CubeTimers(Allocator allocator) : heap_(allocator), serials_(allocator) {}

  /// It replaces any timer that the cube has.
  void set(Cube cube, std::uint64_t due) {
    ++last_serial_;
    serials_[cube] = last_serial_;
    heap_.push_back({due, last_serial_, cube});
    std::push_heap(heap_.begin(), heap_.end());
  }

  /// Its entry in the heap is dropped when it is due.
  void erase(Cube cube) { serials_.erase(cube); }

  /// Whether `take_due` may give a cube.
  [[nodiscard]] bool has_due(std::uint64_t now) const { return !heap_.empty() && heap_[0].due <= now; }

  /// Removes and returns the first cube that is due.
  std::optional<Cube> take_due(std::uint64_t now) {
    while (has_due(now)) {
      std::pop_heap(heap_.begin(), heap_.end());
      const Timer timer = heap_.back();
      heap_.pop_back();
      const std::uint64_t* const current = serials_.find(timer.cube);
      if (current == nullptr || *current != timer.serial) continue;
      serials_.erase(timer.cube);
      return timer.cube;
    }
    return std::nullopt;
  }

  void shrink_to_fit() {
    heap_.shrink_to_fit();
    serials_.shrink_to_fit();
  }

 private:
  struct Timer {
    std::uint64_t due;
    std::uint64_t serial;
    Cube cube;

    /// For a heap with the earliest on top.
    bool operator<(const Timer& other) const { return due != other.due ? due > other.due : serial > other.serial; }
  };

  Array<Timer> heap_;
  FlatMap<Cube, std::uint64_t, std::hash<Cube>> serials_;  ///< Of each cube's timer.
  std::uint64_t last_serial_ = 0;
};

}  // namespace lodkit::detail
