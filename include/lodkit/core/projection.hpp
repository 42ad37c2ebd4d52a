#pragma once

#include <type_traits>

#include "executor.hpp"

#include "../detail/config.hpp"

namespace lodkit {

/// Gives a bulk call what it needs from one of the caller's records: a callable `(const Record&)`, or a pointer to a
/// member. The concept only tells it from the options that may stand in its place.
template <class T>
concept AnyProjection = !std::is_same_v<T, RunOptions>;

/// The projection of records that are already what the call needs. std::identity would bring in <functional>.
struct Identity {
  template <class T>
  LODKIT_INLINE constexpr const T& operator()(const T& item) const {
    return item;
  }
};

}  // namespace lodkit
