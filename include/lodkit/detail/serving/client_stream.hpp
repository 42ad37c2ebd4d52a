#pragma once

#include "cube_sender.hpp"
#include "dispatch.hpp"

namespace lodkit::detail {

/// All that waits for one client of a StreamServer, and how it shares the budget.
///
/// A patch never outlives the tick on which it could first go. One that does not go becomes an edit of the whole cube,
/// so no patch can follow a version that already has it.
class ClientStream {
 public:
  ClientStream(double bytes_a_tick, Allocator allocator) : sender(allocator), outbox(allocator), budget(bytes_a_tick) {}

  CubeSender sender;
  Outbox outbox;
  Encoder encoder;
  double budget;

  [[nodiscard]] LODKIT_INLINE bool is_idle_at(const Observer& observer) const {
    return sender.is_idle() && outbox.empty() && outbox_debt_ == 0 && sender.backlog.is_at(observer);
  }

  /// The client holds the cube.
  void patch(Cube cube, Bytes payload, Level coarsest) {
    const bool is_behind = static_cast<double>(outbox.cost()) + outbox_debt_ >= budget * outbox_share;
    if (is_behind || !can_patch(cube, coarsest)) return sender.mark_edited(cube);
    outbox.push({Parcel::Kind::patch, coarsest, cube}, payload);
  }

  void restart(std::uint32_t epoch, Dispatch& dispatch) {
    encoder.restart(epoch);
    sender.backlog.remove_all(dispatch.changes);
    outbox.drop_all_but_records();
  }

  /// `with_payload(cube, level, use)` returns `use(Bytes)`, or nothing for a cube that is not ready.
  LODKIT_INLINE void serve(const Observer& observer, Dispatch& dispatch, Served& served, const auto& with_payload) {
    sender.backlog.follow(observer, dispatch.changes);
    const std::size_t first_data = dispatch.changes.size();
    const double left = budget - send_parcels(dispatch);
    sender.send(left, dispatch.changes, [&](Cube cube, Level level) LODKIT_INLINE_LAMBDA {
      return with_payload(cube, level,
                          [&](Bytes payload) LODKIT_INLINE_LAMBDA { return stage(cube, payload, dispatch); });
    });
    for (const Refusal& refusal : dispatch.refused) {
      if (refusal.cube) sender.wake(*refusal.cube, observer.level_of(*refusal.cube));
    }
    dispatch.write(encoder, observer, first_data, served);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(sender, outbox); }

 private:
  static constexpr double outbox_share = 0.5;            ///< Of the budget, while cubes wait for it too.
  static constexpr std::size_t usual_cube_overhead = 3;  ///< Its number, and its payload's size.

  /// Returns the cube's cost, unless it is refused.
  LODKIT_INLINE static std::optional<double> stage(Cube cube, Bytes payload, Dispatch& dispatch) {
    if (const Result<> fits = dispatch.check_size(payload, "payload"); !fits) [[unlikely]] {
      dispatch.refused.push_back({fits.error(), cube});
      return std::nullopt;
    }
    dispatch.add_cube_payload(payload);
    return static_cast<double>(payload.size() + usual_cube_overhead);
  }

  [[nodiscard]] bool can_patch(Cube cube, Level coarsest) const {
    const Level held = sender.backlog.level_of(cube);
    return held != no_level && held <= coarsest && !sender.edits.contains(cube);
  }

  /// Returns what that takes from this tick's budget. The last parcel may overdraw, and later ticks pay for it.
  double send_parcels(Dispatch& dispatch) {
    const double allowance = sender.was_short() ? budget * outbox_share : budget;
    double spent = outbox_debt_;
    outbox.drain([&] { return spent < allowance; },
                 [&](const Parcel& parcel, Bytes payload) {
                   if (parcel.kind == Parcel::Kind::patch && !can_patch(parcel.cube, parcel.coarsest))
                     return sender.mark_edited(parcel.cube);
                   dispatch.add(parcel, payload);
                   spent += static_cast<double>(payload.size() + Outbox::usual_overhead);
                 });
    outbox.drop_patches([&](Cube cube) { sender.mark_edited(cube); });
    outbox_debt_ = greater(spent - allowance, 0.0);
    return lesser(spent, allowance);
  }

  double outbox_debt_ = 0;
};

}  // namespace lodkit::detail
