#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lodkit::detail {

constexpr char to_lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// `prefix` is in lower case.
constexpr bool starts_in_any_case(std::string_view text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  for (std::size_t i = 0; i < prefix.size(); ++i) {
    if (to_lower_case(text[i]) != prefix[i]) return false;
  }
  return true;
}

/// Drops the folder, and then everything from ".ymap" on, or a final ".xml".
constexpr std::string_view map_file_stem(std::string_view path) {
  constexpr std::string_view xml = ".xml";
  path.remove_prefix(path.find_last_of("/\\") + 1);
  for (std::size_t at = 0; at < path.size(); ++at) {
    const std::string_view rest = path.substr(at);
    const bool is_final_xml = rest.size() == xml.size() && starts_in_any_case(rest, xml);
    if (is_final_xml || starts_in_any_case(rest, ".ymap")) return path.substr(0, at);
  }
  return path;
}

/// The number in a name of the form `hash_XXXXXXXX`.
constexpr std::optional<std::uint32_t> spelt_hash(std::string_view name) {
  constexpr std::string_view prefix = "hash_";
  constexpr std::string_view digits = "0123456789abcdef";
  constexpr std::size_t digit_count = 8;
  if (name.size() != prefix.size() + digit_count || !starts_in_any_case(name, prefix)) return std::nullopt;
  std::uint32_t number = 0;
  for (const char letter : name.substr(prefix.size())) {
    const std::size_t digit = digits.find(to_lower_case(letter));
    if (digit == std::string_view::npos) return std::nullopt;
    number = number << 4 | static_cast<std::uint32_t>(digit);
  }
  return number;
}

/// Bob Jenkins's one-at-a-time hash.
constexpr std::uint32_t jenkins_hash_in_lower_case(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash += static_cast<unsigned char>(to_lower_case(letter));
    hash += hash << 10;
    hash ^= hash >> 6;
  }
  hash += hash << 3;
  hash ^= hash >> 11;
  return hash + (hash << 15);
}

}  // namespace lodkit::detail
