#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "../detail/config.hpp"
#include "../fwd.hpp"
#include "assert.hpp"

namespace lodkit {

enum class ErrorCode : std::uint8_t {
  not_a_number,
  not_finite,
  negative,
  not_positive,
  not_ascending,
  not_descending,
  near_beyond_far,
  above_one,
  not_below_one,
  bad_angle,
  empty,
  too_many_levels,
  out_of_range,
  missing_for_child,
  below_least,
  too_many_entries,
  duplicate,
  own_ancestor,
  leads_back,
  too_many_radii,
  above_max_radius,
  past_32_bits,
  differs_while_held,
  stale,
  below_threshold,
  differs_from_others,
  too_many_observers,
  too_small,
  too_large,
  truncated,
  oversized,
  unknown_version,
  corrupt,
  malformed,
  inconsistent,
  gap,
  repeat,
  before_reset,
  not_one_a_level,
  zero_is_not_off,
  no_effect,
  excludes_the_disc,
  above_most_cost,
  above_most_weight,
  in_use,
  held,
  degenerate,
  too_many_planes,
  too_many_cells,
  broken_invariant,
};

/// The cause in words, as the end of a sentence whose subject is the field.
[[nodiscard]] constexpr const char* describe(ErrorCode code) {
  switch (code) {
    case ErrorCode::not_a_number: return "is NaN";
    case ErrorCode::not_finite: return "is not finite";
    case ErrorCode::negative: return "is negative";
    case ErrorCode::not_positive: return "must be above 0";
    case ErrorCode::not_ascending: return "is out of order: the entries must ascend";
    case ErrorCode::not_descending: return "is out of order: the entries must descend";
    case ErrorCode::near_beyond_far: return "is out of order: its near distance is beyond its far one";
    case ErrorCode::above_one: return "is above 1";
    case ErrorCode::not_below_one: return "must be below 1";
    case ErrorCode::bad_angle: return "must lie between 0 and 180 degrees";
    case ErrorCode::empty: return "is empty";
    case ErrorCode::too_many_levels: return "is past the limit of 32 levels";
    case ErrorCode::out_of_range: return "is out of range";
    case ErrorCode::missing_for_child: return "is missing: there are too few for the children";
    case ErrorCode::below_least: return "is below least";
    case ErrorCode::too_many_entries: return "has more than 2^31 - 1 entries";
    case ErrorCode::duplicate: return "is already in use";
    case ErrorCode::own_ancestor: return "would be its own ancestor";
    case ErrorCode::leads_back: return "leads back to this map, which would be its own ancestor";
    case ErrorCode::too_many_radii: return "is past the limit of 8 levels";
    case ErrorCode::above_max_radius: return "is past the limit of 128 cubes";
    case ErrorCode::past_32_bits: return "puts cubes past the 32-bit range";
    case ErrorCode::differs_while_held: return "differs from that of the cubes held: leave first";
    case ErrorCode::stale: return "is stale: what it named has been removed";
    case ErrorCode::below_threshold: return "is below the threshold";
    case ErrorCode::differs_from_others: return "differs from that of the other observers";
    case ErrorCode::too_many_observers: return "is past the limit of 65,535 observers";
    case ErrorCode::too_small: return "is too short for the message";
    case ErrorCode::too_large: return "is too large to send";
    case ErrorCode::truncated: return "is cut short";
    case ErrorCode::oversized: return "is larger than the limit";
    case ErrorCode::unknown_version: return "has a version that this release does not know";
    case ErrorCode::corrupt: return "does not match its length or checksum";
    case ErrorCode::malformed: return "is not valid in this format";
    case ErrorCode::inconsistent: return "contradicts what the mirror holds";
    case ErrorCode::gap: return "follows one that never arrived";
    case ErrorCode::repeat: return "has been applied already";
    case ErrorCode::before_reset: return "is from before the last fresh start";
    case ErrorCode::not_one_a_level: return "must have one entry for each of the policy's levels";
    case ErrorCode::zero_is_not_off: return "is 0, which would apply to everything: use lodkit::off for never";
    case ErrorCode::no_effect: return "has no effect on this shape";
    case ErrorCode::excludes_the_disc: return "leave out layer 0 along `up`, which is all that a disc holds";
    case ErrorCode::above_most_cost: return "is past the limit of 1e38";
    case ErrorCode::above_most_weight: return "is past the limit of 65,536";
    case ErrorCode::in_use: return "is in use: remove its objects first";
    case ErrorCode::held: return "has a level that is held: release it first";
    case ErrorCode::degenerate: return "is degenerate: it gives a plane no direction";
    case ErrorCode::too_many_planes: return "is past the limit of 16 planes";
    case ErrorCode::too_many_cells: return "would make more than the limit of 4 million cells";
    case ErrorCode::broken_invariant: return "does not hold, which is a fault in lodkit or damage to its memory";
  }
  return "is not valid";
}

/// Why an input was refused, and where.
struct Error {
  static constexpr std::size_t no_position = ~std::size_t{0};

  ErrorCode code{};
  const char* field = "";              ///< The argument or option at fault; a string literal.
  std::size_t position = no_position;  ///< The entry, if `field` is a list; or see `size`.
  const char* member = nullptr;        ///< The part of that entry, if it has several.
  std::optional<std::uint64_t> map{};  ///< The id of the map that was refused.

  [[nodiscard]] constexpr Error in_map(std::uint64_t id) const { return {code, field, position, member, id}; }

  /// In bytes: what a buffer that is `too_small` needs, or what is `too_large`. 0 for any other error.
  [[nodiscard]] constexpr std::size_t size() const {
    return code == ErrorCode::too_small || code == ErrorCode::too_large ? position : 0;
  }

  /// Such as "switches[2] is NaN" or "map 7: placements[3].level is out of range".
  [[nodiscard]] std::string message() const {
    std::string text;
    if (map) text.append("map ").append(std::to_string(*map)).append(": ");
    text.append(field);
    if (size() > 0) return text.append(" ").append(describe(code)).append(": " + std::to_string(size()) + " bytes");
    if (position != no_position) text.append("[").append(std::to_string(position)).append("]");
    if (member != nullptr) text.append(".").append(member);
    return text.append(" ").append(describe(code));
  }
};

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

  // NOLINTNEXTLINE(modernize-use-nodiscard): it may be called to check
  LODKIT_INLINE const T& value() const& { return value_of(*this); }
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
