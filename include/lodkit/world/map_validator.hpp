#pragma once

#include "../core/executor.hpp"
#include "../detail/containers/owned.hpp"
#include "../detail/world/map_checker.hpp"
#include "map_fault.hpp"
#include "placement.hpp"

namespace lodkit {

/// Checks a set of maps for their authors. Unlike World it refuses nothing, so that it can list every fault.
class MapValidator {
 public:
  explicit MapValidator(float default_distance = default_lod_dist, Allocator allocator = {})
      : default_distance_(default_distance), checker_(allocator) {}

  /// As World::add_map: `projection(record)` gives a Placement.
  /// Up to 2^31 - 1 placements in all; a map past that trips the assert hook and is left out.
  template <class Records, class Projection = Identity>
  void add_map(const MapHeader& header, const Records& records, const Projection& projection = {}) {
    checker_->add_map(header, records, projection, default_distance_);
  }

  /// The same, and it checks that the map's streaming box holds each of its entities.
  template <class V, class Records, class Projection = Identity>
  void add_map(const StreamedMap<V>& map, const Records& records, const Projection& projection = {}) {
    if (checker_->add_map(map.header, records, projection, default_distance_))
      checker_->check_extents(map.low, map.high, records, projection);
  }

  /// Every fault and note, by map and then by index, in linear time. The list lasts until the next call of this.
  std::span<const MapFault> faults() & { return checker_->find_faults(); }

  [[nodiscard]] std::size_t bytes() const { return checker_.bytes(); }

 private:
  float default_distance_;
  detail::Owned<detail::MapChecker> checker_;
};

}  // namespace lodkit
