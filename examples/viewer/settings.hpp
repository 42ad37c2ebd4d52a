#pragma once

#include <cstdint>
#include <limits>

namespace viewer {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

inline constexpr int most_coarser_shadows = 4;

/// All of these can change on any frame.
struct Settings {
  float detail = 1;
  double triangle_limit = unlimited;  ///< Over all passes.
  double megabyte_limit = unlimited;
  float load_delay = 0.1f;  ///< In seconds.
  int coarser_shadows = 1;  ///< In levels.
  bool fades = true;
  bool culls = true;         ///< Without it, the hills hide nothing either.
  bool occludes = true;      ///< The hills hide what is behind them.
  bool is_frozen = false;    ///< Levels and culling stay those of the camera as it was.
  float coloured_share = 0;  ///< Of the picture, from the right, that is coloured by level.

  [[nodiscard]] bool uses_horizon() const { return culls && occludes; }
};

/// These hold for a viewer's whole life.
struct LevelOptions {
  float hysteresis = 0.08f;
  bool is_finest = false;           ///< Every object has its finest level, at any distance.
  std::uint32_t ground_stride = 1;  ///< The ground uses every so many vertices: 1, 2, 4 or 8.
};

}  // namespace viewer
