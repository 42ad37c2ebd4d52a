#include "scene/game.hpp"
#include "scene/sides.hpp"
#include "two_threads.hpp"

// Scene in an open-world game, and the memory that it holds there.

namespace bench {
namespace {

/// Long enough to replace every sector once.
constexpr int last_frame = Game::sectors_held * Game::frames_a_sector;
constexpr std::size_t sectors_held = Game::sectors_held;

/// What the game hands to a side. The movers have the lowest ids, and each sector's follow the one's before.
struct Script {
  Game game{settings.seed, scaled(3000)};
  std::vector<std::vector<Placed>> sectors;
  Shot shot = Game::shot(0);
  std::vector<Placed> movers = game.movers(0);

  Script() {
    for (int number = 0; number <= Game::sectors_held + last_frame / Game::frames_a_sector; ++number)
      sectors.push_back(game.sector(number));
  }

  void go_to(int frame) {
    shot = Game::shot(frame);
    movers = game.movers(frame);
  }

  [[nodiscard]] std::uint32_t first_id(std::size_t sector) const {
    return static_cast<std::uint32_t>(movers.size() + sector * sectors[0].size());
  }

  [[nodiscard]] std::size_t objects_held() const { return first_id(sectors_held); }

  /// The sector that takes the place of the oldest on this frame, if any does.
  static std::optional<std::size_t> arrival_on(int frame) {
    if (frame == 0 || frame % Game::frames_a_sector != 0) return std::nullopt;
    return sectors_held - 1 + static_cast<std::size_t>(frame / Game::frames_a_sector);
  }
};

/// Returns the bytes that the scene holds for each object at the end.
double play_scene(Replay& replay, Script& script, SceneSetup setup, const lodkit::Executor& executor = {}) {
  script.go_to(0);
  setup.capacity = script.objects_held();
  SceneSide side({script.game.models, script.movers}, setup);
  side.run.executor = executor;

  std::vector<std::vector<lodkit::SceneHandle>> held(sectors_held);
  const auto replace_oldest = [&](std::size_t sector) {
    std::vector<lodkit::SceneHandle>& handles = held[sector % sectors_held];
    for (const lodkit::SceneHandle handle : handles) side.scene.remove(handle);
    handles.clear();
    std::uint32_t id = script.first_id(sector);
    for (const Placed& prop : script.sectors[sector]) handles.push_back(side.add(id++, prop));
  };
  for (std::size_t sector = 0; sector < sectors_held; ++sector) replace_oldest(sector);
  if (setup.is_streamed) side.settle(script.shot);

  const auto run = [&](int frame) {
    if (const auto sector = Script::arrival_on(frame)) replace_oldest(*sector);
    side.scene.move(side.handles, script.movers, &Placed::at);
    side.draw(script.shot);
  };
  replay.play({run, [&] { return side.upload.drawn(); }, [&](int frame) { script.go_to(frame); }});
  return static_cast<double>(side.scene.counters().bytes) / static_cast<double>(side.scene.size());
}

void play_culler(Replay& replay, Script& script) {
  CullerSide side({script.game.models, {}}, script.objects_held());
  const auto load = [&](std::size_t sector) { side.culler.load(script.sectors[sector], script.first_id(sector)); };
  for (std::size_t sector = 0; sector < sectors_held; ++sector) load(sector);

  const auto run = [&](int frame) {
    if (const auto sector = Script::arrival_on(frame)) {
      side.culler.unload_oldest();
      load(*sector);
    }
    side.culler.set_movers(script.movers, 0);
    side.draw(script.shot);
  };
  replay.play({run, [&] { return side.upload.drawn(); }, [&](int frame) { script.go_to(frame); }});
}

/// Prints a row for the mean frame and one for the worst. Returns what `play_scene` does.
double against_culler(const Row& row, double worst_target, const SceneSetup& setup, Tolerance tolerance) {
  Script script;
  Replay ours(last_frame), theirs(last_frame);
  double bytes_an_object = 0;
  for (int play = 0; play < play_count(); ++play) {
    bytes_an_object = play_scene(ours, script, setup);
    play_culler(theirs, script);
  }
  require_agreement(ours.agrees_with(theirs, tolerance));
  report(row, ours.timing(), theirs.timing());
  report(row.name + ", worst frame", ours.timing().worst, row.baseline, theirs.timing().worst, worst_target);
  return bytes_an_object;
}

void plain() {
  const double bytes = against_culler({"Scene, game", culler_name, 1.75}, 1.25, {}, {});
  report_limit("Scene, an object in the game", bytes, "B", 100);
}

SceneSetup limits_and_fades() {
  const lodkit::SceneOptions options{
      .cost_limit = 1.8e6 * settings.scale, .memory_limit = 25'000'000, .fade_seconds = 0.25f, .max_in_flight = 64};
  return {.options = options, .is_streamed = true};
}

void with_limits() {
  // The limits lower levels, an object is missing until its model has a mesh, and fades lag behind a zoom.
  const Tolerance tolerance{.share = 0.15, .compares_levels = false};
  const double bytes = against_culler({"Scene, game with limits and fades", culler_name + " with neither", 0.8}, 0.6,
                                      limits_and_fades(), tolerance);
  report_limit("Scene, an object in the game with limits and fades", bytes, "B", no_target);
}

void against_same_shadows(const std::string& name, const SceneSetup& setup, double differing_share) {
  constexpr double most_time = 1.1;
  SceneSetup coarser = setup;
  coarser.coarser_shadows = 1;
  Script script;
  Replay ours(last_frame), theirs(last_frame);
  for (int play = 0; play < play_count(); ++play) {
    play_scene(ours, script, coarser);
    play_scene(theirs, script, setup);
  }
  require_agreement(ours.agrees_with(theirs, {.share = differing_share, .compares_levels = false}));
  report_multiple(name, ours.timing().mean, "shadows at the camera's level", theirs.timing().mean, most_time);
}

void coarser_shadows() {
  // Under limits the two load other meshes, and cut other fades short.
  constexpr double share_under_limits = 0.1;
  against_same_shadows("Scene, game with coarser shadows", {}, 0);
  against_same_shadows("Scene, game with limits, fades and coarser shadows", limits_and_fades(), share_under_limits);
}

void two_threads() {
  Script script;
  TwoThreads threads;
  Replay one(last_frame), two(last_frame);
  for (int play = 0; play < play_count(); ++play) {
    play_scene(two, script, {}, threads);
    play_scene(one, script, {});
  }
  require_agreement(two.agrees_with(one, {}));
  report({"Scene, game, two threads", "one thread", 1}, two.timing(), one.timing());
}

/// The game's movers with a model each, less the same with one model between them.
void model_memory() {
  constexpr int lit_frame = 199;
  const Ends six_levels{15, 30, 60, 120, 240, 480};
  const std::vector<Placed> movers = Game(settings.seed).movers(lit_frame);
  const auto bytes_with = [&](std::size_t model_count) {
    Field field{std::vector(model_count, six_levels), movers};
    // No two policies are the same, so none can be shared.
    for (std::size_t model = 0; model < model_count; ++model)
      field.models[model].back() += 0.01f * static_cast<float>(model);
    for (std::size_t id = 0; id < movers.size(); ++id)
      field.objects[id].model = static_cast<std::uint32_t>(id % model_count);
    SceneSide side(field, {.options = {.max_in_flight = 64}, .is_streamed = true});
    side.settle(Game::shot(lit_frame));
    return static_cast<double>(side.scene.counters().bytes);
  };
  const double bytes = (bytes_with(movers.size()) - bytes_with(1)) / static_cast<double>(movers.size() - 1);
  report_limit("Scene, a model with 11 passes", bytes / 1000, "KB", 1);
}

const bool registered = workload("scene/game", plain) && workload("scene/game_limits", with_limits) &&
                        workload("scene/coarser_shadows", coarser_shadows) &&
                        workload("scene/threads/game", two_threads) && workload("scene/model_memory", model_memory);

}  // namespace
}  // namespace bench
