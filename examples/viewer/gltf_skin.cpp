#include "gltf_skin.hpp"

#include <cmath>
#include <optional>

#include "gltf_transform.hpp"

namespace viewer::gltf {
namespace {

const glm::dmat4& joint_matrix(const JointMatrices& matrices, double joint) {
  return item(matrices, static_cast<int>(joint), "a vertex's joint");
}

}  // namespace

Skins::Skins(const tinygltf::Model& file, WorldTransforms placed) : file_(file), world_(std::move(placed)) {
  for (const tinygltf::Node& node : file.nodes) {
    for (const int child : node.children) parents_.emplace(&item(file.nodes, child, "node"), &node);
  }
}

std::shared_ptr<const JointMatrices> Skins::joint_matrices(int index) {
  if (matrices_.contains(index)) return matrices_.at(index);
  const tinygltf::Skin& skin = item(file_.skins, index, "skin");
  const std::string name = "skin " + std::to_string(index);
  std::optional<Accessor> inverse_binds;
  if (skin.inverseBindMatrices != -1) {
    const std::string label = name + "'s inverseBindMatrices";
    inverse_binds = named_accessor(file_, skin.inverseBindMatrices, Accessor::Holds::matrices, label);
    if (inverse_binds->size() < skin.joints.size()) throw std::runtime_error(label + " are fewer than its joints");
  }
  const auto matrices = std::make_shared<JointMatrices>();
  for (std::size_t joint = 0; joint < skin.joints.size(); ++joint) {
    glm::dmat4 matrix = world_transform(item(file_.nodes, skin.joints[joint], name + "'s joint node"));
    if (inverse_binds) matrix *= inverse_binds->matrix(joint);
    if (!is_finite(matrix)) throw std::runtime_error(name + " has a matrix that is not finite");
    matrices->push_back(matrix);
  }
  matrices_.emplace(index, matrices);
  return matrices;
}

glm::dmat4 Skins::world_transform(const tinygltf::Node& joint) {
  std::vector<const tinygltf::Node*> unplaced;
  const tinygltf::Node* node = &joint;
  while (node != nullptr && !world_.contains(node)) {
    if (unplaced.size() == file_.nodes.size()) throw std::runtime_error("a skin's joints form a cycle");
    unplaced.push_back(node);
    node = parents_.contains(node) ? parents_.at(node) : nullptr;
  }
  glm::dmat4 transform = node == nullptr ? glm::dmat4(1) : world_.at(node);
  for (; !unplaced.empty(); unplaced.pop_back()) {
    transform *= local_transform(*unplaced.back());
    world_.emplace(unplaced.back(), transform);
  }
  return transform;
}

SkinWeights::SkinWeights(const tinygltf::Model& file, const tinygltf::Primitive& primitive, std::size_t vertex_count) {
  const auto read = [&](const std::string& name, Accessor::Holds holds) {
    if (!primitive.attributes.contains(name)) throw std::runtime_error("a skinned primitive has no " + name);
    Accessor accessor = named_accessor(file, primitive.attributes.at(name), holds, name);
    if (accessor.size() != vertex_count) throw std::runtime_error(name + " and POSITION differ in count");
    return accessor;
  };
  for (int set = 0; primitive.attributes.contains("JOINTS_" + std::to_string(set)); ++set) {
    sets_.push_back({read("JOINTS_" + std::to_string(set), Accessor::Holds::joints),
                     read("WEIGHTS_" + std::to_string(set), Accessor::Holds::fractions)});
  }
}

glm::dmat4 SkinWeights::skin_matrix(std::size_t vertex, const JointMatrices& matrices) const {
  glm::dmat4 sum(0);
  double total_weight = 0;
  for (const Set& set : sets_) {
    const glm::dvec4 joints = set.joints.vector4(vertex);
    const glm::dvec4 weights = set.weights.vector4(vertex);
    for (int slot = 0; slot < glm::dvec4::length(); ++slot) {
      const double weight = weights[slot];
      if (!std::isfinite(weight) || weight < 0) throw std::runtime_error("a skin weight is negative or not finite");
      // Exporters leave any number in an unused slot.
      if (weight == 0) continue;
      sum += joint_matrix(matrices, joints[slot]) * weight;
      total_weight += weight;
    }
  }
  // A vertex with no weight would otherwise collapse to the origin.
  if (total_weight == 0) return joint_matrix(matrices, sets_.front().joints.vector4(vertex).x);
  // Quantised weights seldom add up to exactly one.
  return sum / total_weight;
}

}  // namespace viewer::gltf
