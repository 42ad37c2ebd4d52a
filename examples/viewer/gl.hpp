#pragma once

#include <string>
#include <utility>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

namespace viewer {

/// Owns one OpenGL object, of the kind that these two functions make and delete.
template <auto Generate, auto Delete>
class GlObject {
 public:
  GlObject() { Generate(1, &name_); }
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  ~GlObject() { Delete(1, &name_); }

  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
};

using GlBuffer = GlObject<glGenBuffers, glDeleteBuffers>;
using GlFramebuffer = GlObject<glGenFramebuffers, glDeleteFramebuffers>;
using GlRenderbuffer = GlObject<glGenRenderbuffers, glDeleteRenderbuffers>;
using GlTexture = GlObject<glGenTextures, glDeleteTextures>;
using GlVertexArray = GlObject<glGenVertexArrays, glDeleteVertexArrays>;

class GlProgram {
 public:
  /// Throws with the compiler's log.
  GlProgram(const std::string& vertex_source, const std::string& fragment_source);
  GlProgram(GlProgram&&) = delete;
  ~GlProgram() { glDeleteProgram(name_); }

  void use() const { glUseProgram(name_); }
  [[nodiscard]] GLint uniform(const char* name) const { return glGetUniformLocation(name_, name); }

 private:
  void attach(GLenum stage, const std::string& source) const;

  GLuint name_ = glCreateProgram();
};

}  // namespace viewer
