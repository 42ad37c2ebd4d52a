#pragma once

#include "support/testing.hpp"

#include <sstream>

#include <nlohmann/json.hpp>

#include "flyover/app.hpp"
#include "support/folder.hpp"

namespace testing {

struct Run {
  int exit_code;
  std::string out, errors;

  [[nodiscard]] nlohmann::json json() const {
    REQUIRE(errors.find("flyover:") == std::string::npos);
    return nlohmann::json::parse(out);
  }
  [[nodiscard]] bool failed_with(const std::string& words) const {
    UNSCOPED_INFO(errors);
    return exit_code != 0 && out.empty() && errors.find(words) != std::string::npos;
  }
};

inline Run fly(const std::vector<std::string>& arguments) {
  std::vector<const char*> pointers{"flyover"};
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());
  std::ostringstream out, errors;
  const int exit_code = flyover::run(pointers, out, errors);
  return {exit_code, out.str(), errors.str()};
}

}  // namespace testing
