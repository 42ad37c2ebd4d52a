#include "sides.hpp"

namespace bench {

template struct BasicSceneSide<Vec3, std::uint32_t>;

lodkit::Policy policy_by_screen(const Ends& ends, float hysteresis) {
  std::vector<float> proportions;
  for (const float radii : ends) proportions.push_back(1 / (radii * view_at({}).lens.half_height()));
  const float hide = proportions.back();
  proportions.pop_back();
  return *lodkit::ScreenLod::from_proportions(proportions, {.hysteresis = hysteresis, .hide = hide});
}

CullerSide::CullerSide(const Field& field, std::size_t capacity)
    : culler(field.models), upload(std::max(capacity, field.objects.size())) {
  if (!field.objects.empty()) culler.load(field.objects, 0);
}

void CullerSide::draw(const Shot& shot) {
  upload.clear();
  for (std::size_t pass = 0; pass < shot.planes.size(); ++pass) {
    culler.update(shot.eye, shot.zoom(), shot.planes[pass]);
    for (const SectorCuller::Batch& batch : culler.batches) {
      const auto level = static_cast<lodkit::Level>(batch.asset % SectorCuller::max_levels);
      upload.add(pass, level, {&culler.ids[batch.first], batch.count});
    }
  }
}

}  // namespace bench
