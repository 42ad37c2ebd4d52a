#pragma once

#include "../core/counters.hpp"
#include "../detail/containers/flat_map.hpp"
#include "../detail/effects/falloff.hpp"
#include "../effects/fade.hpp"
#include "world_delta.hpp"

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
  std::span<const Change> update(const WorldDelta<Entity>& delta, float seconds) & {
    while (!finished_.empty()) {
      forget(finished_.back());
      finished_.pop_back();
    }
    for (const WorldItem<Entity>& item : delta.hidden.items()) start_fade(item, 0);
    for (const WorldItem<Entity>& item : delta.shown.items()) start_fade(item, 1);
    const double travel = detail::fade_travel(speed_, seconds);
    Change* change = changes_.data();
    for (Fading& each : fading_) {
      each.opacity = detail::fade_toward(each.opacity, each.target, travel);
      change->opacity = static_cast<float>(each.opacity);
      if (change->opacity == each.target) [[unlikely]] {
        change->gone = each.target == 0;
        finished_.push_back(static_cast<std::size_t>(change - changes_.data()));
      }
      ++change;
    }
    return changes_;
  }

  /// How many are still fading.
  [[nodiscard]] std::size_t size() const { return fading_.size() - finished_.size(); }

  [[nodiscard]] Counters counters() const {
    return {.changes = changes_.size(),
            .bytes = changes_.block_bytes() + detail::bytes_of(fading_, finished_, places_)};
  }

 private:
  struct Fading {
    double opacity;
    std::uint64_t serial;
    float target;
    bool replaced = false;  ///< Its id now names an entity of a reloaded map.
  };

  WorldFader(float speed, Allocator allocator)
      : speed_(speed), changes_(allocator), fading_(allocator), finished_(allocator), places_(allocator) {}

  void start_fade(const WorldItem<Entity>& item, float target) {
    std::optional<std::size_t>& place = places_[item.id];
    double opacity = 1 - target;
    if (place) {
      Fading& known = fading_[*place];
      known.target = target;
      if (known.serial == item.serial) return;
      // Its map was reloaded: the new entity takes over the opacity, and the old one is gone at once.
      opacity = known.opacity;
      known = {.opacity = 0, .serial = known.serial, .target = 0, .replaced = true};
    }
    place = fading_.size();
    fading_.push_back({opacity, item.serial, target});
    changes_.push_back({item.entity, item.id, 0, false});
  }

  /// Nothing after `place` has finished.
  void forget(std::size_t place) {
    if (!fading_[place].replaced) places_.erase(changes_[place].id);
    if (place + 1 < fading_.size()) {
      places_[changes_.back().id] = place;
      fading_[place] = fading_.back();
      changes_[place] = std::move(changes_.back());
    }
    fading_.pop_back();
    changes_.pop_back();
  }

  float speed_;
  detail::Array<Change> changes_;
  detail::Array<Fading> fading_;         ///< Beside `changes_`.
  detail::Array<std::size_t> finished_;  ///< Ascending. They stay until the next update, as its list still holds them.
  detail::FlatMap<PlacementId, std::optional<std::size_t>, std::hash<PlacementId>> places_;
};

}  // namespace lodkit
