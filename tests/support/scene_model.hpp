#pragma once

// The rules of a scene's frame, worked out for each object from scratch through the public calls alone.
//
//     passes -> wanted (select) -> granted (budget) -> shown (what is resident) -> drawn (fade)
//
// In a few places the rules leave a scene free. So the model keeps every state that an object could be in, and drops
// those that a frame contradicts. An object that has none left is a fault. Most have exactly one.

#include "support/engine.hpp"

#include <bitset>
#include <deque>
#include <sstream>

#include <glm/gtc/matrix_transform.hpp>

#include <lodkit/effects/cross_fade.hpp>
#include <lodkit/scene.hpp>

#include "support/budget_model.hpp"

namespace testing {

inline lodkit::Frustum looking(glm::dvec3 eye, double yaw, double far_distance = 2000) {
  const glm::dmat4 view = glm::lookAt(eye, eye + glm::dvec3{std::cos(yaw), 0, std::sin(yaw)}, {0, 1, 0});
  return *lodkit::Frustum::from_matrix(glm::perspectiveRH_ZO(1.0, 1.6, 0.1, far_distance) * view,
                                       lodkit::Depth::zero_to_one);
}

inline constexpr std::uint64_t no_memory_limit = lodkit::SceneOptions().memory_limit;
inline constexpr std::size_t most_passes = 80;

/// Whether the passes that `set_passes` and `set_occluded` leave an object include this one.
inline bool mask_allows(lodkit::PassMask mask, std::size_t pass) {
  constexpr std::size_t masked_passes = 64;
  return (mask >> std::min(pass, masked_passes - 1) & 1) != 0;
}

/// What one pass draws of one object. A batch has `from == to`.
struct Draw {
  lodkit::Level from = lodkit::hidden;
  lodkit::Level to = lodkit::hidden;
  float weight = 1;

  [[nodiscard]] bool matches(const Draw& other) const {
    constexpr float weight_tolerance = 1e-4f;
    return from == other.from && to == other.to && std::abs(weight - other.weight) < weight_tolerance;
  }
};

struct SceneModel {
  /// A bit for each level.
  using Levels = std::bitset<lodkit::max_levels>;

  lodkit::ModelId id;
  PriceList prices;
  bool is_streamed = false;
  std::size_t object_count = 0;
  Levels resident{};
  Levels offered{};  ///< Resident, and known not to be on the way out.

  [[nodiscard]] const lodkit::Policy& policy() const { return prices.policy; }
  [[nodiscard]] double cost(lodkit::Level level) const { return lodkit::is_drawn(level) ? prices.costs[level] : 0; }
  [[nodiscard]] double cost(const Draw& draw) const {
    return cost(draw.to) + (draw.from != draw.to ? cost(draw.from) : 0);
  }

  [[nodiscard]] bool ever_hides() const {
    return std::ranges::any_of(prices.table.edges(),
                               [&](double edge) { return prices.table.plain_level(edge) == lodkit::hidden; });
  }

  /// The levels that are not off. A policy that draws nothing turns none off.
  [[nodiscard]] Levels usable() const {
    Levels levels;
    for (const auto& [level, ratio] : prices.starts) levels.set(level);
    return levels.any() ? levels : ~levels;
  }

  /// Of two as near, the coarser. It is `no_level` if there is none.
  [[nodiscard]] lodkit::Level nearest(Levels levels, lodkit::Level to) const {
    const std::size_t place = policy().coarseness(to);
    for (std::size_t gap = 0; gap < policy().level_count(); ++gap) {
      for (const std::size_t other : {place + gap, place - gap}) {
        const lodkit::Level level = policy().level_with_coarseness(other);
        if (level != lodkit::no_level && levels[level]) return level;
      }
    }
    return lodkit::no_level;
  }

