#include <iostream>
#include <map>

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

const std::map<std::string, lodkit::VectorPath> paths{{"scalar", lodkit::VectorPath::scalar},
                                                      {"simd128", lodkit::VectorPath::simd128},
                                                      {"avx2", lodkit::VectorPath::avx2},
                                                      {"avx512", lodkit::VectorPath::avx512}};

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
  std::string path;
  app.add_option("--path", path, "The vector path of Scene's rows, in place of the widest")
      ->check(CLI::IsMember(paths));
  CLI11_PARSE(app, argc, argv);

  if (!path.empty()) {
    bench::settings.widest_path = paths.at(path);
    if (lodkit::vector_path(paths.at(path)) != paths.at(path)) {
      std::cerr << "lodkit_bench: this processor or build has no " << path << " path\n";
      return 1;
    }
  }

  Silent reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter, filter) > 0 ? 0 : 1;
}
