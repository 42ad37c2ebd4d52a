#pragma once

#include <string_view>

#include "../detail/world/map_names.hpp"
#include "content.hpp"
#include "content_flags.hpp"
#include "placement.hpp"

// What a reader of GTA V map files needs beyond parsing.

namespace lodkit {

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
