#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include <lodkit/detail_controller.hpp>

#include "support/random.hpp"

namespace testing {

/// How a change of detail reaches the frame time.
enum class Response { delay, lagging_cost, lagging_detail };

struct GameOptions {
  Response response = Response::delay;
  std::size_t frames_behind = 0;  ///< The delay, or the lag's time constant.
  double even_noise = 0;          ///< Either way, as a share.
  double normal_noise = 0;        ///< A standard deviation, as a share.
  double hitch_share = 0;
};

/// What happened over some frames. A load is a frame's time over the target.
struct Played {
  int changes = 0;
  int reversals = 0;
  double late_share = 0;  ///< Hitches apart.
  double mean_load = 0;
  double mean_detail = 0;
  float least_detail = 0;
};

/// A simulated game whose detail a controller steers.
class SteeredGame {
 public:
  /// From a detail to its load.
  using Cost = std::function<double(double)>;

  SteeredGame(const GameOptions& game, std::uint64_t seed, const lodkit::DetailOptions& steering = {})
      : options_(game),
        target_(steering.target_seconds),
        random_(seed),
        controller_(*lodkit::DetailController::make(steering)),
        queued_(game.frames_behind, steering.most) {}

  [[nodiscard]] float detail() const { return controller_.value(); }

  Played play(int frames, const Cost& cost) {
    Played played{.least_detail = detail()};
    for (int frame = 0; frame < frames; ++frame) {
      const double load = respond(cost) * noise();
      const double hitch = random_.chance(options_.hitch_share) ? random_.between(2, 20) : 1;
      const float before = detail();
      controller_.update(static_cast<float>(load * hitch * target_));
      count_change(before, played);
      played.late_share += load > 1 ? 1.0 / frames : 0;
      played.mean_load += load / frames;
      played.mean_detail += double{detail()} / frames;
      played.least_detail = std::min(played.least_detail, detail());
    }
    return played;
  }

 private:
  double respond(const Cost& cost) {
    if (options_.response == Response::lagging_cost) return lag(cost(detail()));
    if (options_.response == Response::lagging_detail) return cost(lag(detail()));
    queued_.push_back(detail());
    const float shown = queued_.front();
    queued_.pop_front();
    return cost(shown);
  }

  double lag(double input) {
    if (lagged_ == 0) lagged_ = input;
    lagged_ += (input - lagged_) / static_cast<double>(options_.frames_behind + 1);
    return lagged_;
  }

  double noise() {
    // Three even draws sum to nearly a normal one, with a deviation of 1.
    double normal = 0;
    for (int draw = 0; draw < 3 && options_.normal_noise > 0; ++draw) normal += random_.between(-1, 1);
    return 1 + options_.normal_noise * normal + options_.even_noise * random_.between(-1, 1);
  }

  void count_change(float before, Played& played) {
    if (detail() == before) return;
    const int direction = detail() > before ? 1 : -1;
    ++played.changes;
    if (direction == -direction_) ++played.reversals;
    direction_ = direction;
  }

  GameOptions options_;
  double target_;
  Random random_;
  lodkit::DetailController controller_;
  std::deque<float> queued_;
  double lagged_ = 0;
  int direction_ = 0;
};

}  // namespace testing
