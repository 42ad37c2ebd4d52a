#pragma once

#include "support/testing.hpp"

#include <lodkit/world.hpp>

// Small worlds whose entities are letters.

namespace testing {

using Letter = lodkit::Placement<glm::vec3, char>;

/// P gives way within 100 to a, b, c and d.
inline std::vector<Letter> parent_of_four() {
  std::vector<Letter> map{
      {.entity = 'P', .lod_dist = 1000, .child_lod_dist = 100, .num_children = 4, .level = lodkit::WorldLevel::lod}};
  for (const char child : {'a', 'b', 'c', 'd'}) {
    map.push_back({.entity = child, .lod_dist = 100, .parent_index = 0, .parent_in_same_map = true});
  }
  return map;
}

std::string sorted(const auto& letters) {
  std::string text(letters.begin(), letters.end());
  std::sort(text.begin(), text.end());
  return text;
}

}  // namespace testing
