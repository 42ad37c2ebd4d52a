#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "placement.hpp"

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

// What a reader of GTA V map files needs beyond parsing.

namespace lodkit {

struct ContentFlags {
  std::uint32_t stored = 0;
  std::uint32_t calculated = 0;  ///< From the entities' levels, which decide bits 0, 1, 2 and 4 only.
};

/// The bits of a map's content flags that have an established meaning. Tools disagree about 2, 4 and 9, and real maps
/// contradict 4 both ways, so nothing should be selected by them.
struct Content {
  static constexpr std::uint32_t hd = 1U << 0;  ///< HD or ORPHANHD.
  static constexpr std::uint32_t lod = 1U << 1;
  static constexpr std::uint32_t slod2_or_coarser = 1U << 2;
  static constexpr std::uint32_t interiors = 1U << 3;
  static constexpr std::uint32_t slod1_or_coarser = 1U << 4;
  static constexpr std::uint32_t occluders = 1U << 5;
  static constexpr std::uint32_t physics_dictionaries = 1U << 6;
  static constexpr std::uint32_t lod_lights = 1U << 7;
  static constexpr std::uint32_t distant_lod_lights = 1U << 8;
  static constexpr std::uint32_t grass = 1U << 10;
};

/// The content flags that one entity of this level gives its map.
[[nodiscard]] constexpr std::uint32_t content_of(WorldLevel level) {
  const int rank = coarseness(level);
  if (rank < 2) return rank == 0 ? Content::hd : Content::lod;
  return Content::slod1_or_coarser | (rank > 2 ? Content::slod2_or_coarser : 0);
}

/// The id by which maps refer to one another: the Jenkins one-at-a-time hash of the lower-case file name, without its
/// folder or extension. A name spelt `hash_XXXXXXXX` is that number. A map's own stored name may be empty or wrong.
[[nodiscard]] constexpr std::uint32_t map_name_hash(std::string_view name) {
  const std::string_view stem = detail::map_file_stem(name);
  return detail::spelt_hash(stem).value_or(detail::jenkins_hash_in_lower_case(stem));
}

/// Whether an entity's `parent_index` points into its own file, given its stored `flags`. The entity and the elements
/// of `same_file` need only `level`, and the entity `parent_index` too.
template <class Record, class Records>
[[nodiscard]] constexpr bool links_within_file(const Record& entity, std::uint32_t flags, const Records& same_file) {
  constexpr std::uint32_t parent_is_in_parent_map = 8;
  const auto index = static_cast<std::size_t>(entity.parent_index);
  if (entity.parent_index < 0 || index >= same_file.size() || (flags & parent_is_in_parent_map) != 0) return false;
  return same_file[index].level > entity.level && same_file[index].level != WorldLevel::orphan_hd;
}

}  // namespace lodkit
