#include "gltf_scene.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "gltf_accessor.hpp"
#include "gltf_instances.hpp"
#include "gltf_transform.hpp"

namespace viewer::gltf {
namespace {

constexpr std::size_t most_triangles = 20'000'000;
constexpr std::size_t most_levels = 32;  ///< lodkit's limit.
/// In one level, with instances. A few nodes that share children can make a tree of any size.
constexpr std::size_t most_nodes = 1'000'000;
// For a file that gives no usable coverages.
constexpr float first_coverage = 0.25f;
constexpr float coverage_ratio = 0.5f;

/// Empty unless `object` has an array of that name.
tinygltf::Value::Array array_in(const tinygltf::Value& object, const std::string& name) {
  if (!object.Has(name) || !object.Get(name).IsArray()) return {};
  return object.Get(name).Get<tinygltf::Value::Array>();
}

std::vector<int> coarser_nodes(const tinygltf::Node& node) {
  const auto extension = node.extensions.find("MSFT_lod");
  if (extension == node.extensions.end()) return {};
  std::vector<int> nodes;
  for (const tinygltf::Value& id : array_in(extension->second, "ids")) {
    if (!id.IsInt()) throw std::runtime_error("an MSFT_lod id is not a whole number");
    nodes.push_back(id.GetNumberAsInt());
  }
  if (nodes.size() >= most_levels)
    throw std::runtime_error("MSFT_lod has more than " + std::to_string(most_levels) + " levels");
  return nodes;
}

/// The default scene's, or in a file with no scenes, every node without a parent.
std::vector<int> roots(const tinygltf::Model& file) {
  if (!file.scenes.empty()) return item(file.scenes, std::max(file.defaultScene, 0), "scene").nodes;
  std::set<int> children;
  for (const tinygltf::Node& node : file.nodes) children.insert(node.children.begin(), node.children.end());
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(file.nodes); ++node) {
    if (!children.contains(node)) nodes.push_back(node);
  }
  return nodes;
}

struct PlacedNode {
  const tinygltf::Node* node;
  const tinygltf::Node* instancer;
  glm::dmat4 transform;
  bool is_in_lod;  ///< It or an ancestor has `MSFT_lod`.
  std::size_t depth;
};

/// `node` below `parent`, or the node that stands in for it at `level`.
PlacedNode place(const tinygltf::Model& file, const tinygltf::Node& node, const PlacedNode& parent, std::size_t level) {
  const std::vector<int> coarser = coarser_nodes(node);
  const std::size_t step = std::min(level, coarser.size());
  const tinygltf::Node& shown = step == 0 ? node : item(file.nodes, coarser[step - 1], "MSFT_lod node");
  // Files often place the finest node alone, and mean the others to follow it.
  const glm::dmat4 local = local_transform(has_transform(shown) ? shown : node);
  const tinygltf::Node& instancer = is_instanced(shown) ? shown : node;
  return {&shown, &instancer, parent.transform * local, parent.is_in_lod || !coarser.empty(), parent.depth + 1};
}

/// The scene's nodes at one level, parents first.
std::vector<PlacedNode> flattened(const tinygltf::Model& file, std::size_t level) {
  // Some files also list the coarser nodes in the scene, where they would be drawn over the finest.
  std::set<int> stand_ins;
  for (const tinygltf::Node& node : file.nodes) {
    for (const int id : coarser_nodes(node)) stand_ins.insert(id);
  }
  std::vector<PlacedNode> placed;
  std::size_t visits = 0;
  const auto add = [&](const std::vector<int>& children, const PlacedNode parent) {
    visits += children.size();
    if (parent.depth > file.nodes.size()) throw std::runtime_error("its nodes form a cycle");
    if (visits > most_nodes) throw std::runtime_error("its nodes form a cycle, or there are more than a million");
    for (const int child : children) {
      if (!stand_ins.contains(child)) placed.push_back(place(file, item(file.nodes, child, "node"), parent, level));
    }
  };
  add(roots(file), {nullptr, nullptr, glm::dmat4(1), false, 0});
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (std::size_t next = 0; next < placed.size(); ++next) add(placed[next].node->children, placed[next]);
  return placed;
}

/// With `MSFT_lod`, the nodes outside it are left out.
bool draws_mesh(const PlacedNode& placed, bool has_lod) {
  return placed.node->mesh != -1 && (placed.is_in_lod || !has_lod);
}

void check_triangle_room(std::size_t total, std::size_t triangles, std::size_t copies) {
  // Dividing cannot overflow, whatever the file's counts are.
  if (copies > 0 && triangles > (most_triangles - total) / copies)
    throw std::runtime_error("it has more than 20 million triangles, counting every instance and level");
}

/// How many levels come before the first empty one. It throws if they pass a limit, and reads no buffer.
std::size_t count_drawn_levels(const tinygltf::Model& file, std::size_t level_count) {
  std::size_t total = 0;
  for (std::size_t level = 0; level < level_count; ++level) {
    const std::size_t total_before = total;
    const std::vector<PlacedNode> nodes = flattened(file, level);
    std::size_t node_count = nodes.size();
    for (const PlacedNode& placed : nodes) {
      if (!draws_mesh(placed, level_count > 1)) continue;
      const std::size_t copies = instance_count(file, *placed.instancer);
      // The first instance is the node itself.
      const std::size_t extra_nodes = std::max<std::size_t>(copies, 1) - 1;
      if (extra_nodes > most_nodes - node_count)
        throw std::runtime_error("it has more than a million nodes and instances");
      node_count += extra_nodes;
      for (const tinygltf::Primitive& primitive : item(file.meshes, placed.node->mesh, "mesh").primitives) {
        const std::size_t triangles = triangle_count(file, primitive);
        check_triangle_room(total, triangles, copies);
        total += triangles * copies;
      }
    }
    // An empty level is a way to say that nothing is drawn from there on.
    if (total == total_before) return level;
  }
  return level_count;
}

WorldTransforms world_transforms(const std::vector<PlacedNode>& nodes) {
  WorldTransforms transforms;
  for (const PlacedNode& placed : nodes) transforms.emplace(placed.node, placed.transform);
  return transforms;
}

std::vector<Part> parts_of(const tinygltf::Model& file, const std::vector<PlacedNode>& nodes, bool has_lod) {
  std::vector<Part> parts;
  std::optional<Skins> skins;
  for (const PlacedNode& placed : nodes) {
    if (!draws_mesh(placed, has_lod) || instance_count(file, *placed.instancer) == 0) continue;
    for (const tinygltf::Primitive& primitive : item(file.meshes, placed.node->mesh, "mesh").primitives) {
      if (triangle_count(file, primitive) == 0) continue;
      if (placed.node->skin == -1 || !primitive.attributes.contains("JOINTS_0")) {
        parts.push_back({&primitive, placed.transform, placed.instancer, nullptr});
        continue;
      }
      if (!skins) skins.emplace(file, world_transforms(nodes));
      // The specification says that a skinned mesh ignores its node's transform.
      parts.push_back({&primitive, glm::dmat4(1), placed.instancer, skins->joint_matrices(placed.node->skin)});
    }
  }
  return parts;
}

std::vector<float> coverages(const tinygltf::Node& node, std::size_t levels) {
  std::vector<float> result;
  for (const tinygltf::Value& value : array_in(node.extras, "MSFT_screencoverage"))
    result.push_back(value.IsNumber() ? static_cast<float>(value.GetNumberAsDouble()) : -1);
  // A list that is one short leaves the last level on at any distance.
  if (result.size() + 1 >= levels) {
    result.resize(levels, 0);
    const bool falls = std::ranges::adjacent_find(result, std::less_equal{}) == result.end();
    if (falls && std::isfinite(result.front()) && result.back() >= 0) return result;
  }
  result.clear();
  for (float coverage = first_coverage; result.size() + 1 < levels; coverage *= coverage_ratio)
    result.push_back(coverage);
  result.push_back(0);
  return result;
}

}  // namespace

Levels find_levels(const tinygltf::Model& file) {
  // The node with the most levels sets the coverages. Any other stays at its last level.
  const tinygltf::Node* leader = nullptr;
  std::size_t level_count = 1;
  for (const PlacedNode& placed : flattened(file, 0)) {
    const std::size_t count = 1 + coarser_nodes(*placed.node).size();
    if (count <= level_count) continue;
    leader = placed.node;
    level_count = count;
  }

  const std::size_t drawn_levels = count_drawn_levels(file, level_count);
  if (drawn_levels == 0) throw std::runtime_error("its scene has no triangles");
  Levels levels;
  for (std::size_t level = 0; level < drawn_levels; ++level)
    levels.parts.push_back(parts_of(file, flattened(file, level), leader != nullptr));
  if (leader != nullptr) {
    levels.coverages = coverages(*leader, level_count);
    levels.coverages.resize(levels.parts.size());
  }
  return levels;
}

}  // namespace viewer::gltf
