// A million frames of churn for each stage. The heap must be no larger at the end than it was a fifth of the way in,
// give or take the lists that meet a new longest frame.

#include <cstdio>

#include "scenario/heap.hpp"
#include "scenario/joined_stages.hpp"

int main() {
  constexpr int frames = 1'000'000;
  constexpr std::size_t slack = 16'384;  // Bytes. A leak of one byte a frame would be fifty times this.
  bool flat = true;
  testing::for_each_stage([&]<class Stage>(const char* name, std::type_identity<Stage> /*stage*/) {
    testing::Frame frame{.population = 64};
    Stage stage(frame);
    testing::Digest digest;
    std::size_t warm = 0;
    for (int count = 0; count < frames; ++count) {
      if (count == frames / 5) warm = testing::heap_in_use();
      frame.advance();
      stage.play(frame, digest);
    }
    const std::size_t end = testing::heap_in_use();
    std::printf("%-10s %7zu bytes warm, %7zu at the end\n", name, warm, end);
    flat = flat && end <= warm + slack;
  });
  return flat ? 0 : 1;
}
