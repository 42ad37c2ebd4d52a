#include "gltf_accessor.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include <glm/gtc/type_ptr.hpp>

namespace viewer::gltf {
namespace {

using Bytes = std::span<const unsigned char>;

bool is_unsigned(int type) {
  return type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE || type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
         type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
}

bool is_signed(int type) {
  return type == TINYGLTF_COMPONENT_TYPE_BYTE || type == TINYGLTF_COMPONENT_TYPE_SHORT ||
         type == TINYGLTF_COMPONENT_TYPE_FLOAT;
}

bool is_suited(const tinygltf::Accessor& source, Accessor::Holds holds) {
  const int type = source.componentType;
  const bool is_float = type == TINYGLTF_COMPONENT_TYPE_FLOAT;
  const bool is_number = is_unsigned(type) || is_signed(type);
  const bool is_index = is_unsigned(type) && !source.normalized;
  const bool is_vec3 = source.type == TINYGLTF_TYPE_VEC3;
  const bool is_vec4 = source.type == TINYGLTF_TYPE_VEC4;
  switch (holds) {
    case Accessor::Holds::indices: return source.type == TINYGLTF_TYPE_SCALAR && is_index;
    case Accessor::Holds::vectors: return (is_vec3 || is_vec4) && is_number;
    case Accessor::Holds::triples: return is_vec3 && is_number;
    case Accessor::Holds::fractions: return is_vec4 && (is_float || (is_number && source.normalized));
    case Accessor::Holds::joints: return is_vec4 && is_index && type != TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
    case Accessor::Holds::matrices: return source.type == TINYGLTF_TYPE_MAT4 && is_float;
  }
  return false;
}

std::size_t component_bytes(int type) {
  return static_cast<std::size_t>(tinygltf::GetComponentSizeInBytes(static_cast<std::uint32_t>(type)));
}

template <class T>
double load(Bytes bytes, std::size_t position, bool is_normalised) {
  T value{};
  std::memcpy(&value, &bytes[position * sizeof(T)], sizeof(T));
  const auto number = static_cast<double>(value);
  return is_normalised ? std::max(number / std::numeric_limits<T>::max(), -1.0) : number;
}

double load(int type, Bytes bytes, std::size_t position, bool is_normalised) {
  switch (type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return load<std::int8_t>(bytes, position, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return load<std::uint8_t>(bytes, position, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_SHORT: return load<std::int16_t>(bytes, position, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return load<std::uint16_t>(bytes, position, is_normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return load<std::uint32_t>(bytes, position, is_normalised);
    default: return load<float>(bytes, position, false);
  }
}

/// Where an array lies in a buffer view. All but `count` are in bytes.
struct Layout {
  std::size_t offset;
  std::size_t count;
  std::size_t element;
  std::size_t stride;
};

/// The comparisons subtract and divide, so that no number in the file can overflow them.
Bytes bytes_in_view(const tinygltf::Model& file, int index, const Layout& layout) {
  const tinygltf::BufferView& view = item(file.bufferViews, index, "buffer view");
  const Bytes buffer = item(file.buffers, view.buffer, "buffer").data;
  const std::string name = "buffer view " + std::to_string(index);
  if (view.byteOffset > buffer.size() || view.byteLength > buffer.size() - view.byteOffset)
    throw std::runtime_error(name + " runs past the end of its buffer");
  if (layout.stride < layout.element) throw std::runtime_error(name + " has a stride shorter than its elements");
  const std::size_t room = view.byteLength - std::min(layout.offset, view.byteLength);
  if (room < layout.element || layout.count - 1 > (room - layout.element) / layout.stride)
    throw std::runtime_error("an accessor runs past the end of " + name);
  return buffer.subspan(view.byteOffset + layout.offset, room);
}

}  // namespace

Accessor::Accessor(const tinygltf::Model& file, int index, Holds holds) {
  const tinygltf::Accessor& source = item(file.accessors, index, "accessor");
  if (!is_suited(source, holds))
    throw std::runtime_error("accessor " + std::to_string(index) + " has the wrong type for its use");
  size_ = source.count;
  component_type_ = source.componentType;
  is_normalised_ = source.normalized;
  const int components = tinygltf::GetNumComponentsInType(static_cast<std::uint32_t>(source.type));
  element_bytes_ = static_cast<std::size_t>(components) * component_bytes(component_type_);
  if (source.bufferView != -1 && size_ > 0) {
    const std::size_t stride = item(file.bufferViews, source.bufferView, "buffer view").byteStride;
    stride_ = stride == 0 ? element_bytes_ : stride;
    dense_ = bytes_in_view(file, source.bufferView, {source.byteOffset, size_, element_bytes_, stride_});
  }
  if (source.sparse.isSparse) read_sparse(file, source);
}

void Accessor::read_sparse(const tinygltf::Model& file, const tinygltf::Accessor& source) {
  const auto& indices = source.sparse.indices;
  const auto& values = source.sparse.values;
  if (source.sparse.count < 1 || !is_unsigned(indices.componentType))
    throw std::runtime_error("a sparse accessor has a bad count or index type");
  const auto count = static_cast<std::size_t>(source.sparse.count);
  const std::size_t index_bytes = component_bytes(indices.componentType);
  const Bytes elements = bytes_in_view(file, indices.bufferView,
                                       {static_cast<std::size_t>(indices.byteOffset), count, index_bytes, index_bytes});
  sparse_values_ = bytes_in_view(file, values.bufferView,
                                 {static_cast<std::size_t>(values.byteOffset), count, element_bytes_, element_bytes_});
  for (std::size_t i = 0; i < count; ++i) {
    const auto element = static_cast<std::size_t>(load(indices.componentType, elements, i, false));
    if (element >= size_ || (i > 0 && element <= sparse_elements_.back()))
      throw std::runtime_error("a sparse accessor's indices are out of range or do not rise");
    sparse_elements_.push_back(element);
  }
}

double Accessor::component(std::size_t element, std::size_t axis) const {
  const auto found = std::ranges::lower_bound(sparse_elements_, element);
  if (found != sparse_elements_.end() && *found == element) {
    const auto position = static_cast<std::size_t>(found - sparse_elements_.begin());
    return load(component_type_, sparse_values_.subspan(position * element_bytes_), axis, is_normalised_);
  }
  return dense_.empty() ? 0 : load(component_type_, dense_.subspan(element * stride_), axis, is_normalised_);
}

std::uint32_t Accessor::index(std::size_t element) const { return static_cast<std::uint32_t>(component(element, 0)); }

glm::vec3 Accessor::vector(std::size_t element) const {
  return {component(element, 0), component(element, 1), component(element, 2)};
}

glm::dvec4 Accessor::vector4(std::size_t element) const {
  return {component(element, 0), component(element, 1), component(element, 2), component(element, 3)};
}

glm::dmat4 Accessor::matrix(std::size_t element) const {
  std::array<double, sizeof(glm::dmat4) / sizeof(double)> numbers{};
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = component(element, i);
  return glm::make_mat4(numbers.data());
}

Accessor named_accessor(const tinygltf::Model& file, int index, Accessor::Holds holds, const std::string& name) {
  try {
    return {file, index, holds};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(name + ": " + error.what());
  }
}

}  // namespace viewer::gltf
