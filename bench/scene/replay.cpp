#include "replay.hpp"

#include <lodkit/core/level.hpp>

#include <chrono>
#include <iterator>
#include <numeric>

namespace bench {

bool draw_alike(std::vector<Drawn> ours, std::vector<Drawn> theirs, Tolerance tolerance) {
  for (std::vector<Drawn>* side : {&ours, &theirs}) {
    if (!tolerance.compares_levels) {
      // What is fading out has left the baseline's lists already.
      std::erase_if(*side, [](const Drawn& drawn) { return drawn.level == lodkit::hidden; });
      for (Drawn& drawn : *side) drawn.level = 0;
    }
    std::sort(side->begin(), side->end());
  }
  std::vector<Drawn> different;
  std::set_symmetric_difference(ours.begin(), ours.end(), theirs.begin(), theirs.end(), std::back_inserter(different));
  // An object at another level counts twice in each of its passes.
  constexpr double always_allowed = 12;
  return static_cast<double>(different.size()) <= always_allowed + tolerance.share * static_cast<double>(theirs.size());
}

void Replay::play(const Player& player) {
  using Clock = std::chrono::steady_clock;
  // A prime, so that the samples keep step with no period of a workload.
  constexpr std::size_t frames_a_sample = 47;
  // Sampling disturbs the caches, so only the first play does it.
  const bool takes_samples = player.drawn && samples_.empty();
  for (std::size_t frame = 0; frame <= best_.size(); ++frame) {
    if (player.prepare) player.prepare(static_cast<int>(frame));
    const auto start = Clock::now();
    player.run(static_cast<int>(frame));
    benchmark::ClobberMemory();
    const std::chrono::duration<double> taken = Clock::now() - start;
    if (frame > 0) best_[frame - 1] = std::min(best_[frame - 1], taken.count());
    if (takes_samples && (best_.size() - frame) % frames_a_sample == 0) samples_.push_back(player.drawn());
  }
}

Timing Replay::timing() const {
  return {.mean = std::accumulate(best_.begin(), best_.end(), 0.0) / static_cast<double>(best_.size()),
          .worst = *std::max_element(best_.begin(), best_.end()),
          .times_each_frame = true};
}

double Replay::median() const {
  std::vector<double> sorted = best_;
  std::sort(sorted.begin(), sorted.end());
  return sorted[sorted.size() / 2];
}

bool Replay::agrees_with(const Replay& other, Tolerance tolerance) const {
  return std::equal(samples_.begin(), samples_.end(), other.samples_.begin(), other.samples_.end(),
                    [&](const auto& ours, const auto& theirs) { return draw_alike(ours, theirs, tolerance); });
}

void compare_frames(const Row& row, int last_frame, const Player& ours, const Player& theirs, Tolerance tolerance) {
  Replay our_frames(last_frame), their_frames(last_frame);
  for (int play = 0; play < play_count(); ++play) {
    our_frames.play(ours);
    their_frames.play(theirs);
  }
  require_agreement(our_frames.agrees_with(their_frames, tolerance));
  report(row, our_frames.timing(), their_frames.timing());
}

}  // namespace bench
