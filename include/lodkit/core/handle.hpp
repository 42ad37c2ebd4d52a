#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>  // Declares std::hash, at a fraction of the cost of <functional>.

#include "../detail/numbers.hpp"
#include "../fwd.hpp"

namespace lodkit {

/// Names one thing inside the object that issued it. Once that thing is removed the handle is stale for good, however
/// often its slot is reused. The default one is stale too. Each kind of thing has its own type; fwd.hpp lists them.
template <class Tag>
struct BasicHandle {
  std::uint32_t index = 0;  ///< Small and reused, so it can index the caller's own arrays.
  std::uint32_t generation = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): a defaulted order compares with the literal 0.
  friend constexpr auto operator<=>(const BasicHandle&, const BasicHandle&) = default;
};

}  // namespace lodkit

template <class Tag>
struct std::hash<lodkit::BasicHandle<Tag>> {
  constexpr std::size_t operator()(const lodkit::BasicHandle<Tag>& handle) const noexcept {
    return static_cast<std::size_t>(lodkit::detail::scattered(std::uint64_t{handle.generation} << 32 | handle.index));
  }
};
