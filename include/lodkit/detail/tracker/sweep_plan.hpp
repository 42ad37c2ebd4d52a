#pragma once

#include "../watch/watch.hpp"
#include "policy_table.hpp"

namespace lodkit::detail {

/// What a tracker keeps for a slot beside its centre and its entity. With a float radius and a 4-byte entity, four
/// objects fill a cache line. SweepKernel relies on the order of the fields.
template <class S>
struct TrackedObject {
  S radius = 0;
  float detail = 1;
  PolicyIndex policy = no_policy;
  Level level = no_level;
  Level forced = no_level;

  [[nodiscard]] LODKIT_INLINE bool is_alive() const { return policy != no_policy; }
  void retire() { policy = no_policy; }
};

/// Chooses the chunks in which so much changes that a sweep costs less than deciding each woken object and giving it a
/// band. The watch is suspended in those. Only speed depends on the choice.
class SweepPlan {
 public:
  explicit SweepPlan(Allocator allocator) : chunks_(allocator) {}

  void resize(std::size_t chunk_count) { chunks_.resize(chunk_count); }

  /// The policy whose objects a sweep takes on the vector path.
  [[nodiscard]] PolicyIndex main_policy(std::size_t chunk) const { return chunks_[chunk].main_policy; }

  /// Different chunks may be noted at once.
  void note_changes(std::size_t chunk, std::size_t count) { chunks_[chunk].changes = count; }

  /// Suspends the chunks in which many objects follow a policy for which `is_replaced(index)`.
  template <class S>
  void note_replaced(Watch<S>& watch, const auto& objects, const auto& is_replaced) {
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      const std::size_t used = watch.used_in(i);
      if (used < fewest_slots) continue;
      const Sample sample = take_sample(&objects[static_cast<Slot>(i * page_size)], used, is_replaced);
      if (sample.replaced <= sample.sweep_cost) continue;
      watch.suspend(i);
      chunks_[i] = {.changes = used, .main_policy = sample.main_policy};
    }
  }

  /// Starts a frame, judging by the last ones. New bands for a chunk cost about ten sweeps of it, so only one chunk
  /// resumes on a frame.
  template <class S>
  void choose(Watch<S>& watch, const auto& objects) {
    bool may_resume = true;
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      Chunk& chunk = chunks_[i];
      const std::size_t used = watch.used_in(i);
      // The lesser of two frames ignores a teleport.
      const std::size_t lasting = lesser(chunk.changes, chunk.earlier_changes);
      chunk.earlier_changes = chunk.changes;
      const bool is_swept = watch.is_suspended(i);
      if (!is_swept && (used < fewest_slots || lasting <= used / lanes_a_wake)) continue;
      const auto none_replaced = [](PolicyIndex /*index*/) { return false; };
      const Sample sample = take_sample(&objects[static_cast<Slot>(i * page_size)], used, none_replaced);
      chunk.main_policy = sample.main_policy;
      if (!is_swept && lasting > sample.sweep_cost) watch.suspend(i);
      if (is_swept && may_resume && chunk.changes < sample.sweep_cost / resume_margin) {
        watch.resume(i);
        may_resume = false;
      }
    }
  }

 private:
  struct Chunk {
    std::size_t changes = 0;  ///< On the last frame.
    std::size_t earlier_changes = 0;
    PolicyIndex main_policy = no_policy;
  };

  /// Estimates for a whole chunk.
  struct Sample {
    PolicyIndex main_policy;
    std::size_t sweep_cost;  ///< In wakes.
    std::size_t replaced;    ///< Objects that have a level from a replaced policy.
  };

  // For the cost of one wake, a sweep takes about this many objects on the vector path, or this many one at a time.
  static constexpr std::size_t lanes_a_wake = 48;
  static constexpr std::size_t singles_a_wake = 2;
  static constexpr std::size_t resume_margin = 3;  ///< Keeps a chunk from going back and forth.
  static constexpr std::size_t fewest_slots = 256;

  template <class Object>
  static Sample take_sample(const Object* objects, std::size_t used, const auto& is_replaced) {
    constexpr std::size_t samples = 32;
    constexpr std::uint64_t stride = 2654435761U;  // A prime, which no regular layout shares.
    PolicyIndex policies[samples];
    std::size_t alive = 0;
    std::size_t unforced = 0;
    std::size_t replaced = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      const Object& object = objects[i * stride % used];
      if (!object.is_alive()) continue;
      ++alive;
      if (object.level != no_level && is_replaced(object.policy)) ++replaced;
      if (object.forced == no_level) policies[unforced++] = object.policy;
    }
    PolicyIndex commonest = no_policy;
    std::size_t most = 0;
    for (std::size_t i = 0; i + most < unforced; ++i) {
      const auto count = static_cast<std::size_t>(std::count(policies + i, policies + unforced, policies[i]));
      if (count > most) commonest = policies[i];
      most = greater(most, count);
    }
    const std::size_t singles = (alive - most) * used / samples;
    return {commonest, used / lanes_a_wake + singles / singles_a_wake, replaced * used / samples};
  }

  Array<Chunk> chunks_;
};

}  // namespace lodkit::detail
