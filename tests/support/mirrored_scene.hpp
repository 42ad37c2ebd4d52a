#pragma once

#include "support/engine.hpp"

#include <deque>

#include "support/scene_objects.hpp"

namespace testing {

/// A Scene beside plain lists of its models and objects. Each edit is made to both.
template <class V>
class MirroredScene {
 public:
  using Object = ModelObject<V>;

  explicit MirroredScene(const lodkit::SceneOptions& given) : options(given) {}

  lodkit::SceneOptions options;
  lodkit::Scene<V, std::size_t> scene = *lodkit::Scene<V, std::size_t>::make(options);
  std::deque<SceneModel> models;  ///< With those that were removed.
  std::vector<Object> objects;    ///< By entity.
  MeshStore meshes;

  /// With no sizes it is always resident.
  SceneModel& add_model(const PriceList& prices, const std::vector<std::uint64_t>& sizes = {}) {
    const lodkit::ModelId id = *(sizes.empty() ? scene.add_model(prices.policy, prices.costs)
                                               : scene.add_model(prices.policy, prices.costs, sizes));
    if (!sizes.empty()) meshes.sizes[id] = sizes;
    models.push_back({id, prices, !sizes.empty()});
    by_id_[id] = &models.back();
    return models.back();
  }

  void replace_policy(SceneModel& model, const PolicyModel& table) {
    model.prices = {table, model.prices.costs};
    REQUIRE(scene.replace_policy(model.id, model.policy()));
  }

  /// False for one that has objects.
  bool remove_model(const SceneModel& model) {
    const bool is_unused = model.object_count == 0;
    REQUIRE(refusal(scene.remove_model(model.id)) ==
            (is_unused ? "accepted" : "model is in use: remove its objects first"));
    if (is_unused) by_id_.erase(model.id);
    return is_unused;
  }

  /// Returns its entity.
  std::size_t add(SceneModel& model, const lodkit::Instance<V>& instance) {
    objects.push_back({scene.add(objects.size(), model.id, instance), &model, instance});
    ++model.object_count;
    return objects.size() - 1;
  }

  void remove(Object& object) {
    scene.remove(object.handle);
    forget(object);
  }

  void clear() {
    scene.clear();
    for (Object& object : objects) forget(object);
  }

  void move(Object& object, const V& center) {
    object.instance.center = center;
    scene.move(object.handle, center);
  }

  void set_instance(Object& object, const lodkit::Instance<V>& instance) {
    object.instance = instance;
    scene.set_instance(object.handle, instance);
  }

  void set_model(Object& object, SceneModel& model) {
    forget(object);
    object.model = &model;
    ++model.object_count;
    scene.set_model(object.handle, model.id);
  }

  /// `no_level` releases it.
  void force(Object& object, lodkit::Level level) {
    object.forced = level;
    if (lodkit::is_drawn(level)) object.model->forced.set(level);
    if (level == lodkit::no_level) scene.release(object.handle);
    if (level != lodkit::no_level) scene.force(object.handle, level);
  }

  void set_importance(Object& object, float factor) {
    object.importance = factor;
    scene.set_importance(object.handle, factor);
  }

  void set_passes(Object& object, lodkit::PassMask passes) {
    object.allowed = passes;
    scene.set_passes(object.handle, passes);
  }

  void set_occluded(Object& object, bool occluded, lodkit::PassMask passes) {
    object.occluded = occluded ? passes : 0;
    scene.set_occluded(object.handle, occluded, passes);
  }

  void shift_origin(const V& origin) {
    for (Object& object : objects) object.instance.center -= origin;
    scene.shift_origin(origin);
  }

 protected:
  std::map<lodkit::ModelId, SceneModel*> by_id_;  ///< Those that exist.

 private:
  static void forget(Object& object) {
    if (object.model != nullptr) --object.model->object_count;
    object.model = nullptr;
    object.forced = lodkit::no_level;
    object.is_new = true;
    object.states.clear();
  }
};

}  // namespace testing
