#include "support/testing.hpp"

#include <map>
#include <set>

#include <glm/common.hpp>
#include <lodkit/proximity.hpp>

#include "support/counting_memory.hpp"

namespace proximity_test {

using namespace lodkit;
using namespace testing;

namespace {

constexpr double light_year = 9.46e15;

struct System {
  Catalogue<char> catalogue;
  Visitor<char> visitor;
  BodyId star =
      *catalogue.add('S', {.position = {1e18, 0, 0}, .threshold = light_year, .leave_threshold = 2 * light_year});
  BodyId planet = *catalogue.add('p', {.position = {0, 1e11, 0}, .threshold = 1e9, .parent = star, .relative = true});
  BodyId moon = *catalogue.add('m', {.position = {10, 0, 0}, .threshold = 10, .parent = planet, .relative = true});

  /// Such as "-m +p".
  std::string visit(Point<double> position) { return describe(*visitor.move_to(catalogue, position)); }
  std::string visit(BodyId anchor, Point<double> offset) {
    return describe(*visitor.move_to(catalogue, anchor, offset));
  }

  static std::string describe(const Visitor<char>::Delta& delta) {
    const auto [left, entered] = delta;
    std::string text;
    for (const auto& item : left) text += {'-', item.entity};
    for (const auto& item : entered) text += {'+', item.entity};
    return text;
  }
};

}  // namespace

TEST_CASE_METHOD(System, "parents enter first and leave last, and thresholds are inclusive") {
  CHECK(visit({1e18, 1.01 * light_year, 0}).empty());
  CHECK(visit({1e18, light_year, 0}) == "+S");
  CHECK(visit({1e18, 1e11, 0}) == "+p+m");
  CHECK(visit({1e18, 1e11, 1}) == "-m");
  CHECK(visit({1e18, 2 * light_year, 0}) == "-p");
  CHECK(visit({1e18, 1e11, 0}) == "+p+m");
  CHECK(visitor.is_inside(moon));
  CHECK(visitor.inside().size() == 3);
  CHECK((*catalogue.children(star).begin()).id == planet);
  CHECK(visit({}) == "-m-p-S");
}

TEST_CASE_METHOD(System, "relative bodies move with their parent, and removed ones are left") {
  CHECK(visit({1e18, 1e11, 0}) == "+S+p+m");
  REQUIRE(catalogue.move(star, {1e18, -1e11, 0}));
  CHECK(visit({1e18, 0, 0}).empty());
  CHECK(catalogue.remove(planet));
  CHECK(!catalogue.contains(moon));
  CHECK(catalogue.size() == 1);
  REQUIRE(catalogue.add('q', {.threshold = inf}));
  CHECK(visit({1e18, 0, 0}) == "-m-p+q");
  CHECK(visitor.leave().left.size() == 2);
}

TEST_CASE_METHOD(System, "bad input is refused and changes nothing") {
  CHECK(visit({1e18, 1e11, 0}) == "+S+p+m");
  CHECK(refusal(catalogue.add('x', {.position = {inf, 0, 0}})) == "position is not finite");
  CHECK(refusal(catalogue.add('x', {.threshold = -1})) == "threshold is negative");
  CHECK(refusal(catalogue.add('x', {.threshold = 2, .leave_threshold = 1})) ==
        "leave_threshold is below the threshold");
  CHECK(refusal(catalogue.add('x', {.parent = BodyId()})).starts_with("parent is stale"));
  CHECK(refusal(catalogue.set_thresholds(star, not_a_number)) == "threshold is NaN");
  CHECK(refusal(catalogue.move(star, {0, not_a_number, 0})) == "position is not finite");
  CHECK_FALSE((catalogue.move({}, {}) || catalogue.remove({}) || visitor.move_to(catalogue, {0, 0, inf})));
  CHECK(catalogue.size() == 3);
  CHECK(visit({1e18, 1e11, 0}).empty());
}

TEST_CASE_METHOD(System, "an anchor keeps metres across a galaxy") {
  REQUIRE(catalogue.move(star, {2.5e20, 0, 0}));
  REQUIRE(catalogue.move(planet, {1.5e11, 0, 0}));
  REQUIRE(catalogue.move(moon, {4e8, 0, 0}));
  REQUIRE(catalogue.set_thresholds(moon, 500));
  REQUIRE(catalogue.add('n', {.position = {4e8 + 2000, 0, 0}, .threshold = 500, .parent = planet, .relative = true}));
  const BodyId beacon = *catalogue.add('b', {.position = {2.5e20, 0, 0}, .threshold = 100});
  CHECK(visit(moon, {501, 0, 0}) == "+S+p");
  CHECK(visit(moon, {500, 0, 0}) == "+m");
  CHECK(visit(moon, {501, 0, 0}) == "-m");
  CHECK(visit(moon, {1500, 0, 0}) == "+n");
  CHECK(visit(moon, {1499, 0, 0}) == "-n");
  CHECK(visit(moon, {6e8 + 1, 0, 0}) == "-p");
  CHECK(visit(star, {100, 0, 0}) == "+b");
  CHECK(visit(star, {101, 0, 0}) == "-b");
  CHECK(visit(beacon, {1.5e11 + 4e8 + 500, 0, 0}) == "+p+m");
  CHECK(visit(moon, {}).empty());
  CHECK(visit({}) == "-m-p-S");
}

TEST_CASE("an anchored visitor finds a neighbour that its rounded position is outside") {
  constexpr double spacing = 32'768;  // Of doubles at 2.5e20.
  for (int row = 0; row < 32; ++row) {
    Catalogue<int> catalogue;
    Visitor<int> visitor;
    const BodyId anchor = *catalogue.add(-1, {.position = {2.5e20, 0, 0}});
    for (int i = 0; i < 32; ++i)
      REQUIRE(catalogue.add(i, {.position = {2.5e20 + 4 * spacing * i, 0, 0}, .threshold = 0.7 * spacing}));
    CHECK(visitor.move_to(catalogue, anchor, {(4 * row + 0.6) * spacing, 0, 0})->entered.size() == 1);
    CHECK(visitor.move_to(catalogue, anchor, {(4 * row + 0.8) * spacing, 0, 0})->left.size() == 1);
    CHECK(visitor.move_to(catalogue, anchor, {(4 * row - 0.6) * spacing, 0, 0})->entered.size() == 1);
  }
}

TEST_CASE_METHOD(System, "a stale anchor or a bad offset is refused and changes nothing") {
  CHECK(visit(moon, {}) == "+S+p+m");
  CHECK(refusal(visitor.move_to(catalogue, moon, {inf, 0, 0})) == "offset is not finite");
  REQUIRE(catalogue.remove(moon));
  CHECK(refusal(visitor.move_to(catalogue, moon, {})).starts_with("anchor is stale"));
  CHECK(visitor.inside().size() == 3);
  CHECK(visit(planet, {}) == "-m");
}

TEST_CASE_METHOD(System, "a body's entity and position are read by id") {
  CHECK(*catalogue.entity(planet) == 'p');
  CHECK(catalogue.position(planet) == Point<double>{0, 1e11, 0});
  REQUIRE(catalogue.move(moon, {1, 2, 3}));
  CHECK(catalogue.position(moon) == Point<double>{1, 2, 3});
  REQUIRE(catalogue.remove(planet));
  CHECK(catalogue.entity(moon) == nullptr);
  CHECK(!catalogue.position(moon));
}

TEST_CASE("bodies are found at any scale") {
  Catalogue<int> catalogue;
  Visitor<int> visitor;
  REQUIRE(catalogue.add(-1, {.position = {1e200, 0, 0}, .threshold = 1e160}));
  for (int i = 0; i < 100; ++i) REQUIRE(catalogue.add(i, {.position = {1e18 + 128.0 * i, 0, 0}, .threshold = 50}));
  for (int i = 0; i < 100; ++i) {
    REQUIRE(visitor.move_to(catalogue, {1e18 + 128.0 * i, 0, 0}));
    REQUIRE(visitor.inside().size() == 1);
    REQUIRE(visitor.inside()[0].entity == i);
  }
}

TEST_CASE("depth is no limit, and memory is the caller's") {
  CountingMemory memory;
  Catalogue<int> catalogue(memory);
  Visitor<int> visitor(memory);
  const BodyId top = *catalogue.add(0, {.threshold = 1});
  for (BodyId last = top; catalogue.size() < 100'000;) last = *catalogue.add(0, {.threshold = 1, .parent = last});
  CHECK(visitor.move_to(catalogue, {})->entered.size() == 100'000);
  CHECK(catalogue.remove(top));
  CHECK(visitor.move_to(catalogue, {})->left.size() == 100'000);
  CHECK(memory.bytes == catalogue.bytes() + visitor.bytes());
}

TEST_CASE("visitors hold what testing every body gives", "[model]") {
  struct Known {
    BodyId id;
    Body body;
    int parent;
  };
  for (const std::uint64_t seed : seeds(20)) {
    Random random(seed);
    const double unit = random.one_of({1e-6, 1.0, light_year});
    const auto place = [&](double reach) { return Point<double>(random.point<glm::dvec3>(reach) * unit); };
    Catalogue<int> catalogue;
    std::map<int, Known> known;  // Parents have lower numbers.
    const auto any = [&] {
      return std::next(known.begin(), static_cast<std::ptrdiff_t>(random.below(random.chance(0.5) ? 2 : known.size())));
    };
    int count = 0;
    const auto add = [&] {
      const int parent = known.size() > 2 && random.chance(0.7) ? any()->first : -1;
      Body body{
          place(50), unit * random.between(0, random.one_of({0.0, 10.0, 40.0, 200.0})), off, {}, random.chance(0.5)};
      if (random.chance(0.5)) body.leave_threshold = 1.3 * body.threshold;
      if (parent >= 0) body.parent = known[parent].id;
      known[count] = {*catalogue.add(count, body), body, parent};
      ++count;
    };

    std::array<Visitor<int>, 2> visitors;
    std::array<std::set<int>, 2> clients;
    std::array<Point<double>, 2> positions;
    for (int step = 0; step < shortened(200); ++step) {
      while (known.size() < 300) add();
      Known& edited = any()->second;
      if (random.chance(0.5)) REQUIRE(catalogue.move(edited.id, edited.body.position = place(50)));
      if (random.chance(0.2))
        REQUIRE(
            catalogue.set_thresholds(edited.id, edited.body.threshold = 90 * unit, edited.body.leave_threshold = off));
      if (random.chance(0.1)) catalogue.remove(edited.id);
      if (step % 19 == 0) catalogue.shrink_to_fit();
      std::erase_if(known, [&](const auto& each) { return !catalogue.contains(each.second.id); });

      const std::size_t who = random.below(2);
      const Point<double> position = positions[who] = random.chance(0.1) ? place(60) : positions[who] + place(3);
      std::map<int, Point<double>> inside;
      for (const auto& [number, each] : known) {
        if (each.parent >= 0 && !inside.contains(each.parent)) continue;
        const Point<double> d =
            (each.parent >= 0 && each.body.relative ? inside[each.parent] : position) - each.body.position;
        const double limit =
            std::max(each.body.threshold, clients[who].contains(number) ? each.body.leave_threshold : 0);
        if (std::hypot(d.x, d.y, d.z) <= limit) inside[number] = d;
      }
      const int anchor = known.empty() || random.chance(0.5) ? -1 : known.rbegin()->first;
      Point<double> offset = position;
      for (int at = anchor; at >= 0; at = known[at].body.relative ? known[at].parent : -1)
        offset = offset - known[at].body.position;
      const auto [left, entered] = anchor < 0 ? *visitors[who].move_to(catalogue, position)
                                              : *visitors[who].move_to(catalogue, known[anchor].id, offset);
      for (const auto& item : left) {
        REQUIRE(clients[who].erase(item.entity) == 1);
        REQUIRE(!inside.contains(item.entity));
      }
      for (const auto& item : entered) {
        const int parent = known.at(item.entity).parent;
        REQUIRE((parent < 0 || clients[who].contains(parent)));
        REQUIRE(clients[who].insert(item.entity).second);
      }
      REQUIRE(std::equal(clients[who].begin(), clients[who].end(), inside.begin(), inside.end(),
                         [](int number, const auto& each) { return number == each.first; }));
    }
    CHECK(refusal(catalogue.validate()) == "accepted");
  }
}

TEST_CASE("a visitor among still stars holds what testing each gives, on and off the cells' sides", "[model]") {
  for (const std::uint64_t seed : seeds(12)) {
    Random random(seed);
    const Point<double> middle{random.one_of({0.0, -1e6, 0x1p52, -0x1p54}), 0, 0};
    const auto in_quarters = [&](double reach) {
      return Point<double>(glm::round(random.point<glm::dvec3>(4 * reach)) / 4.0);
    };
    Catalogue<std::size_t> catalogue;
    std::vector<Body> stars(400);
    std::vector<BodyId> ids;
    for (Body& star : stars) {
      star = {middle + in_quarters(12), random.one_of({0.5, 1.0, 1.99, 2.0, 3.5})};
      ids.push_back(*catalogue.add(ids.size(), star));
    }
    Visitor<std::size_t> visitor;
    Point<double> offset;
    for (int step = 0; step < shortened(300); ++step) {
      const std::size_t mover = random.below(stars.size());
      if (random.chance(0.05))
        REQUIRE(catalogue.move(ids[mover], stars[mover].position = middle + offset + in_quarters(2)));
      offset = random.chance(0.03) ? in_quarters(10) : offset + in_quarters(0.5);
      REQUIRE(visitor.move_to(catalogue, middle + offset));
      for (std::size_t star = 0; star < stars.size(); ++star) {
        const Point<double> d = middle + offset - stars[star].position;
        const bool is_within = d.x * d.x + d.y * d.y + d.z * d.z <= stars[star].threshold * stars[star].threshold;
        if (visitor.is_inside(ids[star]) != is_within) FAIL("seed " << seed << ", step " << step << ", star " << star);
      }
    }
  }
}

TEST_CASE("a visitor notices a catalogue that is assigned over its own") {
  const auto row_from = [](double x) {
    Catalogue<int> row;
    for (int star = 0; star < 40; ++star) row.add(star, {.position = {x + 10 * star, 0, 0}, .threshold = 1}).value();
    return row;
  };
  Catalogue<int> catalogue = row_from(5);
  Visitor<int> visitor;
  CHECK(visitor.move_to(catalogue, {})->entered.empty());
  catalogue = row_from(0);
  CHECK(visitor.move_to(catalogue, {})->entered.size() == 1);
}

TEST_CASE_METHOD(System, "a loop may run over the lists of a temporary result") {
  std::string names;
  for (const auto& body : visitor.move_to(catalogue, {1e18, 1e11, 0})->entered) names += body.entity;
  CHECK(names == "Spm");
  CHECK(catalogue.children(planet).size() == 1);
  CHECK(catalogue.children(planet)[0].id == moon);
}

}  // namespace proximity_test
