#include "flyover/report.hpp"

#include <iomanip>
#include <locale>
#include <sstream>

#include <lodkit/core/executor.hpp>
#include <nlohmann/json.hpp>

namespace flyover {
namespace {

struct Thousands : std::numpunct<char> {
  std::string do_grouping() const override { return "\3"; }
};

}  // namespace

void print_summary(std::ostream& out, const Scene& scene, const Outcome& outcome) {
  std::ostringstream text;
  text.imbue(std::locale(text.getloc(), new Thousands));
  text << std::fixed << std::setprecision(1);
  const auto row = [&](const std::string& name, auto value) -> std::ostream& {
    return text << "  " << std::left << std::setw(11) << name << std::right << std::setw(10) << value;
  };

  text << scene.entities.size() << " entities from " << scene.name << ", " << outcome.frames
       << (outcome.frames == 1 ? " frame\n" : " frames\n") << "\nOn the last frame, " << outcome.in_range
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
  row("triangles", outcome.triangles) << '\n';
  if (outcome.excess > 0) row("excess", outcome.excess) << " past the budget, with every entity at its coarsest\n";
  if (!outcome.explanation.empty()) text << '\n' << outcome.explanation << '\n';
  if (outcome.frames > 1) {
    text << "\nEach frame, on the " << lodkit::name_of(lodkit::vector_path()) << " path:\n";
    row("World", outcome.world_seconds * 1e6) << " us, for " << outcome.cut_changes << " shown or hidden\n";
    row("Tracker", outcome.tracker_seconds * 1e6)
        << " us, for " << outcome.mesh_changes << " changes of mesh, with its Budget\n";
    row("select_all", outcome.select_all_seconds * 1e6) << " us, to test every entity instead\n";
  }
  out << text.str();
}

void print_json(std::ostream& out, const Scene& scene, const Outcome& outcome) {
  auto by_level = nlohmann::ordered_json::object();
  for (const lodkit::WorldLevel level : finest_first) {
    const std::size_t count = outcome.shown_by_level.at(static_cast<std::size_t>(level));
    if (count > 0) by_level[lodkit::name_of(level)] = count;
  }
  nlohmann::ordered_json json{{"entities", scene.entities.size()},
                              {"in_range", outcome.in_range},
                              {"shown", outcome.shown},
                              {"shown_by_level", by_level},
                              {"mesh_levels", outcome.shown_by_mesh},
                              {"triangles", outcome.triangles},
                              {"vector_path", lodkit::name_of(lodkit::vector_path())}};
  if (outcome.excess > 0) json["excess"] = outcome.excess;
  if (!outcome.explanation.empty()) json["explanation"] = outcome.explanation;
  out << json.dump(2) << '\n';
}

}  // namespace flyover
