#include <iostream>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "gltf.hpp"
#include "interactive.hpp"
#include "picture.hpp"

namespace viewer {
namespace {

struct Options {
  std::filesystem::path model;
  std::size_t objects = 40'000;
  std::optional<int> frames;
  std::filesystem::path picture;
  std::pair<int, int> size{1280, 720};
  bool json = false;
  Settings settings;
};

/// Unlike CLI::Range, it refuses NaN.
CLI::Validator between(double least, double most) {
  const auto test = [=](const std::string& text) -> std::string {
    const double value = std::strtod(text.c_str(), nullptr);
    if (value >= least && value <= most) return {};
    return (std::ostringstream() << text << " is not between " << least << " and " << most).str();
  };
  return {test, ""};
}

void declare(CLI::App& app, Options& options) {
  Settings& settings = options.settings;
  app.add_option("model", options.model, "A .gltf or .glb file to scatter; with none, trees, rocks and houses");
  app.add_option("--objects", options.objects, "How many, up to a million")
      ->capture_default_str()
      ->check(between(1, 1e6));
  app.add_option("--budget", settings.triangle_limit, "A limit on triangles, over all passes")->check(between(1, 1e15));
  app.add_option("--memory", settings.megabyte_limit, "A limit on all meshes, in MB")->check(between(0, 1e9));
  app.add_option("--detail", settings.detail, "The quality slider")->capture_default_str()->check(between(0.01, 100));
  app.add_option("--load-delay", settings.load_delay, "Seconds that a load takes")
      ->capture_default_str()
      ->check(between(0, 60));
  app.add_option("--coarser-shadows", settings.coarser_shadows, "How many levels coarser the shadows are")
      ->capture_default_str()
      ->check(between(0, most_coarser_shadows));
  app.add_flag("!--no-occlusion", settings.occludes, "Draw what is behind the hills too");
  app.add_option("--colour-by-level", settings.coloured_share, "The share of the picture, from 0 to 1")
      ->check(between(0, 1));
  app.add_option("--size", options.size, "The width and height, in pixels")->check(between(16, 8192));
  app.add_option("--frames", options.frames, "Play this much of a fixed flight, with no display")
      ->check(between(1, 1e6));
  app.add_option("--picture", options.picture, "Save the flight's last frame as a PNG, once loads have ended");
  app.add_flag("--json", options.json, "Print one object about that frame, and nothing else");
}

void warn_if_over_budget(const Viewer& viewer, std::size_t triangles) {
  if (static_cast<double>(triangles) <= viewer.settings.triangle_limit) return;
  std::cerr << "viewer: the budget of " << viewer.settings.triangle_limit << " cannot be met: this view takes at least "
            << triangles << " triangles\n";
}

void play_flight(const Options& options, glm::ivec2 size, Viewer& viewer) {
  constexpr int samples = 4;
  const PictureTarget target(size, samples);
  Camera camera;
  for (int frame = 0; frame < options.frames.value_or(1); ++frame) {
    camera = flight_at(static_cast<float>(frame) * frame_seconds, size);
    viewer.update(camera);
  }
  viewer.settle(camera);
  const std::size_t triangles = viewer.draw(camera, target.framebuffer());
  warn_if_over_budget(viewer, triangles);
  if (!options.picture.empty()) target.read().save(options.picture);
  const Decision& decision = viewer.decision;
  if (options.json) {
    std::cout << nlohmann::json{{"triangles", triangles},
                                {"missing", decision.missing},
                                {"megabytes", decision.megabytes},
                                {"objects", decision.camera.objects},
                                {"tested_boxes", decision.tested_boxes},
                                {"hidden_boxes", decision.hidden_boxes}}
              << '\n';
  } else {
    std::cout << triangles << " triangles, and " << decision.missing << " objects with no mesh\n";
  }
}

void print_message(const std::string& message) { std::cerr << "viewer: " << message << '\n'; }

void run(const Options& options) {
  const std::optional<Model> model =
      options.model.empty() ? std::nullopt : std::optional(read_gltf(options.model, print_message));
  const bool is_shown = !options.frames && options.picture.empty() && !options.json;
  const glm::ivec2 size(options.size.first, options.size.second);
  const Window window(size, is_shown);
  const Landscape landscape = model ? scatter_model(*model, options.objects) : generate_landscape(options.objects);
  Viewer viewer(landscape, options.settings);
  if (!is_shown) return play_flight(options, size, viewer);

  constexpr double software_budget = 350'000;
  const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  if (renderer.starts_with("llvmpipe") && options.settings.triangle_limit == unlimited)
    viewer.settings.triangle_limit = software_budget;
  // So that the first frame has ground under its trees.
  viewer.settle(flight_at(0, window.size_in_pixels()));
  warn_if_over_budget(viewer, viewer.backdrop_triangles());
  run_interactively(window, viewer);
}

}  // namespace
}  // namespace viewer

int main(int count, char** arguments) {
  CLI::App app("Draws a landscape whose levels of detail lodkit decides.", "viewer");
  viewer::Options options;
  viewer::declare(app, options);
  CLI11_PARSE(app, count, arguments);
  try {
    viewer::run(options);
  } catch (const std::exception& fault) {
    viewer::print_message(fault.what());
    return 1;
  }
}
