#include <CLI/CLI.hpp>

#include "race.hpp"

namespace {

/// Workloads print their own rows, since each row sets two timings side by side.
struct Silent : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    bench::print_header();
    return true;
  }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

}  // namespace

int main(int argc, char** argv) {
  int name_only = 1;
  benchmark::Initialize(&name_only, argv);
  std::string filter = ".";
  CLI::App app("Times lodkit beside its baselines, a frame at a time.");
  app.add_option("filter", filter, "A regular expression for the workloads to run");
  app.add_option("--seed", bench::settings.seed)->capture_default_str();
  app.add_option("--scale", bench::settings.scale, "Multiplies the large sizes")->check(CLI::Range(0.001, 100.0));
  app.add_option("--rounds", bench::settings.rounds)->capture_default_str()->check(CLI::Range(1, 1000));
  CLI11_PARSE(app, argc, argv);

  Silent reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter, filter) > 0 ? 0 : 1;
}
