#include <algorithm>
#include <iomanip>
#include <map>

#include <nlohmann/json.hpp>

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
  for (const Map* const map : worst_maps_first) {
    out << '\n' << printable(map->path.empty() ? map->name : map->path) << '\n';
    for (const Finding& finding : listed[map])
      out << "  " << printable(subject_of(map_set, finding) + ' ' + brief_of(finding.fault) + finding.distances)
          << '\n';
  }
  if (left_out > 0) out << "\n--all lists the other " << left_out << ".\n";
  if (!findings.notes.empty()) out << '\n' << counted(findings.notes.size(), "note", "notes") << '\n';
  for (const std::string& note : findings.notes) out << "  " << printable(note) << '\n';
}

void print_findings_as_json(std::ostream& out, const MapSet& map_set, const Findings& findings) {
  std::vector<std::string> faults;
  faults.reserve(findings.faults.size());
  for (const Finding& finding : findings.faults)
    faults.push_back(subject_of(map_set, finding) + " " + finding.fault.predicate() + finding.distances);
  const nlohmann::json json{{"entities", map_set.entities.size()}, {"faults", faults}, {"notes", findings.notes}};
  out << json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}

}  // namespace flyover
