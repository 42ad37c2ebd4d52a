#pragma once

#include <new>
#include <utility>
#include <vector>  // Declares std::addressof, at a fraction of the cost of <memory>.

#include "../detail/config.hpp"
#include "handle.hpp"
#include "level.hpp"

namespace lodkit::detail {

/// A record and the caller's entity, which exists while `Record::is_alive()`. That saves the flag of a std::optional,
/// and with it a word. `Record::retire()` makes it false.
template <class Record, class Entity>
struct WithEntity : Record {
  union {
    Entity entity;
  };

  WithEntity() {}  // NOLINT(modernize-use-equals-default): the union would delete it
  WithEntity(WithEntity&& other) noexcept : Record(other) {
    if (this->is_alive()) ::new (storage()) Entity(std::move(other.entity));
  }
  ~WithEntity() { end(); }

  /// `record` is alive, and this one is not.
  LODKIT_INLINE void begin(const Record& record, Entity&& value) {
    ::new (storage()) Entity(std::move(value));
    static_cast<Record&>(*this) = record;
  }

  LODKIT_INLINE void end() {
    if (this->is_alive()) entity.~Entity();
    this->retire();
  }

 private:
  void* storage() { return std::addressof(entity); }
};

}  // namespace lodkit::detail

namespace lodkit {

/// One object's change in a Tracker, a Budget or a Residency, net since the last update.
template <class Entity, class ObjectHandle>
struct LevelChange {
  Entity entity;
  ObjectHandle handle;
  Level from;  ///< `no_level` for a new object.
  Level to;
};

}  // namespace lodkit
