#pragma once

#include "../../serving/server_types.hpp"
#include "cube_stream.hpp"
#include "dispatch.hpp"
#include "outbox.hpp"

namespace lodkit::detail {

/// All that waits for one client of a StreamServer: its cubes, and the parcels that share their budget.
///
/// A patch never outlives the tick on which it could first go. One that does not go becomes an edit of the whole cube,
/// so no patch can follow a version that already has it.
class ClientStream {
 public:
  ClientStream(const ServerOptions& options, Allocator allocator)
      : cubes(allocator), budget(options.bytes_a_tick), outbox(options.max_outbox, allocator) {}

  CubeStream cubes;
  double budget;
  Outbox outbox;

  [[nodiscard]] LODKIT_INLINE bool is_idle_at(const Observer& observer) const {
    return outbox.empty() && outbox_debt_ == 0 && cubes.is_idle_at(observer);
  }

  /// The client holds the cube.
  void patch(Cube cube, Bytes payload, Level coarsest) {
    const Parcel parcel{.kind = Parcel::Kind::patch, .coarsest = coarsest, .cube = cube, .payload = payload};
    const bool is_behind = static_cast<double>(outbox.cost()) + outbox_debt_ >= budget * outbox_share;
    if (is_behind || !outbox.has_room_for(parcel) || !can_patch(parcel)) return cubes.mark_edited(cube);
    outbox.push(parcel);
  }

  void restart(std::uint32_t epoch, Dispatch& dispatch) {
    encoder_.restart(epoch);
    cubes.remove_all(dispatch.changes);
    outbox.start_afresh();
  }

  /// `ready_level` is a CubeSource's, and `payload_of(cube, level)` gives the Bytes of a cube that is ready.
  LODKIT_INLINE void serve(const Observer& observer, Dispatch& dispatch, Served& served, const auto& ready_level,
                           const auto& payload_of) {
    follow(observer, dispatch);
    const std::size_t first_data = dispatch.changes.size();
    const double left = budget - send_parcels(dispatch);
    const auto cost_of = [&](Cube cube, Level level)
                             LODKIT_INLINE_LAMBDA { return stage(cube, payload_of(cube, level), dispatch); };
    cubes.send(left, dispatch.changes, CubeSource{ready_level, cost_of, double{usual_cube_overhead}});
    dispatch.write(encoder_, observer, first_data, served);
    if (outbox.empty() && static_cast<double>(outbox.bytes()) > always_kept + ticks_kept * budget)
      outbox.shrink_to_fit();
  }

 private:
  static constexpr double outbox_share = 0.5;            ///< Of the budget, while cubes wait for it too.
  static constexpr std::size_t usual_cube_overhead = 3;  ///< Its number, and its payload's size.
  /// An outbox that has drained keeps room for this many budgets and this many bytes, and gives back any more.
  static constexpr double ticks_kept = 4;
  static constexpr double always_kept = 1 << 14;

  void follow(const Observer& observer, Dispatch& dispatch) {
    if (cubes.is_at(observer)) return;
    outbox.drop_records_about([&](Cube cube) { return holds(cube) && observer.level_of(cube) == no_level; });
    cubes.follow(observer, dispatch.changes);
  }

  /// Returns the cube's cost, unless it is refused.
  LODKIT_INLINE static std::optional<double> stage(Cube cube, Bytes payload, Dispatch& dispatch) {
    if (const Result<> fits = dispatch.check_size(payload, "payload"); !fits) [[unlikely]] {
      dispatch.refused.push_back({fits.error(), cube});
      return std::nullopt;
    }
    dispatch.add_cube_payload(payload);
    return static_cast<double>(payload.size() + usual_cube_overhead);
  }

  [[nodiscard]] bool holds(Cube cube) const { return cubes.level_of(cube) != no_level; }

  [[nodiscard]] bool can_patch(const Parcel& patch) const {
    return holds(*patch.cube) && cubes.level_of(*patch.cube) <= patch.coarsest && !cubes.is_edited(*patch.cube);
  }

  /// Returns what that takes from this tick's budget. The last parcel may overdraw, and later ticks pay for it.
  double send_parcels(Dispatch& dispatch) {
    const double allowance = cubes.was_short() ? budget * outbox_share : budget;
    double spent = outbox_debt_;
    outbox.drain([&] { return spent < allowance; },
                 [&](const Parcel& parcel) {
                   if (parcel.kind == Parcel::Kind::patch && !can_patch(parcel)) return cubes.mark_edited(*parcel.cube);
                   if (parcel.is_cube_record() && !holds(*parcel.cube)) return;
                   dispatch.add(parcel);
                   spent += static_cast<double>(parcel.cost());
                 });
    outbox.drop_patches([&](Cube cube) { cubes.mark_edited(cube); });
    outbox_debt_ = greater(spent - allowance, 0.0);
    return lesser(spent, allowance);
  }

  double outbox_debt_ = 0;
  Encoder encoder_;
};

}  // namespace lodkit::detail
