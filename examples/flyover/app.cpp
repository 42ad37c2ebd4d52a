#include "flyover/app.hpp"

#include <CLI/CLI.hpp>
#include <lodkit/core/view.hpp>

#include "flyover/city.hpp"
#include "flyover/flight.hpp"
#include "flyover/map_reader.hpp"
#include "flyover/picture.hpp"
#include "flyover/report.hpp"
#include "flyover/text.hpp"
#include "flyover/validation.hpp"

namespace flyover {
namespace {

struct Options {
  std::vector<std::filesystem::path> paths;
  std::vector<float> eye;
  std::size_t frames = 2000;
  std::string picture;
  std::string priority = "low";
  std::string explained;
  bool json = false;
  bool validate = false;
  bool lists_all = false;
  Settings settings;
};

const std::vector<std::string> priorities{"required", "high", "medium", "low"};

void declare(CLI::App& app, Options& options) {
  app.add_option("paths", options.paths,
                 ".ymap and .ytyp files, binary or XML, or folders of them; with none, a generated city");
  CLI::Option* eye = app.add_option("--eye", options.eye, "Evaluate one frame at X,Y,Z instead of a flight; Z is up");
  eye->delimiter(',')->expected(3)->allow_extra_args(false);
  app.add_option("--frames", options.frames, "Frames in the flight's one lap")
      ->capture_default_str()
      ->check(CLI::Range(1, 1'000'000))
      ->excludes(eye);
  app.add_option("--picture", options.picture, "Where to write the PNG; flyover.png, or none with --json");
  app.add_option("--priority", options.priority, "The least important entities to show")
      ->capture_default_str()
      ->transform(CLI::IsMember(priorities, CLI::ignore_case));
  Settings& settings = options.settings;
  app.add_option_function<double>(
      "--budget", [&](double value) { settings.triangle_limit = value; }, "A limit on triangles");
  app.add_option_function<double>(
      "--memory", [&](double value) { settings.megabyte_limit = value; }, "A limit on meshes in memory, in MB");
  app.add_option("--load-delay", settings.load_delay, "Frames that each mesh takes to load")
      ->check(CLI::Range(0, 1'000'000));
  app.add_option("--explain", options.explained,
                 "Say why an entity has its level: MAP:INDEX, or a number over all maps");
  CLI::Option* validating = app.add_flag("--validate", options.validate, "List the maps' faults instead of flying");
  app.add_flag("--all", options.lists_all, "List every fault, and not only the first few of each kind")
      ->needs(validating);
  app.add_flag("--json", options.json, "Print one object about the last frame and the flight, and nothing else");
}

std::string picture_path(const Options& options) {
  return options.picture.empty() && !options.json ? "flyover.png" : options.picture;
}

/// These return the exit status.
int check_maps(const Options& options, const MapSet& map_set, std::ostream& out) {
  constexpr int found_faults = 2;
  const Findings findings = validate(map_set);
  const std::string picture = picture_path(options);
  if (!picture.empty()) draw_faults(map_set, findings).save_png(picture);
  if (options.json) {
    print_findings_as_json(out, map_set, findings);
  } else {
    print_findings(out, map_set, findings, options.lists_all);
    out << "\nThe picture is in " << picture << '\n';
  }
  return findings.faults.empty() ? 0 : found_faults;
}

int fly(const Options& options, std::ostream& out, std::ostream& progress) {
  std::vector<glm::vec3> eyes;
  if (!options.eye.empty()) {
    eyes.emplace_back(options.eye.at(0), options.eye.at(1), options.eye.at(2));
    if (!lodkit::orthographic(eyes[0], 1).is_valid()) throw std::runtime_error("--eye needs three finite numbers");
  }
  const MapSet map_set = options.paths.empty() ? generate_city() : read_maps(options.paths, progress);
  if (options.validate) return check_maps(options, map_set, out);
  for (const std::string& note : map_set.notes) progress << printable(note) << '\n';
  if (eyes.empty()) eyes = plan_flight(map_set.entities, options.frames);

  const auto cap = std::find(priorities.begin(), priorities.end(), options.priority) - priorities.begin();
  Settings settings = options.settings;
  settings.cap = static_cast<lodkit::Priority>(cap);
  if (!options.explained.empty()) settings.explained = map_set.find(options.explained);
  const Outcome outcome = simulate(map_set, eyes, settings);
  const std::string picture = picture_path(options);
  if (!picture.empty()) draw_picture(map_set, settings, outcome, eyes).save_png(picture);
  if (options.json) {
    print_json(out, map_set, outcome);
  } else {
    print_summary(out, map_set, outcome);
    out << "\nThe picture is in " << picture << '\n';
  }
  return 0;
}

}  // namespace

int run(std::span<const char* const> arguments, std::ostream& out, std::ostream& errors) {
  CLI::App app("Flies a camera over a city and decides every entity's level of detail.", "flyover");
  Options options;
  declare(app, options);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    return fly(options, out, errors);
  } catch (const CLI::ParseError& fault) {
    return app.exit(fault, out, errors);
  } catch (const std::exception& fault) {
    errors << "flyover: " << printable(fault.what()) << '\n';
    return 1;
  }
}

}  // namespace flyover
