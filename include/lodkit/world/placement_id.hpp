#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>  // Declares std::hash, at a fraction of the cost of <functional>.

#include "../detail/hash.hpp"

namespace lodkit {

struct PlacementId {
  std::uint64_t map = 0;
  std::size_t index = 0;  ///< Into the list that was given to `add_map`.

  friend constexpr auto operator<=>(const PlacementId&, const PlacementId&) = default;
};

}  // namespace lodkit

template <>
struct std::hash<lodkit::PlacementId> {
  constexpr std::size_t operator()(const lodkit::PlacementId& id) const noexcept {
    return static_cast<std::size_t>(lodkit::detail::scattered(id.map * 0x9e3779b97f4a7c15 + id.index));
  }
};
