#include "gltf_instances.hpp"

#include <map>

#include "gltf_transform.hpp"

namespace viewer::gltf {
namespace {

using InstanceAttributes = std::map<std::string, int>;

std::string instancing_label(const std::string& attribute) {
  return std::string(instancing_extension) + "'s " + attribute;
}

/// Each attribute's accessor. It is empty only for a node without the extension.
InstanceAttributes instance_attributes(const tinygltf::Node& node) {
  if (!is_instanced(node)) return {};
  const tinygltf::Value& extension = node.extensions.at(instancing_extension);
  InstanceAttributes result;
  if (extension.Has("attributes")) {
    const tinygltf::Value& attributes = extension.Get("attributes");
    for (const std::string& name : attributes.Keys()) {
      const tinygltf::Value& index = attributes.Get(name);
      if (!index.IsInt()) throw std::runtime_error(instancing_label(name) + " is not an accessor's index");
      result.emplace(name, index.GetNumberAsInt());
    }
  }
  if (result.empty()) throw std::runtime_error(std::string(instancing_extension) + " has no attributes");
  return result;
}

}  // namespace

bool is_instanced(const tinygltf::Node& node) { return node.extensions.contains(instancing_extension); }

std::size_t instance_count(const tinygltf::Model& file, const tinygltf::Node& node) {
  const InstanceAttributes attributes = instance_attributes(node);
  if (attributes.empty()) return 1;
  const auto count_of = [&](const InstanceAttributes::value_type& attribute) {
    return item(file.accessors, attribute.second, instancing_label(attribute.first) + ": accessor").count;
  };
  const auto& first = *attributes.begin();
  const std::size_t count = count_of(first);
  for (const auto& other : attributes) {
    if (count_of(other) == count) continue;
    throw std::runtime_error(instancing_label(first.first) + " and " + other.first +
                             " differ in count: " + std::to_string(count) + " and " + std::to_string(count_of(other)));
  }
  return count;
}

Instances::Instances(const tinygltf::Model& file, const tinygltf::Node& node) : size_(instance_count(file, node)) {
  for (const auto& [name, index] : instance_attributes(node)) {
    const std::string label = instancing_label(name);
    if (name == "TRANSLATION") translations_ = named_accessor(file, index, Accessor::Holds::triples, label);
    if (name == "ROTATION") rotations_ = named_accessor(file, index, Accessor::Holds::fractions, label);
    if (name == "SCALE") scales_ = named_accessor(file, index, Accessor::Holds::triples, label);
  }
}

glm::dmat4 Instances::transform(std::size_t instance) const {
  Trs trs;
  if (translations_) trs.translation = translations_->vector(instance);
  if (rotations_) trs.rotation = rotations_->vector4(instance);
  if (scales_) trs.scale = scales_->vector(instance);
  const glm::dmat4 matrix = trs.matrix();
  if (!is_finite(matrix))
    throw std::runtime_error(instancing_label("instance " + std::to_string(instance)) + " is not finite");
  return matrix;
}

}  // namespace viewer::gltf
