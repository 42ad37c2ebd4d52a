#pragma once

// Every feature, as stages that each play one frame and hash what they are told. Inputs are whole numbers scaled by
// powers of two, and each statement draws in a fixed order, so every compiler makes the same ones.

#include <array>
#include <functional>
#include <vector>

#include <lodkit/lodkit.hpp>

#include "scenario/digest.hpp"
#include "support/random.hpp"

namespace testing {

using Vec = lodkit::Point<float>;

struct Frame {
  Random random{1};
  lodkit::RunOptions options{};
  std::size_t population = 0;
  lodkit::View<Vec> view = lodkit::perspective(Vec{0, 0, 0}, lodkit::degrees(60));
  static constexpr float seconds = 0.016f;

  float signed_number(std::size_t reach) {
    return static_cast<float>(static_cast<int>(random.below(2048 * reach)) - static_cast<int>(1024 * reach)) / 1024;
  }
  Vec point(std::size_t reach) { return {signed_number(reach), signed_number(reach), signed_number(reach)}; }
  lodkit::Instance<Vec> instance() { return {point(100), signed_number(2) + 2}; }
  auto& one_of(auto& items) { return items[random.below(items.size())]; }

  /// Mostly a step, and now and then a jump or a new lens.
  void advance() {
    const Vec step = point(2);
    view.eye = random.below(50) == 0 ? point(100) : view.eye - step;
    if (random.below(40) == 0) view.lens = lodkit::Lens::perspective(lodkit::degrees(60 + signed_number(30)));
  }
};

inline lodkit::RangeLod some_range() {
  return *lodkit::RangeLod::from_switches({30, 60, 110}, {.hysteresis = 0.04f, .hide = 170});
}
inline lodkit::ScreenLod some_screen() {
  return *lodkit::ScreenLod::from_proportions({0.08f, 0.04f, 0.02f}, {.hysteresis = 0.04f, .hide = 0.005f});
}

class Selection {
 public:
  explicit Selection(Frame& frame) : by_range_(frame.population, lodkit::no_level), by_screen_(by_range_) {
    while (objects_.size() < frame.population) objects_.push_back(frame.instance());
  }

  void play(Frame& frame, Digest& digest) {
    const auto wide_center = [](const lodkit::Instance<Vec>& object) {
      return lodkit::Point<double>{object.center.x, object.center.y, object.center.z};
    };
    lodkit::select_all(range_, frame.view, objects_, by_range_, wide_center, frame.options);
    lodkit::select_all(screen_, frame.view, objects_, by_screen_, frame.options);
    for (std::size_t i = 0; i < objects_.size(); ++i) digest.add(by_range_[i], by_screen_[i]);
    digest.add(node_.update(frame.view, objects_[0], node_state_).active);
  }

 private:
  lodkit::RangeLod range_ = some_range();
  lodkit::ScreenLod screen_ = some_screen();
  lodkit::SwitchNode node_ = *lodkit::SwitchNode::from_extents(2, {{100, 1e8f}, {0, 100}});
  lodkit::Level node_state_ = lodkit::no_level;
  std::vector<lodkit::Instance<Vec>> objects_;
  std::vector<lodkit::Level> by_range_, by_screen_;
};

class Loading {
 public:
  explicit Loading(Frame& frame) : loads_(frame.population) {
    for (std::uint64_t id = 0; id < frame.population; ++id) {
      objects_.push_back({id << 27, {frame.signed_number(1) / 4 + 0.25f, frame.signed_number(1) / 4 + 0.75f}});
    }
  }

  void play(Frame& frame, Digest& digest) {
    const float setting = frame.signed_number(1) / 2 + 0.5f;
    lodkit::should_load_all(objects_, setting, 7, loads_, std::identity(), frame.options);
    for (const std::uint8_t load : loads_) digest.add(load);
  }

 private:
  std::vector<lodkit::LodfiObject> objects_;
  std::vector<std::uint8_t> loads_;
};

/// Objects that come, move and go in a Tracker, a Budget or a Fader.
template <class Owner>
class Crowd {
  using Handle = decltype(Owner::Change::handle);

 public:
  Crowd(Frame& frame, const auto& add_policies) : policies_(add_policies(owner)) {
    while (handles_.size() < frame.population) handles_.push_back(add(frame));
  }

  void churn(Frame& frame) {
    Handle& handle = frame.one_of(handles_);
    owner.remove(handle);
    handle = add(frame);
    const Vec to = frame.point(100);
    owner.move(frame.one_of(handles_), to);
  }

  Owner owner;

 private:
  Handle add(Frame& frame) {
    const lodkit::PolicyId policy = frame.one_of(policies_);
    return owner.add(next_entity_++, policy, frame.instance());
  }

  std::vector<lodkit::PolicyId> policies_;
  std::vector<Handle> handles_;
  int next_entity_ = 0;
};

class Tracking {
 public:
  explicit Tracking(Frame& frame)
      : crowd_(frame, [](auto& tracker) {
          return std::vector{tracker.add_policy(some_range()), tracker.add_policy(some_screen())};
        }) {}

