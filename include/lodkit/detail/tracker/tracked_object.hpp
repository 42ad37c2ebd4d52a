#pragma once

#include <new>
#include <utility>

#include "policy_table.hpp"

namespace lodkit::detail {

/// What a tracker keeps for a slot beside its centre. The entity is alive while there is a policy, which saves the
/// flag of a std::optional: with a float radius and a 4-byte entity, four of these fill a cache line.
template <class S, class Entity>
struct TrackedObject {
  S radius = 0;
  float detail = 1;
  PolicyIndex policy = no_policy;
  Level level = no_level;
  Level forced = no_level;
  union {
    Entity entity;
  };

  TrackedObject() {}  // NOLINT(modernize-use-equals-default): the union would delete it
  TrackedObject(TrackedObject&& other) noexcept
      : radius(other.radius), detail(other.detail), policy(other.policy), level(other.level), forced(other.forced) {
    if (is_alive()) ::new (storage()) Entity(std::move(other.entity));
  }
  ~TrackedObject() { end(); }

  [[nodiscard]] LODKIT_INLINE bool is_alive() const { return policy != no_policy; }

  void follow(PolicyId id) { policy = static_cast<PolicyIndex>(id.index); }

  void begin(Entity&& value, PolicyId id) {
    ::new (storage()) Entity(std::move(value));
    follow(id);
    level = no_level;
    forced = no_level;
  }

  void end() {
    if (is_alive()) entity.~Entity();
    policy = no_policy;
  }

 private:
  void* storage() { return std::addressof(entity); }
};

}  // namespace lodkit::detail
