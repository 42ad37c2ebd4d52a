// What a cell tree shows, wants and releases while its meshes are made.

#include "support/cell_model.hpp"

namespace cell_loading_test {

using namespace lodkit;
using namespace testing;

namespace {

using Vec = glm::dvec3;
using Cells = CellTree<Vec>;

constexpr CellOptions terrain{.levels = 9, .view_distance = 12000, .flat = true};

View<Vec> eye_at(Vec position) { return perspective(position, degrees(60)); }

Cells unloaded_terrain() {
  CellOptions options = terrain;
  options.initial_mesh = Mesh::missing;
  return *Cells::make(options);
}

/// Of the cell that is shown there, or `levels` if there is none.
int level_under(const Cells& cells, Vec position) {
  const Cell finest{Cube::from(glm::ivec3(glm::floor(position / cells.side(0))))};
  int level = 0;
  while (level < cells.options().levels && !cells.is_shown(above(finest, level))) ++level;
  return level;
}

auto count_finest(const Cells& cells) {
  return std::count_if(cells.visible().begin(), cells.visible().end(), [](Cell cell) { return cell.level == 0; });
}

}  // namespace

TEST_CASE("the ground under a fast eye sharpens on a few loads a frame") {
  constexpr std::size_t loads_a_frame = 6;
  constexpr double speed = 7;
  constexpr int frames_to_sharpen = 150;
  Cells cells = unloaded_terrain();
  for (int frame = 0; frame < 300; ++frame) {
    INFO("frame " << frame);
    const Vec eye(speed * frame, 0, 5);
    cells.update(eye_at(eye));
    if (frame >= frames_to_sharpen) REQUIRE(level_under(cells, eye) == 0);
    for (const auto& request : cells.requests(loads_a_frame)) cells.set_mesh(request, Mesh::ready);
  }
}

TEST_CASE("an eye high above the ground's slab gets no fine cells") {
  CellOptions options = terrain;
  Cells cells = *Cells::make(options);
  cells.update(eye_at({5, 10'000, 5}));
  CHECK(count_finest(cells) > 0);

  options.lowest_ground = -100;
  options.highest_ground = 500;
  REQUIRE(cells.set_options(options));
  cells.update(eye_at({5, 10'000, 5}));
  CHECK(count_finest(cells) == 0);
  CHECK(level_under(cells, {5, 0, 5}) == 7);
  cells.update(eye_at({5, 400, 5}));
  CHECK(count_finest(cells) > 0);
}

TEST_CASE("a cell's job from before a clear is refused") {
  Cells cells = unloaded_terrain();
  cells.update(eye_at({}));
  const Cells::Request old_job = cells.requests(1).front();
  CHECK(cells.set_mesh(old_job, Mesh::loading));
  cells.clear();
  CHECK_FALSE(cells.set_mesh(old_job, Mesh::ready));
  cells.update(eye_at({}));
  CHECK_FALSE(cells.set_mesh(old_job, Mesh::ready));

  const Cells::Request new_job = cells.requests(1).front();
  REQUIRE(new_job.id == old_job.id);
  CHECK(cells.set_mesh(new_job, Mesh::ready));
}

TEST_CASE("one failed cell coarsens the ground near it, until it is called empty") {
  const Vec eye(-3300, 0, 5);
  const Cell bad{{1, 0, 0}, 6};
  Cells cells = *Cells::make(terrain);
  cells.update(eye_at(eye));
  REQUIRE(cells.set_mesh(bad, Mesh::failed));
  cells.update(eye_at(eye));
  CHECK(cells.is_shown(above(bad, 1)));
  CHECK(level_under(cells, eye) == 4);

  REQUIRE(cells.set_mesh(bad, Mesh::empty));
  cells.update(eye_at(eye));
  CHECK(level_under(cells, eye) == 0);
}

TEST_CASE("an eye that sways on a cell's edge loads nothing twice") {
  Cells cells = unloaded_terrain();
  std::set<Cell> loaded;
  for (int frame = 0; frame < 300; ++frame) {
    REQUIRE(cells.update(eye_at({frame % 2 == 0 ? -0.05 : 0.05, 0, 5})).released.empty());
    for (const auto& request : cells.requests()) {
      REQUIRE(loaded.insert(request.id).second);
      cells.set_mesh(request, Mesh::ready);
    }
  }
}

}  // namespace cell_loading_test
