#pragma once

#include <array>

#include "scenes.hpp"

namespace bench {

struct Placed {
  Vec3 at;
  float radius;
  std::uint32_t model;
};

/// A frame as a careful engine does it, with no state between frames. Objects lie in Morton order, in chunks of 64 and
/// groups of 64 chunks, each with a box. The loops over a chunk vectorise, and a counting sort makes the batches.
class ChunkedCuller {
 public:
  using Planes = std::array<std::array<float, 4>, 6>;

  /// Where each level ends, in radii.
  static constexpr float ends[3]{60, 150, 1000};

  std::vector<std::uint32_t> starts;  ///< Of each model and level in `ids`, and then the end.
  std::vector<std::uint32_t> ids;

  ChunkedCuller(const std::vector<Placed>& objects, float side, std::size_t models)
      : starts(3 * models + 1),
        ids(objects.size()),
        chunks_((objects.size() + 63) / 64),
        chunk_boxes_(chunks_.size()),
        group_boxes_((chunks_.size() + 63) / 64),
        found_(objects.size() + 1) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
    for (std::uint32_t id = 0; id < objects.size(); ++id) order.emplace_back(morton_code(objects[id].at, side), id);
    std::sort(order.begin(), order.end());
    for (std::size_t place = 0; place < order.size(); ++place) {
      const Placed& object = objects[order[place].second];
      Chunk& chunk = chunks_[place / 64];
      const std::size_t lane = place % 64;
      chunk.x[lane] = object.at.x;
      chunk.y[lane] = object.at.y;
      chunk.z[lane] = object.at.z;
      chunk.radius[lane] = object.radius;
      chunk.first_batch[lane] = 3 * object.model;
      chunk.id[lane] = order[place].second;
      chunk_boxes_[place / 64].grow_round(object);
      group_boxes_[place / 4096].grow_round(object);
    }
  }

  [[gnu::noinline]] void update(Vec3 eye, const Planes& planes) {
    std::size_t count = 0;
    for (std::size_t group = 0; group < group_boxes_.size(); ++group) {
      const Where whole = group_boxes_[group].locate(eye, planes, Where::across);
      for (std::size_t index = 64 * group; whole != Where::out && index < std::min(chunks_.size(), 64 * group + 64);
           ++index) {
        const Where where = chunk_boxes_[index].locate(eye, planes, whole);
        if (where != Where::out) count = gather(chunks_[index], eye, planes, where, count);
      }
    }
    std::fill(starts.begin(), starts.end(), 0);
    for (std::size_t index = 0; index < count; ++index) ++starts[found_[index].batch];
    for (std::size_t batch = 1; batch < starts.size(); ++batch) starts[batch] += starts[batch - 1];
    while (count-- > 0) ids[--starts[found_[count].batch]] = found_[count].id;
  }

 private:
  enum class Where { out, across, in };

  struct Chunk {
    float x[64]{}, y[64]{}, z[64]{}, radius[64]{};
    std::uint32_t first_batch[64]{}, id[64]{};
  };

  struct Found {
    std::uint32_t batch, id;
  };

  struct Box {
    Vec3 low{1e30f, 1e30f, 1e30f}, high{-1e30f, -1e30f, -1e30f};
    float radius = 0;

    void grow_round(const Placed& object) {
      low = {std::min(low.x, object.at.x), std::min(low.y, object.at.y), std::min(low.z, object.at.z)};
      high = {std::max(high.x, object.at.x), std::max(high.y, object.at.y), std::max(high.z, object.at.z)};
      radius = std::max(radius, object.radius);
    }

    [[nodiscard]] Where locate(Vec3 eye, const Planes& planes, Where parent) const {
      const Vec3 gap{std::clamp(eye.x, low.x, high.x) - eye.x, std::clamp(eye.y, low.y, high.y) - eye.y,
                     std::clamp(eye.z, low.z, high.z) - eye.z};
      const float reach = ends[2] * radius;
      if (gap.x * gap.x + gap.y * gap.y + gap.z * gap.z >= reach * reach) return Where::out;
      Where where = Where::in;
      if (parent == Where::in) return where;
      const Vec3 middle{(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
      const Vec3 half{high.x - middle.x, high.y - middle.y, high.z - middle.z};
      for (const auto& [x, y, z, w] : planes) {
        const float height = x * middle.x + y * middle.y + z * middle.z + w;
        const float spread = std::abs(x) * half.x + std::abs(y) * half.y + std::abs(z) * half.z;
        if (height + spread < -radius) return Where::out;
        if (height < spread) where = Where::across;
      }
      return where;
    }
  };

  static std::uint32_t morton_code(Vec3 at, float side) {
    const auto x = static_cast<std::uint32_t>(at.x / side * 32767), z = static_cast<std::uint32_t>(at.z / side * 32767);
    std::uint32_t code = 0;
    for (int bit = 0; bit < 15; ++bit) code |= ((x >> bit & 1) | (z >> bit & 1) << 1) << 2 * bit;
    return code;
  }

  std::size_t gather(const Chunk& chunk, Vec3 eye, const Planes& planes, Where where, std::size_t count) {
    std::uint32_t batch[64], kept[64];
    for (int lane = 0; lane < 64; ++lane) {
      const float x = chunk.x[lane] - eye.x, y = chunk.y[lane] - eye.y, z = chunk.z[lane] - eye.z;
      const float squared = x * x + y * y + z * z, unit = chunk.radius[lane] * chunk.radius[lane];
      batch[lane] =
          chunk.first_batch[lane] + (squared >= ends[0] * ends[0] * unit) + (squared >= ends[1] * ends[1] * unit);
      kept[lane] = squared < ends[2] * ends[2] * unit;
    }
    for (std::size_t index = 0; where == Where::across && index < planes.size(); ++index) {
      const auto [x, y, z, w] = planes[index];
      for (int lane = 0; lane < 64; ++lane)
        kept[lane] &= x * chunk.x[lane] + y * chunk.y[lane] + z * chunk.z[lane] + w >= -chunk.radius[lane];
    }
    Found* const found = found_.data();
    for (int lane = 0; lane < 64; ++lane) {
      found[count] = {batch[lane], chunk.id[lane]};
      count += kept[lane];
    }
    return count;
  }

  std::vector<Chunk> chunks_;
  std::vector<Box> chunk_boxes_, group_boxes_;
  std::vector<Found> found_;
};

}  // namespace bench
