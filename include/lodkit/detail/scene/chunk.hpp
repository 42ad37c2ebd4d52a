#pragma once

#include "../../core/view.hpp"
#include "../containers/prefetch.hpp"
#include "lane_mask.hpp"

// A scene keeps its objects in *chunks* of 64 neighbours, field by field, and its chunks in *groups* of 64.

namespace lodkit::detail {

inline constexpr unsigned group_size = 64;

/// An object on its way into a chunk.
template <class S, class Entity>
struct SceneObject {
  Instance<Point<S>> instance;
  Slot model;
  Slot slot;
  Entity entity;
  Level wanted = no_level;
  Level granted = no_level;
  Level shown = no_level;
  bool is_seen : 1 = false;
  bool is_fading : 1 = false;
  bool has_settings : 1 = false;
  bool has_moved : 1 = false;
};

template <class S, class Entity>
struct alignas(cache_line) Chunk {
  using Object = SceneObject<S, Entity>;

  LaneMask used = 0;
  LaneMask placed = 0;  ///< Used, with a finite centre and a radius that is a number.
  LaneMask edited = 0;  ///< Since the last update, in any way but a move.
  LaneMask seen = 0;    ///< In some pass's frustum, as of the last update.
  LaneMask fading = 0;
  LaneMask has_settings = 0;  ///< See ObjectSettings.
  LaneMask has_moved = 0;     ///< Ever.
  Slot first_model = 0;       ///< Of the first lane that is placed.
  bool dirty = false;         ///< Whether its box is to be fitted again.
  bool has_one_policy = false;
  bool has_one_metric = false;
  bool has_one_detail = false;  ///< In every lane, so that only the first few need be read.

  // In the order in which a frame reads them.
  alignas(cache_line) S x[chunk_size]{};
  S y[chunk_size]{};
  S z[chunk_size]{};
  S radius[chunk_size]{};
  Level wanted[chunk_size]{};  ///< By its policy.
  Level shown[chunk_size]{};   ///< The nearest to `granted` that is resident, or `hidden`. `no_level` if there is none.
  Slot model[chunk_size]{};
  Entity entity[chunk_size]{};
  float detail[chunk_size]{};
  Level granted[chunk_size]{};  ///< By the budget.
  Slot slot[chunk_size]{};      ///< Of its handle.

  [[nodiscard]] LODKIT_INLINE Instance<Point<S>> instance(unsigned lane) const {
    return {{x[lane], y[lane], z[lane]}, radius[lane], detail[lane]};
  }

  LODKIT_INLINE void place(unsigned lane, const Point<S>& center) {
    x[lane] = center.x;
    y[lane] = center.y;
    z[lane] = center.z;
    set_bit(placed, lane, is_finite(center) && !is_nan(radius[lane]));
  }

  [[nodiscard]] LODKIT_INLINE Object get(unsigned lane) const {
    return {
        instance(lane),          model[lane], slot[lane],          entity[lane],          wanted[lane],
        granted[lane],           shown[lane], has_bit(seen, lane), has_bit(fading, lane), has_bit(has_settings, lane),
        has_bit(has_moved, lane)};
  }

  LODKIT_INLINE void put(unsigned lane, const Object& object) {
    radius[lane] = object.instance.radius;
    detail[lane] = object.instance.detail;
    place(lane, object.instance.center);
    model[lane] = object.model;
    slot[lane] = object.slot;
    entity[lane] = object.entity;
    wanted[lane] = object.wanted;
    granted[lane] = object.granted;
    shown[lane] = object.shown;
    used |= lane_bit(lane);
    edited |= lane_bit(lane);
    set_bit(seen, lane, object.is_seen);
    set_bit(fading, lane, object.is_fading);
    set_bit(has_settings, lane, object.has_settings);
    set_bit(has_moved, lane, object.has_moved);
  }

  void empty_lanes(LaneMask lanes) {
    for (const unsigned lane : SetBits{std::is_trivially_destructible_v<Entity> ? 0 : lanes}) entity[lane] = {};
    for (LaneMask* mask : {&used, &placed, &seen, &fading, &has_settings, &has_moved}) *mask &= ~lanes;
    edited |= lanes;
  }
};

}  // namespace lodkit::detail
