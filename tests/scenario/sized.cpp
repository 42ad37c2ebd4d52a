// Usage: sized STAGE POPULATION
// Plays one stage at one size, and prints the bytes that it then holds. With no arguments, it lists the stages.

#include <cstdio>
#include <string>

#include "scenario/heap.hpp"
#include "scenario/joined_stages.hpp"

int main(int argc, char** argv) {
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
