#pragma once

#include "../config.hpp"

namespace lodkit::detail {

/// What the rest of the library may reach in a Bubble, its settings and an Observer.
struct BubbleAccess {
  LODKIT_INLINE static const auto& tables(const auto& bubble) { return *bubble.tables_; }
  /// Without the copy that `Bubble::settings` makes.
  LODKIT_INLINE static const auto& settings(const auto& bubble) { return bubble.tables_->columns.settings; }

  /// Of an Observer.
  LODKIT_INLINE static auto& journey(auto& observer) { return observer.journey_; }

  template <class Settings>
  static auto make_within_limits(const auto& radii, const auto& options) {
    return Settings::make_within_limits(radii, options);
  }
};

}  // namespace lodkit::detail
