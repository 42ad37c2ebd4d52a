#pragma once

#include <cmath>

#include "scenario/stages.hpp"

// The classes that each do a whole job.

namespace testing {

/// A wedge from the eye, which turns by a step of a square's outline on each frame.
inline lodkit::Frustum wedge_on(const Frame& frame, int count) {
  const double x = std::abs(count % 64 - 32) - 16;
  const double z = std::abs((count + 16) % 64 - 32) - 16;
  const auto through_eye = [&](double a, double b) {
    return lodkit::Plane{a, 0, b, -a * frame.view.eye.x - b * frame.view.eye.z};  // The products are exact.
  };
  return *lodkit::Frustum::from_planes({through_eye(x, z), through_eye(-z, x)});
}

class Drawing {
 public:
  explicit Drawing(Frame& frame)
      : scene_(*Scene::make(
            {.cost_limit = 30.0 * static_cast<double>(frame.population), .memory_limit = 1500, .fade_seconds = 0.1f})),
        models_{*scene_.add_model(some_range(), {400, 100, 25, 6}, {800, 200, 50, 12}),
                *scene_.add_model(some_screen(), {900, 90, 30, 3}, {900, 300, 60, 10})} {
    while (handles_.size() < frame.population) handles_.push_back(add(frame));
  }

  void play(Frame& frame, Digest& digest) {
    lodkit::SceneHandle& handle = frame.one_of(handles_);
    scene_.remove(handle);
    handle = add(frame);
    const Vec to = frame.point(100);
    scene_.move(frame.one_of(handles_), to);
    ++count_;
    const lodkit::Frustum passes[]{wedge_on(frame, count_), wedge_on(frame, count_ + 9)};
    const auto& drawn = scene_.update(frame.view, passes, Frame::seconds, frame.options);
    for (const lodkit::AssetRequest& load : drawn.loads) scene_.complete(load);
    for (std::size_t pass = 0; pass < 2; ++pass) {
      for (const auto& batch : drawn.batches(pass)) {
        for (const int entity : batch.entities) digest.add(entity, batch.level);
      }
      for (const auto& fade : drawn.fading(pass)) digest.add(fade.entity, fade.from, fade.to, fade.weight);
    }
  }

 private:
  using Scene = lodkit::Scene<Vec, int>;

  lodkit::SceneHandle add(Frame& frame) {
    const lodkit::ModelId model = frame.one_of(models_);
    ++next_entity_;
    return scene_.add(next_entity_, model, frame.instance());
  }

  Scene scene_;
  std::array<lodkit::ModelId, 2> models_;
  std::vector<lodkit::SceneHandle> handles_;
  int next_entity_ = 0;
  int count_ = 0;
};

/// Roots with four children each, which come and go and load late.
class Tiling {
 public:
  explicit Tiling(Frame& frame) {
    while (5 * roots_.size() < frame.population) roots_.push_back(add_family(frame));
  }

  void play(Frame& frame, Digest& digest) {
    lodkit::TileId& root = frame.one_of(roots_);
    tiles_.remove(root);
    root = add_family(frame);
    ++count_;
    for (const auto& change : fader_.update(tiles_.update(frame.view, wedge_on(frame, count_)), Frame::seconds))
      digest.add(change.entity, change.opacity);
    for (const auto& request : tiles_.requests(16)) {
      digest.add(request.entity, request.distance);
      tiles_.set_mesh(request.id, lodkit::Mesh::ready);
    }
  }

 private:
  lodkit::TileId add_family(Frame& frame) {
    const Vec center = frame.point(100);
    next_entity_ += 5;
    const lodkit::OrientedBox<Vec> box{center, {6, 0, 8}, {0, 5, 0}, {-8, 0, 6}};
    const lodkit::TileId root = *tiles_.add({.entity = next_entity_, .bound = box, .error = 1});
    for (int child = 1; child < 5; ++child)
      tiles_.add({.entity = next_entity_ + child, .bound = lodkit::Instance<Vec>{center + frame.point(4), 2}}, root)
          .value();
    return root;
  }

