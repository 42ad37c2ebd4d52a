#pragma once

#include <memory>

#include "../../core/cube.hpp"
#include "../../core/handle.hpp"
#include "../numbers.hpp"

namespace lodkit::detail {

/// Running totals of what an observer has done. From two of them, a reader that looks only now and then can tell where
/// the observer may have been in between.
struct Journey {
  std::uint64_t changes = 0;  ///< Of centre or of bubble.
  std::uint64_t new_bubbles = 0;
  std::uint64_t departures = 0;
  Point<std::uint64_t> odometer;  ///< In cubes.
  /// Stands for the Interest that the observer is in. Readers share it, so no later one can have the same address.
  std::shared_ptr<const char> world;
  ObserverId id;

  void add_move(Cube from, Cube to) {
    ++changes;
    odometer.x += apart(from.x, to.x);
    odometer.y += apart(from.y, to.y);
    odometer.z += apart(from.z, to.z);
  }

  /// Whether it is the same observer as before, and has not left its world since.
  [[nodiscard]] LODKIT_INLINE bool continues(const Journey& before) const {
    return world == before.world && id == before.id && departures == before.departures;
  }

  /// A box that holds every centre since `before`, on a way from one centre to another.
  [[nodiscard]] CubeBox box_since(const Journey& before, Cube from, Cube to) const {
    const Point<std::uint64_t> travelled = odometer - before.odometer;
    CubeBox box;
    const auto fill = [&](std::int32_t Cube::*axis, std::uint64_t length) {
      // Whatever was not needed to get there went out and came back.
      const std::uint64_t spare = (length - apart(from.*axis, to.*axis)) / 2;
      const auto stray = static_cast<std::int64_t>(lesser<std::uint64_t>(spare, UINT32_MAX));
      box.low.*axis = static_cast<std::int32_t>(greater<std::int64_t>(lesser(from.*axis, to.*axis) - stray, INT32_MIN));
      box.high.*axis =
          static_cast<std::int32_t>(lesser<std::int64_t>(greater(from.*axis, to.*axis) + stray, INT32_MAX));
    };
    fill(&Cube::x, travelled.x);
    fill(&Cube::y, travelled.y);
    fill(&Cube::z, travelled.z);
    return box;
  }

 private:
  static std::uint64_t apart(std::int64_t a, std::int64_t b) {
    return static_cast<std::uint64_t>(greater(a - b, b - a));
  }
};

}  // namespace lodkit::detail
