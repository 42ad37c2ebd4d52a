// Usage: sized STAGE POPULATION
// Plays one stage at one size, and prints the bytes that it then holds. With no arguments, it lists the stages.
//
// Usage: sized --scene SETUP DISTANT_TOWNS
// Plays a scene with that many towns out of range, and prints its draws. With no more arguments, it lists the setups.

#include <cstdio>
#include <string>

#include "scenario/heap.hpp"
#include "scenario/joined_stages.hpp"
#include "scenario/surrounded_scene.hpp"

namespace {

/// The growth check counts the instructions of this function alone, by its name.
[[gnu::noinline]] std::size_t counted_frames(testing::SurroundedScene& scene) {
  constexpr int frame_count = 120;
  std::size_t draws = 0;
  for (int count = 0; count < frame_count; ++count) draws += scene.play_frame();
  return draws;
}

void play_scene(int argc, char** argv) {
  constexpr int settling_frames = 240;  // Upkeep after the first adds is spread over updates.
  for (const testing::SceneSetup& setup : testing::scene_setups) {
    if (argc < 3) std::puts(setup.name);
    if (argc < 3 || std::string(argv[1]) != setup.name) continue;
    testing::SurroundedScene scene(setup, std::stoul(argv[2]));
    for (int count = 0; count < settling_frames; ++count) scene.play_frame();
    std::printf("%zu\n", counted_frames(scene));
  }
}

void play_stage(int argc, char** argv) {
  testing::for_each_stage([&]<class Stage>(const char* name, std::type_identity<Stage> /*stage*/) {
    if (argc < 3) std::puts(name);
    if (argc < 3 || std::string(argv[1]) != name) return;
    const std::size_t before = testing::heap_in_use();
    testing::Frame frame{.population = std::stoul(argv[2])};
    Stage stage(frame);
    testing::Digest digest;
    testing::Frame camera;  // With draws of its own, so that the eye takes one path at every size.
    for (int count = 0; count < 100; ++count) {
      camera.advance();
      frame.view = camera.view;
      stage.play(frame, digest);
    }
    std::printf("%zu\n", testing::heap_in_use() - before);
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]) == "--scene") {
    play_scene(argc - 1, argv + 1);
  } else {
    play_stage(argc, argv);
  }
}
