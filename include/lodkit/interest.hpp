#pragma once

#include <optional>
#include <span>

#include "bubble.hpp"
#include "core/counters.hpp"
#include "detail/containers/handle_pool.hpp"
#include "detail/containers/make_shared.hpp"
#include "detail/containers/sphere_grid.hpp"
#include "detail/serving/cube_counts.hpp"

namespace lodkit {

/// Many observers over one world. It says when a cube is first needed, when the finest level needed of it changes, and
/// when nobody needs it, so that each cube is generated once. A move costs in proportion to its delta.
///
/// A call with a stale id returns false, nothing or an error, and one that is refused changes nothing.
class Interest {
 public:
  static constexpr std::size_t max_observers = 65535;

  Interest() : Interest(Allocator()) {}
  explicit Interest(Allocator allocator)
      : observers_(allocator), counts_(allocator), places_(allocator), changes_(allocator) {}

  /// The observer holds nothing until its first move. Bubbles may differ in all but their cube size.
  Result<ObserverId> join(const Bubble& bubble) {
    if (size() == max_observers) return Error{ErrorCode::too_many_observers, "join"};
    if (size() > 0 && !has_cube_size(bubble)) return Error{ErrorCode::differs_from_others, "cube_size"};
    if (size() == 0) sizes_ = {};
    cube_size_ = bubble.settings().options.cube_size;
    const ObserverId id = observers_.emplace(bubble, changes_.allocator());
    if (!identity_) identity_ = detail::make_shared<char>(changes_.allocator());
    detail::Journey& journey = detail::BubbleAccess::journey(observers_[id.index]);
    journey.world = identity_;
    journey.id = id;
    return id;
  }

  bool leave(ObserverId id) {
    if (!change(id, [](Observer& observer) { return Result<BubbleDelta>(observer.leave()); })) return false;
    observers_.erase(id);
    return true;
  }

  /// These three are Observer's, and return that observer's own delta.
  template <class V = Point<double>>
  LODKIT_INLINE Result<BubbleDelta> move_to(ObserverId id, const V& position) & {
    return change(id, [&](Observer& observer) { return observer.move_to(position); });
  }

  Result<BubbleDelta> move_to_cube(ObserverId id, Cube cube) & {
    return change(id, [&](Observer& observer) { return observer.move_to_cube(cube); });
  }

  Result<BubbleDelta> set_bubble(ObserverId id, const Bubble& bubble) & {
    if (!has_cube_size(bubble)) return Error{ErrorCode::differs_from_others, "cube_size"};
    return change(id, [&](Observer& observer) { return observer.set_bubble(bubble); });
  }

  /// The cubes whose finest needed level differs from that after the last update: `from` is `no_level` when one is
  /// first needed, and `to` when nobody needs it. The list lasts until the next update, whatever else is called.
  std::span<const CubeChange> update() & {
    counts_.flush(changes_);
    return changes_;
  }

  /// Gives back the memory of observers that have left, and of cubes that the last update found needless. It ends that
  /// update's list.
  void shrink_to_fit() {
    detail::shrink_each(observers_, counts_, places_);
    changes_.discard();
  }

  /// The finest level at which anybody holds the cube now, or `no_level`.
  [[nodiscard]] Level level_of(Cube cube) const { return counts_.finest(cube); }

  /// How many observers hold the cube now.
  [[nodiscard]] std::size_t observer_count(Cube cube) const { return counts_.holders(cube); }

  /// Calls `visit(ObserverId, Level)` for each observer that holds the cube, in time that follows the observers
  /// nearby. `visit` must not change this object.
  void for_each_observer_of(Cube cube, const auto& visit) const {
    if (size() == 0) return;
    places_.for_each_near(0, sizes_, cube.as<Point<double>>(), [&](detail::Slot slot) {
      if (const Level level = observers_[slot].level_of(cube); level != no_level) visit(observers_.id_at(slot), level);
    });
  }

  /// Null for a stale id. The observer stays where it is until it leaves.
  [[nodiscard]] const Observer* observer(ObserverId id) const& { return observers_.find(id); }
  void observer(ObserverId id) const&& = delete;

  [[nodiscard]] std::size_t size() const { return observers_.size(); }
  /// How many cubes were needed as of the last update.
  [[nodiscard]] std::size_t cube_count() const { return counts_.needed(); }

  /// It takes one pass over the observers.
  [[nodiscard]] Counters counters() const {
    return counts_.counters().with_bytes(detail::bytes_of(observers_, counts_, places_, changes_));
  }

  /// Checks the counts and the grid against each observer's cubes. It is for tests, and is slow in a crowd.
  [[nodiscard]] Result<> validate() const {
    bool agree = true;
    observers_.for_each([&](ObserverId /*id*/, const Observer& observer) {
      for (const Cube cube : observer.held()) {
        std::size_t found = 0;
        for_each_observer_of(cube, [&](ObserverId /*id*/, Level /*level*/) { ++found; });
        agree = agree && found == observer_count(cube) && level_of(cube) <= observer.level_of(cube);
      }
    });
    return agree ? Result<>() : Error{ErrorCode::broken_invariant, "a cube's observers"};
  }

 private:
  [[nodiscard]] bool has_cube_size(const Bubble& bubble) const {
    return bubble.settings().options.cube_size == cube_size_;
  }

  LODKIT_INLINE Result<BubbleDelta> change(ObserverId id, const auto& action) {
    if (observers_.find(id) == nullptr) return Error{ErrorCode::stale, "id"};
    const bool had_arrived = observers_[id.index].center().has_value();
    const Result<BubbleDelta> delta = action(observers_[id.index]);
    if (delta && !delta->is_stay()) record_move(id.index, *delta, had_arrived);
    return delta;
  }

  void record_move(detail::Slot slot, const BubbleDelta& delta, bool had_arrived) {
    delta.for_each_list([&](Level from, Level to, const CubeRange& cubes) { counts_.apply(from, to, cubes); });
    if (had_arrived) places_.erase(slot);
    if (const std::optional<Cube> center = observers_[slot].center()) {
      // The grid's cells are cubes, so the longest half side serves as a radius.
      const Cube reach = detail::extent_of(observers_[slot].bubble().settings());
      places_.insert(slot, 0, sizes_, center->as<Point<double>>(),
                     detail::greater(detail::greater(reach.x, reach.y), detail::greater(reach.z, 1)));
    }
  }

  detail::SlotMap<ObserverId, Observer> observers_;
  detail::CubeCounts counts_;
  detail::SphereGrid places_;
  detail::SphereGrid::Sizes sizes_;
  detail::Array<CubeChange> changes_;
  double cube_size_ = 0;
  std::shared_ptr<const char> identity_;  ///< Lets a SendQueue tell this world from another.
};

}  // namespace lodkit
