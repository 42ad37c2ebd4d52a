#include "flyover/ymap.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <string_view>

#include <lodkit/world/map_files.hpp>
#include <pugixml.hpp>

namespace flyover {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".ymap.xml";

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::vector<fs::path> maps_in(const fs::path& path) {
  if (!fs::exists(path)) throw std::runtime_error(path.string() + ": no such file or folder");
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const std::string name = lower_case(entry.path().filename().string());
    // macOS leaves a hidden "._" twin beside each file that it copies.
    if (name.ends_with(extension) && !name.starts_with('.') && !entry.is_directory()) files.push_back(entry.path());
  }
  if (files.empty()) throw std::runtime_error(path.string() + ": this folder has no .ymap.xml files");
  std::sort(files.begin(), files.end());
  return files;
}

/// Each `parse` reads all of `text`, and returns what is wrong with it, or null.
template <std::integral Whole>
const char* parse(std::string_view text, Whole& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (fault == std::errc::result_out_of_range) return "is out of range";
  if (fault != std::errc() || end != text.data() + text.size()) return "is not a whole number";
  return nullptr;
}

/// libc++ has no from_chars for floats before version 20. strtof follows the C locale, which stays "C" because
/// flyover never sets it.
const char* parse(const std::string& text, float& value) {
  // strtof would also take hexadecimal, "inf" and "nan".
  const bool is_decimal = !text.empty() && text.find_first_not_of("+-.0123456789eE") == std::string::npos;
  char* end = nullptr;
  value = std::strtof(text.c_str(), &end);
  if (!is_decimal || *end != '\0') return "is not a number";
  if (std::isinf(value)) return "is out of range";
  return nullptr;
}

template <class Number>
Number read_number(pugi::xml_node field, const char* attribute) {
  const std::string written = field.attribute(attribute).value();
  Number value{};
  const char* cause = parse(written, value);
  if (cause == nullptr) return value;
  throw std::runtime_error(std::string(field.name()) + ": " + attribute + "=\"" + written + "\" " + cause);
}

template <class Number>
Number read_value(pugi::xml_node parent, const char* name, Number if_absent) {
  const pugi::xml_node field = parent.child(name);
  return field ? read_number<Number>(field, "value") : if_absent;
}

glm::vec3 read_vector(pugi::xml_node parent, const char* name) {
  const pugi::xml_node field = parent.child(name);
  if (!field) throw std::runtime_error(std::string(name) + " is missing");
  return {read_number<float>(field, "x"), read_number<float>(field, "y"), read_number<float>(field, "z")};
}

/// Runs `read`, and puts `place` in front of whatever it throws.
auto within(const std::string& place, const auto& read) {
  try {
    return read();
  } catch (const std::runtime_error& fault) {
    throw std::runtime_error(place + ": " + fault.what());
  }
}

/// One of `names`, with or without `prefix` and in either letter case, as its index.
template <class Enum>
Enum read_enum(pugi::xml_node parent, const char* name, const std::string& prefix,
               std::initializer_list<std::string> names) {
  const pugi::xml_node field = parent.child(name);
  if (!field) return Enum();
  const std::string text = lower_case(field.text().get());
  const auto found = std::find_if(names.begin(), names.end(),
                                  [&](const std::string& each) { return text == each || text == prefix + each; });
  if (found == names.end())
    throw std::runtime_error(std::string(name) + ": \"" + field.text().get() + "\" is not a known value");
  return static_cast<Enum>(found - names.begin());
}

Entity read_entity(pugi::xml_node item) {
  return {.position = read_vector(item, "position"),
          .lod_dist = read_value(item, "lodDist", 0.0f),
          .child_lod_dist = read_value(item, "childLodDist", -1.0f),
          .parent_index = read_value<std::int32_t>(item, "parentIndex", -1),
          .num_children = static_cast<std::uint32_t>(std::max(0, read_value<std::int32_t>(item, "numChildren", 0))),
          .level = read_enum<lodkit::WorldLevel>(item, "lodLevel", "lodtypes_depth_",
                                                 {"hd", "lod", "slod1", "slod2", "slod3", "orphanhd", "slod4"}),
          .priority = read_enum<lodkit::Priority>(item, "priorityLevel", "pri_",
                                                  {"required", "optional_high", "optional_medium", "optional_low"})};
}

/// Exporters write flags both signed and unsigned.
std::uint32_t read_flags(pugi::xml_node parent, const char* name) {
  return static_cast<std::uint32_t>(read_value<std::int64_t>(parent, name, 0));
}

void read_map(const fs::path& file, MapSet& map_set) {
  pugi::xml_document document;
  const unsigned options = pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_wnorm_attribute;
  if (const pugi::xml_parse_result parsed = document.load_file(file.c_str(), options); !parsed) {
    throw std::runtime_error(std::string("cannot be read as XML: ") + parsed.description() + " at offset " +
                             std::to_string(parsed.offset));
  }
  const pugi::xml_node map = document.child("CMapData");
  if (!map) throw std::runtime_error("is not a CodeWalker map: it has no CMapData element");
  map_set.begin_map(file.filename().string(), map.child("parent").text().get());
  map_set.maps.back().header.content_flags = read_flags(map, "contentFlags");
  std::vector<std::uint32_t> flags;
  for (const pugi::xml_node item : map.child("entities").children("Item")) {
    within("entity " + std::to_string(flags.size()), [&] {
      map_set.add(read_entity(item), lodkit::map_name_hash(item.child("archetypeName").text().get()));
      flags.push_back(read_flags(item, "flags"));
    });
  }
  const std::span<Entity> entities = std::span(map_set.entities).last(flags.size());
  for (std::size_t i = 0; i < entities.size(); ++i) {
    entities[i].parent_in_same_map = lodkit::links_within_file(entities[i], flags[i], entities);
  }
}

}  // namespace

MapSet read_maps(std::span<const fs::path> paths, std::ostream& progress) {
  std::vector<fs::path> files;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    for (const fs::path& file : maps_in(path)) {
      if (seen.insert(fs::weakly_canonical(file)).second) files.push_back(file);
    }
  }

  MapSet map_set{.name = std::to_string(files.size()) + (files.size() == 1 ? " map" : " maps")};
  auto last_report = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < files.size(); ++i) {
    within(files[i].string(), [&] { read_map(files[i], map_set); });
    if (const auto now = std::chrono::steady_clock::now(); now - last_report > std::chrono::milliseconds(500)) {
      progress << "read " << i + 1 << " of " << files.size() << " maps" << std::endl;
      last_report = now;
    }
  }
  return map_set;
}

}  // namespace flyover
