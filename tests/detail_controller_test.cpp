#include "support/testing.hpp"

#include <cmath>

#include <lodkit/detail_controller.hpp>

#include "support/steered_game.hpp"

namespace detail_controller_test {

using namespace lodkit;
using namespace testing;

namespace {

constexpr int second = 60;
constexpr int minute = 60 * second;
constexpr int hour = 60 * minute;

SteeredGame::Cost square(double fixed, double factor) {
  return [=](double detail) { return fixed + factor * detail * detail; };
}

SteeredGame::Cost constant(double load) { return square(load, 0); }

/// Any response from 8 to 45 frames behind, with up to 10 % of noise, and perhaps hitches.
GameOptions random_game(Random& random) {
  GameOptions game{random.one_of({Response::delay, Response::lagging_cost, Response::lagging_detail})};
  game.frames_behind = random.one_of<std::size_t>({8, 45, 8 + random.below(38)});
  double& noise = random.chance(0.5) ? game.even_noise : game.normal_noise;
  noise = random.one_of({0.0, 0.03, 0.1});
  game.hitch_share = random.one_of({0.0, 0.02});
  return game;
}

/// Calls `test(game, random)` for a random game on each seed.
void for_random_games(std::size_t count, const auto& test) {
  for (const std::uint64_t seed : seeds(count)) {
    INFO("seed " << seed);
    Random random(seed);
    SteeredGame game(random_game(random), seed);
    test(game, random);
  }
}

}  // namespace

TEST_CASE("the detail controller finds the target, ignores hitches, and does not hunt") {
  Random random(1);
  auto controller = *DetailController::make({.target_seconds = 0.016f, .least = 0.2f, .most = 2});
  // Returns how often detail changed.
  const auto run = [&](int frames, const auto& seconds_at) {
    int changes = 0;
    for (; frames > 0; --frames) {
      const float before = controller.value(), seconds = seconds_at(before) * random.between(0.97, 1.03);
      if (controller.update(random.chance(0.03) ? random.one_of({1.0f, not_a_number, -1.0f}) : seconds) != before)
        ++changes;
    }
    return changes;
  };
  const auto heavy = [](float detail) { return 0.004f + 0.02f * detail * detail; };
  run(600, heavy);
  CHECK(heavy(controller.value()) < 0.016f);
  CHECK(heavy(controller.value()) > 0.013f);
  CHECK(run(5000, heavy) <= 2);

  const auto cliff = [](float detail) { return detail > 1 ? 0.03f : 0.01f; };
  run(6000, cliff);
  CHECK(run(20'000, cliff) <= 6);
  CHECK(controller.value() > 0.9f);
  run(1000, [](float) { return 0.001f; });
  CHECK(controller.value() == 2);
  run(1000, [](float) { return 1.0f; });
  CHECK(controller.value() == 0.2f);
}

TEST_CASE("the first descent cuts in every window") {
  auto controller = *DetailController::make({.least = 0.5f});
  for (int frame = 0; frame < 45; ++frame) controller.update(0.03f);
  CHECK(controller.value() == 0.5f);
  for (int frame = 45; frame < 100; ++frame) controller.update(0.03f);
  CHECK(controller.value() == 0.5f);
}

TEST_CASE("it settles, and uses most of the time, when cost follows detail late and noisily", "[model]") {
  for_random_games(40, [](SteeredGame& game, Random& random) {
    const double fixed = random.between(0, 0.55);
    const double power = random.one_of({1.0, 2.0, 3.0});
    const double detail_at_target = random.between(0.5, 0.99);
    const Played played = game.play(
        hour, [&](double detail) { return fixed + (1 - fixed) * std::pow(detail / detail_at_target, power); });
    CHECK(played.reversals <= 30);
    CHECK(played.late_share < 0.02);
    CHECK(played.mean_load > 0.7);
  });
}

TEST_CASE("it settles just below a cliff", "[model]") {
  for_random_games(20, [](SteeredGame& game, Random& random) {
    const double edge = random.between(0.35, 0.95);
    const double height = random.between(0.6, 2);
    const Played played =
        game.play(hour, [&](double detail) { return 0.4 + 0.2 * detail + (detail > edge ? height : 0); });
    CHECK(played.reversals <= 30);
    CHECK(played.late_share < 0.02);
    CHECK(played.mean_detail > 0.88 * edge);
  });
}

TEST_CASE("a cost that is still easing after a cliff is not taken for a lighter scene") {
  SteeredGame game({Response::lagging_cost, 45}, 1);
  const double height = GENERATE(1.75, 5.0);
  const Played played =
      game.play(hour, [&](double detail) { return 0.4 + 0.2 * detail + (detail > 0.538 ? height : 0); });
  CHECK(played.reversals <= 30);
  CHECK(played.late_share < 0.02);
}

TEST_CASE("it does not hunt on a stair that only just fits", "[model]") {
  for (const std::uint64_t seed : seeds(6)) {
    SteeredGame game({.frames_behind = 20, .normal_noise = 0.1}, seed);
    const Played played = game.play(hour, [](double detail) { return 0.2 + 0.3 * std::floor(5 * detail); });
    CHECK(played.reversals <= 60);
    CHECK(played.late_share < 0.02);
  }
}

TEST_CASE("it follows real changes of load", "[model]") {
  for_random_games(20, [](SteeredGame& game, Random&) {
    for (const double factor : {1.2, 4.0, 1.0, 2.0, 5.0, 1.5}) {
      CAPTURE(factor);
      game.play(6 * second, square(0.25, factor));
      CHECK(game.play(24 * second, square(0.25, factor)).late_share < 0.1);
      const Played played = game.play(2 * minute, square(0.25, factor));
      CHECK(played.late_share < 0.02);
      CHECK(played.mean_load > 0.68);
    }
    game.play(20 * second, square(0.25, 0.3));
    CHECK(game.detail() == 1);
  });
}

TEST_CASE("a burst of slow frames changes nothing") {
  SteeredGame game({}, 1);
  game.play(minute, square(0.25, 1.2));
  for (int burst = 0; burst < 30; ++burst) {
    CHECK(game.play(15, constant(5)).changes == 0);
    CHECK(game.play(301, square(0.25, 1.2)).changes == 0);
  }
}

TEST_CASE("detail comes back, and stays, when lowering it gained nothing", "[model]") {
  for_random_games(20, [](SteeredGame& game, Random& random) {
    const auto cost = constant(random.one_of({17.5 * 0.06, 2.0}));
    if (random.chance(0.5)) {
      game.play(minute, square(0.25, 1.2));
      game.play(minute, constant(0.5));
    }
    game.play(minute, cost);
    CHECK(game.detail() == 1);
    CHECK(game.play(20 * minute, cost).changes == 0);

    // Once detail matters again, it steers for the target.
    game.play(2 * minute, constant(0.5));
    game.play(minute, square(0.25, 0.8));
    CHECK(game.play(minute, square(0.25, 0.8)).late_share < 0.02);
  });
}

TEST_CASE("only the detail that costs nothing comes back") {
  SteeredGame game({.frames_behind = 30, .even_noise = 0.03}, 1);
  const Played bound_by_both = game.play(hour, [](double detail) { return std::max(1.05, 2 * detail * detail); });
  CHECK(bound_by_both.mean_detail > 0.65);
  CHECK(bound_by_both.mean_load < 1.1);
  CHECK(bound_by_both.reversals <= 30);

  const Played overloaded = game.play(hour, square(1.2, 1.5));
  CHECK(overloaded.mean_detail < 0.26);
  CHECK(overloaded.reversals <= 30);
}

TEST_CASE("spells of frames that are late whatever the detail cost one dip in all") {
  SteeredGame game({.frames_behind = 20, .even_noise = 0.03}, 1);
  game.play(minute, constant(1.05));
  for (int spell = 0; spell < 20; ++spell) {
    CHECK(game.play(20 * second, constant(0.7)).least_detail == 1);
    CHECK(game.play(20 * second, constant(1.05)).least_detail == 1);
  }
}

TEST_CASE("detail stays within its bounds for any times and options", "[model]") {
  for (const std::uint64_t seed : seeds(60)) {
    Random random(seed);
    const float least = random.one_of({1e-30f, 0.25f, 1.0f});
    const DetailOptions options{random.one_of({1e-38f, 0.016f, huge}), least, random.one_of({least, 1.0f, huge}),
                                random.one_of({1e-6f, 0.15f, 0.999f})};
    auto controller = *DetailController::make(options);
    for (int spell = 0; spell < 100; ++spell) {
      const float seconds = random.one_of({0.0f, -1.0f, 1e-44f, 0.01f, 0.02f, huge, inf, not_a_number});
      for (std::size_t frames = random.below(600); frames > 0; --frames) controller.update(seconds);
      REQUIRE(controller.value() >= options.least);
      REQUIRE(controller.value() <= options.most);
    }
  }
}

TEST_CASE("it settles when cost follows detail late or noisily", "[model]") {
  const Response response = GENERATE(Response::delay, Response::lagging_cost, Response::lagging_detail);
  const std::size_t frames_behind = GENERATE(0U, 8U, 45U);
  const double noise = GENERATE(0.0, 0.1);
  SteeredGame game({response, frames_behind, noise, 0, /*hitch_share=*/0.01}, seeds(1).front());
  const Played played = game.play(hour, square(0.25, 1.25));
  CHECK(played.reversals <= 60);
  CHECK(played.late_share < 0.02);
  CHECK(played.mean_load > 0.75);
}

TEST_CASE("it does not hunt at a cliff in the cost") {
  SteeredGame game({.frames_behind = 20, .even_noise = 0.03}, 1);
  const Played played = game.play(hour, [](double detail) { return detail > 0.6 ? 1.8 : 0.6; });
  CHECK(played.reversals <= 20);
  CHECK(played.late_share < 0.01);
  CHECK(played.mean_detail > 0.55);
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

}  // namespace detail_controller_test