  /// Calls `visit(Level)` for each level that could show in place of a granted one, or with `no_level`.
  void for_each_stand_in(lodkit::Level granted, const auto& visit) const {
    if (!is_streamed || !lodkit::is_drawn(granted) || offered[granted]) return visit(granted);
    const Levels allowed = usable().set(granted);
    visit(nearest(offered & allowed, granted));
    const Levels doubtful = resident & allowed & ~offered;
    for (lodkit::Level level = 0; level < policy().level_count(); ++level) {
      if (doubtful[level] && nearest((offered & allowed).set(level), granted) == level) visit(level);
    }
  }
};

/// What an object carries from one update to the next while it stays in some pass.
struct LevelState {
  lodkit::Level wanted = lodkit::no_level;
  lodkit::Level granted = lodkit::no_level;
  lodkit::Level shown = lodkit::no_level;
  lodkit::CrossFade fade{};

  /// Of those that drew the same, these have the same future.
  [[nodiscard]] auto key() const { return std::tuple(wanted, granted, shown, fade.from(), fade.to()); }

  [[nodiscard]] Draw draw() const {
    if (shown == lodkit::no_level) return {};
    const lodkit::Level to = fade.is_fading() ? fade.to() : std::min(shown, lodkit::hidden);
    return {fade.from(), to, fade.weight(to)};
  }

  void end_fade() { fade = lodkit::CrossFade(shown == lodkit::unloaded ? lodkit::hidden : shown); }
};

/// A Scene beside plain lists of its models and objects. Edit it through these calls, and each update is checked.
template <class V>
class CheckedScene {
  using Level = lodkit::Level;

 public:
  struct Object {
    lodkit::SceneHandle handle;
    SceneModel* model = nullptr;  ///< Null once it is removed.
    lodkit::Instance<V> instance;
    lodkit::PassMask allowed = lodkit::all_passes;
    lodkit::PassMask occluded = 0;
    float importance = 1;
    Level forced = lodkit::no_level;

    bool is_new = true;                     ///< Added or given its model since the last update.
    std::bitset<most_passes> passes{};      ///< Those that it is in.
    std::vector<LevelState> states{};       ///< Empty while it is in no pass.
    Level last_granted = lodkit::no_level;  ///< When it was last in a pass.
  };

  /// What the updates have put to the test so far.
  struct Coverage {
    std::size_t draws = 0;
    std::size_t fades = 0;
    std::size_t stand_ins = 0;
    std::size_t lowered = 0;  ///< By the budget, in updates whose every level followed from its rule.
  };

  explicit CheckedScene(const lodkit::SceneOptions& given) : options(given) {}

