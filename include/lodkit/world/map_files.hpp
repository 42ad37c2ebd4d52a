#pragma once

#include <string_view>

#include "placement.hpp"

// What a reader of GTA V map files needs beyond parsing.

namespace lodkit {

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

struct ContentFlags {
  std::uint32_t stored = 0;
  std::uint32_t calculated = 0;  ///< From the entities' levels, which decide bits 0, 1, 2 and 4 only.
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
  const auto lower = [](char c) { return static_cast<unsigned char>(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c); };
  const auto has_at = [&](std::size_t at, std::string_view word) {
    for (const char letter : word) {
      if (at >= name.size() || lower(name[at++]) != lower(letter)) return false;
    }
    return true;
  };
  name.remove_prefix(name.find_last_of("/\\") + 1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (has_at(at, ".ymap") || (has_at(at, ".xml") && at + 4 == name.size())) name = name.substr(0, at);
  }

  std::uint32_t hash = 0, spelt = 0;
  bool is_spelt = name.size() == 13 && has_at(0, "hash_");
  for (std::size_t at = 0; at < name.size(); ++at) {
    hash += lower(name[at]);
    hash += hash << 10;
    hash ^= hash >> 6;
    const std::size_t digit = std::string_view("0123456789abcdef").find(static_cast<char>(lower(name[at])));
    is_spelt = is_spelt && (at < 5 || digit < 16);
    spelt = spelt << 4 | static_cast<std::uint32_t>(digit & 15);
  }
  hash += hash << 3;
  hash ^= hash >> 11;
  return is_spelt ? spelt : hash + (hash << 15);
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
