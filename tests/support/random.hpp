#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <span>

namespace testing {

/// Set by the fuzzer. Its bytes, repeated, change the draws, and so the calls of a property test.
inline std::span<const std::uint8_t> fuzz_input;

/// The same numbers from every standard library, which std::uniform_real_distribution does not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double unit() { return static_cast<double>(draw() >> 11) * 0x1p-53; }
  float between(double low, double high) { return static_cast<float>(low + (high - low) * unit()); }
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(draw() % count); }
  bool chance(double share) { return unit() < share; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// In a cube that reaches `reach` each way from the origin.
  template <class V>
  V point(double reach) {
    return V{between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }

 private:
  std::uint64_t draw() {
    const std::uint64_t twist = fuzz_input.empty() ? 0 : fuzz_input[drawn_++ % fuzz_input.size()];
    return engine_() ^ twist * 0x0101010101010101;
  }

  std::size_t drawn_ = 0;
  std::mt19937_64 engine_;
};

}  // namespace testing
