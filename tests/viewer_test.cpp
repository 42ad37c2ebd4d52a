// What the viewer draws, compared pixel by pixel. It needs no display.

#include "viewer/viewer.hpp"

#include <algorithm>

#include "support/catch.hpp"
#include "viewer/picture.hpp"
#include "viewer/terrain.hpp"
#include "viewer/window.hpp"

using namespace viewer;

namespace {

constexpr glm::ivec2 size{640, 360};

const Landscape& landscape() {
  static const Landscape small = generate_landscape(8000);
  return small;
}

/// The mean difference of a colour channel, in steps of 255.
double difference(const Picture& a, const Picture& b) {
  double sum = 0;
  for (std::size_t index = 0; index < a.bytes.size(); ++index) sum += std::abs(a.bytes[index] - b.bytes[index]);
  return sum / static_cast<double>(a.bytes.size());
}

struct Shot {
  Picture picture;
  double triangles;
};

struct Studio {
  Window window{size, /*is_shown=*/false};
  PictureTarget target{size, /*samples=*/0};
  Camera camera = flight_at(0, size);

  Shot shoot(Viewer& viewer) const {
    const std::size_t triangles = viewer.draw(camera, target.framebuffer());
    return {target.read(), static_cast<double>(triangles)};
  }

  /// Where two objects meet at exactly one depth, the order of drawing decides, so this fixes it.
  [[nodiscard]] Shot settled(const Settings& settings, const LevelOptions& options = {.hysteresis = 0}) const {
    Viewer viewer(landscape(), settings, options);
    viewer.settle(camera);
    std::vector<std::vector<std::uint32_t>> lists;
    for (DrawList::Batch& batch : viewer.decision.camera.batches) {
      auto& list = lists.emplace_back(batch.objects.begin(), batch.objects.end());
      std::sort(list.begin(), list.end());
      batch.objects = list;
    }
    return shoot(viewer);
  }

  [[nodiscard]] float highest_detail_within(double triangles, const LevelOptions& options) const {
    Viewer viewer(landscape(), {.detail = 0.5f, .fades = false}, options);
    float best = 0;
    for (int halvings = 2; halvings < 14; ++halvings) {
      const float step = std::ldexp(1.0f, -halvings);
      viewer.settle(camera);
      const bool fits = shoot(viewer).triangles <= triangles;
      if (fits) best = viewer.settings.detail;
      viewer.settings.detail += fits ? step : -step;
    }
    return best;
  }

