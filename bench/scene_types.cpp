#include "scene/sides.hpp"

// Scene with wider vectors and entities. Each is another instance of the template, so they have a file to themselves.

namespace bench {
namespace {

template <class V, class Entity>
void fly_over(const std::string& name) {
  const Field field = million_props(open_side);
  BasicSceneSide<V, Entity> ours(field);
  CullerSide theirs(field);
  compare_films({"Scene, " + name, culler_name}, ours, theirs, film(open_side, fly, 1));
}

void doubles() { fly_over<glm::dvec3, std::uint32_t>("doubles, where the baseline has floats"); }
void wide_entities() { fly_over<Vec3, std::uint64_t>("64-bit entities, where the baseline has 32"); }

const bool registered = workload("scene/untuned/doubles", doubles) && workload("scene/untuned/entities", wide_entities);

}  // namespace
}  // namespace bench
