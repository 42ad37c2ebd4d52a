#include <lodkit/tiles.hpp>

#include "baselines/tile_walk.hpp"
#include "shots.hpp"

namespace bench {
namespace {

constexpr float side = 32768;
constexpr double depth_of_view = 5000;

/// The same quadtree on both sides. Each error is a quarter of its tile's side.
struct Quadtrees {
  lodkit::TileTree<Vec3, std::uint32_t> ours;
  PlainTiles theirs;
  std::vector<std::uint32_t> upload;
  std::size_t drawn = 0;

  Quadtrees(int depth, bool is_rotated) {
    const lodkit::TileOptions& options = ours.options();
    theirs.reach_an_error =
        static_cast<float>(options.screen_height / options.max_error) / (2 * view_at({}).lens.half_height());
    theirs.boxes.push_back({{side / 2, 0, side / 2}, {side / 2, 10, side / 2}, side / 4});
    slant_ = is_rotated ? 1e-6f : 0;
    split(0, *ours.add(tile_at(0)), depth);
    upload.resize(theirs.boxes.size());
  }

  void walk(const Shot& shot) {
    theirs.cut.clear();
    theirs.walk(0, shot.eye, shot.planes[0], PlainTiles::all_planes);
  }

  /// The two round differently, and so may differ for a tile on a plane or a threshold.
  [[nodiscard]] bool agree() const {
    return std::abs(static_cast<double>(drawn) - static_cast<double>(theirs.cut.size())) <= 8;
  }

 private:
  [[nodiscard]] lodkit::Tile<Vec3, std::uint32_t> tile_at(std::uint32_t index) const {
    const PlainTiles::Box& box = theirs.boxes[index];
    const lodkit::OrientedBox<Vec3> bound{box.middle, {box.half.x, 0, slant_}, {0, box.half.y, 0}, {0, 0, box.half.z}};
    return {.entity = index, .bound = bound, .error = box.error};
  }

  void split(std::uint32_t index, lodkit::TileId id, int depth) {
    if (depth == 1) return;
    const auto first = static_cast<std::uint32_t>(theirs.boxes.size());
    const PlainTiles::Box parent = theirs.boxes[index];
    theirs.boxes[index].first_child = first;
    theirs.boxes[index].child_count = 4;
    const float half = parent.half.x / 2;
    for (const float z : {-half, half}) {
      for (const float x : {-half, half})
        theirs.boxes.push_back({{parent.middle.x + x, 0, parent.middle.z + z}, {half, parent.half.y, half}, half / 2});
    }
    for (std::uint32_t child = first; child < first + 4; ++child)
      split(child, *ours.add(tile_at(child), id), depth - 1);
  }

  float slant_ = 0;
};

void race_over(const std::string& name, double target, Quadtrees& trees, const Motion& motion) {
  const std::vector<Shot> shots = film(side, motion, 1, depth_of_view);
  const auto draw = [&](int frame) {
    const Shot& shot = shot_on(shots, frame);
    trees.ours.update(view_at(shot.eye), shot.frusta[0]);
    trees.drawn = static_cast<std::size_t>(trees.ours.visible().copy_to(trees.upload.data()) - trees.upload.data());
  };
  const Row row{"TileTree, " + name, "walk", target};
  compare(
      row, {.laps = frame_count}, draw, [&](int frame) { trees.walk(shot_on(shots, frame)); },
      [&] { return trees.agree(); });
}

void tiles() {
  Quadtrees trees(10, false);
  race_over("look", 1, trees, look);
  race_over("cut", 0.8, trees, cut);

  Quadtrees rotated(10, true);
  race_over("look, with rotated boxes", no_target, rotated, look);
  report_limit("TileTree, a tile with a rotated box",
               static_cast<double>(rotated.ours.counters().bytes) / static_cast<double>(rotated.ours.size()), "B", 128);
}

const bool registered = workload("tiles", tiles);

}  // namespace
}  // namespace bench
