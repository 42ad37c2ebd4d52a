#pragma once

#include <memory>
#include <unordered_map>

#include "gltf_accessor.hpp"

namespace viewer::gltf {

/// For each of a skin's joints, its world transform times its inverse bind matrix.
using JointMatrices = std::vector<glm::dmat4>;

using WorldTransforms = std::unordered_map<const tinygltf::Node*, glm::dmat4>;

/// A file's skins, with the joints where their nodes put them.
class Skins {
 public:
  /// `placed` has the nodes of the scene. A joint outside it is placed by its ancestors.
  Skins(const tinygltf::Model& file, WorldTransforms placed);

  [[nodiscard]] std::shared_ptr<const JointMatrices> joint_matrices(int index);

 private:
  [[nodiscard]] glm::dmat4 world_transform(const tinygltf::Node& joint);

  const tinygltf::Model& file_;
  WorldTransforms world_;
  std::unordered_map<const tinygltf::Node*, const tinygltf::Node*> parents_;
  std::unordered_map<int, std::shared_ptr<const JointMatrices>> matrices_;
};

/// A primitive's `JOINTS_n` and `WEIGHTS_n`.
class SkinWeights {
 public:
  /// `primitive` must have `JOINTS_0`.
  SkinWeights(const tinygltf::Model& file, const tinygltf::Primitive& primitive, std::size_t vertex_count);

  /// From the mesh's space to the world's. `vertex` must be less than `vertex_count`.
  [[nodiscard]] glm::dmat4 skin_matrix(std::size_t vertex, const JointMatrices& matrices) const;

 private:
  struct Set {
    Accessor joints;
    Accessor weights;
  };

  std::vector<Set> sets_;
};

}  // namespace viewer::gltf
