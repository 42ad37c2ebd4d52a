#include "flyover/validation.hpp"

#include <iomanip>
#include <map>

#include <lodkit/world/map_validator.hpp>
#include <nlohmann/json.hpp>

namespace flyover {

void print_faults(std::ostream& out, const MapSet& map_set, bool as_json) {
  lodkit::MapValidator validator;
  std::map<std::uint64_t, std::string> names;
  for (const Map& map : map_set.maps) {
    validator.add_map(map.header, map_set.entities_of(map));
    names.emplace(map.header.id, map.name);
  }

  std::vector<std::string> messages;
  std::map<lodkit::MapFaultKind, std::size_t> counts;
  for (const lodkit::MapFault& fault : validator.faults()) {
    messages.push_back(fault.message(names[fault.where.map]));
    ++counts[fault.kind];
  }

  if (as_json) {
    const nlohmann::json json{{"entities", map_set.entities.size()}, {"faults", messages}};
    out << json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
    return;
  }
  for (const std::string& message : messages) out << message << '\n';
  out << (messages.empty() ? "" : "\n") << messages.size() << " faults in " << map_set.name << '\n';
  for (const auto& [kind, count] : counts) out << std::setw(7) << count << "  each " << lodkit::describe(kind) << '\n';
}

}  // namespace flyover
