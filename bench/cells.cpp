#include <lodkit/tiles.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

const lodkit::CellOptions terrain{.cell_size = 32, .levels = 9, .view_distance = 8000, .flat = true};

/// Lists the cut afresh, and merges it with the last. The recursion gives the cells in order, so nothing is sorted.
class RebuiltCut {
 public:
  std::vector<std::uint64_t> hidden, shown, cut;

  void update(Vec3 eye) {
    last_.swap(cut);
    cut.clear();
    const int top = terrain.levels - 1;
    const auto reach = static_cast<float>(terrain.view_distance);
    const auto root_at = [&](float at) { return static_cast<int>(std::floor(at / side_of(top))); };
    for (int z = root_at(eye.z - reach); z <= root_at(eye.z + reach); ++z) {
      for (int x = root_at(eye.x - reach); x <= root_at(eye.x + reach); ++x) {
        if (squared_distance(x, z, top, eye) < reach * reach) visit(x, z, top, root_path(x, z), eye);
      }
    }
    hidden.clear();
    shown.clear();
    std::set_difference(last_.begin(), last_.end(), cut.begin(), cut.end(), std::back_inserter(hidden));
    std::set_difference(cut.begin(), cut.end(), last_.begin(), last_.end(), std::back_inserter(shown));
  }

  [[nodiscard]] bool holds(lodkit::Cell cell) const {
    const int depth = terrain.levels - 1 - cell.level;
    std::uint64_t path = root_path(cell.cube.x >> depth, cell.cube.z >> depth);
    for (int bit = depth - 1; bit >= 0; --bit)
      path = 4 * path + static_cast<std::uint64_t>((cell.cube.x >> bit & 1) + 2 * (cell.cube.z >> bit & 1));
    return std::binary_search(cut.begin(), cut.end(), key_of(path, cell.level));
  }

 private:
  static std::uint64_t root_path(int x, int z) {
    return static_cast<std::uint64_t>(z + 128) << 8 | static_cast<std::uint64_t>(x + 128);
  }
  static std::uint64_t key_of(std::uint64_t path, int level) {
    return path << (2 * level + 4) | static_cast<std::uint64_t>(level);
  }
  static float side_of(int level) { return static_cast<float>(32 << level); }

  static float squared_distance(int x, int z, int level, Vec3 eye) {
    const auto gap = [side = side_of(level)](int index, float at) {
      const float low = static_cast<float>(index) * side;
      return std::max({low - at, at - low - side, 0.0f});
    };
    return gap(x, eye.x) * gap(x, eye.x) + gap(z, eye.z) * gap(z, eye.z);
  }

  /// `path` is the root and each turn from it, so that keys come out ascending.
  void visit(int x, int z, int level, std::uint64_t path, Vec3 eye) {
    const float reach = 2 * side_of(level);
    if (level == 0 || squared_distance(x, z, level, eye) >= reach * reach) return cut.push_back(key_of(path, level));
    for (int corner = 0; corner < 4; ++corner)
      visit(2 * x + corner % 2, 2 * z + corner / 2, level - 1, 4 * path + static_cast<std::uint64_t>(corner), eye);
  }

  std::vector<std::uint64_t> last_;
};

void cells() {
  auto ours = *lodkit::CellTree<Vec3>::make(terrain);
  RebuiltCut theirs;
  const Camera camera{Flight(16000, 5)};
  const auto update_ours = [&](int frame) {
    const auto delta = ours.update(camera.view(frame));
    for (const auto& list : {delta.hidden, delta.shown}) consume(list, [](lodkit::Cell cell) { return cell.level; });
  };
  const auto update_theirs = [&](int frame) {
    theirs.update(camera.view(frame).eye);
    consume(theirs.hidden, std::identity());
    consume(theirs.shown, std::identity());
  };
  const auto agree = [&] {
    const auto cut = ours.visible();
    return cut.size() == theirs.cut.size() &&
           std::all_of(cut.begin(), cut.end(), [&](lodkit::Cell cell) { return theirs.holds(cell); });
  };
  compare({"CellTree, 16 km", "rebuilding and comparing", 1}, {.laps = 1000}, update_ours, update_theirs, agree);
}

const bool registered = workload("cells", cells);

}  // namespace
}  // namespace bench
