#pragma once

#include "served_world.hpp"

namespace lodkit::detail {

/// Starts jobs over all worlds, nearest to any viewer first.
class JobStarter {
 public:
  explicit JobStarter(Allocator allocator) : turns_(allocator) {}

  void add(ServedWorld& world, WorldId id) {
    for (Slot viewer = 0; viewer < world.viewer_end(); ++viewer)
      push({world.nearest_need_of(viewer), id, viewer, &world});
  }

  /// Appends up to `most` jobs from the worlds that were added, and forgets those.
  void start(std::size_t most, Array<CubeJob>& jobs) {
    while (!turns_.empty() && jobs.size() < most) {
      std::pop_heap(turns_.begin(), turns_.end());
      Turn turn = turns_.back();
      turns_.pop_back();
      const int next_key = turns_.empty() ? OutwardWalk::no_key : turns_[0].key;
      turn.world->start_jobs(turn.viewer, [&](Cube cube, Level level, int key) {
        if (key > next_key || jobs.size() == most) return false;
        jobs.push_back({turn.id, cube, level});
        return true;
      });
      turn.key = turn.world->nearest_need_of(turn.viewer);
      push(turn);
    }
    turns_.clear();
  }

  [[nodiscard]] std::size_t bytes() const { return turns_.bytes(); }

 private:
  struct Turn {
    int key;
    WorldId id;
    Slot viewer;
    ServedWorld* world;

    /// For a heap with the least key on top.
    bool operator<(const Turn& other) const {
      if (key != other.key) return key > other.key;
      return id != other.id ? id > other.id : viewer > other.viewer;
    }
  };

  void push(const Turn& turn) {
    if (turn.key == OutwardWalk::no_key) return;
    turns_.push_back(turn);
    std::push_heap(turns_.begin(), turns_.end());
  }

  Array<Turn> turns_;
};

}  // namespace lodkit::detail
