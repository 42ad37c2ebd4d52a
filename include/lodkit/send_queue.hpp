#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "detail/containers/flat_map.hpp"
#include "detail/serving/backlog.hpp"
#include "serving/send_batch.hpp"

namespace lodkit {

/// Brings one client up to date with an Observer, a budget at a time. It remembers only what the client holds, in half
/// a byte for each cube of the box round the bubble. So the backlog never exceeds the bubble, work that a later move
/// cancels is never sent, and only what was sent is ever removed.
class SendQueue {
 public:
  SendQueue() : SendQueue(Allocator()) {}
  explicit SendQueue(Allocator allocator) : backlog_(allocator), edits_(allocator), edited_(allocator) {}

  /// Fills `batch` with what the client should get now, and takes it as delivered.
  ///
  /// `cost_of(cube, level)` is what sending that data costs, in the budget's unit, or `std::nullopt` if it is not ready
  /// yet, which holds up no other cube. Removals and downgrades are free. A cube that costs more than a whole budget
  /// goes alone, and later ticks pay off the excess. A budget or cost that is negative or NaN counts as 0.
  template <class CostOf>
  LODKIT_INLINE void tick(const Observer& observer, double budget, SendBatch& batch, CostOf&& cost_of) {
    batch.changes_.clear();
    if (!backlog_.is_at(observer) || backlog_.size() > 0 || !edits_.empty() || debt_ > 0) {
      work(observer, detail::is_positive(budget) ? budget : 0, batch.changes_, cost_of);
    }
  }

  /// The same with a budget in cubes.
  void tick(const Observer& observer, double budget, SendBatch& batch) {
    tick(observer, budget, batch, [](Cube /*cube*/, Level /*level*/) { return 1.0; });
  }

  /// The cube's data has changed. If the client holds it, it is sent again, once however often this is called.
  void mark_edited(Cube cube) {
    if (level_of(cube) != no_level && !std::exchange(edited_[cube], true)) edits_.push_back({cube});
  }

  /// The client has dropped everything, so everything is sent again.
  void reset() { *this = SendQueue(backlog_.allocator); }

  /// The level at which the client holds a cube, or `no_level`.
  [[nodiscard]] Level level_of(Cube cube) const { return backlog_.level_of(cube); }

  /// The cubes that the last tick left unsent, and those edited since.
  [[nodiscard]] std::size_t backlog() const {
    const auto is_own_work = [&](const Edit& edit) { return !awaits_upgrade(edit.cube); };
    return backlog_.size() + static_cast<std::size_t>(std::count_if(edits_.begin(), edits_.end(), is_own_work));
  }

  [[nodiscard]] std::size_t bytes() const { return backlog_.bytes() + bytes_of(edits_) + edited_.bytes(); }

 private:
  using Changes = detail::Array<CubeChange>;

  struct Edit {
    Cube cube;
    detail::Offset offset = 0;  ///< From the centre.
    Level level = no_level;     ///< Held at the start of this tick, or `no_level` once there is nothing to send.
  };

  /// A walk outward through one level's cubes, to those that are pending.
  struct Stream {
    const detail::Offset* at = nullptr;
    std::size_t left = 0;
    int distance = INT32_MAX;  ///< Squared, of the cube at `at`.
  };

  enum class Outcome : std::uint8_t { sent, not_ready, too_costly };

  /// One tick's budget.
  struct Purse {
    double left, whole;

    LODKIT_INLINE Outcome pay(std::optional<double> cost) {
      if (!cost) return Outcome::not_ready;
      if (!detail::is_positive(*cost)) return Outcome::sent;
      const bool can_overdraw = left == whole && whole > 0;
      if (*cost > left && !can_overdraw) return Outcome::too_costly;
      left -= detail::lesser(*cost, 1e300);
      return Outcome::sent;
    }
  };

  [[nodiscard]] bool awaits_upgrade(Cube cube) const { return level_of(cube) > backlog_.observer->level_of(cube); }

  void work(const Observer& observer, double budget, Changes& out, auto& cost_of) {
    const bool new_grid = backlog_.is_placed() && backlog_.observer->bubble().settings().options.cube_size !=
                                                      observer.bubble().settings().options.cube_size;
    backlog_.follow(observer, out);
    order_edits(new_grid);
    Purse purse{budget - debt_, budget};
    if (backlog_.is_placed()) send(purse, out, cost_of);
    debt_ = detail::greater(-purse.left, 0.0);
    // An upgrade carries the latest data too.
    std::erase_if(edits_, [&](const Edit& edit) {
      const bool done = edit.level == no_level || edit.level != level_of(edit.cube);
      if (done) edited_.erase(edit.cube);
      return done;
    });
  }

