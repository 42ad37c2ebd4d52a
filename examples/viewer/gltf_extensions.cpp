#include "gltf_extensions.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "gltf_instances.hpp"

namespace viewer::gltf {
namespace {

constexpr const char* draco_extension = "KHR_draco_mesh_compression";

// In these lists, a name that ends with an underscore stands for all the names that begin with it.

constexpr auto followed_extensions =
    std::to_array<std::string_view>({instancing_extension, "KHR_mesh_quantization", "MSFT_lod"});

constexpr auto undrawn_extensions = std::to_array<std::string_view>(
    {// The viewer draws no textures, plays no animation, and selects no variant.
     "KHR_texture_", "EXT_texture_", "MSFT_texture_", "MSFT_packing_", "KHR_animation_", "KHR_materials_variants",
     // Metadata.
     "KHR_xmp", "KHR_xmp_json_ld", "EXT_structural_metadata", "EXT_feature_metadata", "EXT_mesh_features",
     "EXT_instance_features", "EXT_mesh_manifold", "AGI_stk_metadata",
     // Sound, physics and picking.
     "KHR_audio", "KHR_audio_", "MSFT_audio_", "OMI_audio_", "KHR_physics_", "OMI_physics_", "OMI_collider",
     "KHR_implicit_shapes", "KHR_collision_shapes", "KHR_node_selectability", "KHR_node_hoverability"});

/// A file that does not require one of these has the same geometry uncompressed too.
constexpr auto compression_extensions =
    std::to_array<std::string_view>({draco_extension, "EXT_meshopt_compression", "KHR_meshopt_compression"});

/// The shape is right without these, so a file that requires one is still worth drawing.
constexpr auto shading_extensions = std::to_array<std::string_view>({"KHR_materials_", "KHR_lights_", "EXT_lights_"});

bool is_listed(std::string_view name, std::span<const std::string_view> list) {
  return std::ranges::any_of(
      list, [&](std::string_view entry) { return entry.ends_with('_') ? name.starts_with(entry) : name == entry; });
}

bool is_drawn_right(std::string_view name) {
  return is_listed(name, followed_extensions) || is_listed(name, undrawn_extensions);
}

/// Such a primitive's positions would be read as zeros.
bool is_only_in_draco(const tinygltf::Model& file, const tinygltf::Primitive& primitive) {
  if (!primitive.extensions.contains(draco_extension) || !primitive.attributes.contains("POSITION")) return false;
  const int positions = primitive.attributes.at("POSITION");
  // A load that failed may have left no accessors.
  return positions >= 0 && positions < std::ssize(file.accessors) &&
         item(file.accessors, positions, "accessor").bufferView == -1;
}

/// Those that the file declares, and those that it uses without saying so.
std::set<std::string> used_extensions(const tinygltf::Model& file) {
  std::set<std::string> names(file.extensionsUsed.begin(), file.extensionsUsed.end());
  names.insert(file.extensionsRequired.begin(), file.extensionsRequired.end());
  const auto add = [&](const auto& object) {
    for (const auto& extension : object.extensions) names.insert(extension.first);
  };
  add(file);
  std::ranges::for_each(file.scenes, add);
  std::ranges::for_each(file.nodes, add);
  std::ranges::for_each(file.materials, add);
  std::ranges::for_each(file.meshes, add);
  for (const tinygltf::Mesh& mesh : file.meshes) std::ranges::for_each(mesh.primitives, add);
  return names;
}

/// Where nodes have levels, each level brings its own materials, and the other nodes are not drawn.
bool needs_material_lod(const tinygltf::Model& file) {
  const auto has_levels = [](const auto& object) { return object.extensions.contains("MSFT_lod"); };
  return std::ranges::any_of(file.materials, has_levels) && std::ranges::none_of(file.nodes, has_levels);
}

[[noreturn]] void refuse_extension(const std::string& name) {
  throw std::runtime_error("it requires " + name + ", which the viewer does not read; export it without that");
}

}  // namespace

void check_required_extensions(const tinygltf::Model& file) {
  for (const std::string& name : file.extensionsRequired) {
    if (!is_drawn_right(name) && !is_listed(name, shading_extensions)) refuse_extension(name);
  }
  for (const tinygltf::Mesh& mesh : file.meshes) {
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      if (is_only_in_draco(file, primitive)) refuse_extension(draco_extension);
    }
  }
}

std::set<std::string> ignored_extensions(const tinygltf::Model& file) {
  std::set<std::string> names = used_extensions(file);
  std::erase_if(
      names, [](const std::string& name) { return is_drawn_right(name) || is_listed(name, compression_extensions); });
  if (needs_material_lod(file)) names.insert("MSFT_lod on materials");
  return names;
}

}  // namespace viewer::gltf
