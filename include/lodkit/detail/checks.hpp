#pragma once

#include <initializer_list>
#include <span>

#include "../core/level.hpp"
#include "../core/result.hpp"
#include "../core/view.hpp"

// The checks that settings share, so that the same fault always gets the same message.

namespace lodkit::detail {

/// Infinity passes.
constexpr Result<> check_not_negative(double value, const char* field, std::size_t position = Error::no_position) {
  if (is_nan(value)) return Error{ErrorCode::not_a_number, field, position};
  if (value < 0) return Error{ErrorCode::negative, field, position};
  return {};
}

constexpr Result<> check_finite_positive(double value, const char* field, std::size_t position = Error::no_position) {
  if (is_nan(value)) return Error{ErrorCode::not_a_number, field, position};
  if (!is_finite(value)) return Error{ErrorCode::not_finite, field, position};
  if (value <= 0) return Error{ErrorCode::not_positive, field, position};
  return {};
}

constexpr bool is_off(float step) { return bits(step) == bits(off); }

/// A distance or a proportion that may be `off`.
constexpr Result<> check_step(float value, const char* field, std::size_t position = Error::no_position) {
  return is_off(value) ? Result<>() : check_not_negative(value, field, position);
}

/// A distance from which nothing shows. Other engines read 0 as "never", so it is refused rather than obeyed.
constexpr Result<> check_cutoff(float distance, const char* field) {
  if (bits(magnitude(distance)) == 0) return Error{ErrorCode::zero_is_not_off, field};
  return check_step(distance, field);
}

constexpr Result<> check_proportion(float value, const char* field, std::size_t position = Error::no_position) {
  if (!is_nan(value) && value > 1) return Error{ErrorCode::above_one, field, position};
  return check_step(value, field, position);
}

/// Infinity passes, and means at once.
constexpr Result<> check_speed(float speed, const char* field) {
  return bits(speed) == infinity_bits ? Result<>() : check_finite_positive(speed, field);
}

constexpr Result<> check_hysteresis(float value) {
  if (!is_nan(value) && value >= 1) return Error{ErrorCode::not_below_one, "hysteresis"};
  return check_not_negative(value, "hysteresis");
}

constexpr Result<> first_error(std::initializer_list<Result<>> results) {
  for (const Result<>& result : results) {
    if (!result) return result;
  }
  return {};
}

/// The steps between levels, from any list of numbers.
struct Steps {
  static constexpr std::size_t capacity = max_levels - 1;

  float values[capacity]{};
  std::size_t count = 0;

  /// `order` is the error for entries out of order: not_ascending or not_descending. Equal entries are in order.
  static Result<Steps> read(const NumberList auto& list, const char* field, ErrorCode order) {
    Steps steps;
    float last = off;
    for (const auto& entry : list) {
      const std::size_t position = steps.count;
      if (position == capacity) return Error{ErrorCode::too_many_levels, field, position};
      const float value = narrowed(static_cast<double>(entry));
      if (const auto valid = check_step(value, field, position); !valid) return valid.error();
      steps.values[position] = value;
      ++steps.count;
      if (is_off(value)) continue;
      const bool backwards = order == ErrorCode::not_ascending ? value < last : value > last;
      if (backwards && !is_off(last)) return Error{order, field, position};
      last = value;
    }
    return steps;
  }
};

}  // namespace lodkit::detail
