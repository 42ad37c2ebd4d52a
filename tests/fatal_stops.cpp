// Each argument names a fault that must stop the program and say why. CTest reads what it says.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>

#include <lodkit/range.hpp>
#include <lodkit/tracker.hpp>

namespace {

struct ExhaustedMemory {
  bool throws;

  [[nodiscard]] void* allocate(std::size_t /*size*/, std::size_t /*alignment*/) const {
    if (throws) throw std::bad_alloc();
    return nullptr;
  }
  void deallocate(void* /*block*/, std::size_t /*size*/, std::size_t /*alignment*/) const {}
};

[[noreturn]] void report_stop() {
  std::fputs("stopped\n", stderr);
  std::_Exit(0);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::signal(SIGABRT, [](int /*signal*/) { report_stop(); });
  std::set_terminate(report_stop);
  const std::string_view fault = argv[1];
  try {
    if (fault == "value") static_cast<void>(*lodkit::RangeLod::from_switches({9, 3}));
    if (fault == "void") lodkit::Result<>(lodkit::Error{lodkit::ErrorCode::empty, "sizes"}).value();
    ExhaustedMemory memory{.throws = fault == "throw"};
    lodkit::Tracker<lodkit::Point<float>, int>(&memory).reserve(1);
  } catch (const std::bad_alloc&) {
    std::fputs("went on after the throw\n", stderr);
  }
}
