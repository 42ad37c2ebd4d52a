#include "flyover/picture.hpp"

#include <algorithm>
#include <utility>

#include <glm/common.hpp>

#include "common/plot.hpp"
#include "flyover/flight.hpp"

namespace flyover {
namespace {

using namespace example;

constexpr int side = 840, legend_height = 44, plot_height = 240;

Colour colour_of(lodkit::WorldLevel level) {
  constexpr Colour by_stored_value[]{colours::yellow, colours::orange, colours::red, colours::purple,
                                     colours::blue,   colours::green,  colours::teal};
  return by_stored_value[static_cast<std::size_t>(level)];
}

Colour dimmed(Colour colour) {
  const auto dim = [](std::uint8_t channel) { return static_cast<std::uint8_t>(channel * 3 / 5); };
  return {dim(colour.red), dim(colour.green), dim(colour.blue)};
}

/// For each entity, the ancestor that is shown in its place, itself if it is shown, or `no_parent`.
std::vector<std::uint32_t> find_stand_ins(const MapSet& map_set, const Outcome& outcome) {
  std::vector<std::uint32_t> above = map_set.parents();
  for (std::uint32_t i = 0; i < above.size(); ++i) {
    if (outcome.is_shown[i]) above[i] = i;
  }
  // Each pass halves the distance to the top.
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::uint32_t& next : above) {
      if (next == MapSet::no_parent || above[next] == next) continue;
      next = above[next];
      moved = true;
    }
  }
  return above;
}

/// Maps the world to pixels, with north up. It fits the flight and all but the outermost entities.
class Frame {
 public:
  Frame(std::span<const Entity> entities, std::span<const glm::vec3> eyes) {
    glm::dvec2 low = quantile(entities, 0.02), high = quantile(entities, 0.98);
    for (const glm::dvec2 eye : eyes) {
      low = glm::min(low, eye);
      high = glm::max(high, eye);
    }
    middle_ = (low + high) / 2.0;
    scale_ = side / (1.08 * std::max({high.x - low.x, high.y - low.y, 100.0}));
  }

  glm::vec2 operator()(glm::dvec2 position) const {
    return (position - middle_) * glm::dvec2(scale_, -scale_) + side / 2.0;
  }

 private:
  glm::dvec2 middle_{};
  double scale_ = 1;
};

void draw_legend(Canvas& canvas, const Outcome& outcome) {
  canvas.fill({0, side}, {side, legend_height + plot_height}, colours::background);
  glm::vec2 at{20, side + legend_height / 2};
  const auto entry = [&](const std::string& name, Colour colour) {
    canvas.dot(at, 14, colour);
    canvas.text(at + glm::vec2(14, -7), name, colours::white);
    at.x += 34 + 12 * static_cast<float>(name.size());
  };
  for (const lodkit::WorldLevel level : finest_first) {
    if (outcome.shown_by_level.at(static_cast<std::size_t>(level)) > 0) entry(lodkit::name_of(level), colour_of(level));
  }
  entry("camera", colours::white);
}

void draw_history(Canvas& canvas, float left, const std::string& title, const std::vector<float>& history,
                  std::optional<double> limit, float unit) {
  const float top = std::max(
      {*std::max_element(history.begin(), history.end()), static_cast<float>(std::min(limit.value_or(0), 1e30)), unit});
  const float step = std::pow(10.0f, std::floor(std::log10(top / unit / 4)));
  const auto at_frame = [&](float frame) {
    return history[std::min(static_cast<std::size_t>(frame), history.size() - 1)] / unit;
  };
  Plot plot{
      title, {history.size() + 1, 4 * step * std::ceil(top / unit / 4 / step)}, {{"used", colours::teal, at_frame}}};
  if (limit)
    plot.curves.push_back(
        {"limit", colours::red, [&](float /*frame*/) { return std::min(static_cast<float>(*limit), top) / unit; }});
  draw(canvas, plot, {left, side + legend_height}, {side / 2, plot_height});
}

}  // namespace

Canvas draw_picture(const MapSet& map_set, const Settings& settings, const Outcome& outcome,
                    std::span<const glm::vec3> eyes) {
  Canvas canvas(side, side + legend_height + (outcome.flight ? plot_height : 0));
  const Frame to_pixel(map_set.entities, eyes);
  const float dot_size = map_set.entities.size() > 100'000 ? 1 : 2;
  const std::vector<std::uint32_t> stand_ins = find_stand_ins(map_set, outcome);
  for (const Entity& entity : map_set.entities) {
    const std::uint32_t stand_in = stand_ins[entity.entity];
    const Colour colour =
        stand_in == MapSet::no_parent ? colours::faint : dimmed(colour_of(map_set.entities[stand_in].level));
    canvas.dot(to_pixel(entity.position), dot_size, colour);
  }
  for (const Entity& entity : map_set.entities) {
    const float size = dot_size + 1.5f * static_cast<float>(lodkit::coarseness(entity.level));
    if (stand_ins[entity.entity] == entity.entity) canvas.dot(to_pixel(entity.position), size, colour_of(entity.level));
  }
  for (std::size_t i = 1; i < eyes.size(); ++i) canvas.line(to_pixel(eyes[i - 1]), to_pixel(eyes[i]), colours::white);
  canvas.dot(to_pixel(eyes.back()), 14, colours::background);
  canvas.dot(to_pixel(eyes.back()), 10, colours::white);
  draw_legend(canvas, outcome);
  if (!outcome.flight) return canvas;
  draw_history(canvas, 0, "Triangles drawn, in thousands", outcome.flight->triangle_history, settings.triangle_limit,
               1000);
  draw_history(canvas, side / 2.0f, "Memory, in MB", outcome.flight->megabyte_history, settings.megabyte_limit, 1);
  return canvas;
}

}  // namespace flyover
