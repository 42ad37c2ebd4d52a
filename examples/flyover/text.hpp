#pragma once

#include <cctype>
#include <string>

namespace flyover {

inline std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// With no control characters, which a file's name could use to rewrite the terminal.
inline std::string printable(std::string text) {
  for (char& letter : text) letter = std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? '?' : letter;
  return text;
}

/// Such as "1 map" or "2 maps".
inline std::string counted(std::size_t count, const std::string& one, const std::string& several) {
  return std::to_string(count) + " " + (count == 1 ? one : several);
}

}  // namespace flyover
