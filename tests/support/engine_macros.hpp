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
#define TEXT(text) L##text
#endif

#undef min
#undef max
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define check(condition) \
  { static_cast<void>(condition); }
#define verify(condition) \
  { static_cast<void>(condition); }
#define ensure(condition) (!!(condition))
#define PI 3.1415926535897932f
