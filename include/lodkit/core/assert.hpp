#pragma once

#include <cstdio>
#include <cstdlib>

/// The assert hook. To replace it, define it the same way in every file, before any lodkit header. `message` is a
/// string literal. It may return: each call that trips it also says what it does then.
#ifndef LODKIT_ASSERT
#include <cassert>
#define LODKIT_ASSERT(condition, message) assert((condition) && (message))
#endif

/// Whether `condition` holds. Trips the hook if it does not.
#define LODKIT_EXPECT(condition, message) \
  ((condition) || ([] { LODKIT_ASSERT(false && #condition, message); }(), false))

/// For the few faults that leave nothing to return. It writes `cause` to stderr in every build, trips the hook with
/// `message`, and stops the program.
#define LODKIT_STOP(cause, message) \
  (                                 \
      std::fprintf(stderr, "lodkit: %s\n", cause), [] { LODKIT_ASSERT(false, message); }(), std::abort())
