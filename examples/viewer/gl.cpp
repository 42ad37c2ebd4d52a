#include "gl.hpp"

#include <stdexcept>

namespace viewer {

GlProgram::GlProgram(const std::string& vertex_source, const std::string& fragment_source) {
  attach(GL_VERTEX_SHADER, vertex_source);
  attach(GL_FRAGMENT_SHADER, fragment_source);
  glLinkProgram(name_);
  GLint is_linked = 0;
  glGetProgramiv(name_, GL_LINK_STATUS, &is_linked);
  if (is_linked != 0) return;
  char log[2048]{};
  glGetProgramInfoLog(name_, sizeof log, nullptr, log);
  throw std::runtime_error(std::string("the shaders do not link: ") + log);
}

void GlProgram::attach(GLenum stage, const std::string& source) const {
  const GLuint shader = glCreateShader(stage);
  const char* const parts[]{"#version 330 core\n", source.c_str()};
  glShaderSource(shader, 2, parts, nullptr);
  glCompileShader(shader);
  GLint is_compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
  char log[2048]{};
  glGetShaderInfoLog(shader, sizeof log, nullptr, log);
  glAttachShader(name_, shader);
  glDeleteShader(shader);
  if (is_compiled == 0) throw std::runtime_error(std::string("a shader does not compile: ") + log);
}

}  // namespace viewer
