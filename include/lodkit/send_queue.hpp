#pragma once

#include <optional>

#include "detail/containers/make_shared.hpp"
#include "detail/serving/cube_stream.hpp"
#include "serving/send_batch.hpp"

namespace lodkit {

/// Brings one client up to date with an Observer, a budget at a time. It remembers what the client holds, in half a
/// byte for each cube of the box round the bubble. So the backlog never exceeds the bubble, work that a later move
/// cancels is never sent, and only what was sent is ever removed.
class SendQueue {
 public:
  SendQueue() : SendQueue(Allocator()) {}
  explicit SendQueue(Allocator allocator) : stream_(allocator), last_sent_(allocator) {}

  /// Fills `batch` with what the client should get now, and takes it as delivered. If an Encoder then begins a message
  /// with it and cannot finish, its cubes are sent again.
  ///
  /// `cost_of(cube, level)` is what sending that data costs, in the budget's unit, or `std::nullopt` if it is not ready
  /// yet, which holds up no other cube. Removals and downgrades are free. A budget or cost that is negative or NaN
  /// counts as 0.
  template <class CostOf>
  LODKIT_INLINE void tick(const Observer& observer, double budget, SendBatch& batch, CostOf&& cost_of) {
    batch.clear();
    const detail::Journey& journey = detail::BubbleAccess::journey(observer);
    const bool has_stayed = journey.changes == journey_.changes && journey.continues(journey_);
    if (has_stayed && stream_.is_idle_at(observer) && !has_last_batch_) return;
    catch_up(observer, batch);
    const auto as_wanted = [](Cube /*cube*/, Level wanted) { return wanted; };
    stream_.send(detail::is_positive(budget) ? budget : 0, batch.changes_,
                 detail::CubeSource{as_wanted, [&](Cube cube, Level level) { return cost_of(cube, level); }, 0.0});
    remember(batch);
  }

  /// The same with a budget in cubes.
  void tick(const Observer& observer, double budget, SendBatch& batch) {
    tick(observer, budget, batch, [](Cube /*cube*/, Level /*level*/) { return 1.0; });
  }

  /// The cube's data has changed. If the client holds it, it is sent again, once however often this is called.
  void mark_edited(Cube cube) { stream_.mark_edited(cube); }

  /// The client has dropped everything, so everything is sent again.
  void reset() { *this = SendQueue(last_sent_.allocator()); }

  /// The level at which the client holds a cube, or `no_level`.
  [[nodiscard]] Level level_of(Cube cube) const { return stream_.level_of(cube); }

  /// The cubes that the last tick left unsent, and those edited since.
  [[nodiscard]] std::size_t backlog() const {
    const bool is_lost = has_last_batch_ && is_unsent_ && *is_unsent_;
    return stream_.size() + (is_lost ? detail::greater<std::size_t>(last_sent_.size(), 1) : 0);
  }

  /// Checks the queue's own records, in one pass over the bubble. It is for tests.
  [[nodiscard]] Result<> validate() const { return stream_.validate(); }
  [[nodiscard]] std::size_t bytes() const { return detail::bytes_of(stream_, last_sent_); }

 private:
  /// A batch with more than 1 in this many of the bubble's cubes is not noted. If it is lost, all are sent again.
  static constexpr std::size_t noted_share = 4;

  void catch_up(const Observer& observer, SendBatch& batch) {
    const detail::Journey& journey = detail::BubbleAccess::journey(observer);
    const bool was_lost = is_unsent_ && *is_unsent_;
    if (was_lost) resend_last_batch();
    const bool has_arrived = stream_.observer() != nullptr;
    last_removed_all_ = (was_lost && last_removed_all_) || (has_arrived && !journey.continues(journey_));
    if (last_removed_all_) stream_.remove_all(batch.changes_);

    const bool may_have_strayed =
        stream_.observer() != nullptr && observer.center() && journey.changes - journey_.changes > 1;
    if (may_have_strayed) resend_what_could_have_left(observer);
    stream_.follow(observer, batch.changes_);
    journey_ = journey;
  }

  void resend_last_batch() {
    *is_unsent_ = false;
    if (stream_.observer() == nullptr) return;
    const Observer& observer = *stream_.observer();
    for (const detail::Offset offset : last_sent_) mark_edited(detail::unpacked(offset, *observer.center()));
    for (const Cube cube : last_was_noted_ ? CubeRange() : observer.held()) mark_edited(cube);
  }

  /// While a cube was outside the bubble, nobody told this queue of its edits.
  void resend_what_could_have_left(const Observer& now) {
    const Observer& before = *stream_.observer();
    const detail::Journey& journey = detail::BubbleAccess::journey(now);
    const CubeBox centers = journey.box_since(journey_, *before.center(), *now.center());
    const bool had_other_bubbles = journey.new_bubbles - journey_.new_bubbles > 1;
    const auto was_always_in = [&](const Bubble& bubble, Cube cube) {
      const auto farthest = [&](std::int32_t Cube::*axis) {
        return detail::greater(std::int64_t{cube.*axis} - centers.low.*axis,
                               std::int64_t{centers.high.*axis} - cube.*axis);
      };
      const BubbleSettings& shape = detail::BubbleAccess::settings(bubble);
      return detail::reaches(shape, shape.level_count - 1, farthest(&Cube::x), farthest(&Cube::y), farthest(&Cube::z));
    };
    for (const Cube cube : before.held()) {
      const bool is_safe =
          !had_other_bubbles && was_always_in(before.bubble(), cube) && was_always_in(now.bubble(), cube);
      if (!is_safe && now.level_of(cube) != no_level) mark_edited(cube);
    }
  }

  /// Notes what would have to be sent again if this batch's message were not finished.
  void remember(SendBatch& batch) {
    last_sent_.clear();
    has_last_batch_ = !batch.empty() || last_removed_all_;
    if (!has_last_batch_) return;
    if (!is_unsent_) is_unsent_ = detail::make_shared<bool>(last_sent_.allocator());
    batch.is_unsent_ = is_unsent_;
    batch.removes_all_ = last_removed_all_;
    const auto* const first = std::partition_point(batch.begin(), batch.end(),
                                                   [](const CubeChange& change) { return change.to == no_level; });
    const auto count = static_cast<std::size_t>(batch.end() - first);
    last_was_noted_ = count == 0 || count <= stream_.observer()->bubble().size() / noted_share;
    if (count == 0 || !last_was_noted_) return;
    const Cube center = *stream_.observer()->center();
    last_sent_.resize(count);
    std::transform(first, batch.end(), last_sent_.begin(), [&](const CubeChange& change) {
      return detail::packed(change.cube.x - center.x, change.cube.y - center.y, change.cube.z - center.z);
    });
  }

  detail::CubeStream stream_;
  detail::Journey journey_;  ///< As of the last tick.

  // The last batch.
  bool has_last_batch_ = false;
  bool last_was_noted_ = true;
  bool last_removed_all_ = false;
  detail::Array<detail::Offset> last_sent_;
  std::shared_ptr<bool> is_unsent_;
};

}  // namespace lodkit
