#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <tiny_gltf.h>
#include <glm/glm.hpp>

namespace viewer::gltf {

/// tinygltf leaves most of a file's indices unchecked. `kind` names the item in the error.
template <class T>
const T& item(const std::vector<T>& items, int index, std::string_view kind) {
  if (index < 0 || static_cast<std::size_t>(index) >= items.size())
    throw std::runtime_error(std::string(kind) + " " + std::to_string(index) + " does not exist");
  return items[static_cast<std::size_t>(index)];
}

/// An array in the file's buffers, however it is stored. It throws if any of it lies outside them.
class Accessor {
 public:
  enum class Holds : std::uint8_t {
    indices,
    vectors,    ///< VEC3 or VEC4.
    triples,    ///< VEC3 only.
    fractions,  ///< VEC4 of floats or normalised integers.
    joints,     ///< VEC4 of unsigned bytes or shorts.
    matrices,   ///< MAT4 of floats.
  };

  Accessor(const tinygltf::Model& file, int index, Holds holds);

  [[nodiscard]] std::size_t size() const { return size_; }

  // `element` must be less than size().
  [[nodiscard]] std::uint32_t index(std::size_t element) const;
  [[nodiscard]] glm::vec3 vector(std::size_t element) const;
  [[nodiscard]] glm::dvec4 vector4(std::size_t element) const;
  [[nodiscard]] glm::dmat4 matrix(std::size_t element) const;

 private:
  void read_sparse(const tinygltf::Model& file, const tinygltf::Accessor& source);
  [[nodiscard]] double component(std::size_t element, std::size_t axis) const;

  std::size_t size_ = 0;
  int component_type_ = 0;
  bool is_normalised_ = false;
  std::size_t element_bytes_ = 0;
  std::size_t stride_ = 0;
  std::span<const unsigned char> dense_;  ///< Empty means all zeros.
  std::vector<std::size_t> sparse_elements_;
  std::span<const unsigned char> sparse_values_;
};

/// An accessor whose errors begin with `name`, which says what the file uses it for.
Accessor named_accessor(const tinygltf::Model& file, int index, Accessor::Holds holds, const std::string& name);

}  // namespace viewer::gltf
