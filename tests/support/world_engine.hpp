#pragma once

#include "support/engine.hpp"

#include <lodkit/world_residency.hpp>

namespace testing {

/// A world whose meshes load through a Residency, and an engine that checks on every frame that it can draw it.
template <class Entity>
struct WorldEngine : MeshStore {
  using World = lodkit::World<glm::vec3, Entity>;
  using Residency = lodkit::Residency<lodkit::PlacementId>;

  struct Drawn {
    lodkit::PlacementId id;
    float opacity;
  };

  static constexpr float frame_seconds = 1.0f / 64;

  lodkit::ResidencyOptions options;
  World world = *World::make({.initial_mesh = lodkit::Mesh::missing});
  Residency residency = *Residency::make(options);
  std::optional<lodkit::WorldFader<Entity>> fader;
  lodkit::WorldResidency link;
  std::map<Entity, lodkit::ModelId> models;
  std::map<Entity, Drawn> drawn;
  glm::vec3 eye{};
  bool may_pass_limit = false;  ///< After the limit has been lowered.

  explicit WorldEngine(const lodkit::ResidencyOptions& given = {}) : options(given) {}

  lodkit::ModelId new_model(const std::vector<std::uint64_t>& levels) {
    const lodkit::ModelId id = *residency.add_model(levels);
    sizes[id] = levels;
    return id;
  }

  void set_limit(std::uint64_t limit) {
    may_pass_limit = may_pass_limit || limit < options.memory_limit;
    options.memory_limit = limit;
    residency.set_memory_limit(limit);
  }

  /// `meanwhile()` is called after the world's update.
  Residency::Delta update(const auto& meanwhile) {
    const auto delta = world.update(view_from(eye));
    meanwhile();
    return follow(delta);
  }
  Residency::Delta update() {
    return update([] {});
  }

  /// The rest of a frame, after the world's update.
  Residency::Delta follow(const lodkit::WorldDelta<Entity>& delta) {
    note_what_is_drawn(delta);
    const auto model_of = [&](const Entity& entity) { return models.at(entity); };
    const Residency::Delta work =
        fader ? link.update(world, delta, residency, model_of, *fader) : link.update(world, delta, residency, model_of);
    obey(work);
    std::size_t without_mesh = 0;
    for (const auto& [entity, each] : drawn)
      without_mesh += resident.contains({models.at(entity), residency.shown(link.handle(each.id))}) ? 0U : 1U;
    REQUIRE(without_mesh == 0);
    REQUIRE(memory() == residency.memory_used());
    if (!may_pass_limit) REQUIRE(memory() <= options.memory_limit);
    REQUIRE(refusal(residency.validate()) == "accepted");
    REQUIRE(refusal(link.validate()) == "accepted");
    return work;
  }

  void run(int frames, const auto& outcome) {
    for (; frames > 0; --frames) {
      update();
      run_loads(residency, outcome);
    }
  }

 private:
  void note_what_is_drawn(const lodkit::WorldDelta<Entity>& delta) {
    if (!fader) {
      for (const Entity& entity : delta.hidden) drawn.erase(entity);
      for (const auto& item : delta.shown.items()) drawn[item.entity] = {item.id, 1};
      return;
    }
    for (const auto& change : fader->update(delta, frame_seconds)) {
      drawn[change.entity] = {change.id, change.opacity};
      if (change.gone) drawn.erase(change.entity);
    }
  }
};

}  // namespace testing
