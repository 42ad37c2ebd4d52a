// Runs one of the property tests tagged [model], each of which drives a stateful class against its plain model.
// The first byte picks the test, and the rest steer its random calls. It starts by printing the number of tests.

#define CATCH_CONFIG_RUNNER
#include <cstdio>
#include <cstdlib>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace {

std::vector<std::string> model_tests(Catch::Session& session) {
  std::vector<std::string> specs;
  for (const auto& test : Catch::getAllTestCasesSorted(session.config())) {
    const auto& info = test.getTestCaseInfo();
    if (info.tagsAsString().find("[model]") == std::string::npos) continue;
    specs.emplace_back();
    for (const char letter : info.name) {
      if (letter == ',') specs.back() += '\\';  // Or it would split the name.
      specs.back() += letter;
    }
  }
  std::printf("%zu\n", specs.size());
  return specs;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Catch::Session session;
  static const std::vector<std::string> tests = model_tests(session);
  if (size < 2) return 0;
  testing::fuzz_input = {data + 1, size - 1};
  Catch::ConfigData config;
  config.testsOrTags = {tests[data[0] % tests.size()]};
  config.warnings = static_cast<Catch::WarnAbout::What>(2);  // Fail if no test matches. Its name varies.
  session.useConfigData(config);
  if (session.run() != 0) std::abort();
  return 0;
}
