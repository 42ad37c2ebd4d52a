#include "landscape.hpp"

#include <set>
#include <span>

#include <glm/gtc/quaternion.hpp>

#include "noise.hpp"
#include "shapes.hpp"
#include "simplify.hpp"
#include "terrain.hpp"

namespace viewer {
namespace {

constexpr float area_an_object = 150;  // In square metres.

/// Models that stand side by side in the list.
struct Kind {
  std::uint32_t first;
  std::uint32_t count;
};

Model plain_model(std::string name, const Mesh& finest) { return simplified(std::move(name), finest); }

/// With fewer triangles, simplifying takes the roof.
Model house_model(std::string name, const Mesh& finest) {
  constexpr std::size_t fewest_triangles = 36;
  return simplified(std::move(name), finest, fewest_triangles);
}

/// A trunk is thin, so simplifying takes it early, and the crown would float. The coarsest level goes without:
/// thousands of specks use it, and their trunks would take much of a small budget.
Model tree_model(std::string name, const Mesh& finest) {
  constexpr std::size_t fewest_with_trunk = 200;
  Model model = simplified(std::move(name), finest);
  for (Mesh& level : std::span(model.levels).first(model.levels.size() - 1)) {
    if (level.triangles() < fewest_with_trunk) add_plain_trunk(level);
  }
  fit_bound(model);
  return model;
}

Kind add_kind(Landscape& landscape, const std::string& name, Mesh (*make)(std::uint32_t), std::uint32_t count,
              Model (*make_levels)(std::string, const Mesh&) = plain_model) {
  const auto first = static_cast<std::uint32_t>(landscape.models.size());
  for (std::uint32_t seed = 0; seed < count; ++seed)
    landscape.models.push_back(make_levels(name + " " + std::to_string(seed + 1), make(seed)));
  return {first, count};
}

/// Offers dry places, each as an object of model 0, until `place(Object&)` has accepted enough.
void scatter(Landscape& landscape, std::size_t count, Dice& dice, const auto& place) {
  constexpr float least_reach = 400;
  const float reach = std::max(std::sqrt(area_an_object * static_cast<float>(count)) / 2, least_reach);
  while (landscape.objects.size() < count) {
    const glm::vec3 at = dice.point(reach);
    const float height = ground_height({at.x, at.z});
    Object object{{at.x, height, at.z},
                  dice.between(0.7f, 1.25f),
                  dice.between(0, glm::two_pi<float>()),
                  dice.between(0.8f, 1.2f),
                  0};
    if (height > water_level + 1.5f && place(object)) landscape.objects.push_back(object);
  }
}

}  // namespace

Sphere Landscape::bound_of(std::uint32_t object) const {
  const Object& placed = objects[object];
  const Model& model = models[placed.model];
  return {placed.position + placed.scale * (glm::angleAxis(placed.yaw, glm::vec3(0, 1, 0)) * model.center),
          placed.scale * model.radius};
}

Landscape generate_landscape(std::size_t count) {
  Landscape landscape;
  const Kind conifers = add_kind(landscape, "conifer", conifer, 10, tree_model);
  const Kind broadleaves = add_kind(landscape, "broadleaf", broadleaf, 12, tree_model);
  const Kind rocks = add_kind(landscape, "rock", rock, 6);
  const Kind houses = add_kind(landscape, "house", house, 8, house_model);
  Dice dice(1);
  std::set<std::pair<float, float>> taken_plots;
  scatter(landscape, count, dice, [&](Object& object) {
    const auto be = [&](Kind kind) {
      object.model = kind.first + dice.below(kind.count);
      return true;
    };
    const glm::vec2 at(object.position.x, object.position.z);
    const float woods = woodland(at);
    const float roll = dice.between(0, 1);
    if (roll < 0.025f) return be(rocks);
    if (roll < 0.04f + woods) {
      const float hardiness = object.position.y / 45 + 1.2f * glm::simplex(at / 300.0f) + dice.between(-0.4f, 0.4f);
      return be(hardiness > 0.5f ? conifers : broadleaves);
    }
    const bool is_village = woods == 0 && object.position.y < 60 && glm::simplex(at / 500.0f + 5.0f) > 0.1f;
    constexpr float plot = 26;
    const glm::vec2 middle = glm::round(at / plot) * plot;
    if (!is_village || roll > 0.25f || glm::distance(at, middle) > plot / 5) return false;
    object.scale = 1;
    return taken_plots.emplace(middle.x, middle.y).second && be(houses);
  });
  return landscape;
}

Landscape scatter_model(Model model, std::size_t count) {
  constexpr float radius = 5;
  // About its own middle, wherever the file put it.
  float lowest = 0;
  for (Mesh& mesh : model.levels) {
    for (Vertex& vertex : mesh.vertices) {
      vertex.position = (vertex.position - model.center) / model.radius * radius;
      lowest = std::min(lowest, vertex.position.y);
    }
  }
  for (float& error : model.errors) error = error / model.radius * radius;
  fit_bound(model);

  Landscape landscape;
  landscape.models.push_back(std::move(model));
  Dice dice(1);
  scatter(landscape, count, dice, [&](Object& object) {
    object.position.y -= lowest * object.scale;
    return true;
  });
  return landscape;
}

}  // namespace viewer
