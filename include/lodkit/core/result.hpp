#pragma once

#include <optional>
#include <utility>

#include "../detail/config.hpp"
#include "../fwd.hpp"
#include "assert.hpp"
#include "error.hpp"

namespace lodkit {
namespace detail {

/// It takes an Error's fields one by one, so that a Result that is read can stay in registers.
[[noreturn]] LODKIT_COLD void stop_on(ErrorCode code, const char* field, std::size_t position, const char* member,
                                      std::optional<std::uint64_t> map) {
  const Error error{code, field, position, member, map};
  LODKIT_STOP(("a failed Result was read: " + error.message()).c_str(),
              "a failed Result was read: stderr has its error");
}

[[noreturn]] LODKIT_INLINE void stop_on(const Error& error) {
  stop_on(error.code, error.field, error.position, error.member, error.map);
}

/// Whether a list that is reached through a `T` may end with that `T`. It does with every class that has an
/// update, and those all have counters.
template <class T>
inline constexpr bool lends_lists = requires(const T& owner) {
  owner.counters();
};

}  // namespace detail

/// A value or an Error, shaped like std::expected. Reading a missing value stops the program with the error's message.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Error error) : error_(error) {}

  [[nodiscard]] LODKIT_INLINE bool has_value() const { return value_.has_value(); }
  explicit operator bool() const { return has_value(); }

  LODKIT_INLINE const T& value() const& {
    return value_of(*this);
  }  // NOLINT(modernize-use-nodiscard): it may be called to check
  LODKIT_INLINE T& value() & { return value_of(*this); }
  /// By value, so that a reference bound to it outlives the temporary Result.
  LODKIT_INLINE T value() && { return std::move(value_of(*this)); }
  [[nodiscard]] T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }

  LODKIT_INLINE const T& operator*() const& { return value(); }
  LODKIT_INLINE T& operator*() & { return value(); }
  LODKIT_INLINE T operator*() && { return std::move(value()); }

  LODKIT_INLINE const T* operator->() const& { return &value(); }
  LODKIT_INLINE T* operator->() & { return &value(); }
  LODKIT_INLINE T* operator->() && {
    static_assert(!detail::lends_lists<T>, "lists from this temporary would dangle: keep the Result in a variable");
    return &value();
  }

  [[nodiscard]] LODKIT_INLINE Error error() const {
    LODKIT_ASSERT(!has_value(), "this Result holds no error");
    return error_;
  }

 private:
  LODKIT_INLINE static auto& value_of(auto& self) {
    if (!self.has_value()) detail::stop_on(self.error_);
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

  /// For a call that must not fail: stops the program with the error's message if it did.
  void value() const {
    if (failed_) detail::stop_on(error_);
  }

  [[nodiscard]] LODKIT_INLINE Error error() const {
    LODKIT_ASSERT(failed_, "this Result holds no error");
    return error_;
  }

 private:
  Error error_;
  bool failed_ = false;
};

/// A Result whose value is a struct of lists. On a temporary, `->` reaches the copy that the object which made it
/// keeps, so `for (auto& body : visitor.move_to(sky, position)->entered)` does not dangle.
template <class T>
class [[nodiscard]] ListsResult : public Result<T> {
 public:
  /// `kept` lasts as long as its lists do.
  explicit ListsResult(const T* kept) : Result<T>(*kept), kept_(kept) {}
  ListsResult(Error error) : Result<T>(error) {}

  LODKIT_INLINE const T* operator->() const& { return &this->value(); }
  LODKIT_INLINE T* operator->() & { return &this->value(); }
  LODKIT_INLINE const T* operator->() && {
    this->value();
    return kept_;
  }

 private:
  const T* kept_ = nullptr;
};

}  // namespace lodkit