  void play(Frame& frame, Digest& digest) {
    crowd_.churn(frame);
    for (const auto& change : crowd_.owner.update(frame.view, frame.options)) {
      const lodkit::Explanation why = lodkit::explain(crowd_.owner, change.handle);
      digest.add(change.entity, change.from, change.to, static_cast<int>(why.reason), why.far_threshold);
    }
  }

 private:
  Crowd<lodkit::Tracker<Vec, int>> crowd_;
};

class Effects {
 public:
  explicit Effects(Frame& frame)
      : lights_(frame, [](auto& fader) { return std::vector{fader.add_policy(*lodkit::LightLod::make())}; }) {}

  void play(Frame& frame, Digest& digest) {
    lights_.churn(frame);
    for (const auto& change : lights_.owner.update(frame.view, Frame::seconds, frame.options)) {
      digest.add(change.entity, change.strength.light, change.strength.shadow);
    }
    const float distance = frame.signed_number(50) + 50;
    blend_.advance(static_cast<lodkit::Level>(frame.random.below(3)), 2, Frame::seconds);
    digest.add(crate_.opacity(frame.view, frame.point(60)), probes_.strength_at(distance),
               grass_.count_at(distance, 400), blend_.weight(1), controller_.update(distance / 2048));
  }

 private:
  Crowd<lodkit::Fader<Vec, int>> lights_;
  lodkit::ObjectLod crate_ = *lodkit::ObjectLod::make(lodkit::default_object_ranges(), {.fade_range = 30});
  lodkit::ProbeLod probes_ = *lodkit::ProbeLod::make();
  lodkit::InstanceCountLod grass_ = *lodkit::InstanceCountLod::make({.exponent = 2});
  lodkit::CrossFade blend_{0};
  lodkit::DetailController controller_ = *lodkit::DetailController::make({.target_seconds = 0.025f});
};

class Budgeting {
 public:
  explicit Budgeting(Frame& frame)
      : crowd_(frame, [](auto& budget) {
          return std::vector{*budget.add_policy(some_range(), {900, 300, 80, 10})};
        }) {}

  void play(Frame& frame, Digest& digest) {
    crowd_.churn(frame);
    digest.add(crowd_.owner.set_limit(static_cast<double>(30 * frame.population)).has_value());
    for (const auto& change : crowd_.owner.update(frame.view, frame.options)) digest.add(change.entity, change.to);
  }

 private:
  Crowd<lodkit::Budget<Vec, int>> crowd_;
};

class Residing {
 public:
  explicit Residing(Frame& frame)
      : residency_(*lodkit::Residency<int>::make({.memory_limit = 140 * frame.population, .max_in_flight = 3})) {
    while (models_.size() < frame.population / 8) models_.push_back(*residency_.add_model({2000, 500, 30}));
    while (handles_.size() < frame.population / 4) handles_.push_back(residency_.add(0, frame.one_of(models_)));
  }

  void play(Frame& frame, Digest& digest) {
    lodkit::ResidencyHandle& handle = frame.one_of(handles_);
    residency_.remove(handle);
    handle = residency_.add(static_cast<int>(handle.index), frame.one_of(models_));
    const auto level = static_cast<lodkit::Level>(frame.random.below(3));
    residency_.want(handle, level, frame.signed_number(1) + 1);

    const auto delta = residency_.update();
    for (const auto& change : delta.changes) digest.add(change.entity, change.to);
    for (const auto& eviction : delta.evictions) digest.add(eviction.model.index, eviction.level);
    loads_.assign(delta.loads.begin(), delta.loads.end());
    for (const auto& load : loads_) {
      digest.add(load.model.index, load.level, residency_.complete(load) == lodkit::Arrival::accepted);
    }
  }

 private:
  lodkit::Residency<int> residency_;
  std::vector<lodkit::ModelId> models_;
  std::vector<lodkit::ResidencyHandle> handles_;
  std::vector<lodkit::AssetRequest> loads_;
};

class Hierarchy {
 public:
  explicit Hierarchy(Frame& frame)
      : world_(*lodkit::World<Vec, int>::make({.hysteresis = 0.04f})), fader_(*lodkit::WorldFader<int>::make(2)) {
    std::vector<lodkit::Placement<Vec, int>> districts;
    for (int index = 0; index < static_cast<int>(frame.population / 4); ++index) {
      const Vec center = frame.point(100);
      districts.push_back({.entity = -index,
                           .position = center,
                           .lod_dist = 150,
                           .child_lod_dist = 70,
                           .num_children = 3,
                           .level = lodkit::WorldLevel::lod});
      for (int house = 1; house <= 3; ++house) {
        houses_.push_back(
            {.entity = 3 * index + house, .position = center - frame.point(10), .lod_dist = 70, .parent_index = index});
      }
    }
    if (!world_.add_map({.id = 1}, districts)) std::abort();
  }

