#include <lodkit/batch.hpp>

#include "shots.hpp"

namespace bench {
namespace {

void cull_plainly(const Planes planes, std::span<const Prop> props, std::span<std::uint8_t> kept) {
  for (std::size_t i = 0; i < props.size(); ++i) {
    const Vec3 at = props[i].position;
    bool is_inside = true;
    for (const auto& [x, y, z, w] : planes) is_inside &= x * at.x + y * at.y + z * at.z + w >= -props[i].radius;
    kept[i] = is_inside;
  }
}

void cull(std::size_t count) {
  constexpr float side = 2000;
  const std::vector<Prop> props = scatter(count, side);
  const std::vector<Shot> shots = film(side, spin, 1);
  const auto bound_of = [](const Prop& prop) { return lodkit::Instance{prop.position, prop.radius}; };
  std::vector<std::uint8_t> ours(count), theirs(count);
  compare(
      {sized("cull_all", count), "branch-free loop"}, Round::for_items(count),
      [&](int frame) { lodkit::cull_all(shot_on(shots, frame).frusta[0], props, ours, bound_of); },
      [&](int frame) { cull_plainly(shot_on(shots, frame).planes[0], props, theirs); },
      [&] { return nearly_same(ours, theirs); });
}

const bool registered = at_two_sizes("scene/cull_all", cull, 1'000'000);

}  // namespace
}  // namespace bench