  lodkit::SceneOptions options;
  lodkit::Scene<V, std::size_t> scene = *lodkit::Scene<V, std::size_t>::make(options);
  std::deque<SceneModel> models;  ///< With those that were removed.
  std::vector<Object> objects;    ///< By entity.
  MeshStore meshes;
  Coverage coverage;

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
  void force(Object& object, Level level) {
    object.forced = level;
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

  void set_cost_limit(double limit) {
    options.cost_limit = limit;
    REQUIRE(scene.set_cost_limit(limit));
  }

  const auto& update(const std::vector<lodkit::View<V>>& views, const std::vector<lodkit::Frustum>& passes,
                     float seconds, const lodkit::RunOptions& run = {}) {
    const auto& frame = scene.update(views, passes, seconds, run);
    REQUIRE(refusal(scene.validate()) == "accepted");
    follow_loads(frame);
    read_draws(frame, passes.size());
    cull(passes);
    for (Object* const object : in_view_) select(*object, views);
    follow_levels(views, seconds);
    check_totals(frame);
    return frame;
  }

  /// What the objects of the last update would cost at their cheapest levels, and at those that they wanted.
  [[nodiscard]] std::pair<double, double> cost_range() const {
    double least = 0;
    double most = 0;
    for (const Object& object : objects) {
      if (object.states.empty()) continue;
      least += cost_of(object, grants_for(object, object.states[0].wanted).back());
      most += cost_of(object, object.states[0].wanted);
    }
    return {least, most};
  }

 private:
  /// A level for each object in view. It is empty if the rules leave them open.
  using Grants = std::vector<Level>;

  /// Of the cost limit, kept from the budget for fades.
  static constexpr double fade_share = 0.04;

  [[nodiscard]] bool has_fades() const { return options.fade_seconds > 0; }
  [[nodiscard]] double budget_limit() const { return options.cost_limit * (has_fades() ? 1 - fade_share : 1); }
  [[nodiscard]] std::size_t entity_of(const Object& object) const {
    return static_cast<std::size_t>(&object - objects.data());
  }

  static void forget(Object& object) {
    if (object.model != nullptr) --object.model->object_count;
    object.model = nullptr;
    object.forced = lodkit::no_level;
    object.is_new = true;
    object.states.clear();
    object.last_granted = lodkit::no_level;
  }

  // What a pass makes of an object. A pass's own options belong in these three.

  static bool is_in_pass(const Object& object, const lodkit::Frustum& frustum, std::size_t pass) {
    return mask_allows(object.allowed & ~object.occluded, pass) && !frustum.culls(object.instance);
  }

  static Draw draw_in_pass(const Object& object, const Draw& draw, std::size_t pass) {
    return object.passes[pass] ? draw : Draw();
  }

  /// Of a level or a Draw, over all passes.
  static double cost_of(const Object& object, const auto& drawn) {
    return static_cast<double>(object.passes.count()) * object.model->cost(drawn);
  }

  // Reading a frame.

  void follow_loads(const auto& frame) {
    meshes.obey(frame);
    REQUIRE(meshes.memory() == scene.memory_used());
    REQUIRE(scene.memory_used() <= options.memory_limit);
    REQUIRE(meshes.loading.size() <= options.max_in_flight);
    for (const lodkit::AssetRequest& load : frame.loads) {
      const SceneModel* const model = by_id_.at(load.model);
      const auto is_forced_to_it = [&](const Object& object) {
        return object.model == model && object.forced == load.level;
      };
      if (!model->usable()[load.level] && std::ranges::none_of(objects, is_forced_to_it))
        FAIL("level " << +load.level << " is loaded although it is off");
    }
    for (const auto& [id, model] : by_id_) model->resident.reset();
    for (const auto& [id, level] : meshes.resident) by_id_.at(id)->resident.set(level);
    for (const auto& [id, model] : by_id_)
      model->offered = options.memory_limit == no_memory_limit ? model->resident : SceneModel::Levels();
  }

  void read_draws(const auto& frame, std::size_t pass_count) {
    drawn_.resize(pass_count);
    cost_ = 0;
    for (std::size_t pass = 0; pass < pass_count; ++pass) {
      drawn_[pass].assign(objects.size(), {});
      std::pair<std::int64_t, int> last{-1, 0};
      for (const auto& batch : frame.batches(pass)) {
        const std::pair<std::int64_t, int> place{batch.model.index, batch.level};
        if (batch.entities.empty() || place <= last) FAIL("a batch is empty or out of order");
        last = place;
        by_id_.at(batch.model)->offered.set(batch.level);
        for (const std::size_t entity : batch.entities) note(pass, entity, batch.model, {batch.level, batch.level});
        coverage.draws += batch.entities.size();
      }
      for (const auto& fade : frame.fading(pass)) {
        if (fade.from == fade.to) FAIL("object " << fade.entity << " fades from a level to itself");
        note(pass, fade.entity, fade.model, {fade.from, fade.to, fade.weight});
        ++coverage.fades;
      }
    }
  }

  void note(std::size_t pass, std::size_t entity, lodkit::ModelId id, const Draw& draw) {
    const SceneModel* const model = objects.at(entity).model;
    if (model == nullptr || model->id != id) FAIL("object " << entity << " was removed, or has another model");
    if (!drawn_[pass][entity].matches({})) FAIL("object " << entity << " is drawn twice in pass " << pass);
    for (const Level level : {draw.from, draw.to}) {
      if (model->is_streamed && lodkit::is_drawn(level) && !model->resident[level])
        FAIL("object " << entity << " is drawn at level " << +level << ", which is not resident");
    }
    drawn_[pass][entity] = draw;
    cost_ += model->cost(draw);
  }

  [[nodiscard]] bool is_drawn_as(const Object& object, const Draw& draw) const {
    for (std::size_t pass = 0; pass < drawn_.size(); ++pass) {
      if (!drawn_[pass][entity_of(object)].matches(draw_in_pass(object, draw, pass))) return false;
    }
    return true;
  }

  // The rules.

  void cull(const std::vector<lodkit::Frustum>& passes) {
    in_view_.clear();
    for (Object& object : objects) {
      if (object.model == nullptr) continue;
      object.passes.reset();
      for (std::size_t pass = 0; pass < passes.size(); ++pass)
        object.passes[pass] = is_in_pass(object, passes[pass], pass);
      if (object.passes.any()) {
        in_view_.push_back(&object);
        continue;
      }
      if (!is_drawn_as(object, {})) FAIL(describe(object));
      object.states.clear();
      object.is_new = false;
    }
  }

  /// The states that it may bring to this update.
  static void recall(Object& object) {
    std::vector<LevelState>& states = object.states;
    if (states.empty()) {
      states.emplace_back();
      // It was in no pass, and may remember any level or none.
      if (object.is_new || object.model->prices.table.options.hysteresis == 0) return;
      for (Level level = 0; level < object.model->policy().level_count(); ++level) states.push_back({level});
      for (const Level level : {lodkit::hidden, lodkit::unloaded}) states.push_back({level});
      return;
    }
    // A scene need not tell the two ways of being out of range apart.
    const auto unloaded = std::ranges::find(states, lodkit::unloaded, &LevelState::wanted);
    if (unloaded != states.end()) states.push_back({lodkit::hidden, lodkit::hidden, lodkit::hidden, unloaded->fade});
    const auto hidden = std::ranges::find(states, lodkit::hidden, &LevelState::wanted);
    if (hidden != states.end() && !object.model->ever_hides())
      states.push_back({lodkit::unloaded, lodkit::hidden, lodkit::hidden, hidden->fade});
  }

  static void drop_repeats(std::vector<LevelState>& states) {
    if (states.size() < 2) return;
    std::ranges::sort(states, {}, &LevelState::key);
    const auto are_same = [](const LevelState& a, const LevelState& b) { return a.key() == b.key(); };
    states.erase(std::unique(states.begin(), states.end(), are_same), states.end());
  }

  static void select(Object& object, const std::vector<lodkit::View<V>>& views) {
    recall(object);
    for (LevelState& state : object.states) {
      const bool is_forced = object.forced != lodkit::no_level;
      state.wanted = is_forced ? object.forced : object.model->policy().select(views, object.instance, state.wanted);
    }
    drop_repeats(object.states);
    object.is_new = false;
  }

  /// The levels that a budget could give it, from the one that it wants to the cheapest.
  static std::vector<Level> grants_for(const Object& object, Level wanted) {
    if (!lodkit::is_drawn(wanted) || object.forced != lodkit::no_level) return {wanted};
    std::vector<Level> levels;
    for (const PriceList::Rung& rung : object.model->prices.ladder(wanted)) levels.push_back(rung.level);
    return levels;
  }

  /// The manual does not say by how much others step down to pay for stand-ins.
  [[nodiscard]] bool may_pay_for_stand_ins() const { return std::ranges::any_of(models, &SceneModel::is_streamed); }

  [[nodiscard]] bool may_lower() const {
    if (!std::isfinite(options.cost_limit)) return false;
    double most = 0;
    for (const Object* const object : in_view_) {
      double dearest = 0;
      for (const LevelState& state : object->states) dearest = std::max(dearest, cost_of(*object, state.wanted));
      most += dearest;
    }
    return most > budget_limit() || may_pay_for_stand_ins();
  }

  /// Whether all of its states are the same to the budget.
  static bool has_one_bid(const Object* object) {
    const auto bid = [](const LevelState& state) {
      return std::pair(std::min(state.wanted, lodkit::hidden), std::min(state.granted, lodkit::hidden));
    };
    return std::ranges::all_of(object->states,
                               [&](const LevelState& state) { return bid(state) == bid(object->states[0]); });
  }

  /// `remembers` is whether an object that comes back into view holds the steps that it last had.
  [[nodiscard]] Grants share_budget(const std::vector<lodkit::View<V>>& views, bool remembers) const {
    if (may_pay_for_stand_ins() || !std::ranges::all_of(in_view_, has_one_bid)) return {};
    std::vector<Bidder> bidders;
    for (const Object* const object : in_view_) {
      const LevelState& state = object->states[0];
      bidders.push_back({.prices = &object->model->prices,
                         .index = object->handle.index,
                         .wanted = state.wanted,
                         .level = remembers && state.granted == lodkit::no_level ? object->last_granted : state.granted,
                         .squared_ratio = squared_ratio_of(object->model->policy(), views, object->instance),
                         .importance = object->importance,
                         .weight = static_cast<double>(object->passes.count()),
                         .forced = object->forced != lodkit::no_level});
    }
    std::vector<Bidder*> pointers(bidders.size());
    std::iota(pointers.begin(), pointers.end(), bidders.data());
    share_out(pointers, budget_limit());
    Grants grants;
    for (const Bidder& bidder : bidders) grants.push_back(bidder.level);
    return grants;
  }

  /// Adds the states that follow from a grant and that the frame agrees with.
  void show(const Object& object, const LevelState& before, Level granted, float seconds,
            std::vector<LevelState>& after) {
    object.model->for_each_stand_in(granted, [&](Level shown) {
      LevelState state{before.wanted, granted, shown, before.fade};
      if (has_fades() && shown != lodkit::no_level) {
        state.fade.advance(std::min(shown, lodkit::hidden), 1 / options.fade_seconds, seconds);
      } else {
        state.end_fade();
      }
      const Draw uncut = state.draw();
      if (is_drawn_as(object, uncut)) return after.push_back(state);
      state.end_fade();
      if (!std::isfinite(options.cost_limit) || !is_drawn_as(object, state.draw())) return;
      after.push_back(state);
      cut_costs_.push_back(cost_of(object, uncut) - cost_of(object, shown));
    });
  }

  /// Fills `next_`. Returns the first object that the frame contradicts, or null.
  const Object* find_next_states(bool is_lowering, const Grants& grants, float seconds) {
    next_.resize(in_view_.size());
    cheapest_cut_ = lodkit::endless;
    for (std::size_t at = 0; at < in_view_.size(); ++at) {
      const Object& object = *in_view_[at];
      next_[at].clear();
      cut_costs_.clear();
      for (const LevelState& state : object.states) {
        if (!is_lowering || !lodkit::is_drawn(state.wanted)) {
          show(object, state, state.wanted, seconds, next_[at]);
        } else if (!grants.empty()) {
          show(object, state, grants[at], seconds, next_[at]);
        } else {
          for (const Level granted : grants_for(object, state.wanted)) show(object, state, granted, seconds, next_[at]);
        }
      }
      if (next_[at].empty()) return &object;
      const bool is_surely_cut = cut_costs_.size() == next_[at].size();
      if (is_surely_cut) cheapest_cut_ = std::min(cheapest_cut_, std::ranges::max(cut_costs_));
      drop_repeats(next_[at]);
    }
    return nullptr;
  }

  void follow_levels(const std::vector<lodkit::View<V>>& views, float seconds) {
    const bool is_lowering = may_lower();
    const Grants grants = is_lowering ? share_budget(views, /*remembers=*/false) : Grants();
    if (const Object* const wrong = find_next_states(is_lowering, grants, seconds)) {
      const bool has_remembered =
          !grants.empty() && find_next_states(is_lowering, share_budget(views, /*remembers=*/true), seconds) == nullptr;
      const auto at = static_cast<std::size_t>(std::ranges::find(in_view_, wrong) - in_view_.begin());
      if (!has_remembered) FAIL(describe(*wrong) << (grants.empty() ? "" : "granted now: " + name_of(grants[at])));
    }
    for (std::size_t at = 0; at < in_view_.size(); ++at) {
      Object& object = *in_view_[at];
      object.states.swap(next_[at]);
      const LevelState& state = object.states[0];
      object.last_granted = state.granted;
      coverage.lowered += !grants.empty() && state.granted != state.wanted ? 1U : 0U;
      coverage.stand_ins += object.states.size() == 1 && lodkit::is_drawn(state.shown) && state.shown != state.granted;
    }
  }

  /// The most that the frame could cost with every object at its cheapest level, or at what stands in for that.
  [[nodiscard]] double unavoidable_cost() const {
    double total = 0;
    for (const Object* const object : in_view_) {
      double dearest = 0;
      for (const LevelState& state : object->states) {
        object->model->for_each_stand_in(grants_for(*object, state.wanted).back(),
                                         [&](Level shown) { dearest = std::max(dearest, cost_of(*object, shown)); });
      }
      total += dearest;
    }
    return total;
  }

  /// The most that the frame could have cost at any point while fades were being fitted in.
  [[nodiscard]] double cost_before_savings() const {
    double total = 0;
    for (const Object* const object : in_view_) {
      double dearest = 0;
      for (const LevelState& state : object->states)
        dearest = std::max({dearest, cost_of(*object, state.shown), cost_of(*object, state.draw())});
      total += dearest;
    }
    return total;
  }

  void check_totals(const auto& frame) const {
    REQUIRE(frame.cost == cost_);
    REQUIRE(frame.excess == std::max(frame.cost - options.cost_limit, 0.0));
    if (frame.excess > 0) REQUIRE(frame.cost <= unavoidable_cost());
    if (std::isfinite(cheapest_cut_) && cost_before_savings() + cheapest_cut_ <= options.cost_limit)
      FAIL("an object changed its level at once, although its fade would fit");

    const auto is_missing = [](const LevelState& state) { return state.shown == lodkit::no_level; };
    std::size_t surely_missing = 0;
    std::size_t maybe_missing = 0;
    for (const Object* const object : in_view_) {
      surely_missing += std::ranges::all_of(object->states, is_missing) ? 1U : 0U;
      maybe_missing += std::ranges::any_of(object->states, is_missing) ? 1U : 0U;
    }
    REQUIRE(frame.missing >= surely_missing);
    REQUIRE(frame.missing <= maybe_missing);
  }

  static std::string name_of(Level level) {
    if (lodkit::is_drawn(level)) return std::to_string(level);
    if (level == lodkit::no_level) return "none";
    return level == lodkit::hidden ? "hidden" : "unloaded";
  }

  [[nodiscard]] std::string describe(const Object& object) const {
    std::ostringstream text;
    const auto print = [&](const Draw& draw) {
      text << name_of(draw.from) << " to " << name_of(draw.to) << " at " << draw.weight << '\n';
    };
    text << "object " << entity_of(object) << " is drawn wrongly\n";
    for (std::size_t pass = 0; pass < drawn_.size(); ++pass) {
      text << (object.passes[pass] ? "in pass " : "not in pass ") << pass << ", which has ";
      print(drawn_[pass][entity_of(object)]);
    }
    for (const LevelState& state : object.states) {
      text << "it wants " << name_of(state.wanted) << ", was granted " << name_of(state.granted) << " and drew ";
      print(state.draw());
    }
    return text.str();
  }

  std::map<lodkit::ModelId, SceneModel*> by_id_;  ///< Those that exist.

  // Of the last update.
  std::vector<std::vector<Draw>> drawn_;  ///< By pass and entity.
  double cost_ = 0;
  std::vector<Object*> in_view_;
  std::vector<std::vector<LevelState>> next_;  ///< For each of those.
  std::vector<double> cut_costs_;              ///< What one object's fade would add, for each state that lacks it.
  double cheapest_cut_ = 0;                    ///< The least that a fade which was surely cut short would add.
};

}  // namespace testing
