#pragma once

#include "../detail/flat_map.hpp"
#include "../effects/fade.hpp"
#include "../effects/falloff.hpp"
#include "delta.hpp"

namespace lodkit {

/// Turns a world's deltas into fades, so that a parent and its children cross-fade instead of popping. Both move at one
/// speed, so their opacities sum to 1, even when the change is reversed half way. It holds only what is fading.
template <class Entity>
class WorldFader {
 public:
  struct Change {
    Entity entity;
    PlacementId id;
    float opacity;
    bool gone;  ///< It has faded out: stop drawing it. Its mesh may be released, unless the world wants it again.
  };

  /// `speed` is in whole fades a second.
  static Result<WorldFader> make(float speed = 2, Allocator allocator = {}) {
    if (const auto valid = detail::check_speed(speed, "speed"); !valid) return valid.error();
    return WorldFader(speed, allocator);
  }

  /// Give it every delta, in order. It returns each entity that is fading or has just finished, until the next call.
  /// If a map is reloaded, an old entity is reported gone before the new one with its id takes over its opacity.
  std::span<const Change> update(const WorldDelta<Entity>& delta, float seconds) {
    changes_.clear();
    for (const WorldItem<Entity>& item : delta.hidden.items()) aim(item, 0);
    for (const WorldItem<Entity>& item : delta.shown.items()) aim(item, 1);
    for (std::size_t i = 0; i < fading_.size();) {
      Fading& each = fading_[i];
      const float opacity = each.fade.advance(each.target, speed_, seconds);
      changes_.push_back({each.entity, each.id, opacity, opacity == 0 && each.target == 0});
      opacity == each.target ? forget(i) : static_cast<void>(++i);
    }
    return changes_;
  }

  /// How many are still fading.
  [[nodiscard]] std::size_t size() const { return fading_.size(); }

 private:
  struct Fading {
    Entity entity;
    PlacementId id;
    std::uint64_t serial;
    Fade fade;
    float target;
  };

  WorldFader(float speed, Allocator allocator)
      : speed_(speed), fading_(allocator), places_(allocator), changes_(allocator) {}

  void aim(const WorldItem<Entity>& item, float target) {
    if (const std::size_t* const place = places_.find(item.id)) {
      Fading& known = fading_[*place];
      if (known.serial != item.serial) changes_.push_back({known.entity, known.id, 0, true});
      known = {item.entity, item.id, item.serial, known.fade, target};
    } else {
      places_[item.id] = fading_.size();
      fading_.push_back({item.entity, item.id, item.serial, Fade(1 - target), target});
    }
  }

  void forget(std::size_t place) {
    *places_.find(fading_.back().id) = place;
    places_.erase(fading_[place].id);
    if (place + 1 < fading_.size()) fading_[place] = std::move(fading_.back());
    fading_.pop_back();
  }

  float speed_;
  detail::Array<Fading> fading_;
  detail::FlatMap<PlacementId, std::size_t, std::hash<PlacementId>> places_;
  detail::Array<Change> changes_;
};

}  // namespace lodkit
