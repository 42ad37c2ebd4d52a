#pragma once

#include <new>
#include <utility>

#include "policy_table.hpp"

namespace lodkit::detail {

/// What a tracker keeps for a slot beside its centre. The entity is alive while there is a rule, which saves the
/// flag of a std::optional: with a float radius and a 4-byte entity, four of these fill a cache line.
template <class S, class Entity>
struct TrackedObject {
  using Rules = Rulebook<S>;

  S radius = 0;
  float detail = 1;
  typename Rules::Index rule = Rules::no_rule;
  Level level = no_level;
  Level forced = no_level;
  union {
    Entity entity;
  };

  TrackedObject() {}  // NOLINT(modernize-use-equals-default): the union would delete it
  TrackedObject(TrackedObject&& other) noexcept
      : radius(other.radius), detail(other.detail), rule(other.rule), level(other.level), forced(other.forced) {
    if (is_alive()) ::new (storage()) Entity(std::move(other.entity));
  }
  ~TrackedObject() { end(); }

  [[nodiscard]] LODKIT_INLINE bool is_alive() const { return rule != Rules::no_rule; }

  void follow(PolicyId policy) { rule = static_cast<typename Rules::Index>(policy.index); }

  void begin(Entity&& value, PolicyId policy) {
    ::new (storage()) Entity(std::move(value));
    follow(policy);
    level = forced = no_level;
  }

  void end() {
    if (is_alive()) entity.~Entity();
    rule = Rules::no_rule;
  }

 private:
  void* storage() { return std::addressof(entity); }
};

}  // namespace lodkit::detail
