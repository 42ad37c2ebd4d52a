#pragma once

#include <cstddef>

#include "../config.hpp"

namespace lodkit::detail {

/// A value that moving leaves at its default, so that a class built from these and Arrays is empty once moved from.
template <class T = std::size_t>
class ResetOnMove {
 public:
  ResetOnMove() = default;
  ResetOnMove(ResetOnMove&& other) noexcept : value_(other.value_) { other.value_ = {}; }
  ResetOnMove& operator=(ResetOnMove&& other) noexcept {
    const T value = other.value_;  // `other` may be this one.
    other.value_ = {};
    value_ = value;
    return *this;
  }

  LODKIT_INLINE T& operator*() { return value_; }
  LODKIT_INLINE const T& operator*() const { return value_; }

 private:
  T value_{};
};

}  // namespace lodkit::detail
