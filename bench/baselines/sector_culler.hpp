#pragma once

#include <deque>

#include "planes.hpp"
#include "scene/field.hpp"

namespace bench {

/// A pass as a careful engine does it, with no state between frames. Objects come in sectors, each put in Morton order
/// as it loads, in chunks of 64 and groups of 64 chunks, each with a box. The loops over a chunk vectorise, and a
/// counting sort makes the batches. What moves is one more sector, which is not sorted and is refilled on each frame.
class SectorCuller {
 public:
  static constexpr std::uint32_t max_levels = 8;

  struct Batch {
    std::uint32_t asset;         ///< model * max_levels + level
    std::uint32_t first, count;  ///< In `ids`.
  };

  std::vector<Batch> batches;
  std::vector<std::uint32_t> ids;

  explicit SectorCuller(const std::vector<Ends>& models) : counts_(models.size() * max_levels) {
    for (const Ends& ends : models) {
      Model& model = models_.emplace_back();
      model.hide = ends.back();
      model.last_level = static_cast<std::uint32_t>(ends.size() - 1);
      for (std::size_t level = 0; level < max_levels; ++level)
        model.squared_switches[level] = level < model.last_level ? ends[level] * ends[level] : INFINITY;
    }
  }

  /// Adds a sector, whose objects' ids count up from `first_id`.
  void load(const std::vector<Placed>& objects, std::uint32_t first_id) {
    Box all;
    for (const Placed& object : objects) all.grow_round(object, 0);
    const float side = std::max({all.high.x - all.low.x, all.high.z - all.low.z, 1.0f});
    std::vector<std::uint64_t> order;  // The code above the index.
    for (std::uint32_t index = 0; index < objects.size(); ++index) {
      const Vec3 at = objects[index].at;
      const std::uint64_t code = morton_code(at.x - all.low.x, at.z - all.low.z, side);
      order.push_back(code << 32 |
                      index);  // NOLINT(performance-inefficient-vector-operation): a baseline is not tuned.
    }
    std::sort(order.begin(), order.end());
    fill(sectors_.emplace_back(), objects, first_id,
         [&](std::size_t place) { return static_cast<std::uint32_t>(order[place]); });
  }

  void unload_oldest() { sectors_.pop_front(); }

  void set_movers(const std::vector<Placed>& objects, std::uint32_t first_id) {
    fill(movers_, objects, first_id, [](std::size_t place) { return static_cast<std::uint32_t>(place); });
  }

  /// One pass. `zoom` multiplies every distance in the models, and the pass draws `coarser` levels further down.
  [[gnu::noinline]] void update(Vec3 eye, float zoom, const Planes& planes, std::uint32_t coarser = 0) {
    std::size_t count = visit(movers_, eye, zoom, planes, 0);
    for (const Sector& sector : sectors_) count = visit(sector, eye, zoom, planes, count);
    choose_levels(count, coarser);
    make_batches(count);
  }

 private:
  static constexpr std::size_t chunk_size = 64, chunks_a_group = 64;

  enum class Where { out, across, in };

  struct Model {
    float squared_switches[max_levels];
    float hide;
    std::uint32_t last_level;
  };

  struct Chunk {
    float x[chunk_size]{}, y[chunk_size]{}, z[chunk_size]{}, radius[chunk_size]{}, squared_hide[chunk_size]{};
    std::uint32_t model[chunk_size]{}, id[chunk_size]{};
  };

  struct Found {
    std::uint32_t asset;  ///< Only the model, until the level is chosen.
    std::uint32_t id;
    float squared_radii;  ///< From the eye.
  };

  /// Round the centres.
  struct Box {
    Vec3 low{1e30f, 1e30f, 1e30f}, high{-1e30f, -1e30f, -1e30f};
    float radius = 0;  ///< The largest.
    float reach = 0;   ///< The farthest that any of its objects is drawn.

    void grow_round(const Placed& object, float hide) {
      low = {std::min(low.x, object.at.x), std::min(low.y, object.at.y), std::min(low.z, object.at.z)};
      high = {std::max(high.x, object.at.x), std::max(high.y, object.at.y), std::max(high.z, object.at.z)};
      radius = std::max(radius, object.radius);
      reach = std::max(reach, object.radius * hide);
    }

