#include <vector>

#include <lodkit/lodkit.hpp>

struct Vec3 {
  float x, y, z;
};

int main() {
  const auto range = lodkit::RangeLod::from_switches({50, 100, 200});
  const std::vector<Vec3> positions(100, {0, 75, 0});
  std::vector<lodkit::Level> levels(positions.size(), lodkit::no_level);
  lodkit::select_all(*range, lodkit::perspective(Vec3{}, lodkit::degrees(60)), positions, levels);
  return levels == std::vector<lodkit::Level>(100, 1) ? 0 : 1;
}
