#pragma once

#include "distance_rules.hpp"
#include "hierarchy.hpp"

namespace lodkit::detail {

/// Lists the meshes that a world waits for, nearest first. A `Request` is made from {entity, id, distance}.
template <class Request>
class RequestList {
 public:
  explicit RequestList(Allocator allocator) : candidates_(allocator), requests_(allocator) {}

  template <class S, class Entity>
  std::span<const Request> build(const Hierarchy<S, Entity>& hierarchy, const DistanceRules<S>& rules,
                                 std::size_t limit) {
    candidates_.clear();
    for (const auto& [block, bits] : hierarchy.deltas.waiting().subsets) {
      const auto& map = hierarchy.maps[block->first.map];
      if (map.removed) continue;
      for (const unsigned bit : SetBits{bits}) {
        const NodeRef ref{block->first.map, block->first.node + bit};
        const Node& node = map.nodes[ref.node];
        if (node.mesh != Mesh::missing || node.presence != Presence::waiting) continue;
        candidates_.push_back({rules.reading(map.spheres[ref.node].center), block->first_serial + bit, ref});
      }
    }
    const auto last = candidates_.begin() + static_cast<std::ptrdiff_t>(lesser(limit, candidates_.size()));
    std::nth_element(candidates_.begin(), last, candidates_.end());
    std::sort(candidates_.begin(), last);

    requests_.clear();
    for (const auto& [distance, serial, ref] : std::span(candidates_.begin(), last)) {
      const auto& map = hierarchy.maps[ref.map];
      const PlacementId id{hierarchy.maps.tree().header(ref.map).id, map.nodes[ref.node].index};
      requests_.push_back({map.entities[ref.node].entity, id, distance});
    }
    return requests_;
  }

  [[nodiscard]] std::size_t bytes() const { return candidates_.block_bytes() + requests_.block_bytes(); }

 private:
  struct Candidate {
    float distance;
    std::uint64_t serial;  ///< Breaks ties, so that the order is the same on every platform.
    NodeRef ref;

    bool operator<(const Candidate& other) const {
      return distance != other.distance ? distance < other.distance : serial < other.serial;
    }
  };

  Array<Candidate> candidates_;
  Array<Request> requests_;
};

}  // namespace lodkit::detail
