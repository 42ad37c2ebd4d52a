#pragma once

#include "support/engine.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <lodkit/scene.hpp>

#include "support/policy_model.hpp"

namespace testing {

inline lodkit::Frustum looking(glm::dvec3 eye, double yaw, double far_distance = 2000) {
  const glm::dmat4 view = glm::lookAt(eye, eye + glm::dvec3{std::cos(yaw), 0, std::sin(yaw)}, {0, 1, 0});
  return *lodkit::Frustum::from_matrix(glm::perspectiveRH_ZO(1.0, 1.6, 0.1, far_distance) * view,
                                       lodkit::Depth::zero_to_one);
}

/// A Scene beside plain lists of its models and objects. Each frame is checked against one worked out from scratch.
template <class V>
struct CheckedScene {
  struct Model {
    lodkit::Policy policy;
    std::vector<double> costs;
    bool is_streamed;
    lodkit::ModelId id;
  };

  struct Object {
    lodkit::SceneHandle handle;
    std::size_t model;
    lodkit::Instance<V> instance;
    lodkit::PassMask passes = lodkit::all_passes;
    lodkit::Level forced = lodkit::no_level;
    lodkit::Level wanted = lodkit::no_level;  ///< On the last frame, if it is known.
    lodkit::Level shown = lodkit::no_level;   ///< On the last frame, if it was in a pass and not fading.
  };

  lodkit::SceneOptions options;
  lodkit::Scene<V, std::size_t> scene = *lodkit::Scene<V, std::size_t>::make(options);
  std::vector<Model> models;
  std::vector<Object> objects;  ///< By entity.
  MeshStore meshes;
  std::size_t draws = 0;
  std::size_t fades = 0;

  explicit CheckedScene(const lodkit::SceneOptions& given) : options(given) {}

  void add_model(const lodkit::Policy& policy, bool is_priced, bool is_streamed) {
    std::vector<double> costs;
    std::vector<std::uint64_t> sizes;
    for (lodkit::Level level = 0; level < policy.level_count(); ++level) {
      sizes.push_back(10 + (1000 >> std::min<std::size_t>(policy.coarseness(level), 10)));
      costs.push_back(is_priced ? static_cast<double>(sizes.back()) : 0);
    }
    const lodkit::ModelId id = *(is_streamed ? scene.add_model(policy, costs, sizes) : scene.add_model(policy, costs));
    models.push_back({policy, costs, is_streamed, id});
    meshes.sizes[id] = sizes;
  }

  void add(std::size_t model, const lodkit::Instance<V>& instance) {
    objects.push_back({scene.add(objects.size(), models[model].id, instance), model, instance});
  }

  const auto& update(const std::vector<lodkit::View<V>>& views, const std::vector<lodkit::Frustum>& passes,
                     float seconds, const lodkit::RunOptions& run = {}) {
    const auto& frame = scene.update(views, passes, seconds, run);
    meshes.obey(frame);
    REQUIRE(meshes.memory() == scene.memory_used());
    REQUIRE(scene.memory_used() <= options.memory_limit);
    read(frame, passes.size());
    REQUIRE(cost_ == frame.cost);
    REQUIRE(frame.excess == std::max(frame.cost - options.cost_limit, 0.0));
    missing_ = 0;
    for (std::size_t entity = 0; entity < objects.size(); ++entity) {
      if (const char* const fault = check(objects[entity], draws_[entity], views, passes))
        FAIL("object " << entity << ' ' << fault);
    }
    if (!has_hysteresis_) REQUIRE(frame.missing == missing_);
    return frame;
  }

 private:
  struct Draw {
    lodkit::PassMask passes = 0;
    lodkit::Level from = lodkit::hidden;
    lodkit::Level to = lodkit::hidden;
  };

