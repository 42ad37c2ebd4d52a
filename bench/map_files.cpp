#include "flyover/city.hpp"
#include "real_maps.hpp"
#include "support/folder.hpp"
#include "support/map_writer.hpp"

namespace bench {
namespace {

void map_files() {
  const flyover::MapSet city = flyover::generate_city(1, static_cast<int>(std::ceil(8 * std::sqrt(settings.scale))));
  const testing::Folder folders[2];
  for (const flyover::Map& map : city.maps) {
    folders[0].write(map.name + ".ymap", testing::as_binary(testing::record_of(city, map)));
    folders[1].write(map.name + ".ymap.xml", testing::as_xml(testing::record_of(city, map)));
  }
  std::size_t counts[2]{};
  const auto load = [&](std::size_t form) {
    return [&, form](int /*frame*/) {
      std::ostringstream progress;
      counts[form] = flyover::read_maps({&folders[form].path, 1}, progress).entities.size();
    };
  };
  compare({"flyover, loading a million entities from binary maps", "their XML", 1}, {.laps = 1}, load(0), load(1),
          [&] { return counts[0] == city.entities.size() && counts[1] == counts[0]; });
}

const bool registered = workload("map files", map_files);

}  // namespace
}  // namespace bench
