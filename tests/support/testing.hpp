#pragma once

// Include this first: it replaces the assert hook.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace testing {

/// Set while a test expects the hook to trip.
inline std::string* expected_trip = nullptr;

inline void trip(const char* message) {
  if (expected_trip == nullptr) FAIL_CHECK("the assert hook tripped: " << message);
  if (expected_trip != nullptr) *expected_trip = message;
}

}  // namespace testing

#define LODKIT_ASSERT(condition, message) ((condition) ? void() : testing::trip(message))

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <lodkit/core/executor.hpp>
#include <lodkit/core/level.hpp>
#include <lodkit/core/view.hpp>

#include "support/random.hpp"

namespace testing {

// From their bits, since Clang refuses numeric_limits' own under -ffast-math.
inline constexpr float not_a_number = std::bit_cast<float>(0x7fc00000);
inline constexpr float inf = std::bit_cast<float>(0x7f800000);
inline constexpr float huge = std::numeric_limits<float>::max();

/// What the assert hook last said during `action`, if anything.
std::string trip_message(const auto& action) {
  std::string message;
  expected_trip = &message;
  action();
  expected_trip = nullptr;
  return message;
}

bool trips(const auto& action) { return !trip_message(action).empty(); }

std::string refusal(const auto& result) { return result ? "accepted" : result.error().message(); }

inline glm::vec3 at(float distance) { return {distance, 0, 0}; }

inline lodkit::View<glm::vec3> view_from(glm::vec3 eye = {}, double fov = 60) {
  return lodkit::perspective(eye, lodkit::degrees(fov));
}

inline std::vector<lodkit::VectorPath> vector_paths() {
  std::vector<lodkit::VectorPath> paths;
  for (const auto path : {lodkit::VectorPath::scalar, lodkit::VectorPath::simd128, lodkit::VectorPath::avx2,
                          lodkit::VectorPath::avx512}) {
    if (lodkit::vector_path(path) == path) paths.push_back(path);
  }
  return paths;
}

/// The seeds that a property test tries. LODKIT_SEEDS multiplies their number, for longer runs.
inline std::vector<std::uint64_t> seeds(std::size_t usual) {
  if (!fuzz_input.empty()) return {fuzz_input.front() % usual};
  const char* factor = std::getenv("LODKIT_SEEDS");
  std::vector<std::uint64_t> all(factor == nullptr ? usual : usual * std::stoul(factor));
  std::iota(all.begin(), all.end(), std::uint64_t{0});
  return all;
}

/// A count of frames or objects. The fuzzer takes a tenth, and tries many more inputs instead.
template <class Count>
Count shortened(Count usual) {
  return fuzz_input.empty() ? usual : usual / 10;
}

struct Populations {
  std::size_t rare, usual;
};

/// Runs a `Life(seed, offset, population, options)` for each seed, taking the vector paths in turn.
template <class Life>
void live_on_each_path(double offset, Populations populations, int frames) {
  const std::vector<lodkit::VectorPath> paths = vector_paths();
  for (const std::uint64_t seed : seeds(24)) {
    INFO("seed " << seed);
    const std::size_t population = shortened(seed % 4 == 0 ? populations.rare : populations.usual);
    Life(seed, offset, population, {.widest_path = paths[seed % paths.size()]}).live(shortened(frames));
  }
}

/// A path under LODKIT_DATA_DIR. Without that, CTest shows the test as skipped.
inline std::optional<std::string> real_data(const std::string& name) {
  if (const char* folder = std::getenv("LODKIT_DATA_DIR")) return folder + ("/" + name);
  std::puts("lodkit-skipped: LODKIT_DATA_DIR is not set");
  return std::nullopt;
}

}  // namespace testing