  void order_edits(bool all_removed) {
    if (edits_.empty()) return;
    for (Edit& edit : edits_) {
      edit.level = all_removed ? no_level : level_of(edit.cube);
      if (edit.level == no_level) continue;
      const Cube center = *backlog_.observer->center();
      edit.offset = detail::packed(edit.cube.x - center.x, edit.cube.y - center.y, edit.cube.z - center.z);
    }
    std::sort(edits_.begin(), edits_.end(), [](const Edit& a, const Edit& b) {
      return std::pair(detail::squared_length(a.offset), a.offset) <
             std::pair(detail::squared_length(b.offset), b.offset);
    });
  }

  /// Merges the levels' streams and the edits by distance, until the budget or the work runs out.
  void send(Purse& purse, Changes& out, auto& cost_of) {
    const std::size_t level_count = backlog_.observer->bubble().level_count();
    Stream streams[BubbleSettings::max_levels];
    for (Level level = 0; level < level_count; ++level) streams[level] = open_stream(level);

    auto edit = edits_.begin();
    for (bool affordable = true; affordable;) {
      Stream* const nearest =
          std::min_element(streams, streams + level_count, [](auto& a, auto& b) { return a.distance < b.distance; });
      int limit = edit == edits_.end() ? INT32_MAX : detail::squared_length(edit->offset);
      if (limit < nearest->distance) {
        affordable = send_edit(*edit++, purse, out, cost_of);
        continue;
      }
      if (nearest->left == 0) break;
      for (const Stream& other : std::span(streams, level_count))
        limit = &other == nearest ? limit : detail::lesser(limit, other.distance);
      affordable = send_up_to(limit, static_cast<Level>(nearest - streams), *nearest, purse, out, cost_of);
    }
    for (Level level = 0; level < level_count; ++level) {
      backlog_.pending[level].nearest = detail::lesser(backlog_.pending[level].nearest, streams[level].distance);
    }
  }

  /// From here on, the level's `nearest` notes the first cube that was not ready.
  Stream open_stream(Level level) {
    detail::Backlog::Pending& pending = backlog_.pending[level];
    if (pending.count == 0) return {};
    const auto all = detail::BubbleAccess::tables(backlog_.observer->bubble())
                         .nearest_first.list(detail::not_held, level, level + 1U);
    const int nearest = std::exchange(pending.nearest, INT32_MAX);
    const auto first = std::partition_point(all.begin(), all.end(),
                                            [&](detail::Offset o) { return detail::squared_length(o) < nearest; });
    return {&*first, pending.count, detail::squared_length(*first)};
  }

  /// Returns false when the budget runs out.
  bool send_up_to(int limit, Level level, Stream& shared, Purse& purse, Changes& out, auto& cost_of) {
    const detail::ScrollingGrid window = backlog_.window;
    const Cube center = *backlog_.observer->center();
    const detail::Clip clip(center, backlog_.observer->bubble().settings().options.bounds);
    detail::Backlog::Pending& pending = backlog_.pending[level];
    Stream stream = shared;
    Outcome outcome = Outcome::sent;
    for (; stream.left > 0; ++stream.at) {
      const Cube cube = detail::unpacked(*stream.at, center);
      const std::uint32_t cell = window.cell_of(cube);
      const Level held = backlog_.held[cell];
      if (held <= level || !clip.contains(*stream.at)) continue;
      stream.distance = detail::squared_length(*stream.at);
      if (stream.distance > limit || (outcome = purse.pay(cost_of(cube, level))) == Outcome::too_costly) break;
      --stream.left;
      if (outcome == Outcome::not_ready) {
        pending.nearest = detail::lesser(pending.nearest, stream.distance);
      } else {
        --pending.count;
        backlog_.held.set(cell, level);
        detail::append(out, cube, held, level);
      }
    }
    shared = stream.left > 0 ? stream : Stream();
    return outcome != Outcome::too_costly;
  }

  bool send_edit(Edit& edit, Purse& purse, Changes& out, auto& cost_of) {
    if (edit.level == no_level || edit.level != backlog_.observer->level_of(edit.cube)) return true;
    const Outcome outcome = purse.pay(cost_of(edit.cube, edit.level));
    if (outcome == Outcome::sent) {
      detail::append(out, edit.cube, edit.level, edit.level);
      edit.level = no_level;
    }
    return outcome != Outcome::too_costly;
  }

  detail::Backlog backlog_;
  detail::Array<Edit> edits_;
  detail::FlatMap<Cube, bool, std::hash<Cube>> edited_;
  double debt_ = 0;
};

}  // namespace lodkit
