#pragma once

#include "../../scene/scene_options.hpp"
#include "../select/measure.hpp"
#include "../simd/lane_mask.hpp"
#include "../simd/rows.hpp"
#include "box.hpp"

// A scene keeps its objects in *chunks* of up to 64 neighbours, field by field. Each object has a *lane* of its chunk.

namespace lodkit::detail {

inline constexpr unsigned chunk_size = mask_lanes;

/// What few objects have, and so is kept aside. A new flag goes here, and the stage that it steers reads it for the
/// lanes in `Chunk::has_settings`.
struct ObjectSettings {
  PassMask passes = all_passes;
  PassMask occluded = 0;
  float importance = 1;
  float hand_over = 1;  ///< The fade's weight, while a hierarchy hands over to it or from it.
  Level forced = no_level;
  bool is_leaving = false;

  bool operator==(const ObjectSettings&) const = default;

  void set_importance(float factor) { importance = is_positive(factor) ? factor : 0; }
};

/// A mask's last bit stands for all later passes too.
LODKIT_INLINE bool has_pass(PassMask mask, std::size_t pass) {
  return (mask >> lesser(pass, 8 * sizeof(PassMask) - 1) & 1) != 0;
}

template <class S, class Given>
LODKIT_INLINE Instance<Point<S>> stored_instance(const Instance<Given>& instance) {
  return {point_of(instance.center), static_cast<S>(instance.radius), instance.detail};
}

/// What the last update decided for an object. Each level is `hidden` if it was in a pass and not drawn, and `no_level`
/// if it was in none.
struct LastLevels {
  Level wanted = no_level;
  Level granted = no_level;
  Level shown = no_level;
  Level shown_for = no_level;
  Slot fade = none;  ///< Or its index among that update's fades.
};

/// One object, outside a chunk.
template <class S>
struct SceneObject {
  Instance<Point<S>> instance;
  Slot model = 0;
  Slot slot = 0;         ///< Of its handle.
  Slot settings = none;  ///< Or their index.
  LastLevels last{};
};

/// The keys at which a model is surely at its last level, and those past which it surely is not drawn. Most objects in
/// view are one or the other, so each lane has a copy, and the model is not looked up. It keeps only the top half of
/// each key, rounded to the safe side.
struct LastBand {
  static constexpr int shift = 16;
  static constexpr std::int32_t low_half = (1 << shift) - 1;

  /// The last level is given in `[from, until)`, and none is from there on.
  static std::int32_t packed(Key from, Key until) {
    const std::int32_t top_of_end = (until >> shift) + (until == infinitely_far ? 1 : 0);
    return (from & ~low_half) | top_of_end;
  }

  /// Each of these gives a bit for each lane.
  template <class Keys>
  LODKIT_INLINE static unsigned holds(const Keys& band, const Keys& key) {
    return lane_bits((band | low_half) < key) & lane_bits((key >> shift) < (band & low_half));
  }

  template <class Keys>
  LODKIT_INLINE static unsigned ends_before(const Keys& band, const Keys& key) {
    return lane_bits((band & low_half) < (key >> shift));
  }
};

template <class S>
struct alignas(cache_line) Chunk {
  using Levels = Level[chunk_size];

  // The store's. A frame reads from here to `wanted`, and the rest only as its options need.
  LaneMask used = 0;
  LaneMask has_settings = 0;
  LaneMask has_detail = 0;        ///< Other than 1.
  LaneMask has_other_metric = 0;  ///< A reference lens of its own.
  Metric metric;

  // What the rules need of the last update. They are stale unless `update` is its number: see `catch_up`.
  std::uint64_t update = 0;
  LaneMask seen = 0;   ///< In some pass.
  LaneMask drawn = 0;  ///< Seen, and wanting a real level. The levels below mean something only in these lanes.

  alignas(cache_line) LaneMask fading = 0;
  Box<S> box;
  Slot tree = 0;
  bool dirty = false;     ///< Objects have left it since the last update.
  bool is_loose = false;  ///< Or since its box was fitted.

  alignas(cache_line) S x[chunk_size]{};
  S y[chunk_size]{};
  S z[chunk_size]{};
  S radius[chunk_size]{};
  std::int32_t last_band[chunk_size]{};
  Levels last_level{};
  Slot model[chunk_size]{};

  Levels wanted{};     ///< By its policy.
  Levels granted{};    ///< By the budget, while there is one.
  Levels shown{};      ///< The nearest that is resident or `no_level`, while models stream or fade.
  Levels shown_for{};  ///< What was granted when `shown` was set.

