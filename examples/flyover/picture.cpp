#include "flyover/picture.hpp"

#include <algorithm>
#include <utility>

#include "common/plot.hpp"
#include "flyover/map_canvas.hpp"

namespace flyover {
namespace {

using namespace example;

constexpr int plot_height = 240;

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

std::vector<LegendEntry> legend_for(const Outcome& outcome) {
  std::vector<LegendEntry> legend;
  for (const lodkit::WorldLevel level : finest_first) {
    if (outcome.shown_by_level.at(static_cast<std::size_t>(level)) == 0) continue;
    legend.push_back({lodkit::name_of(level), colour_of(level)});
    if (lodkit::coarseness(level) > 0)
      legend.push_back({std::string("replaced by ") + lodkit::name_of(level), dimmed(colour_of(level))});
  }
  legend.push_back({"not shown", colours::faint});
  legend.push_back({outcome.flight ? "camera and its path" : "camera", colours::white});
  return legend;
}

/// Worst first.
Colour colour_of_rank(std::size_t rank) {
  constexpr Colour palette[]{colours::red,   colours::orange, colours::yellow, colours::purple,
                             colours::green, colours::teal,   colours::blue};
  const Colour colour = palette[rank % std::size(palette)];
  return rank < std::size(palette) ? colour : dimmed(colour);
}

void draw_history(Canvas& canvas, glm::vec2 corner, const std::string& title, const std::vector<float>& history,
                  std::optional<double> limit, float unit) {
  const float top = std::max(
      {*std::max_element(history.begin(), history.end()), static_cast<float>(std::min(limit.value_or(0), 1e30)), unit});
  const float step = std::pow(10.0f, std::floor(std::log10(top / unit / 4)));
  const auto at_frame = [&](float frame) {
    return history[std::min(static_cast<std::size_t>(frame), history.size() - 1)] / unit;
  };
  const float frames = 4 * std::ceil(static_cast<float>(history.size()) / 4);  // Each quarter has a label.
  Plot plot{title, {frames, 4 * step * std::ceil(top / unit / 4 / step)}, {{"used", colours::teal, at_frame}}};
  if (limit)
    plot.curves.push_back(
        {"limit", colours::red, [&](float /*frame*/) { return std::min(static_cast<float>(*limit), top) / unit; }});
  draw(canvas, plot, corner, {MapCanvas::side / 2, plot_height});
}

}  // namespace

Canvas draw_picture(const MapSet& map_set, const Settings& settings, const Outcome& outcome,
                    std::span<const glm::vec3> eyes) {
  MapCanvas map(map_set.entities, eyes, legend_for(outcome), outcome.flight ? plot_height : 0);
  const std::vector<std::uint32_t> stand_ins = find_stand_ins(map_set, outcome);
  for (const Entity& entity : map_set.entities) {
    const std::uint32_t stand_in = stand_ins[entity.entity];
    const Colour colour =
        stand_in == MapSet::no_parent ? colours::faint : dimmed(colour_of(map_set.entities[stand_in].level));
    map.dot(entity.position, map.dot_size(), colour);
  }
  for (const Entity& entity : map_set.entities) {
    const float size = map.dot_size() + 1.5f * static_cast<float>(lodkit::coarseness(entity.level));
    if (stand_ins[entity.entity] == entity.entity) map.dot(entity.position, size, colour_of(entity.level));
  }
  for (std::size_t i = 1; i < eyes.size(); ++i) map.line(eyes[i - 1], eyes[i], colours::white);
  map.dot(eyes.back(), 14, colours::background);
  map.dot(eyes.back(), 10, colours::white);
  const float top = map.bottom();
  Canvas canvas = map.finish();
  if (!outcome.flight) return canvas;
  draw_history(canvas, {0, top}, "Thousands of triangles, by frame", outcome.flight->triangle_history,
               settings.triangle_limit, 1000);
  draw_history(canvas, {MapCanvas::side / 2, top}, "MB of meshes, by frame", outcome.flight->megabyte_history,
               settings.megabyte_limit, 1);
  return canvas;
}

Canvas draw_faults(const MapSet& map_set, const Findings& findings) {
  std::vector<LegendEntry> legend;
  std::vector<glm::vec3> marks;
  std::vector<Colour> mark_colours;
  for (std::size_t index = 0; index < findings.faults.size(); ++index) {
    const auto& [fault, map] = findings.faults[index];
    if (index == 0 || fault.kind != findings.faults[index - 1].fault.kind) {
      const std::string text = lodkit::describe(fault.kind);
      legend.push_back({text.substr(0, text.find(", so ")), colour_of_rank(legend.size())});
    }
    // A fault of a whole map is marked at each of its entities.
    const std::span<const Entity> all = map_set.entities_of(*map);
    for (const Entity& entity :
         fault.where.index == lodkit::MapFault::whole_map ? all : all.subspan(fault.where.index, 1)) {
      marks.push_back(entity.position);
      mark_colours.push_back(legend.back().colour);
    }
  }
  legend.push_back({"an entity with no fault", colours::grey});
  MapCanvas map(map_set.entities, marks, legend, 0);
  for (const Entity& entity : map_set.entities) map.dot(entity.position, map.dot_size(), colours::grey);
  for (std::size_t index = marks.size(); index-- > 0;) map.cross(marks[index], mark_colours[index]);
  return map.finish();
}

}  // namespace flyover