  lodkit::TileTree<Vec, int> tiles_ =
      *lodkit::TileTree<Vec, int>::make({.hysteresis = 0.04f, .initial_mesh = lodkit::Mesh::missing});
  lodkit::WorldFader<int> fader_ = *lodkit::WorldFader<int>::make();
  std::vector<lodkit::TileId> roots_;
  int next_entity_ = 0;
  int count_ = 0;
};

/// It holds about as many cells as the population.
class Terrain {
 public:
  explicit Terrain(Frame& frame)
      : cells_(*lodkit::CellTree<Vec>::make({.cell_size = 8,
                                             .levels = 3,
                                             .view_distance = 16 * std::sqrt(static_cast<double>(frame.population)),
                                             .flat = true,
                                             .initial_mesh = lodkit::Mesh::missing})) {}

  void play(Frame& frame, Digest& digest) {
    const auto delta = cells_.update(frame.view);
    for (const lodkit::Cell& cell : delta.shown) digest.add(cell.cube, cell.level);
    for (const lodkit::Cell& cell : delta.restitched) digest.add(cell.cube, cells_.seams(cell).bits);
    for (const auto& request : cells_.requests(16)) cells_.set_mesh(request.id, lodkit::Mesh::ready);
  }

 private:
  lodkit::CellTree<Vec> cells_;
};

/// A player and a guest who keeps rejoining, among bodies that move and cubes that are generated and edited.
class Hosting {
 public:
  explicit Hosting(Frame& frame)
      : world_(server_.add_world()),
        player_(*server_.join(world_, bubble_, {})),
        guest_(*server_.join(world_, bubble_, {})) {
    while (4 * bodies_.size() < frame.population)
      bodies_.push_back(*server_.bodies(world_)->add(0, {.position = wide(frame.point(100)), .threshold = 20}));
  }

  void play(Frame& frame, Digest& digest) {
    if (frame.random.below(20) == 0) {
      server_.leave(guest_);
      guest_ = *server_.join(world_, bubble_, wide(frame.point(100)));
    }
    const lodkit::BodyId body = frame.one_of(bodies_);
    server_.bodies(world_)->move(body, wide(frame.point(100))).value();
    server_.move_to(player_, wide(frame.view.eye)).value();

    const auto payload_of = [&](lodkit::WorldId, lodkit::Cube, lodkit::Level) { return lodkit::Bytes(payload_); };
    digest.add(server_.serve(guest_, payload_of)->gained.size());
    const lodkit::Served served = *server_.serve(player_, payload_of);
    for (const lodkit::Bytes message : served.messages) {
      for (const std::byte byte : message) digest.add(static_cast<int>(byte));
      digest.add(mirror_.apply(message).value().bodies.size());
    }
    if (!served.gained.empty()) server_.patch(world_, served.gained.front().cube, payload_).value();

    const lodkit::ServerWork work = server_.update();
    for (const lodkit::CubeJob& job : work.release) digest.add(job.cube, job.level);
    for (const lodkit::CubeJob& job : work.generate) {
      digest.add(job.cube, job.level);
      server_.set_ready(job);
    }
  }

 private:
  using Server = lodkit::StreamServer<int>;

  static lodkit::Point<double> wide(const Vec& point) { return {point.x, point.y, point.z}; }

  Server server_ = *Server::make({.bytes_a_tick = 200, .max_jobs = 8, .grace_updates = 2});
  lodkit::Bubble bubble_ = *lodkit::Bubble::make({1, 2}, {.cube_size = 10});
  lodkit::WorldId world_;
  lodkit::ClientId player_, guest_;
  std::vector<lodkit::BodyId> bodies_;
  std::array<std::byte, 12> payload_{};
  lodkit::Mirror mirror_;
};

/// Calls `visit(name, std::type_identity<Stage>)` for each stage.
void for_each_stage(const auto& visit) {
  visit("selection", std::type_identity<Selection>());
  visit("loading", std::type_identity<Loading>());
  visit("tracking", std::type_identity<Tracking>());
  visit("effects", std::type_identity<Effects>());
  visit("budgeting", std::type_identity<Budgeting>());
  visit("residing", std::type_identity<Residing>());
  visit("hierarchy", std::type_identity<Hierarchy>());
  visit("streaming", std::type_identity<Streaming>());
  visit("serving", std::type_identity<Serving>());
  visit("drawing", std::type_identity<Drawing>());
  visit("tiling", std::type_identity<Tiling>());
  visit("terrain", std::type_identity<Terrain>());
  visit("hosting", std::type_identity<Hosting>());
}

}  // namespace testing
