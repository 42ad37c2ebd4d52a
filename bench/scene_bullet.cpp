#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include "scene/sides.hpp"

// Scene against Bullet's tree of boxes.

namespace bench {
namespace {

/// The tree finds the boxes in a frustum. Each is then tested as a sphere and for range, given a level, and batched by
/// a counting sort.
class BulletSide : btDbvt::ICollide {
 public:
  Upload<std::uint32_t> upload;

  explicit BulletSide(const Field& field)
      : upload(field.objects.size()),
        models_(field.models),
        starts_(field.models.size() * max_levels + 1),
        ids_(field.objects.size()) {
    for (std::uint32_t id = 0; id < field.objects.size(); ++id) leaves_.push_back({field.objects[id], id});
    // Neighbours are inserted together, so that they lie together in memory as the sector culler's do.
    std::sort(leaves_.begin(), leaves_.end(), [](const Leaf& a, const Leaf& b) { return a.cell() < b.cell(); });
    for (Leaf& leaf : leaves_) {
      const Placed& object = leaf.object;
      tree_.insert(btDbvtVolume::FromCR({object.at.x, object.at.y, object.at.z}, object.radius), &leaf);
      reach_ = std::max(reach_, object.radius * field.models[object.model].back());
    }
    // Bullet pairs up the leaves of subtrees this small, in cubic time.
    constexpr int bottom_up_leaves = 8;
    tree_.optimizeTopDown(bottom_up_leaves);
  }

  void draw(const Shot& shot) {
    upload.clear();
    eye_ = shot.eye;
    zoom_ = shot.zoom();
    for (std::size_t pass = 0; pass < shot.planes.size(); ++pass) {
      planes_ = shot.planes[pass];
      cull();
      copy_batches(pass);
    }
  }

 private:
  static constexpr std::uint32_t max_levels = SectorCuller::max_levels;

  struct Leaf {
    Placed object;
    std::uint32_t id;

    [[nodiscard]] std::pair<int, int> cell() const {
      constexpr float cell_side = 128;
      return {static_cast<int>(object.at.x / cell_side), static_cast<int>(object.at.z / cell_side)};
    }
  };

  struct Found {
    std::uint32_t asset, id;
  };

  /// The tree knows nothing of range, so each plane that lies beyond every object's reach is pulled in to it.
  void cull() {
    btVector3 normals[std::tuple_size_v<Planes>];
    btScalar offsets[std::tuple_size_v<Planes>];
    for (std::size_t index = 0; index < planes_.size(); ++index) {
      const auto [x, y, z, w] = planes_[index];
      normals[index] = {x, y, z};
      offsets[index] = std::min(w, reach_ * zoom_ - (x * eye_.x + y * eye_.y + z * eye_.z));
    }
    found_.clear();
    btDbvt::collideKDOP(tree_.m_root, normals, offsets, static_cast<int>(planes_.size()), *this);
  }

  void Process(const btDbvtNode* node) override {
    const auto& [object, id] = *static_cast<const Leaf*>(node->data);
    const Ends& ends = models_[object.model];
    const float radii = distance(object.at, eye_) / (object.radius * zoom_);
    if (radii >= ends.back()) return;
    for (const auto& [x, y, z, w] : planes_) {
      if (x * object.at.x + y * object.at.y + z * object.at.z + w < -object.radius) return;
    }
    std::uint32_t asset = object.model * max_levels;
    for (const float end : ends) asset += radii >= end;
    found_.push_back({asset, id});
  }

  void copy_batches(std::size_t pass) {
    std::fill(starts_.begin(), starts_.end(), 0);
    for (const Found& found : found_) ++starts_[found.asset];
    for (std::size_t asset = 1; asset < starts_.size(); ++asset) starts_[asset] += starts_[asset - 1];
    for (const Found& found : found_) {
      const std::uint32_t place = --starts_[found.asset];
      ids_[place] = found.id;
    }
    for (std::size_t asset = 0; asset + 1 < starts_.size(); ++asset) {
      const std::size_t count = starts_[asset + 1] - starts_[asset];
      if (count > 0) upload.add(pass, static_cast<lodkit::Level>(asset % max_levels), {&ids_[starts_[asset]], count});
    }
  }

  std::vector<Ends> models_;
  std::vector<Leaf> leaves_;
  btDbvt tree_;
  float reach_ = 0;  ///< The farthest that any object is drawn, before the zoom.
  Vec3 eye_{};
  float zoom_ = 1;
  Planes planes_{};
  std::vector<Found> found_;
  std::vector<std::uint32_t> starts_;  ///< Of each model and level in `ids_`, and then the end.
  std::vector<std::uint32_t> ids_;
};

void against_bullet() {
  const Field field = million_props(open_side);
  SceneSide ours(field);
  BulletSide theirs(field);
  compare_films({"Scene, open fly", "Bullet's btDbvt", 1}, ours, theirs, film(open_side, fly, 1));
}

const bool registered = workload("scene/bullet", against_bullet);

}  // namespace
}  // namespace bench
