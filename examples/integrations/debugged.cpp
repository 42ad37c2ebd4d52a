// Values to look at in a debugger. It stops at the trap.

#include <lodkit/core/cube.hpp>
#include <lodkit/core/handle.hpp>
#include <lodkit/range.hpp>

int main() {
  [[maybe_unused]] const lodkit::Level level = lodkit::hidden;
  [[maybe_unused]] const lodkit::Handle handle{4, 1};
  [[maybe_unused]] const lodkit::Result<lodkit::Cube> good = lodkit::Cube{1, 2, 3};
  [[maybe_unused]] const auto bad = lodkit::RangeLod::from_switches({100, 50});
  __builtin_trap();
}
