#pragma once

// A versioned format for what a server tells one client: an Encoder writes it, and a Mirror applies it.
// docs/wire-format.md has every byte.

#include "wire/encoder.hpp"
#include "wire/mirror.hpp"
