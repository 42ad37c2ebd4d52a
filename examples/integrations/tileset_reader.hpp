// Reads a 3D Tiles tileset.json into a lodkit::TileTree. docs/3d-tiles.md says how the one maps to the other.
// Copy it with tileset_bounds.hpp and tileset_uri.hpp. It needs glm and nlohmann/json.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <glm/gtc/type_ptr.hpp>
#include <lodkit/tiles.hpp>
#include <nlohmann/json.hpp>

#include "tileset_bounds.hpp"
#include "tileset_uri.hpp"

namespace tileset {

/// The most files on one chain of links, counting the first.
inline constexpr std::size_t max_link_depth = 64;
inline constexpr double always_refines = std::numeric_limits<double>::infinity();

/// What a tile hands down to its children.
struct Inherited {
  glm::dmat4 transform{1};  ///< From the tile's content to the world.
  lodkit::Refine refine = lodkit::Refine::replace;
  double error = always_refines;  ///< Of the nearest tile, from this one up, that does not always refine.
};

/// What the tree keeps for each tile. It goes with the tile, so unloading a link leaves nothing in the reader.
struct TileData : Inherited {
  std::vector<std::filesystem::path> contents;  ///< The files to load and draw.
  std::vector<std::filesystem::path> links;     ///< Only in a link: the files that led to it, then the one it names.
};

using Entity = std::shared_ptr<const TileData>;
using Tree = lodkit::TileTree<glm::dvec3, Entity>;

namespace detail {

using Json = nlohmann::json;
using Files = std::vector<std::filesystem::path>;

/// Null if it is absent or null. Nothing here copies a Json, since a copy recurses as deep as the file nests.
inline const Json* member(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

/// The same, but it throws if the member is of the wrong kind. `is_right` is a test such as `&Json::is_array`.
inline const Json* member(const Json& object, const char* name, bool (Json::*is_right)() const) {
  const Json* found = member(object, name);
  if (found && !(found->*is_right)())
    throw std::runtime_error(name + std::string(" cannot be of type ") + found->type_name());
  return found;
}

inline const Json& required(const Json& object, const char* name, bool (Json::*is_right)() const) {
  const Json* found = member(object, name, is_right);
  if (!found) throw std::runtime_error(name + std::string(" is missing"));
  return *found;
}

template <std::size_t Count>
std::optional<std::array<double, Count>> numbers(const Json& object, const char* name) {
  const Json* list = member(object, name, &Json::is_array);
  if (!list) return std::nullopt;
  if (list->size() != Count || !std::all_of(list->begin(), list->end(), std::mem_fn(&Json::is_number))) {
    throw std::runtime_error(name + (" must have " + std::to_string(Count) + " numbers"));
  }
  return list->get<std::array<double, Count>>();
}

/// To pass over these would silently lose tiles or content.
inline void refuse_unsupported(const Json& tile) {
  const Json* extensions = member(tile, "extensions");
  if (member(tile, "implicitTiling") || (extensions && member(*extensions, "3DTILES_implicit_tiling"))) {
    throw std::runtime_error("implicit tiling is not supported");
  }
  if (extensions && member(*extensions, "3DTILES_multiple_contents")) {
    throw std::runtime_error("3DTILES_multiple_contents is not supported: use contents");
  }
}

inline lodkit::TileBound<glm::dvec3> read_bound(const Json& tile, const glm::dmat4& transform) {
  const Json& volume = required(tile, "boundingVolume", &Json::is_object);
  if (const auto box = numbers<12>(volume, "box")) return box_bound(*box, transform);
  if (const auto region = numbers<6>(volume, "region")) {
    // A region is on the globe already, so no transform applies.
    const auto [west, south, east, north, min_height, max_height] = *region;
    return region_bound({west, south, east, north, min_height, max_height});
  }
  if (const auto sphere = numbers<4>(volume, "sphere")) return sphere_bound(*sphere, transform);
  throw std::runtime_error("boundingVolume has no box, region or sphere");
}

inline lodkit::Refine read_refine(const Json& tile, lodkit::Refine inherited) {
  const Json* refine = member(tile, "refine", &Json::is_string);
  if (!refine) return inherited;
  const std::string word = lower_case(refine->get<std::string>());
  if (word == "add") return lodkit::Refine::add;
  if (word == "replace") return lodkit::Refine::replace;
  throw std::runtime_error("refine must be ADD or REPLACE, not " + refine->dump());
}

inline std::string read_uri(const Json& content) {
  // Before version 1.0, the name was `url`.
  const char* name = member(content, "url") && !member(content, "uri") ? "url" : "uri";
  return required(content, name, &Json::is_string).get<std::string>();
}

inline std::vector<std::string> read_uris(const Json& tile) {
  std::vector<std::string> uris;
  if (const Json* content = member(tile, "content", &Json::is_object)) uris.push_back(read_uri(*content));
  if (const Json* contents = member(tile, "contents", &Json::is_array)) {
    for (const Json& content : *contents) uris.push_back(read_uri(content));
  }
  return uris;
}

/// One tile, without its children. It is in the last of `files`.
inline lodkit::Tile<glm::dvec3, Entity> read_tile(const Json& json, const Inherited& parent, const Files& files) {
  refuse_unsupported(json);
  const auto data = std::make_shared<TileData>();
  data->refine = read_refine(json, parent.refine);
  data->transform = parent.transform;
  // Both glm and 3D Tiles store a matrix column by column.
  if (const auto matrix = numbers<16>(json, "transform")) data->transform *= glm::make_mat4(matrix->data());

  const std::vector<std::string> uris = read_uris(json);
  const bool links = std::any_of(uris.begin(), uris.end(), is_link);
  if (links) {
    const Json* children = member(json, "children");
    if (uris.size() > 1 || (children && !children->empty())) {
      throw std::runtime_error("a link to a tileset cannot have children or other contents");
    }
    data->links = files;
    data->links.push_back(resolve(uris.front(), files.back()));
  } else {
    for (const std::string& uri : uris) data->contents.push_back(resolve(uri, files.back()));
  }

  const double stated_error = required(json, "geometricError", &Json::is_number).get<double>();
  if (stated_error < 0) throw std::runtime_error("geometricError is negative");
  const double error = stated_error * largest_scale(data->transform);
  // A tile that is no more exact than what it follows is no place to stop.
  const bool may_stop = !links && error < parent.error;
  data->error = may_stop ? error : parent.error;

  return {.entity = data,
          .bound = read_bound(json, data->transform),
          .error = may_stop ? error : always_refines,
          .refine = data->refine,
          .empty = data->contents.empty(),
          .children = links ? lodkit::Children::missing : lodkit::Children::complete};
}

/// Adds a file's tiles below `link`, or as a new root. If it throws, it has added none.
inline lodkit::TileId add_tiles(Tree& tree, const Json& root, std::optional<lodkit::TileId> link, const Files& files) {
  struct Pending {
    const Json* json;
    std::optional<lodkit::TileId> parent;
  };
  // A list takes the place of recursion, so that no depth overflows the stack.
  std::vector<Pending> pending{{&root, link}};
  lodkit::TileId root_id;
  std::size_t number = 1;  // The tile's place in the file, for messages.
  try {
    for (; !pending.empty(); ++number) {
      const auto [json, parent] = pending.back();
      pending.pop_back();
      const Inherited inherited = parent ? Inherited(*tree.entity(*parent).value()) : Inherited();
      const auto tile = read_tile(*json, inherited, files);
      const auto id = parent ? tree.add(tile, *parent) : tree.add(tile);
      if (!id) throw std::runtime_error(id.error().message());
      if (json == &root) root_id = *id;

      const Json* children = member(*json, "children", &Json::is_array);
      if (!children) continue;
      for (auto child = children->rbegin(); child != children->rend(); ++child) pending.push_back({&*child, *id});
    }
  } catch (const std::exception& problem) {
    tree.remove(root_id);
    throw std::runtime_error("tile " + std::to_string(number) + ": " + problem.what());
  }
  return root_id;
}

/// Reads the last of `files`. The others are those whose links led to it.
inline lodkit::TileId read_file(Tree& tree, std::optional<lodkit::TileId> link, const Files& files) {
  const std::filesystem::path& path = files.back();
  try {
    if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("there is no such file");
    const auto is_this_file = [&](const std::filesystem::path& other) {
      std::error_code ignored;  // A file that has gone since it was read is not this one.
      return std::filesystem::equivalent(other, path, ignored);
    };
    if (std::any_of(files.begin(), files.end() - 1, is_this_file))
      throw std::runtime_error("its links lead back to it");
    if (files.size() > max_link_depth) throw std::runtime_error("too many links lead down to it");

    std::ifstream stream(path, std::ios::binary);
    if (!stream) throw std::runtime_error("it cannot be opened");
    const Json json = Json::parse(stream);
    return add_tiles(tree, required(json, "root", &Json::is_object), link, files);
  } catch (const std::exception& problem) {
    throw std::runtime_error(path.string() + ": " + problem.what());
  }
}

}  // namespace detail

/// Adds a tileset as a new root, which it returns. The files that it links to wait for `read_links`.
/// If the file is missing or broken, it adds nothing and throws a std::runtime_error that names the file and the cause.
inline lodkit::TileId read(Tree& tree, const std::filesystem::path& path) {
  return detail::read_file(tree, std::nullopt, {path});
}

/// Reads up to `limit` of the linked files that the last update asked for. Returns a message for each broken one.
[[nodiscard]] inline std::vector<std::string> read_links(Tree& tree, std::size_t limit) {
  std::vector<std::string> problems;
  for (const Tree::Request& request : tree.child_requests(limit)) {
    if (request.entity->links.empty()) continue;
    try {
      detail::read_file(tree, request.id, request.entity->links);
    } catch (const std::runtime_error& problem) {
      problems.emplace_back(problem.what());
      // The parent does not wait for a failed tile, so the link's siblings still show.
      tree.set_mesh(request.id, lodkit::Mesh::failed);
    }
    // A broken link is complete too, so that it is not asked for again.
    tree.set_children(request.id, lodkit::Children::complete);
  }
  return problems;
}

}  // namespace tileset