    [[nodiscard]] Where locate(Vec3 eye, float zoom, const Planes& planes, Where parent) const {
      const Vec3 gap{std::clamp(eye.x, low.x, high.x) - eye.x, std::clamp(eye.y, low.y, high.y) - eye.y,
                     std::clamp(eye.z, low.z, high.z) - eye.z};
      const float range = reach * zoom;
      const bool is_in_range = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z < range * range;
      if (!is_in_range) return Where::out;
      if (parent == Where::in) return Where::in;
      const Vec3 middle{(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
      const Vec3 half{high.x - middle.x, high.y - middle.y, high.z - middle.z};
      Where where = Where::in;
      for (const auto& [x, y, z, w] : planes) {
        const float height = x * middle.x + y * middle.y + z * middle.z + w;
        const float spread = std::abs(x) * half.x + std::abs(y) * half.y + std::abs(z) * half.z;
        if (height + spread < -radius) return Where::out;
        if (height < spread) where = Where::across;
      }
      return where;
    }
  };

  struct Sector {
    std::vector<Chunk> chunks;
    std::vector<Box> chunk_boxes, group_boxes;
  };

  static std::uint32_t morton_code(float x, float z, float side) {
    constexpr int bits = 15;
    constexpr float last_cell = (1 << bits) - 1;
    const auto column = static_cast<std::uint32_t>(x / side * last_cell);
    const auto row = static_cast<std::uint32_t>(z / side * last_cell);
    std::uint32_t code = 0;
    for (int bit = 0; bit < bits; ++bit) code |= (column >> bit & 1) << 2 * bit | (row >> bit & 1) << (2 * bit + 1);
    return code;
  }

  void fill(Sector& sector, const std::vector<Placed>& objects, std::uint32_t first_id, auto index_at) {
    sector.chunks.resize((objects.size() + chunk_size - 1) / chunk_size);
    sector.chunk_boxes.assign(sector.chunks.size(), {});
    sector.group_boxes.assign((sector.chunks.size() + chunks_a_group - 1) / chunks_a_group, {});
    for (std::size_t place = 0; place < objects.size(); ++place) {
      const Placed& object = objects[index_at(place)];
      const float hide = models_[object.model].hide;
      Chunk& chunk = sector.chunks[place / chunk_size];
      const std::size_t lane = place % chunk_size;
      chunk.x[lane] = object.at.x;
      chunk.y[lane] = object.at.y;
      chunk.z[lane] = object.at.z;
      chunk.radius[lane] = object.radius;
      chunk.squared_hide[lane] = hide * hide;
      chunk.model[lane] = object.model;
      chunk.id[lane] = first_id + index_at(place);
      sector.chunk_boxes[place / chunk_size].grow_round(object, hide);
      sector.group_boxes[place / chunk_size / chunks_a_group].grow_round(object, hide);
    }
  }

  /// Appends to the first `count` of `found_`, and returns the new count. So does `gather`.
  std::size_t visit(const Sector& sector, Vec3 eye, float zoom, const Planes& planes, std::size_t count) {
    const std::size_t most = count + sector.chunks.size() * chunk_size;
    if (found_.size() <= most) found_.resize(most + 1);
    for (std::size_t group = 0; group < sector.group_boxes.size(); ++group) {
      const Where whole = sector.group_boxes[group].locate(eye, zoom, planes, Where::across);
      if (whole == Where::out) continue;
      const std::size_t first = group * chunks_a_group;
      for (std::size_t index = first; index < std::min(sector.chunks.size(), first + chunks_a_group); ++index) {
        const Where where = sector.chunk_boxes[index].locate(eye, zoom, planes, whole);
        if (where != Where::out) count = gather(sector.chunks[index], eye, zoom, planes, where, count);
      }
    }
    return count;
  }

  std::size_t gather(const Chunk& chunk, Vec3 eye, float zoom, const Planes& planes, Where where, std::size_t count) {
    float squared_radii[chunk_size];
    std::uint32_t kept[chunk_size];
    for (std::size_t lane = 0; lane < chunk_size; ++lane) {
      const float x = chunk.x[lane] - eye.x, y = chunk.y[lane] - eye.y, z = chunk.z[lane] - eye.z;
      const float radius = chunk.radius[lane] * zoom;
      squared_radii[lane] = (x * x + y * y + z * z) / (radius * radius);
      kept[lane] = squared_radii[lane] < chunk.squared_hide[lane];
    }
    if (where == Where::across) {
      for (const Plane& plane : planes) {
        const float x = plane[0], y = plane[1], z = plane[2], w = plane[3];
        for (std::size_t lane = 0; lane < chunk_size; ++lane)
          kept[lane] &= x * chunk.x[lane] + y * chunk.y[lane] + z * chunk.z[lane] + w >= -chunk.radius[lane];
      }
    }
    Found* const found = found_.data();
    for (std::size_t lane = 0; lane < chunk_size; ++lane) {
      found[count] = {chunk.model[lane], chunk.id[lane], squared_radii[lane]};
      count += kept[lane];
    }
    return count;
  }

  void choose_levels(std::size_t count, std::uint32_t coarser) {
    for (std::size_t index = 0; index < count; ++index) {
      Found& found = found_[index];
      const Model& model = models_[found.asset];
      std::uint32_t level = coarser;
      for (const float squared_switch : model.squared_switches) level += found.squared_radii >= squared_switch;
      found.asset = found.asset * max_levels + std::min(level, model.last_level);
    }
  }

  void make_batches(std::size_t count) {
    std::fill(counts_.begin(), counts_.end(), 0);
    for (std::size_t index = 0; index < count; ++index) ++counts_[found_[index].asset];
    batches.resize(counts_.size() + 1);
    std::uint32_t first = 0, used = 0;
    for (std::uint32_t asset = 0; asset < counts_.size(); ++asset) {
      const std::uint32_t size = counts_[asset];
      batches[used] = {asset, first, size};
      used += size != 0;
      counts_[asset] = first;
      first += size;
    }
    batches.resize(used);
    if (ids.size() < count) ids.resize(count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::uint32_t place = counts_[found_[index].asset]++;
      ids[place] = found_[index].id;
    }
  }

  std::vector<Model> models_;
  std::deque<Sector> sectors_;
  Sector movers_;
  std::vector<Found> found_;
  std::vector<std::uint32_t> counts_;  ///< For each asset: its objects, and then where the next one goes.
};

}  // namespace bench
