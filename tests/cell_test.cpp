#include "support/tile_model.hpp"

#include <map>

#include <lodkit/explain.hpp>

#include "support/counting_memory.hpp"

using namespace lodkit;
using namespace testing;

namespace {

using Vec = glm::dvec3;
using Cells = CellTree<Vec>;

Cell above(const Cell& cell, int levels) {
  return {{cell.cube.x >> levels, cell.cube.y >> levels, cell.cube.z >> levels},
          static_cast<Level>(cell.level + levels)};
}

/// The manual's rules, from scratch and level by level.
struct CellModel {
  CellOptions options;
  std::map<Cell, Mesh> reached{};
  std::map<Cell, std::vector<Cell>> split{};
  std::set<Cell> present{};
  std::map<Cell, Seams> shown{};

  void update(std::span<const View<Vec>> views) {
    const CellModel last = *this;
    *this = {options};
    for (const Cell& root : roots_near(views)) {
      const double stretch = last.reached.contains(root) ? 1 + double{options.hysteresis} : 1;
      for (const auto& view : views) {
        if (distance(root, view.eye) < options.view_distance * stretch && !reached.contains(root))
          reach(root, views, last);
      }
      if (reached.contains(root) && is_ready(root)) present.insert(root);
    }
    for (int level = top(); level >= 0; --level) {
      for (const Cell& cell : std::set<Cell>(present)) {
        if (cell.level == level) show_or_open(cell);
      }
    }
  }

  [[nodiscard]] int top() const { return options.levels - 1; }

  [[nodiscard]] bool exists(const Cell& cell) const {
    const CubeBox box{above({options.bounds.low}, cell.level).cube, above({options.bounds.high}, cell.level).cube};
    return box.contains(cell.cube) && (!options.flat || cell.cube.y == 0);
  }

  [[nodiscard]] static Cell beside(Cell cell, int face) {
    std::int32_t* const axes[]{&cell.cube.x, &cell.cube.y, &cell.cube.z};
    *axes[face / 2] += face % 2 == 0 ? -1 : 1;
    return cell;
  }

 private:
  [[nodiscard]] double side(int level) const { return std::ldexp(options.cell_size, level); }
  [[nodiscard]] bool is_ready(const Cell& cell) const {
    return reached.at(cell) == Mesh::ready || reached.at(cell) == Mesh::empty;
  }

  [[nodiscard]] double distance(const Cell& cell, Vec eye) const {
    const Vec low = cell.cube.as<Vec>() * side(cell.level);
    return glm::length((glm::clamp(eye, low, low + side(cell.level)) - eye) * Vec(1, options.flat ? 0 : 1, 1));
  }

  [[nodiscard]] std::set<Cell> roots_near(std::span<const View<Vec>> views) const {
    std::set<Cell> roots;
    const int span = static_cast<int>(2 * options.view_distance / side(top())) + 2;
    for (const auto& view : views) {
      const glm::ivec3 middle = glm::floor(view.eye / side(top()));
      for (int x = -span; x <= span; ++x) {
        for (int y = options.flat ? 0 : -span; y <= (options.flat ? 0 : span); ++y) {
          for (int z = -span; z <= span; ++z) {
            const Cell root{{middle.x + x, options.flat ? 0 : middle.y + y, middle.z + z}, static_cast<Level>(top())};
            if (exists(root)) roots.insert(root);
          }
        }
      }
    }
    return roots;
  }

  void reach(const Cell& cell, std::span<const View<Vec>> views, const CellModel& last) {
    const bool is_old = last.reached.contains(cell);
    reached[cell] = is_old ? last.reached.at(cell) : options.initial_mesh;
    const double held = last.split.contains(cell) ? options.hysteresis : -options.hysteresis;
    const bool splits = std::any_of(views.begin(), views.end(), [&](const auto& view) {
      const double sides = std::max(options.reach * view.detail, std::sqrt(3.0)) * (is_old ? 1 + held : 1);
      return distance(cell, view.eye) < std::max(sides, std::sqrt(3.0)) * side(cell.level);
    });
    for (int corner = 0; splits && cell.level > 0 && corner < 8; ++corner) {
      const Cell child{
          {2 * cell.cube.x + (corner & 1), 2 * cell.cube.y + (corner >> 1 & 1), 2 * cell.cube.z + (corner >> 2)},
          static_cast<Level>(cell.level - 1)};
      if (!exists(child)) continue;
      split[cell].push_back(child);
      reach(child, views, last);
    }
  }

