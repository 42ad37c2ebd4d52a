#include "picture.hpp"

#include <stdexcept>

#include "common/png_file.hpp"

namespace viewer {

void Picture::save(const std::filesystem::path& path) const {
  stbi_flip_vertically_on_write(1);
  example::write_png(path, size, bytes.data());
}

PictureTarget::PictureTarget(glm::ivec2 size, int samples) : size_(size) {
  const auto attach = [&](GLuint buffer, int count, GLenum format, GLenum attachment) {
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, count, format, size.x, size.y);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
  };
  glBindFramebuffer(GL_FRAMEBUFFER, resolved_);
  attach(resolved_colour_, 0, GL_RGBA8, GL_COLOR_ATTACHMENT0);
  glBindFramebuffer(GL_FRAMEBUFFER, drawn_);
  attach(colour_, samples, GL_RGBA8, GL_COLOR_ATTACHMENT0);
  attach(depth_, samples, GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
    throw std::runtime_error("OpenGL cannot make a picture of that size");
}

Picture PictureTarget::read() const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, drawn_);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved_);
  glBlitFramebuffer(0, 0, size_.x, size_.y, 0, 0, size_.x, size_.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved_);
  Picture picture{size_, std::vector<std::uint8_t>(static_cast<std::size_t>(3 * size_.x * size_.y))};
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.x, size_.y, GL_RGB, GL_UNSIGNED_BYTE, picture.bytes.data());
  return picture;
}

}  // namespace viewer
