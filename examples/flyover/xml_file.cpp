#include "flyover/xml_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include <lodkit/world/map_files.hpp>
#include <pugixml.hpp>

#include "flyover/text.hpp"

namespace flyover {
namespace {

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

MapRecord read_map(pugi::xml_node root) {
  MapRecord map{.parent_name = root.child("parent").text().get(), .content_flags = read_flags(root, "contentFlags")};
  if (!map.parent_name.empty()) map.parent = lodkit::map_name_hash(map.parent_name);
  if (root.child("streamingExtentsMin") && root.child("streamingExtentsMax"))
    map.streaming_extents = {read_vector(root, "streamingExtentsMin"), read_vector(root, "streamingExtentsMax")};
  for (const pugi::xml_node item : root.child("entities").children("Item")) {
    const auto place = [&] { return "entity " + std::to_string(map.entities.size()); };
    const bool is_interior = item.attribute("type").value() == std::string_view("CMloInstanceDef");
    map.entities.push_back(at_place(place, [&] {
      return EntityRecord{read_entity(item), lodkit::map_name_hash(item.child("archetypeName").text().get()),
                          read_flags(item, "flags"), is_interior};
    }));
  }
  return map;
}

std::vector<ArchetypeRecord> read_archetypes(pugi::xml_node root) {
  std::vector<ArchetypeRecord> archetypes;
  for (const pugi::xml_node item : root.child("archetypes").children("Item")) {
    const auto place = [&] { return "archetype " + std::to_string(archetypes.size()); };
    archetypes.push_back(at_place(place, [&] {
      return ArchetypeRecord{lodkit::map_name_hash(item.child("name").text().get()), read_value(item, "lodDist", 0.0f),
                             read_value(item, "bsRadius", 0.0f)};
    }));
  }
  return archetypes;
}

}  // namespace

FileRecord read_xml(const std::filesystem::path& file) {
  pugi::xml_document document;
  const unsigned options = pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_wnorm_attribute;
  if (const pugi::xml_parse_result parsed = document.load_file(file.c_str(), options); !parsed) {
    throw std::runtime_error(std::string("cannot be read as XML: ") + parsed.description() + " at offset " +
                             std::to_string(parsed.offset));
  }
  if (document.document_element().next_sibling()) throw std::runtime_error("has more than one root element");
  if (const pugi::xml_node root = document.child("CMapData")) return {.map = read_map(root)};
  if (const pugi::xml_node root = document.child("CMapTypes")) return {.archetypes = read_archetypes(root)};
  throw std::runtime_error("is not a CodeWalker map: it has no CMapData or CMapTypes element");
}

}  // namespace flyover
