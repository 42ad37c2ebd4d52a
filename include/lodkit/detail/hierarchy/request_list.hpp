#pragma once

#include "delta_builder.hpp"

namespace lodkit::detail {

/// The lower depth goes first, and then the lower distance.
struct LoadOrder {
  std::uint32_t depth = 0;  ///< How many of its ancestors have content. A World leaves it 0.
  float distance = 0;
};

/// Lists what a hierarchy waits for, in LoadOrder.
template <class Request>
class RequestList {
 public:
  explicit RequestList(Allocator allocator) : candidates_(allocator), requests_(allocator) {}

  /// `serial` breaks ties, so that the order is the same on every platform.
  void offer(LoadOrder order, std::uint64_t serial, NodeRef ref) {
    candidates_.push_back({order.depth, order.distance, serial, ref});
  }

  /// Offers each mesh that is wanted and missing. `order_of(NodeRef)` is asked about those that
  /// `is_missing(NodeRef)`.
  template <class Entity>
  void offer_waiting(const DeltaBuilder<Entity>& deltas, const auto& is_missing, const auto& order_of) {
    for (const auto& [block, bits] : deltas.waiting().subsets) {
      for (const unsigned bit : SetBits{bits}) {
        const NodeRef ref{block->first.map, block->first.node + bit};
        if (is_missing(ref)) offer(order_of(ref), block->serial_at(bit), ref);
      }
    }
  }

  /// The first of those offered since the last call. `request_for(NodeRef, float distance)` makes each.
  std::span<const Request> take(std::size_t limit, const auto& request_for) {
    const auto last = candidates_.begin() + static_cast<std::ptrdiff_t>(lesser(limit, candidates_.size()));
    std::nth_element(candidates_.begin(), last, candidates_.end());
    std::sort(candidates_.begin(), last);
    requests_.clear();
    for (const Candidate& each : std::span(candidates_.begin(), last))
      requests_.push_back(request_for(each.ref, each.distance));
    candidates_.clear();
    return requests_;
  }

  /// It ends the last list.
  void shrink_to_fit() {
    candidates_.discard();
    requests_.discard();
  }

  [[nodiscard]] std::size_t bytes() const { return candidates_.block_bytes() + requests_.block_bytes(); }

 private:
  struct Candidate {
    std::uint32_t depth;
    float distance;
    std::uint64_t serial;
    NodeRef ref;

    bool operator<(const Candidate& other) const {
      if (depth != other.depth) return depth < other.depth;
      return distance != other.distance ? distance < other.distance : serial < other.serial;
    }
  };

  Array<Candidate> candidates_;
  Array<Request> requests_;
};

}  // namespace lodkit::detail
