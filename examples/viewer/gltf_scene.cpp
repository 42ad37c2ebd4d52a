#include "gltf_scene.hpp"

#include <algorithm>
#include <set>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "gltf_accessor.hpp"

namespace viewer::gltf {
namespace {

constexpr std::size_t most_triangles = 20'000'000;
constexpr std::size_t most_levels = 32;  ///< lodkit's limit.
/// A few nodes that share children can make a tree of any size.
constexpr std::size_t most_visits = 1'000'000;
// For a file that gives no usable coverages.
constexpr float first_coverage = 0.25f;
constexpr float coverage_ratio = 0.5f;

bool has_transform(const tinygltf::Node& node) {
  return !node.matrix.empty() || !node.translation.empty() || !node.rotation.empty() || !node.scale.empty();
}

bool is_given(const std::vector<double>& numbers, std::size_t count, const std::string& name) {
  if (!numbers.empty() && numbers.size() != count)
    throw std::runtime_error("a node's " + name + " does not have " + std::to_string(count) + " numbers");
  return !numbers.empty();
}

glm::dmat4 local_transform(const tinygltf::Node& node) {
  if (is_given(node.matrix, 16, "matrix")) return glm::make_mat4(node.matrix.data());
  glm::dmat4 result(1);
  if (is_given(node.translation, 3, "translation"))
    result = glm::translate(result, glm::make_vec3(node.translation.data()));
  if (const auto& xyzw = node.rotation; is_given(xyzw, 4, "rotation"))
    result *= glm::mat4_cast(glm::normalize(glm::dquat(xyzw[3], xyzw[0], xyzw[1], xyzw[2])));
  if (is_given(node.scale, 3, "scale")) result = glm::scale(result, glm::make_vec3(node.scale.data()));
  return result;
}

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
  return {&shown, parent.transform * local, parent.is_in_lod || !coarser.empty(), parent.depth + 1};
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
    if (visits > most_visits) throw std::runtime_error("its nodes form a cycle, or there are more than a million");
    for (const int child : children) {
      if (!stand_ins.contains(child)) placed.push_back(place(file, item(file.nodes, child, "node"), parent, level));
    }
  };
  add(roots(file), {nullptr, glm::dmat4(1), false, 0});
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked.
  for (std::size_t next = 0; next < placed.size(); ++next) add(placed[next].node->children, placed[next]);
  return placed;
}

/// `triangles` is the total over all levels so far.
std::vector<Part> parts_of(const tinygltf::Model& file, const std::vector<PlacedNode>& nodes, std::size_t& triangles) {
  std::vector<Part> parts;
  for (const PlacedNode& placed : nodes) {
    if (placed.node->mesh == -1) continue;
    // The specification says that a skinned mesh ignores its node's transform.
    const glm::dmat4 transform = placed.node->skin == -1 ? placed.transform : glm::dmat4(1);
    for (const tinygltf::Primitive& primitive : item(file.meshes, placed.node->mesh, "mesh").primitives) {
      const std::size_t count = triangle_count(file, primitive);
      if (count > most_triangles - triangles) throw std::runtime_error("it has more than 20 million triangles");
      triangles += count;
      if (count > 0) parts.push_back({&primitive, transform});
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

  Levels levels;
  std::size_t triangles = 0;
  for (std::size_t level = 0; level < level_count; ++level) {
    std::vector<PlacedNode> nodes = flattened(file, level);
    if (leader != nullptr) std::erase_if(nodes, [](const PlacedNode& placed) { return !placed.is_in_lod; });
    std::vector<Part> parts = parts_of(file, nodes, triangles);
    // An empty level is a way to say that nothing is drawn from there on.
    if (parts.empty()) break;
    levels.parts.push_back(std::move(parts));
  }
  if (levels.parts.empty()) throw std::runtime_error("its scene has no triangles");
  if (leader != nullptr) {
    levels.coverages = coverages(*leader, level_count);
    levels.coverages.resize(levels.parts.size());
  }
  return levels;
}

}  // namespace viewer::gltf
