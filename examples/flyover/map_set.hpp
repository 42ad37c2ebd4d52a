#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <glm/vec3.hpp>
#include <lodkit/world/placement.hpp>

namespace flyover {

/// Z is up. Its `entity` is its index in the MapSet.
using Entity = lodkit::Placement<glm::vec3, std::uint32_t>;

inline constexpr lodkit::WorldLevel finest_first[]{
    lodkit::WorldLevel::hd,    lodkit::WorldLevel::orphan_hd, lodkit::WorldLevel::lod,  lodkit::WorldLevel::slod1,
    lodkit::WorldLevel::slod2, lodkit::WorldLevel::slod3,     lodkit::WorldLevel::slod4};

struct Extents {
  glm::vec3 low;
  glm::vec3 high;

  bool operator==(const Extents&) const = default;
};

struct Map {
  std::string name;  ///< Its file's, without folder or extension.
  lodkit::MapHeader header;
  std::size_t first = 0;
  std::size_t count = 0;
  std::string path{};
  std::string parent_name{};  ///< If its file spells it out.
  std::optional<Extents> streaming_extents{};
};

/// Every map that was read or generated, with their entities in one list.
struct MapSet {
  static constexpr std::uint32_t no_parent = ~std::uint32_t{0};

  std::string name;
  std::vector<Map> maps{};
  std::vector<Entity> entities{};
  std::vector<std::uint32_t> archetypes{};           ///< Of each entity. Those with the same one share their meshes.
  std::unordered_map<std::uint32_t, float> radii{};  ///< Of the archetypes that are known.
  std::vector<std::string> notes{};                  ///< About files that were passed over.

  /// Entities that are added from now on belong to this map.
  void begin_map(const std::string& map_name, const std::string& parent_name);
  Entity& add(const Entity& entity, std::uint32_t archetype);

  [[nodiscard]] std::span<const Entity> entities_of(const Map& map) const {
    return std::span(entities).subspan(map.first, map.count);
  }
  [[nodiscard]] const Map& map_of(std::size_t entity) const;
  [[nodiscard]] lodkit::PlacementId id_of(std::size_t entity) const;
  /// Such as "town_lod:12". `find` takes that, or a number counted over all maps, and throws if there is no such
  /// entity.
  [[nodiscard]] std::string name_of(std::size_t entity) const;
  [[nodiscard]] std::size_t find(const std::string& entity_name) const;
  /// Each entity's parent, or `no_parent`.
  [[nodiscard]] std::vector<std::uint32_t> parents() const;
};

}  // namespace flyover
