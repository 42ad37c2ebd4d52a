// The URIs of 3D Tiles, as paths. It is part of tileset_reader.hpp.
#pragma once

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>

namespace tileset {

/// Only ASCII letters change, whatever the locale.
inline std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

inline std::string without_query(const std::string& uri) { return uri.substr(0, uri.find_first_of("?#")); }

/// Whether it names another tileset, rather than something to draw.
inline bool is_link(const std::string& uri) { return lower_case(without_query(uri)).ends_with(".json"); }

/// Turns `%20` into a space, and so on. A `%` without two hex digits stays.
inline std::u8string percent_decoded(std::string_view text) {
  constexpr int hexadecimal = 16;
  constexpr std::size_t escape_size = 3;
  std::u8string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape =
        text.size() >= escape_size && text.front() == '%' &&
        std::from_chars(text.data() + 1, text.data() + escape_size, byte, hexadecimal).ptr == text.data() + escape_size;
    decoded.push_back(is_escape ? byte : static_cast<unsigned char>(text.front()));
    text.remove_prefix(is_escape ? escape_size : 1);
  }
  return decoded;
}

/// The path that a URI in `file` names. One with a scheme, such as `https:` or `data:`, stays as it is.
inline std::filesystem::path resolve(const std::string& uri, const std::filesystem::path& file) {
  const bool has_scheme = uri.find(':') < uri.find_first_of("/?#");
  if (has_scheme) return std::u8string(uri.begin(), uri.end());
  return (file.parent_path() / percent_decoded(without_query(uri))).lexically_normal();
}

}  // namespace tileset
