#pragma once

#include <ostream>
#include <span>

namespace flyover {

/// The whole program. `arguments` starts with its name. Returns the exit code.
int run(std::span<const char* const> arguments, std::ostream& out, std::ostream& errors);

}  // namespace flyover
