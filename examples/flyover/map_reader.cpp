#include "flyover/map_reader.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include <lodkit/world/map_files.hpp>

#include "flyover/binary_file.hpp"
#include "flyover/text.hpp"
#include "flyover/xml_file.hpp"

namespace flyover {
namespace {

namespace fs = std::filesystem;

bool is_binary(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".ymap" || extension == ".ytyp";
}

/// The path of its binary form.
fs::path without_xml(const fs::path& file) {
  return lower_case(file.extension().string()) == ".xml" ? file.parent_path() / file.stem() : file;
}

/// CodeWalker does this as it loads a map of either form, and parent indices count that way.
void move_interiors_last(std::vector<EntityRecord>& entities) {
  std::stable_partition(entities.begin(), entities.end(), [](const EntityRecord& each) { return !each.is_interior; });
}

FileRecord read_file(const fs::path& file) {
  FileRecord record =
      at_place([&] { return file.string(); }, [&] { return is_binary(file) ? read_binary(file) : read_xml(file); });
  if (record.map) move_interiors_last(record.map->entities);
  return record;
}

/// Finds each file once, however many paths or links lead to it.
class FileSearch {
 public:
  std::vector<fs::path> files;
  std::vector<fs::path> broken_links;  ///< Only those with the extension of a map or of archetypes.

  void add(const fs::path& path) {
    if (!fs::exists(path)) throw std::runtime_error(path.string() + ": no such file or folder");
    if (!fs::is_directory(path)) return add_file(path);
    if (seen_.contains(fs::canonical(path))) return;
    const std::size_t met_before = met_;
    add_folder(path);
    if (met_ == met_before)
      throw std::runtime_error(path.string() + ": this folder has no .ymap or .ytyp files, binary or XML");
  }

 private:
  void add_file(const fs::path& file) {
    ++met_;
    if (seen_.insert(fs::canonical(file)).second) files.push_back(file);
  }

  void add_folder(const fs::path& folder) {
    if (!seen_.insert(fs::canonical(folder)).second) {
      ++met_;
      return;
    }
    for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
      // macOS leaves a hidden "._" twin beside each file that it copies.
      if (path.filename().string().starts_with('.')) continue;
      std::error_code is_broken_link;
      if (fs::is_directory(path, is_broken_link)) add_folder(path);
      if (!is_binary(without_xml(path))) continue;
      if (fs::is_regular_file(path, is_broken_link)) add_file(path);
      if (is_broken_link) broken_links.push_back(path);
    }
  }

  std::set<fs::path> seen_;
  std::size_t met_ = 0;
};

class MapSetBuilder {
 public:
  void add(const fs::path& file, const FileRecord& record) {
    add_archetypes(file, record.archetypes);
    if (record.map) add_map(file, *record.map);
  }

  void pass_over(const fs::path& file, const std::string& cause) {
    map_set_.notes.push_back(file.string() + " is passed over: " + cause);
  }

  MapSet finish() {
    map_set_.name = counted(map_set_.maps.size(), "map", "maps");
    for (const auto& [name, archetype] : archetypes_) map_set_.radii[name] = archetype.radius;
    for (Entity& entity : map_set_.entities) {
      const auto found = archetypes_.find(map_set_.archetypes[entity.entity]);
      if (found != archetypes_.end()) entity.archetype_lod_dist = found->second.lod_dist;
    }
    return std::move(map_set_);
  }

 private:
  void add_archetypes(const fs::path& file, std::span<const ArchetypeRecord> archetypes) {
    std::size_t overruled = 0;
    for (const ArchetypeRecord& archetype : archetypes) {
      const ArchetypeRecord& first = archetypes_.emplace(archetype.name, archetype).first->second;
      if (first != archetype) ++overruled;
    }
    if (overruled == 0) return;
    map_set_.notes.push_back(file.string() + " gives other values to " + counted(overruled, "archetype", "archetypes") +
                             " already read. The first values are used.");
  }

  void add_map(const fs::path& file, const MapRecord& record) {
    const auto [first, is_new] = files_.emplace(lodkit::map_name_hash(file.filename().string()), file);
    if (!is_new) {
      const bool is_other_form =
          is_binary(file) != is_binary(first->second) && file.parent_path() == first->second.parent_path();
      if (!is_other_form) {
        pass_over(file, first->second.string() + " has the same name");
      } else if (!record.agrees_with(read_file(first->second).map.value())) {
        pass_over(file, first->second.string() + " has the same name, and the two differ");
      }
      return;
    }
    const fs::path binary_name = without_xml(file).filename();
    map_set_.begin_map((is_binary(binary_name) ? binary_name.stem() : binary_name).string(), "");
    Map& map = map_set_.maps.back();
    map.path = file.string();
    map.parent_name = record.parent_name;
    map.header.content_flags = record.content_flags;
    map.streaming_extents = record.streaming_extents;
    if (record.parent != 0) map.header.parent = record.parent;
    for (const EntityRecord& entity : record.entities) map_set_.add(entity.placement, entity.archetype);
    const std::span<Entity> entities = std::span(map_set_.entities).last(map.count);
    for (std::size_t index = 0; index < entities.size(); ++index)
      entities[index].parent_in_same_map =
          lodkit::links_within_file(entities[index], record.entities[index].flags, entities);
  }

  MapSet map_set_;
  std::unordered_map<std::uint32_t, fs::path> files_;  ///< By map.
  std::unordered_map<std::uint32_t, ArchetypeRecord> archetypes_;
};

}  // namespace

MapSet read_maps(std::span<const std::filesystem::path> paths, std::ostream& progress) {
  FileSearch search;
  for (const fs::path& path : paths) search.add(path);

  MapSetBuilder builder;
  for (const fs::path& link : search.broken_links) builder.pass_over(link, "it is a broken link");
  auto last_report = std::chrono::steady_clock::now();
  for (std::size_t index = 0; index < search.files.size(); ++index) {
    const fs::path& file = search.files[index];
    builder.add(file, read_file(file));
    if (const auto now = std::chrono::steady_clock::now(); now - last_report > std::chrono::milliseconds(500)) {
      progress << "read " << index + 1 << " of " << search.files.size() << " files" << std::endl;
      last_report = now;
    }
  }
  return builder.finish();
}

}  // namespace flyover
