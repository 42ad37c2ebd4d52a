#include <algorithm>
#include <iomanip>
#include <map>

#include <nlohmann/json.hpp>

#include "common/figure.hpp"
#include "flyover/text.hpp"
#include "flyover/validation.hpp"

namespace flyover {
namespace {

constexpr std::size_t first_few = 3;

/// As `--explain` takes it.
std::string subject_of(const MapSet& map_set, const Finding& finding) {
  const std::size_t index = finding.fault.where.index;
  return index == lodkit::MapFault::whole_map ? finding.map->name : map_set.name_of(finding.map->first + index);
}

/// The mistake alone, since the summary has said what the player would see.
std::string brief_of(const lodkit::MapFault& fault) {
  const std::string whole = fault.predicate();
  const std::size_t figures = whole.find(" (");
  return whole.substr(0, whole.find(", so ")) + (figures != std::string::npos ? whole.substr(figures) : "");
}

/// In brackets, by the names that CodeWalker gives the fields. It is empty unless the fault is about distances.
std::string distances_of(const MapSet& map_set, std::span<const std::uint32_t> parents, const Finding& finding) {
  const auto own = [&](std::size_t entity) {
    return "lodDist " + example::figure(lodkit::own_distance(map_set.entities.at(entity)));
  };
  const auto child = [&](std::size_t entity) {
    return "childLodDist " + example::figure(lodkit::child_distance(map_set.entities.at(entity)));
  };
  const std::size_t self = finding.map->first + finding.fault.where.index;
  const auto beside_parent = [&](const auto& field) {
    return " (" + own(self) + "; " + map_set.name_of(parents[self]) + " has " + field(parents[self]) + ")";
  };
  switch (finding.fault.kind) {
    case lodkit::MapFaultKind::gap_inside_parent: return beside_parent(child);
    case lodkit::MapFaultKind::gap_beyond_root: return beside_parent(own);
    case lodkit::MapFaultKind::never_shown: return " (" + own(self) + "; " + child(self) + ")";
    default: return {};
  }
}

}  // namespace

void print_findings(std::ostream& out, const MapSet& map_set, const Findings& findings, bool lists_all) {
  std::map<lodkit::MapFaultKind, std::size_t> counts;
  std::vector<const Map*> worst_maps_first;
  std::map<const Map*, std::vector<Finding>> listed;
  std::size_t left_out = 0;
  for (const Finding& finding : findings.faults) {
    ++counts[finding.fault.kind];
    if (!lists_all && counts[finding.fault.kind] > first_few) {
      ++left_out;
      continue;
    }
    if (!listed.contains(finding.map)) worst_maps_first.push_back(finding.map);
    listed[finding.map].push_back(finding);
  }

  out << counted(findings.faults.size(), "fault", "faults") << " in " << map_set.name << '\n';
  for (const lodkit::MapFaultKind kind : lodkit::map_faults_worst_first) {
    if (counts.contains(kind)) out << std::setw(7) << counts[kind] << "  each " << lodkit::describe(kind) << '\n';
  }
  const std::vector<std::uint32_t> parents = map_set.parents();
  for (const Map* const map : worst_maps_first) {
    out << '\n' << printable(map->path.empty() ? map->name : map->path) << '\n';
    for (const Finding& finding : listed[map]) {
      out << "  " << printable(subject_of(map_set, finding)) << ' ' << brief_of(finding.fault)
          << printable(distances_of(map_set, parents, finding)) << '\n';
    }
  }
  if (left_out > 0) out << "\n--all lists the other " << left_out << ".\n";
  if (!findings.notes.empty()) out << '\n' << counted(findings.notes.size(), "note", "notes") << '\n';
  for (const std::string& note : findings.notes) out << "  " << printable(note) << '\n';
}

void print_findings_as_json(std::ostream& out, const MapSet& map_set, const Findings& findings) {
  const std::vector<std::uint32_t> parents = map_set.parents();
  std::vector<std::string> faults;
  faults.reserve(findings.faults.size());
  for (const Finding& finding : findings.faults)
    faults.push_back(subject_of(map_set, finding) + " " + finding.fault.predicate() +
                     distances_of(map_set, parents, finding));
  const nlohmann::json json{{"entities", map_set.entities.size()}, {"faults", faults}, {"notes", findings.notes}};
  out << json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

}  // namespace flyover
