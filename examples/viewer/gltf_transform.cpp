#include "gltf_transform.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace viewer::gltf {
namespace {

constexpr std::size_t matrix_numbers = 16;

bool is_given(const std::vector<double>& numbers, std::size_t count, const std::string& name) {
  if (!numbers.empty() && numbers.size() != count)
    throw std::runtime_error("a node's " + name + " does not have " + std::to_string(count) + " numbers");
  return !numbers.empty();
}

}  // namespace

glm::dmat4 Trs::matrix() const {
  const glm::dquat turn = glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z));
  return glm::scale(glm::translate(glm::dmat4(1), translation) * glm::mat4_cast(turn), scale);
}

bool is_finite(const glm::dmat4& matrix) {
  const std::span numbers(glm::value_ptr(matrix), matrix_numbers);
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

bool has_transform(const tinygltf::Node& node) {
  return !node.matrix.empty() || !node.translation.empty() || !node.rotation.empty() || !node.scale.empty();
}

glm::dmat4 local_transform(const tinygltf::Node& node) {
  if (is_given(node.matrix, matrix_numbers, "matrix")) return glm::make_mat4(node.matrix.data());
  Trs trs;
  if (is_given(node.translation, 3, "translation")) trs.translation = glm::make_vec3(node.translation.data());
  if (is_given(node.rotation, 4, "rotation")) trs.rotation = glm::make_vec4(node.rotation.data());
  if (is_given(node.scale, 3, "scale")) trs.scale = glm::make_vec3(node.scale.data());
  return trs.matrix();
}

}  // namespace viewer::gltf
