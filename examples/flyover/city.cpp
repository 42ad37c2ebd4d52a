#include "flyover/city.hpp"

#include <random>

namespace flyover {
namespace {

using lodkit::WorldLevel;

struct Tier {
  WorldLevel level;
  float side;
  int split;  ///< Children along each side.
  float child_distance;
};

constexpr Tier tiers[]{{WorldLevel::slod3, district_side, 2, 3000},
                       {WorldLevel::slod2, 512, 2, 1500},
                       {WorldLevel::slod1, 256, 4, 700},
                       {WorldLevel::lod, 64, 8, 400},
                       {WorldLevel::hd, 6.5f, 0, 0}};  // Less than an eighth of a block, which leaves streets.

constexpr std::size_t archetype_count = 5000;

class Builder {
 public:
  MapSet map_set{.name = "a generated city"};

  explicit Builder(unsigned seed) : random_(seed) {}

  /// Adds a square of `split` x `split` entities of one tier under `parent`, which lies in this map or the one above.
  void add_children(const Tier& tier, int split, Entity parent, int parent_index, bool in_same_map) {
    for (int cell = 0; cell < split * split; ++cell) {
      const glm::vec3 offset = glm::vec3(cell % split, cell / split, 0) - glm::vec3(split - 1, split - 1, 0) / 2.0f;
      Entity& entity = map_set.add({.position = parent.position + offset * tier.side,
                                    .lod_dist = parent.child_lod_dist,
                                    .child_lod_dist = tier.child_distance * between(0.8f, 1.2f),
                                    .parent_index = parent_index,
                                    .parent_in_same_map = in_same_map,
                                    .num_children = static_cast<std::uint32_t>(tier.split * tier.split),
                                    .level = tier.level},
                                   static_cast<std::uint32_t>(map_set.entities.size() * 7919 % archetype_count));
      if (tier.split > 0) continue;
      // One draw a statement, since compilers evaluate arguments in different orders.
      entity.position.z += between(0, 10);
      entity.position.y += between(-2, 2);
      entity.position.x += between(-2, 2);
      if (cell % 4 == 0) entity.priority = static_cast<lodkit::Priority>(random_() % 4);
    }
  }

  /// Adds the children of each of the current map's entities that is of the tier above.
  void split_last(const Tier& above, const Tier& tier) {
    const Map map = map_set.maps.back();
    for (std::size_t i = 0; i < map.count; ++i) {
      const Entity parent = map_set.entities[map.first + i];
      if (parent.level == above.level) add_children(tier, above.split, parent, static_cast<int>(i), true);
    }
  }

 private:
  float between(float low, float high) { return std::uniform_real_distribution(low, high)(random_); }

  std::mt19937 random_;
};

}  // namespace

MapSet generate_city(unsigned seed, int districts_a_side) {
  Builder city(seed);
  const float middle = district_side * static_cast<float>(districts_a_side) / 2;
  city.map_set.begin_map("city", "");
  city.add_children(tiers[0], districts_a_side, {.position = {middle, middle, 0}, .child_lod_dist = 15000}, -1, false);
  city.split_last(tiers[0], tiers[1]);
  city.split_last(tiers[1], tiers[2]);
  for (std::size_t i = 0, count = city.map_set.entities.size(); i < count; ++i) {
    if (city.map_set.entities[i].level != tiers[2].level) continue;
    city.map_set.begin_map("city_" + std::to_string(i), "city");
    city.add_children(tiers[3], tiers[2].split, city.map_set.entities[i], static_cast<int>(i), false);
    city.split_last(tiers[3], tiers[4]);
  }
  return std::move(city.map_set);
}

}  // namespace flyover
