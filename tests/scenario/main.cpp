// Prints a hash for each stage, which every platform must match, and fails if two vector paths differ.
// It needs only the standard library, so that any cross compiler can build it.

#include <cinttypes>
#include <cstdio>

#include "scenario/joined_stages.hpp"

template <class Stage>
std::uint64_t hash_on(lodkit::VectorPath path) {
  testing::Frame frame{.options = {.widest_path = path}, .population = 3001};
  Stage stage(frame);
  testing::Digest digest;
  for (int count = 0; count < 400; ++count) {
    frame.advance();
    stage.play(frame, digest);
  }
  return digest.value();
}

int main() {
  bool paths_agree = true;
  testing::for_each_stage([&]<class Stage>(const char* name, std::type_identity<Stage> /*stage*/) {
    const std::uint64_t hash = hash_on<Stage>(lodkit::VectorPath::scalar);
    std::printf("%s %016" PRIx64 "\n", name, hash);
    for (const auto path : {lodkit::VectorPath::simd128, lodkit::VectorPath::avx2, lodkit::VectorPath::avx512}) {
      if (lodkit::vector_path(path) != path || hash_on<Stage>(path) == hash) continue;
      std::printf("%s differs on %s\n", name, lodkit::name_of(path));
      paths_agree = false;
    }
  });
  return paths_agree ? 0 : 1;
}