  void read(const auto& frame, std::size_t pass_count) {
    draws_.assign(objects.size(), {});
    cost_ = 0;
    std::size_t faults = 0;
    for (std::size_t pass = 0; pass < pass_count; ++pass) {
      const auto note = [&](std::size_t entity, lodkit::ModelId id, lodkit::Level from, lodkit::Level to) {
        Draw& draw = draws_[entity];
        const Model& model = models[objects[entity].model];
        const bool differs = draw.passes != 0 && (draw.from != from || draw.to != to);
        faults += model.id != id || differs || (draw.passes >> pass & 1) != 0 ? 1U : 0U;
        draw = {draw.passes | lodkit::PassMask{1} << pass, from, to};
        for (const lodkit::Level level : {from, from == to ? lodkit::hidden : to}) {
          if (!lodkit::is_drawn(level)) continue;
          cost_ += model.costs[level];
          faults += model.is_streamed && !meshes.resident.contains({id, level}) ? 1U : 0U;
        }
      };
      std::pair<std::int64_t, int> last{-1, 0};
      for (const auto& batch : frame.batches(pass)) {
        const std::pair<std::int64_t, int> place{batch.model.index, batch.level};
        faults += batch.entities.empty() || place <= last ? 1U : 0U;
        last = place;
        draws += batch.entities.size();
        for (const std::size_t entity : batch.entities) note(entity, batch.model, batch.level, batch.level);
      }
      for (const auto& fade : frame.fading(pass)) {
        faults += fade.from == fade.to || fade.weight < 0 || fade.weight > 1 ? 1U : 0U;
        note(fade.entity, fade.model, fade.from, fade.to);
        ++fades;
      }
    }
    REQUIRE(faults == 0);
  }

  /// Null if all is right.
  const char* check(Object& object, const Draw& draw, const auto& views, const std::vector<lodkit::Frustum>& passes) {
    using namespace lodkit;
    const Object before = object;
    object.wanted = no_level;
    object.shown = no_level;
    PassMask expected = 0;
    for (std::size_t pass = 0; pass < passes.size() && scene.contains(object.handle); ++pass)
      expected |= PassMask{!passes[pass].culls(object.instance)} << pass & object.passes;
    if (draw.passes != 0 && draw.passes != expected) return "is in the wrong passes";
    if (expected == 0) return nullptr;

    const Model& model = models[object.model];
    const auto select = [&](Level previous) {
      return object.forced != no_level ? object.forced : model.policy.select(views, object.instance, previous);
    };
    // An object whose last level is not known may have remembered any.
    bool is_certain = true;
    for (std::size_t level = 0; level <= model.policy.level_count() + 1 && before.wanted == no_level; ++level) {
      const std::size_t past_real = level - model.policy.level_count();
      is_certain &= select(static_cast<Level>(level < model.policy.level_count() ? level : hidden + past_real)) ==
                    select(no_level);
    }
    has_hysteresis_ |= !is_certain;
    if (!is_certain) return nullptr;
    const Level wanted = select(before.wanted);
    if (wanted != unloaded) object.wanted = wanted;
    const bool has_mesh = !model.is_streamed || std::ranges::any_of(meshes.resident, [&](const auto& asset) {
      return asset.first == model.id;
    });
    if (draw.from != draw.to) return options.fade_seconds > 0 ? nullptr : "fades";
    object.shown = draw.to;
    if (!is_drawn(wanted)) return draw.passes == 0 ? nullptr : "is drawn although it is hidden";
    if (draw.passes == 0) {
      ++missing_;
      object.shown = no_level;
      return has_mesh && options.memory_limit == ~std::uint64_t{0} ? "is not drawn" : nullptr;
    }
    if (model.is_streamed) return nullptr;
    if (std::isfinite(options.cost_limit))
      return model.costs[draw.to] <= model.costs[wanted] ? nullptr : "costs more than it wants";
    if (options.fade_seconds > 0 && before.shown != no_level && before.shown != draw.to)
      return "changed without a fade";
    return draw.to == wanted ? nullptr : "has the wrong level";
  }

  std::vector<Draw> draws_;
  double cost_ = 0;
  std::size_t missing_ = 0;
  bool has_hysteresis_ = false;
};

}  // namespace testing
