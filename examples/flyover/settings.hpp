#pragma once

#include <optional>

#include <lodkit/world/placement.hpp>

namespace flyover {

struct Settings {
  lodkit::Priority cap = lodkit::Priority::optional_low;
  std::optional<double> triangle_limit{};
  std::optional<double> megabyte_limit{};
  std::size_t load_delay = 0;              ///< In frames.
  std::optional<std::size_t> explained{};  ///< An entity.

  /// Otherwise every mesh is resident from the start.
  [[nodiscard]] bool streams() const { return megabyte_limit || load_delay > 0; }
};

}  // namespace flyover
