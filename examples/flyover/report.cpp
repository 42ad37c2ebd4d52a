#include "flyover/report.hpp"

#include <iomanip>
#include <locale>
#include <sstream>

#include <lodkit/executor.hpp>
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
  text << scene.entities.size() << " entities from " << scene.name << ", " << outcome.frames
       << (outcome.frames == 1 ? " frame\n" : " frames\n")
       << "Maps carry no meshes, so each entity is assumed to have four, which switch at 1/4, 1/2 and 3/4 of its "
          "distance.\n\nOn the last frame, "
       << outcome.in_range() << " are in range:\n";
  for (lodkit::Level level = 0; level < mesh_triangles.size(); ++level) {
    text << "  level " << int{level} << std::setw(11) << outcome.count(level) << "  of " << mesh_triangles[level]
         << " triangles\n";
  }
  if (outcome.frames > 1) {
    text << "\nEach frame, on the " << lodkit::name_of(lodkit::vector_path()) << " path:\n"
         << "  changes   " << std::setw(10) << outcome.changes << '\n'
         << "  Tracker   " << std::setw(10) << outcome.tracker_seconds * 1e6 << " us\n"
         << "  select_all" << std::setw(10) << outcome.select_all_seconds * 1e6 << " us, for the same levels\n";
  }
  out << text.str();
}

void print_json(std::ostream& out, const Scene& scene, const Outcome& outcome) {
  nlohmann::ordered_json json{{"entities", scene.entities.size()},
                              {"in_range", outcome.in_range()},
                              {"vector_path", lodkit::name_of(lodkit::vector_path())}};
  for (lodkit::Level level = 0; level < mesh_triangles.size(); ++level) {
    json["mesh_levels"].push_back(outcome.count(level));
  }
  out << json.dump(2) << '\n';
}

}  // namespace flyover