  void play(Frame& frame, Digest& digest) {
    if (frame.random.below(30) == 0 && !world_.remove_map(2)) {
      digest.add(world_.add_map({.id = 2, .parent = 1}, houses_).has_value());
    }
    const auto delta = world_.update(frame.view, frame.options);
    for (const int entity : delta.hidden) digest.add(entity);
    for (const int entity : delta.shown) digest.add(entity);
    for (const auto& change : fader_.update(delta, Frame::seconds)) digest.add(change.entity, change.opacity);
  }

 private:
  lodkit::World<Vec, int> world_;
  lodkit::WorldFader<int> fader_;
  std::vector<lodkit::Placement<Vec, int>> houses_;
};

/// Maps that stream into a world, whose meshes load through a Residency.
class Streaming {
 public:
  explicit Streaming(Frame& frame) : streamer_(*lodkit::MapStreamer<Vec>::make(scatter(frame), {.margin = 20})) {
    while (models_.size() < 8) models_.push_back(*residency_.add_model({100}));
  }

  void play(Frame& frame, Digest& digest) {
    const auto [unload, load] = streamer_.update(frame.view);
    for (const std::uint64_t id : unload) digest.add(id, world_.remove_map(id));
    for (const std::uint64_t id : load) {
      const lodkit::Placement<Vec, std::size_t> lone[]{{.entity = static_cast<std::size_t>(id), .lod_dist = 120}};
      digest.add(id, world_.add_map({.id = id}, lone).has_value());
    }
    const auto delta = link_.update(world_, world_.update(frame.view, frame.options), residency_,
                                    [&](std::size_t entity) { return models_[entity % models_.size()]; });
    loads_.assign(delta.loads.begin(), delta.loads.end());
    for (const auto& each : loads_)
      digest.add(each.model.index, residency_.complete(each) == lodkit::Arrival::accepted);
    for (const std::size_t entity : world_.visible()) digest.add(entity);
  }

 private:
  static std::vector<lodkit::StreamedMap<Vec>> scatter(Frame& frame) {
    std::vector<lodkit::StreamedMap<Vec>> maps;
    for (std::uint64_t id = 0; id < frame.population / 2; ++id) {
      const Vec corner = frame.point(100);
      maps.push_back({{.id = id}, corner - Vec{90, 90, 90}, corner});
    }
    return maps;
  }

  lodkit::MapStreamer<Vec> streamer_;
  lodkit::World<Vec, std::size_t> world_ = *decltype(world_)::make({.initial_mesh = lodkit::Mesh::missing});
  lodkit::Residency<lodkit::PlacementId> residency_ = *decltype(residency_)::make({.memory_limit = 500});
  lodkit::WorldResidency link_;
  std::vector<lodkit::ModelId> models_;
  std::vector<lodkit::AssetRequest> loads_;
};

class Serving {
 public:
  explicit Serving(Frame& frame) : player_(*interest_.join(bubble_)), guest_(*interest_.join(bubble_)) {
    for (std::size_t body = 0; body < frame.population / 4; ++body) {
      const Vec at = frame.point(100);
      if (!sky_.add(static_cast<int>(body), {.position = {at.x, at.y, at.z}, .threshold = 60})) std::abort();
    }
  }

  void play(Frame& frame, Digest& digest) {
    if (frame.random.below(20) == 0) {
      interest_.leave(guest_);
      guest_ = *interest_.join(bubble_);
      digest.add(interest_.move_to(guest_, frame.point(100))->added(0).size());
    }
    const lodkit::BubbleDelta delta = *interest_.move_to(player_, frame.view.eye);
    for (const lodkit::Cube cube : delta.added(1)) digest.add(cube);
    for (const lodkit::Cube cube : delta.removed()) digest.add(cube);
    for (const auto& change : interest_.update()) digest.add(change.cube, change.from, change.to);

    const lodkit::Observer& observer = *interest_.observer(player_);
    queue_.tick(observer, 8, batch_);
    const lodkit::Bytes message = *encoder_.begin(buffer_, observer).cubes(batch_).finish();
    for (const std::byte byte : message) digest.add(static_cast<int>(byte));
    digest.add(mirror_.apply(message).has_value());
    digest.add(mirror_.cube_count());

    const auto visit = *visitor_.move_to(sky_, frame.view.eye);
    for (const auto& body : visit.left) digest.add(body.entity);
    for (const auto& body : visit.entered) digest.add(body.entity);
  }

 private:
  lodkit::Bubble bubble_ = *lodkit::Bubble::make({1, 2}, {.cube_size = 10});
  lodkit::Interest interest_;
  lodkit::ObserverId player_, guest_;
  lodkit::SendQueue queue_;
  lodkit::SendBatch batch_;
  lodkit::Encoder encoder_;
  lodkit::Mirror mirror_;
  std::array<std::byte, 4096> buffer_{};
  lodkit::Catalogue<int> sky_;
  lodkit::Visitor<int> visitor_;
};

}  // namespace testing
