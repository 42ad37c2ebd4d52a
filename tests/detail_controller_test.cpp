#include "support/testing.hpp"

#include "support/steered_game.hpp"

using namespace lodkit;
using namespace testing;

namespace {

constexpr int frames_an_hour = 60 * 60 * 60;

double by_area(double detail) { return 0.25 + 1.25 * detail * detail; }

}  // namespace

TEST_CASE("it settles when cost follows detail late or noisily", "[model]") {
  const Response response = GENERATE(Response::delay, Response::lagging_cost, Response::lagging_detail);
  const std::size_t frames_behind = GENERATE(0U, 8U, 45U);
  const double noise = GENERATE(0.0, 0.1);
  SteeredGame game({response, frames_behind, noise, 0, /*hitch_share=*/0.01}, seeds(1).front());
  const Played hour = game.play(frames_an_hour, by_area);
  CHECK(hour.reversals <= 60);
  CHECK(hour.late_share < 0.02);
  CHECK(hour.mean_load > 0.75);
}

TEST_CASE("it does not hunt at a cliff in the cost") {
  SteeredGame game({.frames_behind = 20, .even_noise = 0.03}, 1);
  const Played hour = game.play(frames_an_hour, [](double detail) { return detail > 0.6 ? 1.8 : 0.6; });
  CHECK(hour.reversals <= 20);
  CHECK(hour.late_share < 0.01);
  CHECK(hour.mean_detail > 0.55);
}

TEST_CASE("detail comes back when lowering it gained nothing") {
  SteeredGame game({.even_noise = GENERATE(0.0, 0.03)}, 1);
  const auto always_late = [](double /*detail*/) { return 1.05; };
  CHECK(game.play(3000, always_late).least_detail < 1);
  CHECK(game.play(20'000, always_late).least_detail == 1);
}

TEST_CASE("it follows a scene that grows heavy and light again") {
  SteeredGame game({.frames_behind = 8}, 1);
  game.play(1000, [](double detail) { return 4 * detail * detail; });
  CHECK(game.detail() == Approx(0.47).margin(0.03));
  game.play(2000, [](double /*detail*/) { return 0.2; });
  CHECK(game.detail() == 1);
}

TEST_CASE("odd times are passed over, and bad options are refused") {
  auto controller = *DetailController::make();
  for (int frame = 0; frame < 1000; ++frame) controller.update(frame % 2 == 0 ? not_a_number : -1.0f);
  CHECK(controller.value() == 1);
  CHECK(refusal(DetailController::make({.least = 2})) == "most is below least");
}
