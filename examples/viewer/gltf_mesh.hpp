#pragma once

#include <span>

#include <tiny_gltf.h>

#include "gltf_skin.hpp"
#include "model.hpp"

namespace viewer::gltf {

/// A primitive that has triangles, and where a node puts it.
struct Part {
  const tinygltf::Primitive* primitive;
  glm::dmat4 transform;                         ///< Applied after the skin and the instance's transform.
  const tinygltf::Node* instancer;              ///< The node that lists the instances, if it is instanced.
  std::shared_ptr<const JointMatrices> joints;  ///< Null unless the primitive is skinned.
};

/// Reads no buffer. Points, lines and primitives without positions have none.
std::size_t triangle_count(const tinygltf::Model& file, const tinygltf::Primitive& primitive);

/// The parts as one mesh, with identical vertices welded.
Mesh merged(const tinygltf::Model& file, std::span<const Part> parts);

}  // namespace viewer::gltf
