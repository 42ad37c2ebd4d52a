#pragma once

#include <sstream>
#include <string>

namespace example {

/// A number for a label or a report, with at most six significant digits.
inline std::string figure(double value) {
  std::ostringstream text;
  text << value + 0.0;  // Not -0.
  return text.str();
}

}  // namespace example
