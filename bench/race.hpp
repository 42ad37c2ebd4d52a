#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <lodkit/core/executor.hpp>

namespace bench {

struct Settings {
  std::uint64_t seed = 1;
  double scale = 1;  ///< Multiplies the size of every large workload.
  int rounds = 5;
  lodkit::VectorPath widest_path = lodkit::VectorPath::avx512;  ///< For Scene's rows.
};
inline Settings settings;

inline std::size_t scaled(std::size_t size) {
  return std::max<std::size_t>(1, static_cast<std::size_t>(static_cast<double>(size) * settings.scale));
}

/// Adds a workload to the table. Call it at namespace scope.
bool workload(const std::string& name, const std::function<void()>& run);

/// The same for a workload that runs at 1,000 items and at a large size.
inline bool at_two_sizes(const std::string& name, void (*run)(std::size_t), std::size_t large) {
  return workload(name, [=] {
    run(1000);
    run(scaled(large));
  });
}

/// Seconds for one frame. The mean is the best round's, and the worst is the median of the rounds' worsts.
struct Timing {
  double mean = 1e30;
  double worst = 1e30;  ///< Of one lap: a single frame, unless frames are too short for the clock.
  bool times_each_frame = false;
};

/// One competitor. It is called with consecutive frame numbers.
class Side {
 public:
  template <class Frame>
  Side(Frame frame)
      : run_([frame](int first, int count) mutable {
          for (int number = first; number < first + count; ++number) {
            frame(number);
            benchmark::ClobberMemory();
          }
        }) {}

  void run(int first, int count) const { run_(first, count); }

 private:
  std::function<void(int, int)> run_;
};

struct Round {
  int laps = 300;
  int frames_a_lap = 1;  ///< The clock is read once a lap.

  /// Laps long enough for the clock, when a frame handles `items` at about a nanosecond each.
  static Round for_items(std::size_t items, int laps = 200) { return {laps, static_cast<int>(1 + 50'000 / items)}; }
};

/// Stops the program unless the sides gave the same answers.
void require_agreement(bool agree);

/// The sides take turns, a round each. The program stops if they disagree after any round.
std::vector<Timing> race(Round round, const std::vector<Side>& sides, const std::function<bool()>& agree);

inline constexpr double no_target = 0;
/// The target where there is no other: at most a tenth slower than the plainest sound baseline.
inline constexpr double no_slower = 0.9;

struct Row {
  std::string name, baseline;
  double target = no_slower;
};

/// Races two sides, and prints their row.
std::vector<Timing> compare(const Row& row, Round round, const Side& ours, const Side& baseline,
                            const std::function<bool()>& agree);

/// A row for a call that has no plainer way to be done.
void time_alone(const std::string& name, Round round, const Side& ours);

/// Such as "Fader, 1000".
inline std::string sized(const std::string& name, std::size_t count) { return name + ", " + std::to_string(count); }

/// A row whose ratio is `baseline / ours`, and should reach `target`.
void report(const std::string& name, double ours, const std::string& baseline_name, double baseline, double target,
            const std::string& worst = "");

/// The same, with our worst frame and its ratio to the baseline's worst.
void report(const Row& row, const Timing& ours, const Timing& baseline);

/// A row whose value should stay at or under `limit`.
void report_limit(const std::string& name, double value, const std::string& unit, double limit);

/// A row whose time should stay within `limit` times the baseline's.
void report_multiple(const std::string& name, double ours, const std::string& baseline_name, double baseline,
                     double limit);

/// A row whose value should reach `least`.
void report_least(const std::string& name, double value, double least);

void print_header();

}  // namespace bench