  void show_or_open(const Cell& cell) {
    Seams seams;
    for (int face = 0; face < 6; ++face) {
      const Cell other = beside(cell, face);
      if (exists(other) && !present.contains(other) && present.contains(above(other, top() - cell.level)))
        seams.bits |= static_cast<std::uint8_t>(1 << face);
    }
    const auto children = split.find(cell);
    const bool opens =
        seams == Seams() && children != split.end() &&
        std::all_of(children->second.begin(), children->second.end(), [&](auto& each) { return is_ready(each); });
    if (opens) present.insert(children->second.begin(), children->second.end());
    if (!opens && reached.at(cell) == Mesh::ready) shown[cell] = seams;
  }
};

/// This owes nothing to the model's rule for opening.
void require_no_overlap_or_cliff(const CellModel& model, const std::set<Cell>& shown) {
  std::size_t faults = 0;
  for (const Cell& cell : shown) {
    for (int levels = 1; cell.level + levels <= model.top(); ++levels) {
      faults += shown.count(above(cell, levels));
      for (int face = 0; face < 6 && levels > 1; ++face) {
        if (model.exists(CellModel::beside(cell, face)))
          faults += shown.count(above(CellModel::beside(cell, face), levels));
      }
    }
  }
  REQUIRE(faults == 0);
}

void compare(Cells& cells, const CellDelta& delta, const CellModel& model, const CellModel& last,
             DeltaMirror<Cell>& mirror) {
  std::set<Cell> shown, wanted, missing, restitched, requested;
  std::map<Cell, Seams> seams;
  for (const auto& [cell, faces] : model.shown) {
    shown.insert(cell);
    seams[cell] = cells.seams(cell);
    if (last.shown.contains(cell) && last.shown.at(cell) != faces) restitched.insert(cell);
  }
  for (const auto& [cell, mesh] : model.reached) {
    if (mesh <= Mesh::loading) wanted.insert(cell);
    if (mesh == Mesh::missing) missing.insert(cell);
  }
  for (const auto& request : cells.requests()) requested.insert(request.id);
  REQUIRE(copied(cells.visible()) == shown);
  REQUIRE(seams == model.shown);
  REQUIRE(std::set<Cell>(delta.restitched.begin(), delta.restitched.end()) == restitched);
  REQUIRE(requested == missing);
  mirror.apply(delta, wanted);
  REQUIRE(mirror.shown == shown);
  require_no_overlap_or_cliff(model, shown);
}

void live(std::uint64_t seed) {
  Random random(seed);
  const bool is_flat = seed % 4 != 0;
  CellModel model{{.cell_size = 10,
                   .levels = is_flat ? 5 : 3,
                   .view_distance = is_flat ? random.between(100, 500) : 45,
                   .flat = is_flat,
                   .initial_mesh = seed % 3 != 0 ? Mesh::missing : Mesh::ready,
                   .hysteresis = seed % 5 == 0 ? 0.15f : 0}};
  const Vec middle = seed % 7 == 1 ? Vec(-1e9, 1e8, 1e9) : Vec(0);
  if (seed % 7 == 2) model.options.bounds = {{-13, -3, -21}, {30, 4, 6}};
  Cells cells = *Cells::make(model.options);
  DeltaMirror<Cell> mirror;
  std::vector views{perspective(middle, degrees(60))};
  Vec velocity(0);
  for (int frame = 0; frame < shortened(is_flat ? 100 : 40); ++frame) {
    INFO("seed " << seed << ", frame " << frame);
    if (random.chance(0.1)) velocity = random.point<Vec>(random.one_of({0.0, 0.3, 3.0, 30.0}));
    if (random.chance(0.04)) views.resize(random.below(3), perspective(middle + random.point<Vec>(150), degrees(60)));
    for (auto& view : views) {
      view.eye += velocity;
      if (random.chance(0.03)) view.detail = random.between(0.3, 1.6);
    }
    const CellModel last = model;
    model.update(views);
    compare(cells, cells.update(views), model, last, mirror);
    for (auto& [cell, mesh] : model.reached) {
      const Mesh before = mesh;
      if (mesh != Mesh::ready && random.chance(0.4)) mesh = random.chance(0.2) ? Mesh::loading : Mesh::ready;
      if (random.chance(0.002)) mesh = static_cast<Mesh>(random.below(5));
      if (mesh != before) REQUIRE(cells.set_mesh(cell, mesh));
    }
  }
}

}  // namespace

TEST_CASE("a cell tree matches its model while cells arrive late, fail and are evicted", "[model]") {
  for (const std::uint64_t seed : seeds(30)) live(seed);
}

TEST_CASE("options that would make too many cells are refused") {
  CHECK(refusal(Cells::make({.levels = 1, .view_distance = 1e7})) ==
        "view_distance would make more than the limit of 4 million cells");
  CHECK(refusal(Cells::make({.reach = 1000})) == "reach would make more than the limit of 4 million cells");
  CHECK(refusal(Cells::make({.levels = 25})) == "levels is out of range");
  CHECK(refusal(Cells::make({.cell_size = not_a_number})) == "cell_size is NaN");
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
