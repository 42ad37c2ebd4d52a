#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>  // Declares std::hash, at a fraction of the cost of <functional>.

#include "../detail/numbers.hpp"
#include "level.hpp"
#include "vector.hpp"

namespace lodkit {

template <class V>
concept IntegerVector = std::is_integral_v<scalar_of<V>>;

/// A cell of the world's grid.
struct Cube {
  std::int32_t x = 0, y = 0, z = 0;

  /// From the caller's own integer vector.
  template <IntegerVector V>
  static constexpr Cube from(const V& v) {
    return {static_cast<std::int32_t>(detail::component<0>(v)), static_cast<std::int32_t>(detail::component<1>(v)),
            static_cast<std::int32_t>(detail::component<2>(v))};
  }

  /// As the caller's own integer vector.
  template <class V>
  [[nodiscard]] LODKIT_INLINE constexpr V as() const {
    using S = scalar_of<V>;
    return V{static_cast<S>(x), static_cast<S>(y), static_cast<S>(z)};
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): a defaulted order compares with the literal 0.
  friend constexpr auto operator<=>(const Cube&, const Cube&) = default;
};

/// The cubes from `low` to `high`, inclusive. By default, all of them.
struct CubeBox {
  Cube low{INT32_MIN, INT32_MIN, INT32_MIN};
  Cube high{INT32_MAX, INT32_MAX, INT32_MAX};

  [[nodiscard]] constexpr bool contains(Cube c) const {
    return c.x >= low.x && c.x <= high.x && c.y >= low.y && c.y <= high.y && c.z >= low.z && c.z <= high.z;
  }
  [[nodiscard]] constexpr bool empty() const { return low.x > high.x || low.y > high.y || low.z > high.z; }

  friend constexpr bool operator==(const CubeBox&, const CubeBox&) = default;
};

/// A cube and its level before and after. `no_level` means not held, or not needed.
struct CubeChange {
  Cube cube;
  Level from = no_level, to = no_level;

  friend constexpr bool operator==(const CubeChange&, const CubeChange&) = default;
};

}  // namespace lodkit

template <>
struct std::hash<lodkit::Cube> {
  constexpr std::size_t operator()(const lodkit::Cube& cube) const noexcept {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // 2^64 / phi, as in Fibonacci hashing.
    const auto wide = [](std::int32_t value) { return std::uint64_t{static_cast<std::uint32_t>(value)}; };
    const std::uint64_t key = (wide(cube.x) << 32 | wide(cube.y)) + wide(cube.z) * golden_ratio;
    return static_cast<std::size_t>(lodkit::detail::scattered(key));
  }
};
