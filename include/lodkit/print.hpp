#pragma once

#include <iosfwd>

#include "core/cube.hpp"
#include "core/handle.hpp"
#include "core/level.hpp"
#include "core/result.hpp"

// Readable values in logs and failed tests. The operators are templates, so only their callers pay for <ostream>.

namespace lodkit {

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Cube& cube) {
  return out << '(' << cube.x << ", " << cube.y << ", " << cube.z << ')';
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const CubeChange& change) {
  return out << change.cube << ": " << level_name(change.from) << " -> " << level_name(change.to);
}

template <class Traits, class Tag>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const BasicHandle<Tag>& handle) {
  return out << "slot " << handle.index << ", generation " << handle.generation;
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Error& error) {
  return out << error.message();
}

template <class Traits, class T>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Result<T>& result) {
  return result ? out << "accepted" : out << "refused: " << result.error();
}

}  // namespace lodkit
