#pragma once

#include <array>

#include "viewer.hpp"
#include "window.hpp"

namespace viewer {

/// The settings and the plots, in Dear ImGui.
class Panel {
 public:
  explicit Panel(const Window& window);
  Panel(Panel&&) = delete;
  ~Panel();

  /// True if the event was the panel's own.
  bool take(const SDL_Event& event);
  [[nodiscard]] bool has_keyboard() const;

  /// `picked` says why the object that was clicked has its level.
  void draw(Viewer& viewer, std::size_t triangles, const std::string& picked);

 private:
  /// A figure's last few seconds.
  struct Plot {
    std::array<float, 150> values{};

    void draw(const char* format, double latest);
  };

  Plot triangles_;
  Plot memory_;
  Plot time_;
};

}  // namespace viewer
