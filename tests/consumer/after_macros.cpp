#include "support/system_headers.hpp"

#include <lodkit/lodkit.hpp>
