#include <chrono>

#include <lodkit/proximity.hpp>

#include "baselines/star_grid.hpp"
#include "scenes.hpp"

namespace bench {
namespace {

constexpr float largest_threshold = 3;

/// `spread` is the share of the usual width that the stars fill, and `movers` how many move on each frame.
void visit_stars(const std::string& name, std::size_t count, double spread, std::size_t movers, double target) {
  testing::Random random(settings.seed);
  const double reach = 2 * spread * std::cbrt(static_cast<double>(count));
  std::vector<lodkit::Body> stars(count);
  lodkit::Catalogue<std::size_t> catalogue;
  std::vector<lodkit::BodyId> ids;
  for (std::size_t i = 0; i < count; ++i) {
    stars[i] = {random.point<lodkit::Point<double>>(reach), random.between(1, largest_threshold)};
    ids.push_back(*catalogue.add(i, stars[i]));
  }
  struct Sphere {
    lodkit::Point<double> at;
    double squared_radius;
  };
  std::vector<Sphere> spheres(count);
  std::transform(stars.begin(), stars.end(), spheres.begin(), [](const auto& s) {
    return Sphere{s.position, s.threshold * s.threshold};
  });
  const Flight flight(0, 0.5);
  const auto eye = [&](int frame) {
    return lodkit::Point<double>(flight(frame).x * reach / 300, 0, flight(frame).z * reach / 300);
  };
  lodkit::Visitor<std::size_t> visitor;
  std::vector<std::uint8_t> ours(count), theirs(count);
  const auto orbit = [&](std::size_t i, int frame) {
    return stars[i].position + lodkit::Point<double>(0.01 * (frame % 100), 0, 0);
  };
  const auto visit = [&](int frame) {
    for (std::size_t i = 0; i < movers; ++i) benchmark::DoNotOptimize(catalogue.move(ids[i], orbit(i, frame)));
    const auto delta = visitor.move_to(catalogue, eye(frame));
    for (const auto& star : delta->left) ours[star.entity] = 0;
    for (const auto& star : delta->entered) ours[star.entity] = 1;
  };
  const auto test_each = [&](int frame) {
    for (std::size_t i = 0; i < movers; ++i) spheres[i].at = orbit(i, frame);
    const lodkit::Point<double> at = eye(frame);
    std::uint8_t* inside = theirs.data();
    for (const Sphere& star : spheres) {
      const lodkit::Point<double> d = star.at - at;
      *inside++ = d.x * d.x + d.y * d.y + d.z * d.z <= star.squared_radius;
    }
  };
  StarGrid grid(stars, largest_threshold);
  const auto search_grid = [&](int frame) {
    for (std::size_t i = 0; i < movers; ++i) grid.move(i, orbit(i, frame));
    grid.visit(eye(frame));
  };
  const auto times = race(Round::for_items(count), {visit, test_each, search_grid},
                          [&] { return ours == theirs && ours == grid.inside; });
  report(name, times[0].mean, "testing each", times[1].mean, target);
  report(name, times[0].mean, "a hashed grid", times[2].mean, no_slower);
}

/// No add may stall while a container grows. The best of three runs leaves out the system's own pauses.
void slowest_add(std::size_t count) {
  using Clock = std::chrono::steady_clock;
  const double reach = 2 * std::cbrt(static_cast<double>(count));
  double best = 0;
  for (int run = 0; run < 3; ++run) {
    testing::Random random(settings.seed);
    lodkit::Catalogue<std::size_t> catalogue;
    std::chrono::duration<double> total{}, slowest{};
    for (std::size_t i = 0; i < count; ++i) {
      const lodkit::Body star{random.point<lodkit::Point<double>>(reach), random.between(1, largest_threshold)};
      const auto start = Clock::now();
      benchmark::DoNotOptimize(catalogue.add(i, star));
      const std::chrono::duration<double> taken = Clock::now() - start;
      total += taken;
      slowest = std::max(slowest, taken);
    }
    best = std::max(best, total / slowest);
  }
  report_least(sized("Catalogue, all adds over the slowest", count), best, 200);
}

void visits() {
  const std::size_t many = scaled(1'000'000), some = scaled(100'000);
  visit_stars("proximity, 1000 stars", 1000, 1, 0, no_slower);
  visit_stars("proximity, " + std::to_string(many) + " stars", many, 1, 0, 100);
  visit_stars(sized("proximity, clustered", some), some, 0.2, 0, no_slower);
  visit_stars(sized("proximity, 1 % moving", some), some, 1, some / 100, no_slower);
}

const bool registered =
    workload("proximity/visits", visits) && workload("proximity/adds", [] { slowest_add(scaled(3'000'000)); });

}  // namespace
}  // namespace bench
