#pragma once

#include <optional>
#include <utility>

#include "assert.hpp"
#include "error.hpp"

namespace lodkit {

/// A value or an Error, shaped like std::expected. Reading a missing value trips the assert hook and stops the program.
template <class T = void>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Error error) : error_(error) {}

  [[nodiscard]] bool has_value() const { return value_.has_value(); }
  explicit operator bool() const { return has_value(); }

  [[nodiscard]] const T& value() const& { return value_of(*this); }
  [[nodiscard]] T& value() & { return value_of(*this); }
  /// By value, so that a reference bound to it outlives the temporary Result.
  [[nodiscard]] T value() && { return std::move(value_of(*this)); }
  [[nodiscard]] T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }

  const T& operator*() const& { return value(); }
  T& operator*() & { return value(); }
  T operator*() && { return std::move(value()); }
  const T* operator->() const { return &value(); }
  T* operator->() { return &value(); }

  [[nodiscard]] Error error() const {
    LODKIT_ASSERT(!has_value(), "this Result holds no error");
    return error_;
  }

 private:
  static auto& value_of(auto& self) {
    LODKIT_REQUIRE(self.has_value(), "this Result holds an error: test it first, and read error().message()");
    return *self.value_;
  }

  std::optional<T> value_;
  Error error_;
};

/// Success or an Error.
template <>
class [[nodiscard]] Result<void> {
 public:
  constexpr Result() = default;
  constexpr Result(Error error) : error_(error), failed_(true) {}

  [[nodiscard]] constexpr bool has_value() const { return !failed_; }
  constexpr explicit operator bool() const { return has_value(); }

  [[nodiscard]] Error error() const {
    LODKIT_ASSERT(failed_, "this Result holds no error");
    return error_;
  }

 private:
  Error error_;
  bool failed_ = false;
};

}  // namespace lodkit
