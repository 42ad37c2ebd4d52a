#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <stb_image_write.h>
#include <glm/vec2.hpp>

namespace example {

inline bool holds_other_than_png(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path) || std::filesystem::is_empty(path)) return false;
  const std::string signature = "\x89PNG";
  std::string start(signature.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start != signature;
}

/// Throws if it cannot. It replaces only a PNG, so that a slip on the command line destroys no map or model.
inline void write_png(const std::filesystem::path& path, glm::ivec2 size, const void* rgb_bytes) {
  if (holds_other_than_png(path))
    throw std::runtime_error(path.string() + ": the picture would replace this file, which is not a PNG");
  if (stbi_write_png(path.string().c_str(), size.x, size.y, 3, rgb_bytes, 0) != 0) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::system_error(cause, path.string() + ": cannot write the picture");
}

}  // namespace example
