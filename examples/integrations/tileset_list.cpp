// Lists the files that a 3D Tiles tileset shows to an eye which looks every way.
// Usage: tileset_list TILESET X Y Z

#include <iostream>
#include <set>
#include <sstream>

#include "tileset_reader.hpp"

namespace {

constexpr std::size_t links_per_frame = 4;
constexpr double field_of_view = 60;  // In degrees.

double parse_coordinate(const std::string& text) {
  std::istringstream stream(text);
  double value = 0;
  stream >> value;
  if (stream.fail() || !stream.eof()) throw std::runtime_error(text + " is not a number");
  return value;
}

void list_shown(const std::filesystem::path& path, const glm::dvec3& eye) {
  tileset::Tree tree;
  tileset::read(tree, path);

  const auto view = lodkit::perspective(eye, lodkit::degrees(field_of_view));
  tree.update(view);
  while (!tree.child_requests().empty()) {
    for (const std::string& problem : tileset::read_links(tree, links_per_frame)) std::cerr << problem << '\n';
    tree.update(view);
  }

  std::multiset<std::filesystem::path> shown;
  for (const tileset::Entity& tile : tree.visible()) shown.insert(tile->contents.begin(), tile->contents.end());
  for (const std::filesystem::path& file : shown) std::cout << file.generic_string() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 4) {
    std::cerr << "Usage: tileset_list TILESET X Y Z\n";
    return 2;
  }
  try {
    const glm::dvec3 eye{parse_coordinate(arguments[1]), parse_coordinate(arguments[2]),
                         parse_coordinate(arguments[3])};
    list_shown(arguments[0], eye);
  } catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
