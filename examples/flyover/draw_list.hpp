#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <lodkit/core/level.hpp>

namespace flyover {

/// What a renderer hands to the GPU: one instanced draw a mesh, and a buffer of their instances.
struct DrawList {
  struct Draw {
    std::uint32_t model;
    lodkit::Level mesh;
    std::size_t first;
    std::size_t count;

    friend bool operator==(const Draw&, const Draw&) = default;
  };

  std::vector<Draw> draws;
  std::vector<std::uint32_t> instances;  ///< Entities.

  void clear() {
    draws.clear();
    instances.clear();
  }

  void add(std::uint32_t model, lodkit::Level mesh, std::span<const std::uint32_t> entities) {
    draws.push_back({model, mesh, instances.size(), entities.size()});
    instances.insert(instances.end(), entities.begin(), entities.end());
  }

  /// The order within a draw means nothing, so lists are sorted before they are compared.
  void sort_instances() {
    for (const Draw& draw : draws) {
      const auto own = std::span(instances).subspan(draw.first, draw.count);
      std::sort(own.begin(), own.end());
    }
  }

  friend bool operator==(const DrawList&, const DrawList&) = default;
};

}  // namespace flyover
