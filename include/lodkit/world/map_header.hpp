#pragma once

#include <cstdint>
#include <optional>

namespace lodkit {

struct MapHeader {
  std::uint64_t id = 0;
  std::optional<std::uint64_t> parent{};
  std::uint32_t content_flags = 0;  ///< As stored. They are kept, and never used to select.
};

}  // namespace lodkit