  /// The pixels that look well below the horizon and in which nothing but sky was drawn.
  [[nodiscard]] int holes(Viewer& viewer) const {
    constexpr float least_dip = 0.2f;  // From 2 km up, such a ray meets the ground within the view distance.
    viewer.draw(camera, target.framebuffer());
    std::vector<float> depths(static_cast<std::size_t>(size.x * size.y));
    glReadPixels(0, 0, size.x, size.y, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
    int count = 0;
    for (int index = 0; index < size.x * size.y; ++index) {
      const glm::vec2 pixel(index % size.x, size.y - index / size.x);
      if (depths[static_cast<std::size_t>(index)] == 1 && camera.ray_through(pixel).y < -least_dip) ++count;
    }
    return count;
  }

  [[nodiscard]] Shot finest() const { return settled({}, {.is_finest = true}); }
};

}  // namespace

TEST_CASE_METHOD(Studio, "levels take at most a tenth of the triangles, and change the picture little") {
  const Shot truth = finest();
  const Shot shot = settled({});
  CAPTURE(truth.triangles, shot.triangles);
  CHECK(shot.triangles <= truth.triangles / 10);
  CHECK(difference(shot.picture, truth.picture) < 0.015 * 255);
}

TEST_CASE_METHOD(Studio, "a budget's picture is no worse than that of a lower detail with as many triangles") {
  // The same ground in all, since the detail does not change it.
  constexpr LevelOptions options{.hysteresis = 0, .least_ground_stride = 4};
  const Shot truth = settled({}, {.is_finest = true, .least_ground_stride = options.least_ground_stride});
  for (const double limit : {550'000, 300'000, 160'000}) {
    const Shot budgeted = settled({.triangle_limit = limit, .fades = false}, options);
    const Shot by_hand =
        settled({.detail = highest_detail_within(budgeted.triangles, options), .fades = false}, options);
    CAPTURE(limit, by_hand.triangles, budgeted.triangles);
    CHECK(budgeted.triangles <= limit);
    CHECK(by_hand.triangles > 0.99 * budgeted.triangles);
    CHECK(difference(budgeted.picture, truth.picture) <= difference(by_hand.picture, truth.picture));
  }
}

TEST_CASE_METHOD(Studio, "fades at least halve the largest jump that a change of level makes") {
  const auto largest_jump = [&](bool fades) {
    Viewer viewer(landscape(), {.fades = fades});
    viewer.settle(camera);
    Picture last = shoot(viewer).picture;
    double largest = 0;
    viewer.settings.detail = 0.4f;
    for (int frame = 0; frame < 20; ++frame) {
      viewer.update(camera, 1.0f / 30);
      Picture next = shoot(viewer).picture;
      largest = std::max(largest, difference(last, next));
      last = std::move(next);
    }
    CHECK(viewer.decision.camera.dithered.empty());
    return largest;
  };
  const double sudden = largest_jump(false);
  CHECK(sudden > 0);
  CHECK(largest_jump(true) <= sudden / 2);
}

TEST_CASE_METHOD(Studio, "turning culling off changes no pixel") {
  for (const float seconds : {0.0f, 20.0f, 45.0f}) {
    camera = flight_at(seconds, size);
    const Shot culled = settled({.fades = false});
    const Shot whole = settled({.fades = false, .culls = false});
    CHECK(culled.triangles < whole.triangles);
    CHECK(difference(culled.picture, whole.picture) == 0);
  }
}

TEST_CASE_METHOD(Studio, "short of memory, no draw names a deleted mesh and no object goes missing") {
  constexpr double triangle_limit = 200'000;
  Viewer viewer(landscape(), {.triangle_limit = triangle_limit, .megabyte_limit = 0.4, .load_delay = 0.2f});
  viewer.settle(camera);
  // Small, since only the names matter.
  const PictureTarget thumbnail({64, 36}, 0);
  for (int frame = 0; frame < 90; ++frame) {
    CAPTURE(frame);
    if (frame == 30) viewer.settings.megabyte_limit = 0.15;
    if (frame == 45 || frame == 60) viewer.settings.fades = !viewer.settings.fades;
    Camera moving = flight_at(static_cast<float>(frame) / 2, size);
    viewer.update(moving, 0.1f);
    moving.size = {64, 36};
    std::size_t triangles = 0;
    REQUIRE_NOTHROW(triangles = viewer.draw(moving, thumbnail.framebuffer()));
    CHECK(static_cast<double>(triangles) <= triangle_limit);
    CHECK(viewer.decision.missing == 0);
  }
  CHECK(viewer.decision.megabytes <= 0.15);
}

TEST_CASE_METHOD(Studio, "in a fast flight with late loads, the ground has no crack or hole") {
  constexpr float step_seconds = 0.1f;
  constexpr glm::vec2 step{55, -30};
  constexpr float height = 250;
  const Landscape bare;
  Viewer viewer(bare, {.load_delay = 0.3f});
  viewer.settle(camera);
  int unstitched_holes = 0;
  for (int frame = 0; frame < 80; ++frame) {
    CAPTURE(frame);
    const auto steps = static_cast<float>(frame);
    const glm::vec2 at = steps * step;
    camera = {.eye = {at.x, ground_height(at) + height, at.y}, .yaw = 0.4f * steps, .pitch = -0.55f, .size = size};
    // Through every stride.
    viewer.settings.triangle_limit = std::ldexp(16'000, 2 * (frame % 4));
    viewer.update(camera, step_seconds);
    CHECK(holes(viewer) == 0);
    for (CellDraw& cell : viewer.ground.cells) cell.pattern = {.stride = cell.pattern.stride};
    unstitched_holes += holes(viewer);
  }
  CHECK(viewer.ground.loading > 0);
  CHECK(unstitched_holes > 0);
}

TEST_CASE_METHOD(Studio, "the ground takes at most a third of a budget, and counts within it") {
  Viewer viewer(landscape(), {});
  for (const double limit : {1'000'000, 350'000, 60'000, 20'000}) {
    CAPTURE(limit);
    viewer.settings.triangle_limit = limit;
    viewer.settle(camera);
    CHECK(static_cast<double>(viewer.ground.triangles) <= limit / 3);
    CHECK(shoot(viewer).triangles <= limit);
  }
  viewer.decision = {};
  CHECK(viewer.draw(camera, target.framebuffer()) == viewer.backdrop_triangles());
}
