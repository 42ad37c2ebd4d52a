#pragma once

// What an engine defines before it includes lodkit. The standard headers come first, as they do in an engine: libstdc++
// would undefine `min` and `max`.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#ifdef _WIN32
#include <windows.h>
#else
#define near
#define far
#define small char
#define interface struct
#define pascal
#define cdecl
#define hyper long long
#define CONST const
#define IN
#define OUT
#define OPTIONAL
#define ERROR 0
#define IGNORE 0
#define INFINITE 0xFFFFFFFF
#define TEXT(text) L##text
#define Yield()
#endif

#undef min
#undef max
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

// Unreal's.
#define check(condition) \
  { static_cast<void>(condition); }
#define verify(condition) \
  { static_cast<void>(condition); }
#define ensure(condition) (!!(condition))
#define checkf(condition, ...) check(condition)
#define unimplemented() check(false)
#define LIKELY(condition) (!!(condition))
#define UNLIKELY(condition) (!!(condition))
#define PI 3.1415926535897932f
#define HALF_PI 1.57079632679f
#define DELTA 0.00001f
#define SMALL_NUMBER 1.e-8f
#define BIG_NUMBER 3.4e+38f
