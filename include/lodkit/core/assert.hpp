#pragma once

#include <cstdlib>

/// The assert hook. To replace it, define it the same way in every file, before any lodkit header.
/// It may return: each call that trips it also says what it does then.
#ifndef LODKIT_ASSERT
#include <cassert>
#define LODKIT_ASSERT(condition, message) assert((condition) && (message))
#endif

/// Whether `condition` holds. Trips the hook if it does not.
#define LODKIT_EXPECT(condition, message) \
  ((condition) || ([] { LODKIT_ASSERT(false && #condition, message); }(), false))

/// For the few faults that leave nothing to return: trips the hook, then stops the program.
#define LODKIT_REQUIRE(condition, message) (LODKIT_EXPECT(condition, message) ? void() : std::abort())
