// Writes the files that map_fuzz starts from, into the current folder.

#include <fstream>

#include "support/map_writer.hpp"

int main() {
  const flyover::FileRecord map{
      flyover::MapRecord{.parent = 5, .entities = {{{.lod_dist = 90}, 1}, {{.parent_index = 0}, 2}}}};
  const flyover::FileRecord types{.archetypes = {{1, 100, 2}, {2, 50, 1}}};
  for (const flyover::FileRecord& file : {map, types}) {
    const std::string name = file.map ? "map" : "types";
    std::ofstream(name, std::ios::binary) << testing::as_binary(file);
    std::ofstream(name + "_inflated", std::ios::binary) << testing::MetaWriter(file).bytes();
  }
}
