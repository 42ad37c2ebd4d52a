#pragma once

#include "race.hpp"
#include "upload.hpp"

// Times the same frames several times and keeps each one's best, which leaves out the machine's stalls and keeps ours.

namespace bench {

/// Three, or fewer if fewer rounds were asked for.
inline int play_count() { return std::min(3, settings.rounds); }

/// How far two sides may differ in what they draw.
struct Tolerance {
  double share = 2e-4;  ///< Baselines round differently, and so may differ for an object on a plane or a threshold.
  bool compares_levels = true;
};

bool draw_alike(std::vector<Drawn> ours, std::vector<Drawn> theirs, Tolerance tolerance = {});

/// One side's part in a play.
struct Player {
  std::function<void(int)> run;                 ///< A frame: its edits, its update and the copy.
  std::function<std::vector<Drawn>()> drawn{};  ///< By the last frame. Without it, nothing is kept to compare.
  std::function<void(int)> prepare{};           ///< The game's own work before a frame, which is not timed.
};

/// One side's best time for each frame.
class Replay {
 public:
  /// Frame 0 only warms up, and frames 1 to `last_frame` are timed.
  explicit Replay(int last_frame) : best_(static_cast<std::size_t>(last_frame), Timing().worst) {}

  void play(const Player& player);

  [[nodiscard]] Timing timing() const;
  [[nodiscard]] double median() const;
  [[nodiscard]] bool agrees_with(const Replay& other, Tolerance tolerance) const;

 private:
  std::vector<double> best_;
  std::vector<std::vector<Drawn>> samples_;
};

/// Replays two sides that can go back to frame 0, and prints their row.
void compare_frames(const Row& row, int last_frame, const Player& ours, const Player& theirs, Tolerance tolerance = {});

}  // namespace bench
