#include "flyover/app.hpp"

#include <CLI/CLI.hpp>
#include <lodkit/core/view.hpp>

#include "flyover/city.hpp"
#include "flyover/flight.hpp"
#include "flyover/picture.hpp"
#include "flyover/report.hpp"
#include "flyover/validation.hpp"
#include "flyover/ymap.hpp"

namespace flyover {
namespace {

struct Options {
  std::vector<std::filesystem::path> paths;
  std::vector<float> eye;
  std::size_t frames = 2000;
  std::string picture;
  std::string priority = "low";
  bool json = false, validate = false;
  Settings settings;
};

const std::vector<std::string> priorities{"required", "high", "medium", "low"};

void declare(CLI::App& app, Options& options) {
  app.add_option("paths", options.paths, ".ymap.xml files, or folders of them; with none, a generated city");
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
  app.add_option_function<std::size_t>(
      "--explain", [&](std::size_t value) { settings.explained = value; },
      "Say why this entity, counted from 0 over all maps, has its level");
  app.add_flag("--validate", options.validate, "List the maps' faults instead of flying");
  app.add_flag("--json", options.json, "Print one object about the last frame and the flight, and nothing else");
}

void fly(const Options& options, std::ostream& out, std::ostream& progress) {
  std::vector<glm::vec3> eyes;
  if (!options.eye.empty()) {
    eyes.emplace_back(options.eye.at(0), options.eye.at(1), options.eye.at(2));
    if (!lodkit::orthographic(eyes[0], 1).is_valid()) throw std::runtime_error("--eye needs three finite numbers");
  }
  const MapSet map_set = options.paths.empty() ? generate_city() : read_maps(options.paths, progress);
  if (options.validate) return print_faults(out, map_set, options.json);
  if (eyes.empty()) eyes = plan_flight(map_set.entities, options.frames);

  const auto cap = std::find(priorities.begin(), priorities.end(), options.priority) - priorities.begin();
  Settings settings = options.settings;
  settings.cap = static_cast<lodkit::Priority>(cap);
  const Outcome outcome = simulate(map_set, eyes, settings);
  const std::string picture = options.picture.empty() && !options.json ? "flyover.png" : options.picture;
  if (!picture.empty()) draw_picture(map_set, settings, outcome, eyes).save_png(picture);
  if (options.json) return print_json(out, map_set, outcome);
  print_summary(out, map_set, outcome);
  out << "\nThe picture is in " << picture << '\n';
}

}  // namespace

int run(std::span<const char* const> arguments, std::ostream& out, std::ostream& errors) {
  CLI::App app("Flies a camera over a city and decides every entity's level of detail.", "flyover");
  Options options;
  declare(app, options);
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    fly(options, out, errors);
    return 0;
  } catch (const CLI::ParseError& fault) {
    return app.exit(fault, out, errors);
  } catch (const std::exception& fault) {
    errors << "flyover: " << fault.what() << '\n';
    return 1;
  }
}

}  // namespace flyover
