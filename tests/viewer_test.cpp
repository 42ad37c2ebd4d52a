// What the viewer draws, compared pixel by pixel. It needs no display.

#include "viewer/viewer.hpp"

#include <algorithm>

#include <glm/gtc/constants.hpp>

#include "support/catch.hpp"
#include "viewer/picture.hpp"
#include "viewer/terrain.hpp"
#include "viewer/window.hpp"

using namespace viewer;

namespace {

constexpr glm::ivec2 size{640, 360};
constexpr float low_height = 6;  // In metres above the ground.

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

/// The largest mean difference in a square of two pictures that `camera` took. Only squares that `next` sees count.
double largest_block_difference(const Picture& a, const Picture& b, const Camera& camera, const Camera& next) {
  constexpr int side = 40;  // In pixels.
  constexpr int channels = 3;
  constexpr float inner_share = 0.9f;  // Of the next view. The rest allows for the eye's step.
  const auto is_seen = [&](int x, int y) {
    const glm::vec4 point = next.matrix() * glm::vec4(camera.ray_through(glm::vec2(x, size.y - y)), 0);
    return std::abs(point.x) < inner_share * point.w && std::abs(point.y) < inner_share * point.w;
  };
  double largest = 0;
  for (int y = 0; y < size.y; y += side) {
    for (int x = 0; x < size.x; x += side) {
      if (!is_seen(x, y) || !is_seen(x + side, y) || !is_seen(x, y + side) || !is_seen(x + side, y + side)) continue;
      double sum = 0;
      for (int row = y; row < y + side; ++row) {
        const int first = channels * (row * size.x + x);
        for (int at = first; at < first + channels * side; ++at)
          sum += std::abs(a.bytes[static_cast<std::size_t>(at)] - b.bytes[static_cast<std::size_t>(at)]);
      }
      largest = std::max(largest, sum / (channels * side * side));
    }
  }
  return largest;
}

/// It looks at the middle of the landscape, from a height above the ground.
Camera standing_at(glm::vec2 at, float height) {
  const float ground = std::max(ground_height(at), water_level);
  return {.eye = {at.x, ground + height, at.y}, .yaw = std::atan2(at.x, at.y), .size = size};
}

struct Shot {
  Picture picture;
  double triangles;
};

/// Two viewers that differ only in occlusion.
struct Twins {
  Viewer with;
  Viewer without;

  Twins(const Settings& settings, std::uint32_t stride)
      : with(landscape(), settings, {.hysteresis = 0, .ground_stride = stride}),
        without(landscape(), settings, {.hysteresis = 0, .ground_stride = stride}) {
    without.settings.occludes = false;
  }

  void settle(const Camera& camera) {
    with.settle(camera);
    without.settle(camera);
  }

  /// Of the objects in view.
  [[nodiscard]] double hidden_share() const {
    return 1 - static_cast<double>(with.decision.camera.objects) / static_cast<double>(without.decision.camera.objects);
  }
};

struct Studio {
  Window window{size, /*is_shown=*/false};
  PictureTarget target{size, /*samples=*/0};
  Camera camera = flight_at(0, size);

  Shot shoot(Viewer& viewer) const {
    const std::size_t triangles = viewer.draw(camera, target.framebuffer());
    return {target.read(), static_cast<double>(triangles)};
  }

  [[nodiscard]] Shot settled(const Settings& settings, const LevelOptions& options = {.hysteresis = 0}) const {
    Viewer viewer(landscape(), settings, options);
    viewer.settle(camera);
    return shoot_in_order(viewer);
  }

  /// A budget coarsens the ground too. This draws `ground` in its place, and takes the difference from the objects.
  [[nodiscard]] Shot settled_over(const GroundDecision& ground, Settings settings, const LevelOptions& options) const {
    Viewer trial(landscape(), settings, options);
    trial.settle(camera);
    settings.triangle_limit -= static_cast<double>(ground.triangles - trial.ground.triangles);
    Viewer viewer(landscape(), settings, options);
    viewer.settle(camera);
    viewer.ground.cells = ground.cells;
    return shoot_in_order(viewer);
  }

