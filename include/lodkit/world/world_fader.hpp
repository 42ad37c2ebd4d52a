#pragma once

#include "../core/counters.hpp"
#include "../detail/checks.hpp"
#include "../detail/containers/owned.hpp"
#include "../detail/hierarchy/fade_tree.hpp"
#include "../effects/fade.hpp"
#include "../hierarchy/delta.hpp"

namespace lodkit {

/// Turns a hierarchy's deltas into fades, so that a parent and its children cross-fade instead of popping. The
/// opacities of everything that stands for one spot sum to 1, through any number of levels and reversals. It holds only
/// what is fading, and its ancestors.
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
    return engine_->update(delta, detail::fade_travel(speed_, seconds));
  }

  /// How many are still fading.
  [[nodiscard]] std::size_t size() const { return engine_->changes.size() - engine_->finished.size(); }

  /// It examines each entity that is fading, and decides each that the delta names.
  [[nodiscard]] Counters counters() const {
    const std::size_t fading = engine_->changes.size();
    return {.examined = fading, .decided = engine_->started, .changes = fading, .bytes = engine_.bytes()};
  }

  /// Checks the fader's own records, over every fade. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->fades.validate(); }

 private:
  friend detail::WorldAccess;

  /// Converts to a Change where the list keeps it. A copy from the stack would wait for each of its narrow stores.
  struct NewChange {
    const Entity& entity;
    PlacementId id;

    LODKIT_INLINE operator Change() const { return {entity, id, 0, false}; }
  };

  struct Engine {
    explicit Engine(Allocator allocator) : fades(allocator), changes(allocator), finished(allocator) {}

    detail::FadeTree fades;
    detail::Array<Change> changes;  ///< One for each place in `fades`.
    /// Ascending. They stay until the next update, as its list still holds them.
    detail::Array<detail::Slot> finished;
    std::size_t started = 0;  ///< Or turned back, by the last update.

    std::span<const Change> update(const WorldDelta<Entity>& delta, double travel) {
      for (; !finished.empty(); finished.pop_back()) forget(finished.back());
      fades.begin_update();
      start_fades(delta.hidden, 0);
      start_fades(delta.shown, 1);
      started = delta.hidden.size() + delta.shown.size();
      Change* const list = changes.data();
      fades.advance(
          travel, [=](std::size_t place, float opacity) { list[place].opacity = opacity; },
          [&](detail::Slot place) {
            list[place].gone = list[place].opacity == 0;
            finished.push_back(place);
          });
      return changes;
    }

   private:
    void start_fades(const EntityRange<Entity>& entities, float target) {
      for (const auto& [block, bits] : detail::WorldAccess::subsets(entities)) {
        if (block->lineages != nullptr) {
          start_quads(*block, bits, target);
          continue;
        }
        if (block->first_group == nullptr) {
          start_siblings(*block, bits, detail::none, target);
          continue;
        }
        std::uint64_t rest = bits;
        for (const detail::SiblingGroup* group = block->first_group; rest != 0; ++group) {
          const std::uint64_t siblings = rest & block->members_of(*group);
          if (siblings == 0) continue;
          start_group(*block, siblings, *group, target);
          rest &= ~siblings;
        }
      }
    }

    void start_quads(const detail::NodeBlock<Entity>& block, std::uint64_t bits, float target) {
      constexpr std::uint64_t first_quad = (1U << detail::quad_size) - 1;
      for (unsigned first = 0; first < detail::nodes_a_block; first += detail::quad_size) {
        const std::uint64_t siblings = bits & first_quad << first;
        if (siblings != 0) start_group(block, siblings, block.lineages[first / detail::quad_size], target);
      }
    }

    void start_group(const detail::NodeBlock<Entity>& block, std::uint64_t bits, const auto& group, float target) {
      const detail::Slot parent = fades.acquire_parent(group);
      start_siblings(block, bits, parent, target);
      fades.release(parent);
    }

    void start_siblings(const detail::NodeBlock<Entity>& block, std::uint64_t bits, detail::Slot parent, float target) {
      for (const unsigned bit : detail::SetBits{bits}) {
        const PlacementId id = block.id_at(bit);
        if (fades.start(id, block.serial_at(bit), parent, target, (block.sudden >> bit & 1) != 0))
          changes.emplace_back(NewChange{block.entities[bit], id});
      }
    }

    /// Nothing after `place` has finished.
    void forget(detail::Slot place) {
      fades.forget(place);
      if (place + 1 < changes.size()) changes[place] = std::move(changes.back());
      changes.pop_back();
    }
  };

  WorldFader(float speed, Allocator allocator) : speed_(speed), engine_(allocator) {}

  float speed_;
  detail::Owned<Engine> engine_;
};

}  // namespace lodkit
