#include "support/cell_model.hpp"

#include <lodkit/explain.hpp>

#include "support/counting_memory.hpp"
#include "support/tile_model.hpp"

namespace cell_test {

using namespace lodkit;
using namespace testing;

namespace {

using Vec = glm::dvec3;
using Cells = CellTree<Vec>;

/// This owes nothing to the model's rule for opening.
void require_no_overlap_or_cliff(const CellModel& model, const std::set<Cell>& shown) {
  std::size_t faults = 0;
  for (const Cell& cell : shown) {
    for (int levels = 1; cell.level + levels <= model.top(); ++levels) {
      faults += shown.count(above(cell, levels));
      for (int face = 0; face < 6 && levels > 1; ++face) {
        if (const auto other = model.beside(cell, face)) faults += shown.count(above(*other, levels));
      }
    }
  }
  REQUIRE(faults == 0);
}

/// Nor does this. An empty cell covers its own place.
bool is_covered(const CellModel& model, const std::set<Cell>& shown, const Cell& cell) {
  if (!model.reached.contains(cell)) return false;
  if (shown.contains(cell) || model.reached.at(cell) == Mesh::empty) return true;
  const std::vector<Cell> children = model.children(cell);
  return !children.empty() &&
         std::all_of(children.begin(), children.end(), [&](auto& child) { return is_covered(model, shown, child); });
}

void require_ready_roots_covered(const CellModel& model, const std::set<Cell>& shown) {
  for (const auto& [cell, mesh] : model.reached) {
    if (cell.level == model.top()) REQUIRE(is_covered(model, shown, cell) == model.is_ready(cell));
  }
}

/// Coarsest first, and then nearest.
std::set<Cell> checked_requests(Cells& cells) {
  std::set<Cell> requested;
  std::vector<std::pair<int, float>> order;
  for (const auto& request : cells.requests()) {
    requested.insert(request.id);
    order.emplace_back(-request.id.level, request.distance);
  }
  REQUIRE(std::is_sorted(order.begin(), order.end()));
  return requested;
}

/// Of each cell that is reached, and of one child of each, reached or not.
void require_true_explanations(const Cells& cells, const CellModel& model) {
  for (const auto& [reached, mesh] : model.reached) {
    for (const Cell& cell : {reached, reached.level > 0 ? model.children(reached).back() : reached}) {
      const Explanation why = explain(cells, cell);
      REQUIRE(is_drawn(why.level) == model.shown.contains(cell));
      if (why.reason == Reason::ancestor_shown) REQUIRE_FALSE(model.present.contains(cell));
    }
  }
}

void compare(Cells& cells, const CellDelta& delta, const CellModel& model, const CellModel& last,
             DeltaMirror<Cell>& mirror) {
  std::set<Cell> shown, unreleased, missing, restitched;
  std::map<Cell, Seams> seams;
  for (const auto& [cell, faces] : model.shown) {
    shown.insert(cell);
    seams[cell] = cells.seams(cell);
    if (last.shown.contains(cell) && last.shown.at(cell) != faces) restitched.insert(cell);
  }
  std::size_t wrongly_wanted = 0;
  for (const auto& [cell, mesh] : model.reached) {
    if (mesh <= Mesh::loading) unreleased.insert(cell);
    if (mesh == Mesh::missing) missing.insert(cell);
    if (cells.is_wanted(cell) != (mesh <= Mesh::loading)) ++wrongly_wanted;
  }
  for (const auto& [cell, state] : model.lingering) {
    if (state.mesh <= Mesh::loading) unreleased.insert(cell);
    if (cells.is_wanted(cell)) ++wrongly_wanted;
  }
  REQUIRE(wrongly_wanted == 0);
  REQUIRE(copied(cells.visible()) == shown);
  REQUIRE(seams == model.shown);
  REQUIRE(std::set<Cell>(delta.restitched.begin(), delta.restitched.end()) == restitched);
  REQUIRE(delta.restitched.size() == restitched.size());
  REQUIRE(checked_requests(cells) == missing);
  REQUIRE(cells.size() == model.reached.size() + model.lingering.size());
  mirror.apply(delta, unreleased);
  REQUIRE(mirror.shown == shown);
  require_no_overlap_or_cliff(model, shown);
  require_ready_roots_covered(model, shown);
}

std::uint32_t random_release_updates(Random& random) {
  return random.one_of({0U, 1U, 7U, CellOptions().release_updates});
}

CellOptions random_options(Random& random) {
  CellOptions options{.cell_size = random.one_of({8.0, 10.0, 0.7}),
                      .reach = random.one_of({0.5, 2.0, 2.0, 2.3}),
                      .flat = random.chance(0.7),
                      .initial_mesh = random.one_of({Mesh::missing, Mesh::missing, Mesh::ready}),
                      .hysteresis = random.one_of({0.0f, 0.0f, 0.15f, 0.5f}),
                      .release_updates = random_release_updates(random)};
  options.levels = options.flat ? random.one_of({1, 2, 4, 5, 6}) : random.one_of({1, 2, 3});
  options.view_distance = std::ldexp(options.cell_size, options.levels - 1) * random.one_of({0.25, 1.0, 1.3});
  if (options.flat) options.view_distance *= 2;
  if (random.chance(0.25)) options.bounds = {{-13, -3, -21}, {30, 4, 6}};
  return options;
}

/// In cells of level 0. The last two are corners of the world.
Vec random_middle(Random& random) {
  const Vec corner(0x1p31, 0x1p26, -0x1p31);
  return random.one_of({Vec(0), Vec(-1000), Vec(-1e9, 1e7, 1e9), corner, -corner});
}

void live(std::uint64_t seed) {
  Random random(seed);
  CellModel model{random_options(random)};
  const double size = model.options.cell_size;
  const Vec middle = model.options.bounds == CubeBox() ? random_middle(random) * size : Vec(0);
  if (random.chance(0.4)) model.options.lowest_ground = middle.y - size;
  if (random.chance(0.4)) model.options.highest_ground = middle.y + 2 * size;
  const auto somewhere = [&] { return perspective(middle + random.point<Vec>(15 * size), degrees(60)); };
  // Eyes on grid lines are exactly at many limits.
  const bool snaps = size == 8 && random.chance(0.7);
  const double arrival = random.one_of({0.4, 0.95});
  Cells cells = *Cells::make(model.options);
  DeltaMirror<Cell> mirror;
  std::vector views{perspective(middle, degrees(60))};
  Vec velocity(0);
  for (int frame = 0; frame < shortened(model.options.flat ? 80 : 30); ++frame) {
    INFO("seed " << seed << ", frame " << frame);
    if (random.chance(0.1)) velocity = random.point<Vec>(size * random.one_of({0.0, 1e-6, 0.03, 0.3, 3.0}));
    if (random.chance(0.04)) {
      model.options.view_distance *= random.one_of({0.7, 1.2});
      model.options.reach = random.one_of({0.5, 2.3});
      model.options.release_updates = random_release_updates(random);
      REQUIRE(cells.set_options(model.options));
    }
    if (random.chance(0.06)) views.resize(random.one_of({0U, 1U, 1U, 2U, 3U}), somewhere());
    for (auto& view : views) {
      view.eye += random.chance(0.8) ? velocity : -velocity;
      if (random.chance(0.03)) view = somewhere();
      if (random.chance(0.03)) view.detail = random.between(0.3, 1.6);
      if (snaps) view.eye = glm::round(view.eye / size) * size;
    }
    const CellModel last = model;
    model.update(views);
    compare(cells, cells.update(views), model, last, mirror);
    REQUIRE(refusal(cells.validate()) == "accepted");
    if (frame % 10 == 1) require_true_explanations(cells, model);
    for (auto& [cell, mesh] : model.reached) {
      const Mesh before = mesh;
      if (mesh != Mesh::ready && random.chance(arrival)) mesh = random.chance(0.2) ? Mesh::loading : Mesh::ready;
      if (random.chance(0.002)) mesh = static_cast<Mesh>(random.below(5));
      if (mesh != before) REQUIRE(cells.set_mesh(cell, mesh));
    }
    for (auto& [cell, state] : model.lingering) {
      if (!random.chance(0.05)) continue;
      state.mesh = static_cast<Mesh>(random.below(5));
      REQUIRE(cells.set_mesh(cell, state.mesh));
    }
  }
}

}  // namespace

TEST_CASE("clearing cells, or giving them another size, releases them all and starts again") {
  CellOptions options{.levels = 3, .view_distance = 300, .flat = true, .initial_mesh = Mesh::missing};
  Cells cells = *Cells::make(options);
  const auto view = perspective(Vec(1, 0, 1), degrees(60));
  cells.update(view);
  for (const auto& request : cells.requests()) cells.set_mesh(request.id, Mesh::ready);
  cells.update(view);
  const std::size_t reached = cells.size();
  const std::size_t shown = cells.visible().size();
  CHECK(refusal(cells.set_options({.levels = 0})) == "levels is out of range");
  CHECK(cells.options().levels == 3);

  options.cell_size = GENERATE(32, 64);
  REQUIRE(cells.set_options(options));
  if (options.cell_size == 32) cells.clear();
  const CellDelta delta = cells.update(view);
  CHECK(delta.hidden.size() == shown);
  CHECK(delta.released.size() == reached);
  Cells fresh = *Cells::make(options);
  fresh.update(view);
  CHECK(checked_requests(cells) == checked_requests(fresh));
}

TEST_CASE("a cell tree matches its model while cells arrive late, fail and are evicted", "[model]") {
  for (const std::uint64_t seed : seeds(40)) live(seed);
}

TEST_CASE("options that would make too many cells are refused") {
  CHECK(refusal(Cells::make({.levels = 1, .view_distance = 1e7})) ==
        "view_distance would make more than the limit of 4 million cells");
  CHECK(refusal(Cells::make({.reach = 1000})) == "reach would make more than the limit of 4 million cells");
  CHECK(refusal(Cells::make({.levels = 25})) == "levels is out of range");
  CHECK(refusal(Cells::make({.cell_size = not_a_number})) == "cell_size is NaN");
  CHECK(refusal(Cells::make({.lowest_ground = not_a_number})) == "lowest_ground is NaN");
  CHECK(refusal(Cells::make({.highest_ground = not_a_number})) == "highest_ground is NaN");
  CHECK(refusal(Cells::make({.lowest_ground = 1, .highest_ground = 0})) == "highest_ground is out of range");
  CHECK(refusal(Cells::make({.bounds = {{1, 0, 0}, {0, 0, 0}}})) == "bounds is empty");
  CHECK(Cells::make({.levels = 1, .view_distance = 1e7, .bounds = {{}, {9, 9, 9}}}));
}

TEST_CASE("the world of cells ends where its numbers do") {
  Cells cells = *Cells::make({.cell_size = 1, .levels = 3, .view_distance = 10, .flat = true});
  for (const double sign : {1, -1}) {
    cells.update(perspective(Vec(sign * 0x1p31, 0, 0), degrees(60)));
    CHECK(cells.is_shown({{sign > 0 ? INT32_MAX : INT32_MIN, 0, 0}}));
    cells.update(perspective(Vec(sign * 1e300, 0, 0), degrees(60)));
    CHECK(cells.visible().empty());
  }
}

TEST_CASE("a long flight over cells allocates nothing more") {
  CountingMemory memory;
  Cells cells = *Cells::make({.levels = 6, .view_distance = 3000, .flat = true}, Allocator{memory});
  std::size_t allocations = 0;
  for (int frame = 0; frame < 6000; ++frame) {
    cells.update(perspective(Vec(16 * frame, 0, 5), degrees(60)));
    if (frame == 1000) allocations = memory.allocations;
  }
  CHECK(memory.allocations == allocations);
  CHECK(memory.bytes == cells.counters().bytes);

  const Cell under_eye{{2999, 0, 0}};
  CHECK(explain(cells, under_eye).level == 0);
  CHECK(explain(cells, above(under_eye, 1)).reason == Reason::gave_way);
  CHECK(explain(cells, {{2950, 0, 0}}).reason == Reason::ancestor_shown);
  CHECK(explain(cells, {}).reason == Reason::out_of_range);

  Cells other = std::move(cells);
  cells.update(perspective(Vec(16 * 5999, 0, 5), degrees(60)));  // NOLINT(bugprone-use-after-move): it is to be usable.
  CHECK(copied(cells.visible()) == copied(other.visible()));
}

TEST_CASE("a parent is requested before its children where the grid's lines are rounded") {
  Random random(1);
  for (int count = 0; count < 20; ++count) {
    Cells cells =
        *Cells::make({.cell_size = 0.7, .levels = 5, .view_distance = 20, .flat = true, .initial_mesh = Mesh::missing});
    cells.update(perspective(Vec(1e9) + random.point<Vec>(100), degrees(60)));
    CHECK(checked_requests(cells).size() == cells.size());
  }
}

TEST_CASE("a small world of cells allows any distance, reach and detail") {
  Cells cells =
      *Cells::make({.levels = 24, .view_distance = 1e300, .reach = 1e300, .bounds = {{-2, -2, -2}, {2, 2, 2}}});
  auto view = perspective(Vec(1e12), degrees(60));
  view.detail = 1e30f;
  cells.update(view);
  CHECK(cells.visible().size() == 5 * 5 * 5);
}

TEST_CASE("a cell tree takes no notice of cells that it does not hold, or of an invalid view") {
  Cells cells = *Cells::make({.levels = 3, .view_distance = 200, .flat = true});
  cells.update(perspective(Vec(0), degrees(60)));
  const std::set<Cell> before = copied(cells.visible());
  for (const Cell& cell : {Cell{{0, 1, 0}}, Cell{{}, 3}, Cell{{}, 32}, Cell{{}, 255}, Cell{{1000, 0, 0}}}) {
    CHECK_FALSE(cells.set_mesh(cell, Mesh::missing));
    CHECK_FALSE(cells.is_wanted(cell));
    CHECK(cells.seams(cell) == Seams());
  }
  CHECK(trips([&] { cells.update(perspective(Vec(not_a_number), degrees(60))); }));
  CHECK(cells.update(perspective(Vec(0), degrees(60))).hidden.empty());
  CHECK(cells.counters().examined == 0);
  CHECK(copied(cells.visible()) == before);
}

}  // namespace cell_test