  float detail[chunk_size]{};
  Slot slot[chunk_size]{};
  Slot settings[chunk_size]{};  ///< In the lanes that have any, as is `fade`.
  Slot fade[chunk_size]{};

  [[nodiscard]] LODKIT_INLINE Point<S> center(unsigned lane) const { return {x[lane], y[lane], z[lane]}; }

  [[nodiscard]] LODKIT_INLINE Instance<Point<S>> instance(unsigned lane) const {
    return {center(lane), radius[lane], detail[lane]};
  }

  [[nodiscard]] bool is_on_show(std::uint64_t last_update) const {
    return update == last_update && (drawn | fading) != 0;
  }

  LODKIT_INLINE void prefetch_header() const { prefetch_bytes(this, 2 * cache_line); }

  LODKIT_INLINE void prefetch_center(unsigned lane) const {
    prefetch_header();
    for (const S* const coordinate : {x + lane, y + lane, z + lane}) isa::prefetch(coordinate);
  }

  LODKIT_INLINE void prefetch_for_selection() const {
    prefetch_header();
    prefetch_bytes(x, 4 * sizeof x + sizeof last_band + sizeof last_level + sizeof model + sizeof wanted);
  }

  LODKIT_INLINE void prefetch_for_tally() const {
    prefetch_bytes(x, 4 * sizeof x);
    prefetch_levels();
  }

  LODKIT_INLINE void prefetch_levels() const {
    prefetch_header();
    prefetch_bytes(model, sizeof model + sizeof wanted + sizeof granted + sizeof shown + sizeof shown_for);
  }

  LODKIT_INLINE void set_center(unsigned lane, const Point<S>& point) {
    x[lane] = point.x;
    y[lane] = point.y;
    z[lane] = point.z;
  }

  /// `Width` objects, relative to a point. Doubles lose it before they are rounded.
  template <int Width>
  [[nodiscard]] LODKIT_INLINE Sighting<Floats<Width>> sight(unsigned first, const Point<S>& from) const {
    using F = Floats<Width>;
    return {load_offsets<Width>(x + first, from.x), load_offsets<Width>(y + first, from.y),
            load_offsets<Width>(z + first, from.z), load_offsets<Width>(radius + first, S{0}),
            has_detail != 0 ? load<F>(detail + first) : F(1)};
  }

  [[nodiscard]] LODKIT_INLINE SceneObject<S> object(unsigned lane) const {
    const Level undrawn = has_bit(seen, lane) ? hidden : no_level;
    const auto level = [&](const Levels& levels) { return has_bit(drawn, lane) ? levels[lane] : undrawn; };
    return {instance(lane),
            model[lane],
            slot[lane],
            has_bit(has_settings, lane) ? settings[lane] : none,
            {level(wanted), level(granted), level(shown), level(shown_for), has_bit(fading, lane) ? fade[lane] : none}};
  }

  /// Leaves what comes from the model to the caller.
  LODKIT_INLINE void set_object(unsigned lane, const SceneObject<S>& object) {
    set_center(lane, object.instance.center);
    radius[lane] = object.instance.radius;
    detail[lane] = object.instance.detail;
    model[lane] = object.model;
    slot[lane] = object.slot;
    if (object.settings != none) settings[lane] = object.settings;
    if (object.last.fade != none) fade[lane] = object.last.fade;
    wanted[lane] = object.last.wanted;
    granted[lane] = object.last.granted;
    shown[lane] = object.last.shown;
    shown_for[lane] = object.last.shown_for;
    used |= lane_bit(lane);
    set_bit(has_settings, lane, object.settings != none);
    set_bit(has_detail, lane, bits(object.instance.detail) != bits(1.0f));
    set_bit(seen, lane, object.last.wanted != no_level);
    set_bit(drawn, lane, is_drawn(object.last.wanted));
    set_bit(fading, lane, object.last.fade != none);
  }

  LODKIT_INLINE void empty(unsigned lane) {
    for (LaneMask* mask : {&used, &has_settings, &has_detail, &has_other_metric, &seen, &drawn, &fading})
      *mask &= ~lane_bit(lane);
  }
};

/// Only the last stages need the entities, so the others are compiled once for all their types.
template <class S, class Entity>
struct EntityChunk : Chunk<S> {
  alignas(cache_line) Entity entity[chunk_size]{};
};

/// Which of a chunk's levels a stage reads.
template <class S>
using LevelsOf = typename Chunk<S>::Levels Chunk<S>::*;

}  // namespace lodkit::detail
