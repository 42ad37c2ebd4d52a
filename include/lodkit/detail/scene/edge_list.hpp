#pragma once

#include "../select/band_table.hpp"

namespace lodkit::detail {

/// Where a short table's runs start, packed so that a vector of keys can be compared with each in turn.
struct EdgeList {
  struct Edge {
    Key key;
    float ratio;
    std::int32_t level;  ///< From here on.
  };

  static constexpr std::size_t most_edges = 8;

  EdgeList() = default;
  explicit EdgeList(const BandTable& table)
      : first_level(table.runs()[0].level),
        is_whole(table.runs().size() <= most_edges + 1),
        has_hysteresis(table.hysteresis() > 0) {
    if (!is_whole) return;
    for (const Run& run : table.runs().subspan(1)) {
      edges[count] = {run.start_key, lesser(run.start, first_huge_ratio), run.level};
      ++count;
    }
  }

  [[nodiscard]] LODKIT_INLINE std::span<const Edge> all() const { return {edges, count}; }

  Level first_level = hidden;
  bool is_whole = false;  ///< Whether the table is short enough.
  bool has_hysteresis = false;
  std::uint8_t count = 0;
  Edge edges[most_edges]{};
};

}  // namespace lodkit::detail
