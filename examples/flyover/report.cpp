#include "flyover/report.hpp"

#include <iomanip>
#include <locale>
#include <numeric>
#include <sstream>

#include <lodkit/core/executor.hpp>
#include <nlohmann/json.hpp>

namespace flyover {
namespace {

struct Thousands : std::numpunct<char> {
  std::string do_grouping() const override { return "\3"; }
};

constexpr double microseconds_a_second = 1e6;

void print_flight(std::ostream& text, const FlightRecord& flight) {
  const auto row = [&](const char* name, const FrameTimes& times, const char* work) {
    text << "  " << std::left << std::setw(11) << name << std::right << std::setw(10)
         << times.mean * microseconds_a_second << " us mean," << std::setw(10) << times.worst * microseconds_a_second
         << " us worst: " << work << '\n';
  };
  text << "\nIn flight the camera sees " << flight.mean_instances << " instances in " << flight.mean_draws
       << " draws. The whole frame, on the " << lodkit::name_of(lodkit::vector_path()) << " path:\n";
  row("Scene", flight.scene, "fed by a World, with its batches read out");
  row("plain pass", flight.plain, "walk, cull, select and batch from scratch");
  if (!flight.differing_frames) {
    text << "Their draws are not compared: the plain pass keeps to no limit and loads nothing.\n";
  } else if (*flight.differing_frames == 0) {
    text << "Their draws are the same on every frame.\n";
  } else {
    text << "Frames on which their draws differ: " << *flight.differing_frames << '\n';
  }
}

nlohmann::ordered_json json_of(const FrameTimes& times) {
  return {{"mean", times.mean * microseconds_a_second}, {"worst", times.worst * microseconds_a_second}};
}

nlohmann::ordered_json json_of(const FlightRecord& flight) {
  nlohmann::ordered_json json{{"instances", flight.mean_instances},
                              {"draws", flight.mean_draws},
                              {"scene_us", json_of(flight.scene)},
                              {"plain_us", json_of(flight.plain)}};
  if (flight.differing_frames) json["differing_frames"] = *flight.differing_frames;
  return json;
}

}  // namespace

void print_summary(std::ostream& out, const MapSet& map_set, const Outcome& outcome) {
  std::ostringstream text;
  text.imbue(std::locale(text.getloc(), new Thousands));
  text << std::fixed << std::setprecision(1);
  const auto row = [&](const std::string& name, auto value) -> std::ostream& {
    return text << "  " << std::left << std::setw(11) << name << std::right << std::setw(10) << value;
  };

  text << map_set.entities.size() << " entities from " << map_set.name << ", " << outcome.frames
       << (outcome.frames == 1 ? " frame\n" : " frames\n") << "\nAll round the last eye, " << outcome.in_range
       << " are within their own distance, and the hierarchy shows " << outcome.shown << ":\n";
  for (const lodkit::WorldLevel level : finest_first) {
    const std::size_t count = outcome.shown_by_level.at(static_cast<std::size_t>(level));
    if (count > 0) row(lodkit::name_of(level), count) << '\n';
  }
  text
      << "\nMaps carry no meshes, so each is assumed to have four, which switch at 1/4, 1/2 and 3/4 of its distance:\n";
  for (std::size_t mesh = 0; mesh < mesh_triangles.size(); ++mesh) {
    row("mesh " + std::to_string(mesh), outcome.shown_by_mesh[mesh])
        << " of " << mesh_triangles[mesh] << " triangles\n";
  }
  const std::size_t drawn = std::reduce(outcome.shown_by_mesh.begin(), outcome.shown_by_mesh.end());
  if (drawn < outcome.shown) row("no mesh", outcome.shown - drawn) << " with none loaded\n";
  row("triangles", outcome.triangles) << '\n';
  if (outcome.excess > 0) row("excess", outcome.excess) << " past the budget, with every entity at its coarsest\n";
  if (!outcome.explanation.empty()) text << '\n' << outcome.explanation << '\n';
  if (outcome.flight) print_flight(text, *outcome.flight);
  out << text.str();
}

void print_json(std::ostream& out, const MapSet& map_set, const Outcome& outcome) {
  auto by_level = nlohmann::ordered_json::object();
  for (const lodkit::WorldLevel level : finest_first) {
    const std::size_t count = outcome.shown_by_level.at(static_cast<std::size_t>(level));
    if (count > 0) by_level[lodkit::name_of(level)] = count;
  }
  nlohmann::ordered_json json{{"entities", map_set.entities.size()},
                              {"in_range", outcome.in_range},
                              {"shown", outcome.shown},
                              {"shown_by_level", by_level},
                              {"mesh_levels", outcome.shown_by_mesh},
                              {"triangles", outcome.triangles},
                              {"vector_path", lodkit::name_of(lodkit::vector_path())}};
  if (outcome.excess > 0) json["excess"] = outcome.excess;
  if (!outcome.explanation.empty()) json["explanation"] = outcome.explanation;
  if (outcome.flight) json["flight"] = json_of(*outcome.flight);
  out << json.dump(2) << '\n';
}

}  // namespace flyover
