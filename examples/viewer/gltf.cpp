#include "gltf.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>
#include <string_view>

#include "gltf_accessor.hpp"
#include "gltf_extensions.hpp"
#include "gltf_scene.hpp"
#include "simplify.hpp"

namespace viewer {
namespace {

// From the specification's section on GLB.
constexpr std::string_view glb_magic = "glTF";
constexpr std::size_t glb_length_offset = 8;
constexpr std::size_t glb_header_bytes = 12;
constexpr std::size_t chunk_header_bytes = 8;

std::string read_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error(error.message());
  if (size == 0) throw std::runtime_error("the file is empty");
  if (size > std::numeric_limits<unsigned>::max()) throw std::runtime_error("the file is larger than 4 GiB");
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw std::runtime_error("the file cannot be read");
  return bytes;
}

/// tinygltf 2.7 lets the binary chunk run a little past the end of the file.
void check_glb_lengths(std::string_view bytes) {
  const auto require = [&](std::size_t size) {
    if (size > bytes.size()) throw std::runtime_error("the file is truncated");
  };
  const auto length_at = [&](std::size_t offset) {
    std::uint32_t length = 0;
    require(offset + sizeof length);
    std::memcpy(&length, &bytes[offset], sizeof length);
    return std::size_t{length};
  };
  const std::size_t length = length_at(glb_length_offset);
  std::size_t end = glb_header_bytes;
  while (end < length) end += chunk_header_bytes + length_at(end);
  require(end);
}

/// Makes a file's text safe for a terminal. It is also cut short, because tinygltf may quote a whole data URI.
std::string printable(std::string_view text) {
  constexpr std::size_t longest = 300;
  std::string result(text.substr(0, longest));
  std::ranges::replace_if(
      result, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return result;
}

/// tinygltf's messages have several lines.
std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }

tinygltf::Model parse(const std::filesystem::path& path) {
  const std::string bytes = read_bytes(path);
  const auto size = static_cast<unsigned>(bytes.size());
  const std::string folder = std::filesystem::absolute(path).parent_path().string();
  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  tinygltf::Model file;
  std::string error;
  std::string warning;
  bool is_loaded = false;
  if (bytes.starts_with(glb_magic)) {
    check_glb_lengths(bytes);
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    is_loaded = loader.LoadBinaryFromMemory(&file, &error, &warning, data, size, folder);
  } else {
    is_loaded = loader.LoadASCIIFromString(&file, &error, &warning, bytes.data(), size, folder);
  }
  // This comes first because compressed geometry also makes the load fail, with a message that hides the cause.
  gltf::check_required_extensions(file);
  if (!is_loaded) throw std::runtime_error("it cannot be read as glTF 2.0: " + first_line(error));
  return file;
}

bool is_double_sided(const tinygltf::Model& file, const std::vector<gltf::Part>& parts) {
  return std::ranges::any_of(parts, [&](const gltf::Part& part) {
    const int material = part.primitive->material;
    return material != -1 && gltf::item(file.materials, material, "material").doubleSided;
  });
}

Model make_model(std::string name, const tinygltf::Model& file) {
  const gltf::Levels levels = gltf::find_levels(file);
  Model model{std::move(name)};
  for (const auto& parts : levels.parts) model.levels.push_back(gltf::merged(file, parts));
  model.coverages = levels.coverages;
  fit_bound(model);
  if (model.radius == 0) throw std::runtime_error("the model has zero size");
  if (model.coverages.empty()) model = simplified(model.name, model.levels.front());
  model.is_double_sided =
      std::ranges::any_of(levels.parts, [&](const auto& parts) { return is_double_sided(file, parts); });
  return model;
}

}  // namespace

Model read_gltf(const std::filesystem::path& path, const WarningHandler& warn) {
  try {
    const tinygltf::Model file = parse(path);
    for (const std::string& name : gltf::ignored_extensions(file))
      warn(path.string() + ": it uses " + printable(name) + ", which the viewer ignores, so it may look wrong");
    return make_model(path.stem().string(), file);
  } catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + printable(error.what()));
  }
}

}  // namespace viewer
