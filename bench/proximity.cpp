#include <lodkit/proximity.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

/// `spread` is the share of the usual width that the stars fill, and `movers` how many move on each frame.
void visit_stars(const Row& row, std::size_t count, double spread, std::size_t movers) {
  testing::Random random(settings.seed);
  const double reach = 2 * spread * std::cbrt(static_cast<double>(count));
  std::vector<lodkit::Body> stars(count);
  lodkit::Catalogue<std::size_t> catalogue;
  std::vector<lodkit::BodyId> ids;
  for (std::size_t i = 0; i < count; ++i) {
    stars[i] = {random.point<lodkit::Point<double>>(reach), random.between(1, 3)};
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
  compare(row, Round::for_items(count), visit, test_each, [&] { return ours == theirs; });
}

const bool registered = workload("proximity", [] {
  const std::size_t many = scaled(1'000'000), some = scaled(100'000);
  visit_stars({"proximity, 1000 stars", "testing each"}, 1000, 1, 0);
  visit_stars({"proximity, " + std::to_string(many) + " stars", "testing each", 100}, many, 1, 0);
  visit_stars({sized("proximity, clustered", some), "testing each"}, some, 0.2, 0);
  visit_stars({sized("proximity, 1 % moving", some), "testing each"}, some, 1, some / 100);
});

}  // namespace
}  // namespace bench
