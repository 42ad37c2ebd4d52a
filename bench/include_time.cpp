#include <cstdlib>

#include "race.hpp"

namespace bench {
namespace {

const bool registered = workload("include", [] {
  bool compiled = true;
  const auto compile = [&](const std::string& includes) {
    return [&compiled, includes](int /*frame*/) {
      const std::string command = "\"" COMPILER "\" -std=c++20 -O2 -I\"" INCLUDE_DIR "\" -include vector " + includes +
                                  " -x c++ -c /dev/null -o /dev/null";
      compiled = compiled && std::system(command.c_str()) == 0;
    };
  };
  const auto times = race({.laps = 1},
                          {compile(""), compile("-include lodkit/range.hpp -include lodkit/batch.hpp"),
                           compile("-include lodkit/lodkit.hpp"), compile("-include lodkit/scene.hpp")},
                          [&] { return compiled; });
  report_limit("including range.hpp and batch.hpp", times[1].mean - times[0].mean, "s", 0.3);
  report_limit("including lodkit.hpp", times[2].mean - times[0].mean, "s", 1.5);
  report_limit("including scene.hpp", times[3].mean - times[0].mean, "s", 0.7);
});

}  // namespace
}  // namespace bench
