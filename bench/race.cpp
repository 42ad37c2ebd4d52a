#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace bench {
namespace {

template <class... Arguments>
std::string format(const char* pattern, Arguments... arguments) {
  char text[64];
  std::snprintf(text, sizeof text, pattern, arguments...);
  return text;
}

std::string duration(double seconds) {
  if (seconds < 1e-6) return format("%.1f ns", seconds * 1e9);
  return seconds < 1e-2 ? format("%.2f us", seconds * 1e6) : format("%.1f ms", seconds * 1e3);
}

void print_row(const std::string& name, const std::string& ours, const std::string& baseline, const std::string& ratio,
               const std::string& target, const std::string& worst = "") {
  std::printf("| %-56s | %12s | %-34s | %9s | %-15s | %-22s |\n", name.c_str(), ours.c_str(), baseline.c_str(),
              ratio.c_str(), target.c_str(), worst.c_str());
  std::fflush(stdout);
}

}  // namespace

bool workload(const std::string& name, const std::function<void()>& run) {
  const auto run_once = [run](benchmark::State& state) {
    while (state.KeepRunning()) run();
  };
  benchmark::RegisterBenchmark(name.c_str(), run_once)->Iterations(1);
  return true;
}

void require_agreement(bool agree) {
  if (agree) return;
  std::fputs("lodkit_bench: the sides of the next row gave different answers\n", stderr);
  std::exit(1);
}

std::vector<Timing> race(Round round, const std::vector<Side>& sides, const std::function<bool()>& agree) {
  using Clock = std::chrono::steady_clock;
  std::vector<Timing> timings(sides.size());
  std::vector<std::vector<double>> worsts(sides.size());
  const int frames = round.laps * round.frames_a_lap;
  for (int first = 0; first < settings.rounds * frames; first += frames) {
    for (std::size_t side = 0; side < sides.size(); ++side) {
      std::chrono::duration<double> total{}, worst{};
      auto start = Clock::now();
      for (int lap = 0; lap < round.laps; ++lap) {
        sides[side].run(first + lap * round.frames_a_lap, round.frames_a_lap);
        const auto end = Clock::now();
        total += end - start;
        worst = std::max<decltype(worst)>(worst, end - start);
        start = end;
      }
      timings[side].mean = std::min(timings[side].mean, total.count() / frames);
      worsts[side].push_back(worst.count() / round.frames_a_lap);
    }
    require_agreement(agree());
  }
  for (std::size_t side = 0; side < sides.size(); ++side) {
    std::sort(worsts[side].begin(), worsts[side].end());
    timings[side].times_each_frame = round.frames_a_lap == 1 && round.laps > 1;
    timings[side].worst = worsts[side][worsts[side].size() / 2];
  }
  return timings;
}

void report(const std::string& name, double ours, const std::string& baseline_name, double baseline, double target,
            const std::string& worst) {
  const double ratio = baseline / ours;
  print_row(name, duration(ours), duration(baseline) + ", " + baseline_name,
            format(ratio < 100 ? "%.2fx" : "%.0fx", ratio),
            target == no_target ? "" : format("%.4gx%s", target, ratio < target ? " MISSED" : ""), worst);
}

void report(const Row& row, const Timing& ours, const Timing& baseline) {
  const std::string worst = duration(ours.worst) + ", " + format("%.2fx", baseline.worst / ours.worst);
  report(row.name, ours.mean, row.baseline, baseline.mean, row.target, ours.times_each_frame ? worst : "");
}

std::vector<Timing> compare(const Row& row, Round round, const Side& ours, const Side& baseline,
                            const std::function<bool()>& agree) {
  std::vector<Timing> times = race(round, {ours, baseline}, agree);
  report(row, times[0], times[1]);
  return times;
}

void time_alone(const std::string& name, Round round, const Side& ours) {
  print_row(name, duration(race(round, {ours}, [] { return true; })[0].mean), "", "", "");
}

void report_limit(const std::string& name, double value, const std::string& unit, double limit) {
  print_row(name, format("%.3g ", value) + unit, "", "",
            limit == no_target ? "" : format("<= %g%s", limit, value > limit ? " MISSED" : ""));
}

void report_multiple(const std::string& name, double ours, const std::string& baseline_name, double baseline,
                     double limit) {
  const double multiple = ours / baseline;
  print_row(name, duration(ours), duration(baseline) + ", " + baseline_name, format("%.1f times", multiple),
            format("<= %g%s", limit, multiple > limit ? " MISSED" : ""));
}

void report_least(const std::string& name, double value, double least) {
  print_row(name, format("%.3g", value), "", "", format(">= %g%s", least, value < least ? " MISSED" : ""));
}

void print_header() {
  print_row("workload", "ours", "baseline", "ratio", "target", "worst frame");
  print_row("---", "---:", "---", "---:", "---", "---:");
}

}  // namespace bench
