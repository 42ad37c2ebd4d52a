#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): `#if` has to read these.
#define LODKIT_VERSION_MAJOR 0
#define LODKIT_VERSION_MINOR 1
#define LODKIT_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// For `#if`: version 1.2.3 is 10203.
#define LODKIT_VERSION (LODKIT_VERSION_MAJOR * 10000 + LODKIT_VERSION_MINOR * 100 + LODKIT_VERSION_PATCH)