  [[nodiscard]] GroundDecision full_ground(const LevelOptions& options) const {
    const Landscape bare;
    Viewer viewer(bare, {}, options);
    viewer.settle(camera);
    return {.cells = viewer.ground.cells, .patches = {}, .triangles = viewer.ground.triangles};
  }

  /// Where two objects meet at exactly one depth, the order of drawing decides, so this fixes it.
  Shot shoot_in_order(Viewer& viewer) const {
    for (DrawList::Batch& batch : viewer.decision.camera.batches) std::sort(batch.objects.begin(), batch.objects.end());
    return shoot(viewer);
  }

  [[nodiscard]] float highest_detail_within(double triangles, int coarser_shadows, const LevelOptions& options) const {
    Viewer viewer(landscape(), {.detail = 0.5f, .coarser_shadows = coarser_shadows, .fades = false}, options);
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

  [[nodiscard]] std::vector<float> drawn_depths(Viewer& viewer) const {
    viewer.draw(camera, target.framebuffer());
    std::vector<float> depths(static_cast<std::size_t>(size.x * size.y));
    glReadPixels(0, 0, size.x, size.y, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
    return depths;
  }

  /// The farthest point that each pixel sees, in every fifth column. For the sky it is on the far plane.
  [[nodiscard]] std::vector<glm::vec3> seen_points(Viewer& viewer) const {
    constexpr int column_step = 5;
    const std::vector<float> depths = drawn_depths(viewer);
    const glm::dmat4 unprojection = glm::inverse(glm::dmat4(camera.matrix()));
    std::vector<glm::vec3> points;
    for (int index = 0; index < size.x * size.y; index += column_step) {
      const glm::dvec2 pixel = glm::dvec2(index % size.x, index / size.x) + 0.5;
      const glm::dvec3 on_screen(pixel / glm::dvec2(size), depths[static_cast<std::size_t>(index)]);
      const glm::dvec4 point = unprojection * glm::dvec4(2.0 * on_screen - 1.0, 1);
      points.emplace_back(point / point.w);
    }
    return points;
  }

  /// The pixels that look well below the horizon and in which nothing but sky was drawn.
  [[nodiscard]] int holes(Viewer& viewer) const {
    constexpr float least_dip = 0.2f;  // From 2 km up, such a ray meets the ground within the view distance.
    const std::vector<float> depths = drawn_depths(viewer);
    int count = 0;
    for (int index = 0; index < size.x * size.y; ++index) {
      const glm::vec2 pixel(index % size.x, size.y - index / size.x);
      if (depths[static_cast<std::size_t>(index)] == 1 && camera.ray_through(pixel).y < -least_dip) ++count;
    }
    return count;
  }

  [[nodiscard]] Shot finest() const { return settled({.coarser_shadows = 0}, {.is_finest = true}); }

  void check_same_picture(Twins& twins) const {
    CHECK(difference(shoot_in_order(twins.with).picture, shoot_in_order(twins.without).picture) == 0);
  }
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
  constexpr LevelOptions options{.hysteresis = 0, .ground_stride = 4};
  const Shot truth = settled({.coarser_shadows = 0}, {.is_finest = true, .ground_stride = options.ground_stride});
  // The same ground in all.
  const GroundDecision ground = full_ground(options);
  struct Case {
    double limit;
    int coarser;
    double allowance = 1;  ///< Multiplies the difference that the lower detail makes.
  };
  // A lower detail also hides specks, which a budget never does. It is a little ahead in two cases.
  constexpr Case cases[]{{550'000, 0}, {300'000, 0, 1.005}, {160'000, 0}, {300'000, 1}, {160'000, 1, 1.03}};
  for (const auto& [limit, coarser, allowance] : cases) {
    const Shot budgeted =
        settled_over(ground, {.triangle_limit = limit, .coarser_shadows = coarser, .fades = false}, options);
    const float detail = highest_detail_within(budgeted.triangles, coarser, options);
    const Shot by_hand = settled({.detail = detail, .coarser_shadows = coarser, .fades = false}, options);
    CAPTURE(limit, coarser, by_hand.triangles, budgeted.triangles);
    CHECK(budgeted.triangles <= limit);
    CHECK(by_hand.triangles > 0.99 * budgeted.triangles);
    CHECK(difference(budgeted.picture, truth.picture) <= allowance * difference(by_hand.picture, truth.picture));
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

TEST_CASE_METHOD(Studio, "at one budget, the picture is nearer to the finest with coarser shadows") {
  constexpr LevelOptions options{.hysteresis = 0, .ground_stride = 4};
  const Shot truth = settled({.coarser_shadows = 0}, {.is_finest = true, .ground_stride = options.ground_stride});
  for (const double limit : {400'000, 300'000, 160'000}) {
    const Shot alike = settled({.triangle_limit = limit, .coarser_shadows = 0, .fades = false}, options);
    const Shot coarser = settled({.triangle_limit = limit, .coarser_shadows = 1, .fades = false}, options);
    CAPTURE(limit);
    CHECK(coarser.triangles <= limit);
    CHECK(difference(coarser.picture, truth.picture) < difference(alike.picture, truth.picture));
  }
}

TEST_CASE_METHOD(Studio, "occlusion hides objects and changes no pixel") {
  constexpr double least_share = 0.25;
  constexpr glm::vec2 valleys[]{{-600, -600}, {-600, 0}, {0, 600}, {300, 300}, {600, 600}};
  for (const std::uint32_t stride : {1U, widest_stride}) {
    Twins twins({.fades = false}, stride);
    double largest_share = 0;
    for (const glm::vec2 place : valleys) {
      CAPTURE(stride, place.x, place.y);
      camera = standing_at(place, low_height);
      twins.settle(camera);
      check_same_picture(twins);
      // The widest stride flattens some of the hills.
      if (stride == 1) CHECK(twins.hidden_share() > least_share);
      largest_share = std::max(largest_share, twins.hidden_share());
    }
    CHECK(largest_share > least_share);
  }
}

TEST_CASE_METHOD(Studio, "occlusion stays with a frozen camera") {
  Twins twins({.fades = false}, 1);
  camera = standing_at({600, 600}, low_height);
  twins.settle(camera);
  const double share = twins.hidden_share();
  twins.with.settings.is_frozen = true;
  twins.without.settings.is_frozen = true;
  twins.settle(standing_at({-600, -600}, low_height));
  check_same_picture(twins);
  CHECK(twins.hidden_share() == share);
}

TEST_CASE_METHOD(Studio, "the horizon hides no point that can be seen, under any budget and while cells load") {
  constexpr float step_seconds = 0.1f;
  constexpr glm::vec2 step{55, -30};
  // Some put the near plane or the eye under the ground.
  constexpr float heights[]{low_height, 2, 40, 0.3f, -5};
  const Landscape bare;
  Viewer viewer(bare, {.load_delay = 0.3f});
  int hiding_frames = 0;
  for (int frame = 0; frame < 80; ++frame) {
    CAPTURE(frame);
    const auto steps = static_cast<float>(frame);
    camera = standing_at(steps * step, heights[frame % std::ssize(heights)]);
    camera.yaw = 0.4f * steps;
    viewer.settings.triangle_limit = std::ldexp(16'000, 2 * (frame % 4));
    viewer.update(camera, step_seconds);
    const Horizon horizon(camera, viewer.ground.patches, viewer.ground.whole_distance);
    const std::vector<glm::vec3> points = seen_points(viewer);
    CHECK(std::none_of(points.begin(), points.end(), [&](glm::vec3 point) { return horizon.hides(point, point); }));
    const glm::vec3 buried = camera.eye + 500.0f * camera.forward() - glm::vec3(0, 100, 0);
    if (horizon.hides(buried, buried)) ++hiding_frames;
    CHECK_FALSE(horizon.hides(buried - std::numeric_limits<float>::infinity(), buried));
  }
  CHECK(viewer.decision.loading > 0);
  CHECK(hiding_frames > 10);
}

TEST_CASE_METHOD(Studio, "short of memory, no draw names a deleted mesh and no object goes missing") {
  constexpr double triangle_limit = 200'000;
  // The roots of the ground come first, and this flight keeps up to 44.
  constexpr double for_roots = 44.0 * grid_bytes / (1 << 20);
  Viewer viewer(landscape(), {.triangle_limit = triangle_limit, .megabyte_limit = for_roots + 0.4, .load_delay = 0.2f});
  viewer.settle(camera);
  // Small, since only the names matter.
  const PictureTarget thumbnail({64, 36}, 0);
  for (int frame = 0; frame < 90; ++frame) {
    CAPTURE(frame);
    if (frame == 30) viewer.settings.megabyte_limit = for_roots + 0.15;
    if (frame == 45 || frame == 60) viewer.settings.fades = !viewer.settings.fades;
    Camera moving = flight_at(static_cast<float>(frame) / 2, size);
    viewer.update(moving, 0.1f);
    moving.size = {64, 36};
    std::size_t triangles = 0;
    REQUIRE_NOTHROW(triangles = viewer.draw(moving, thumbnail.framebuffer()));
    CHECK(static_cast<double>(triangles) <= triangle_limit);
    CHECK(viewer.decision.missing == 0);
  }
  CHECK(viewer.decision.megabytes <= for_roots + 0.15);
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
    // The limit takes levels away and gives them back.
    viewer.settings.triangle_limit = std::ldexp(16'000, 2 * (frame % 4));
    viewer.update(camera, step_seconds);
    CHECK(holes(viewer) == 0);
    for (CellDraw& cell : viewer.ground.cells) cell.pattern = {.stride = cell.pattern.stride};
    unstitched_holes += holes(viewer);
  }
  CHECK(viewer.decision.loading > 0);
  CHECK(unstitched_holes > 0);
}

TEST_CASE_METHOD(Studio, "in a full turn with late loads, the ground has no hole and no flash") {
  constexpr int frames = 45;
  constexpr float step_seconds = 0.05f;
  constexpr float height = 250;
  constexpr glm::vec3 step{5, 0, -3};  // So that cells load and hand over during the turn.
  constexpr double flash = 5;          // In steps of 255.
  constexpr Settings cases[]{{.load_delay = 0.3f},
                             {.triangle_limit = 150'000, .megabyte_limit = 14, .load_delay = 0.3f}};
  const Landscape bare;
  for (const Settings& settings : cases) {
    Viewer viewer(bare, settings);
    // One view is drawn with the cells of two frames, so that only the cells differ.
    const auto jump_to = [&](const Camera& next) {
      const Picture before = shoot(viewer).picture;
      viewer.update(next, step_seconds);
      const double jump = largest_block_difference(before, shoot(viewer).picture, camera, next);
      camera = next;
      return jump;
    };
    camera = standing_at({0, 0}, height);
    camera.pitch = -0.4f;
    viewer.settle(camera);
    int loading_frames = 0;
    int fading_frames = 0;
    for (int frame = 0; frame < frames; ++frame) {
      CAPTURE(settings.triangle_limit, frame);
      Camera next = camera;
      next.eye += step;
      next.yaw += glm::two_pi<float>() / frames;
      CHECK(jump_to(next) < flash);
      CHECK(holes(viewer) == 0);
      CHECK(viewer.decision.missing == 0);
      if (viewer.decision.loading > 0) ++loading_frames;
      const auto is_fading = [](const CellDraw& cell) { return cell.to < 1; };
      if (std::any_of(viewer.ground.cells.begin(), viewer.ground.cells.end(), is_fading)) ++fading_frames;
    }
    CHECK(loading_frames > 0);
    CHECK(fading_frames > 0);

    // The measure must see the ground collapse to its roots.
    const Picture whole = shoot(viewer).picture;
    viewer.settings.triangle_limit = 1;
    viewer.settle(camera);
    CHECK(largest_block_difference(whole, shoot(viewer).picture, camera, camera) > flash);
  }
}

TEST_CASE_METHOD(Studio, "the ground counts within a budget, down to its roots") {
  Viewer viewer(landscape(), {});
  for (const double limit : {1'000'000, 350'000, 60'000}) {
    CAPTURE(limit);
    viewer.settings.triangle_limit = limit;
    viewer.settle(camera);
    CHECK(shoot(viewer).triangles <= limit);
  }
  viewer.settings.triangle_limit = 20'000;
  viewer.settle(camera);
  for (const CellDraw& cell : viewer.ground.cells) CHECK(cell.id.level == ground_levels - 1);
  viewer.decision = {};
  CHECK(viewer.draw(camera, target.framebuffer()) == viewer.backdrop_triangles());
}
