#pragma once

// The rules of a scene's frame, worked out for each object from scratch through the public calls alone.
//
//     passes -> wanted (select) -> granted (budget) -> shown (what is resident) -> drawn (fade)
//
// In a few places the rules leave a scene free. So the model keeps every state that an object could be in, and drops
// those that a frame contradicts. An object that has none left is a fault. Most have exactly one.

#include "support/mirrored_scene.hpp"

#include <sstream>

#include <glm/gtc/matrix_transform.hpp>

namespace testing {

inline lodkit::Frustum looking(glm::dvec3 eye, double yaw, double far_distance = 2000) {
  const glm::dmat4 view = glm::lookAt(eye, eye + glm::dvec3{std::cos(yaw), 0, std::sin(yaw)}, {0, 1, 0});
  return *lodkit::Frustum::from_matrix(glm::perspectiveRH_ZO(1.0, 1.6, 0.1, far_distance) * view,
                                       lodkit::Depth::zero_to_one);
}

inline constexpr std::uint64_t no_memory_limit = lodkit::SceneOptions().memory_limit;

/// Stands between a scene and a pass's occlusion test, and keeps the boxes that were hidden.
struct HiddenBoxes {
  using Corner = lodkit::Point<double>;

  lodkit::OcclusionTest test;
  std::vector<std::pair<Corner, Corner>> boxes{};

  bool operator()(Corner low, Corner high) {
    const bool is_hidden = test.hides(low, high);
    if (is_hidden) boxes.emplace_back(low, high);
    return is_hidden;
  }

  [[nodiscard]] bool hold(const auto& instance) const {
    const Corner center{instance.center.x, instance.center.y, instance.center.z};
    const double radius = instance.radius > 0 ? instance.radius : 0;
    const auto spans = [&](double low, double at, double high) { return low <= at - radius && at + radius <= high; };
    return std::ranges::any_of(boxes, [&](const auto& box) {
      const auto& [low, high] = box;
      return spans(low.x, center.x, high.x) && spans(low.y, center.y, high.y) && spans(low.z, center.z, high.z);
    });
  }
};

/// Edit it through MirroredScene's calls, and each update is checked.
template <class V>
class CheckedScene : public MirroredScene<V> {
  using Level = lodkit::Level;
  using Views = std::vector<lodkit::View<V>>;
  using MirroredScene<V>::by_id_;

 public:
  using Object = ModelObject<V>;
  using MirroredScene<V>::options;
  using MirroredScene<V>::scene;
  using MirroredScene<V>::models;
  using MirroredScene<V>::objects;
  using MirroredScene<V>::meshes;

  /// What the updates have put to the test so far.
  struct Coverage {
    std::size_t draws = 0;
    std::size_t fades = 0;
    std::size_t stand_ins = 0;
    std::size_t lowered = 0;  ///< By the budget, in updates whose every level followed from its rule.
    std::size_t refused = 0;  ///< Steps, by a budget that was holding still.
    std::size_t occluded = 0;
  };

  explicit CheckedScene(const lodkit::SceneOptions& given) : MirroredScene<V>(given) {}

  Coverage coverage;

  void set_cost_limit(double limit) {
    if (limit != options.cost_limit) {
      slider_ = SliderModel();
      has_been_short_ = false;
    }
    options.cost_limit = limit;
    REQUIRE(scene.set_cost_limit(limit));
  }

  const auto& update(const Views& views, std::vector<lodkit::Pass> passes, float seconds,
                     const lodkit::RunOptions& run = {}) {
    std::vector<HiddenBoxes> hidden(passes.size());
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      hidden[pass].test = passes[pass].occludes;
      if (passes[pass].occludes) passes[pass].occludes = hidden[pass];
    }
    const auto& frame = scene.update(views, passes, seconds, run);
    REQUIRE(refusal(scene.validate()) == "accepted");
    follow_loads(frame);
    read_draws(frame, passes.size());
    cull(passes, hidden);
    for (Object* const object : in_view_) object->select(views);
    follow_levels(views, seconds);
    check_undrawn_levels(views);
    check_totals(frame);
    return frame;
  }

  /// What the objects of the last update would cost at their cheapest levels, and at those that they wanted.
  [[nodiscard]] std::pair<double, double> cost_range() const {
    double least = 0;
    double most = 0;
    for (const Object& object : objects) {
      if (object.states.empty()) continue;
      least += object.price(object.grants_for(object.states[0].wanted).back());
      most += object.price(object.states[0].wanted);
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

  // Reading a frame.

  void follow_loads(const auto& frame) {
    meshes.obey(frame);
    REQUIRE(meshes.memory() == scene.memory_used());
    REQUIRE(scene.memory_used() <= options.memory_limit);
    REQUIRE(meshes.loading.size() <= options.max_in_flight);
    for (const lodkit::AssetRequest& load : frame.loads) {
      const SceneModel* const model = by_id_.at(load.model);
      if (!model->usable()[load.level] && !model->forced[load.level])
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

  [[nodiscard]] bool is_drawn_as(const Object& object, const LevelState& state) const {
    auto coarser = object.coarsers.begin();
    for (std::size_t pass = 0; pass < drawn_.size(); ++pass) {
      if (!object.passes[pass]) continue;
      const auto is_it = [&](const Draw& draw) { return drawn_[pass][entity_of(object)].matches(draw); };
      if (std::ranges::none_of(draws_in_pass(*object.model, state, *coarser++), is_it)) return false;
    }
    return true;
  }

  // The rules.

  /// An object in a hidden box may be in another that is not, so the frame says whether it was left out.
  void find_passes(Object& object, const std::vector<lodkit::Pass>& passes, const std::vector<HiddenBoxes>& hidden) {
    object.is_in_hidden_box = false;
    object.passes.reset();
    object.coarsers.clear();
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      const bool is_drawn = !drawn_[pass][entity_of(object)].matches({});
      if (!mask_allows(object.allowed & ~object.occluded, pass) || passes[pass].frustum.culls(object.instance)) {
        if (is_drawn) FAIL(describe(object));
      } else if (!is_drawn && hidden[pass].hold(object.instance)) {
        object.is_in_hidden_box = true;
        ++coverage.occluded;
      } else {
        object.passes.set(pass);
        object.coarsers.push_back(passes[pass].coarser);
      }
    }
    object.was_in_doubt = object.is_in_doubt;
    object.is_in_doubt = object.is_in_hidden_box && object.passes.none();
  }

  void cull(const std::vector<lodkit::Pass>& passes, const std::vector<HiddenBoxes>& hidden) {
    in_view_.clear();
    for (Object& object : objects) {
      if (object.model == nullptr) continue;
      find_passes(object, passes, hidden);
      if (object.passes.any() || object.is_in_doubt) {
        in_view_.push_back(&object);
        continue;
      }
      object.states.clear();
      object.is_new = false;
    }
  }

  /// The manual does not say by how much others step down to pay for stand-ins.
  [[nodiscard]] bool may_pay_for_stand_ins() const { return std::ranges::any_of(models, &SceneModel::is_streamed); }

  [[nodiscard]] bool may_be_short() const {
    double most = 0;
    for (const Object* const object : in_view_) {
      double dearest = 0;
      for (const LevelState& state : object->states) dearest = std::max(dearest, object->price(state.wanted));
      most += dearest;
    }
    return most > budget_limit() || may_pay_for_stand_ins();
  }

  [[nodiscard]] Grants share_budget(const Views& views) {
    if (may_pay_for_stand_ins() || !std::ranges::all_of(in_view_, &Object::has_one_bid)) slider_.reset();
    if (!slider_) return {};
    std::vector<Bidder> bidders;
    for (const Object* const object : in_view_) {
      bidders.push_back(object->bid(object->states[0]));
      bidders.back().squared_ratio = squared_ratio_of(object->model->policy(), views, object->instance);
    }
    coverage.refused += slider_->update(bidders, budget_limit());
    Grants grants;
    for (const Bidder& bidder : bidders) grants.push_back(bidder.level);
    return grants;
  }

  /// The level that showed need not have been kept for a fade if only coarser passes drew the object.
  static bool has_lost_mesh(const Object& object, const LevelState& before) {
    return object.model->is_streamed && lodkit::is_drawn(before.shown) && !object.model->resident[before.shown];
  }

  /// Adds the states that follow from a grant and that the frame agrees with.
  void show(const Object& object, const LevelState& before, Level granted, float seconds,
            std::vector<LevelState>& after) {
    object.model->for_each_stand_in(granted, [&](Level shown) {
      if (lodkit::is_drawn(shown) && (object.is_in_doubt || scene.level(object.handle) != shown)) return;
      LevelState ended{before.wanted, granted, shown};
      ended.end_fade();
      LevelState uncut = ended;
      const bool can_fade = before.fade.is_fading() || !has_lost_mesh(object, before);
      if (has_fades() && shown != lodkit::no_level && can_fade)
        uncut.fade_on(before, 1 / options.fade_seconds, seconds);
      if (is_drawn_as(object, uncut)) after.push_back(uncut);
      if (!std::isfinite(options.cost_limit) || uncut.key() == ended.key() || !is_drawn_as(object, ended)) return;
      after.push_back(ended);
      cut_costs_.push_back(object.cost_range(uncut).second - object.cost_range(ended).first);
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
        if (!is_lowering || !lodkit::is_drawn(state.wanted) || object.is_in_doubt) {
          show(object, state, state.wanted, seconds, next_[at]);
        } else if (!grants.empty()) {
          show(object, state, grants[at], seconds, next_[at]);
        } else {
          for (const Level granted : object.grants_for(state.wanted)) show(object, state, granted, seconds, next_[at]);
        }
      }
      if (next_[at].empty() && !object.is_in_doubt) return &object;
      const bool is_surely_cut = !object.is_in_hidden_box && cut_costs_.size() == next_[at].size();
      if (is_surely_cut) cheapest_cut_ = std::min(cheapest_cut_, std::ranges::max(cut_costs_));
      Object::drop_repeats(next_[at]);
    }
    return nullptr;
  }

  void follow_levels(const Views& views, float seconds) {
    const bool has_limit = std::isfinite(options.cost_limit);
    has_been_short_ = has_been_short_ || (has_limit && may_be_short());
    const Grants grants = has_limit ? share_budget(views) : Grants();
    if (const Object* const wrong = find_next_states(has_been_short_, grants, seconds)) {
      const auto at = static_cast<std::size_t>(std::ranges::find(in_view_, wrong) - in_view_.begin());
      FAIL(describe(*wrong) << (grants.empty() ? "" : "granted now: " + name_of(grants[at])));
    }
    for (std::size_t at = 0; at < in_view_.size(); ++at) {
      Object& object = *in_view_[at];
      object.states.swap(next_[at]);
      if (object.states.empty()) continue;
      const LevelState& state = object.states[0];
      coverage.lowered += !grants.empty() && state.granted != state.wanted ? 1U : 0U;
      coverage.stand_ins += object.states.size() == 1 && lodkit::is_drawn(state.shown) && state.shown != state.granted;
    }
  }

  /// `show` has checked `level(handle)` for those that are drawn.
  void check_undrawn_levels(const Views& views) const {
    const auto is_drawn = [](const LevelState& state) { return lodkit::is_drawn(state.shown); };
    for (const Object& object : objects) {
      if (std::ranges::any_of(object.states, is_drawn)) continue;
      const Level level = scene.level(object.handle);
      if (object.model == nullptr ? level != lodkit::no_level : !object.may_want(views, level))
        FAIL("object " << entity_of(object) << " is not drawn, and is said to be at level " << name_of(level));
    }
  }

  /// The most that the frame could cost with every object at its cheapest level, or at what stands in for that.
  [[nodiscard]] double unavoidable_cost() const {
    double total = 0;
    for (const Object* const object : in_view_) {
      double dearest = 0;
      for (const LevelState& state : object->states) {
        const Level cheapest = object->grants_for(state.wanted).back();
        object->model->for_each_stand_in(cheapest, [&](Level shown) {
          dearest = std::max(dearest, object->cost({shown, cheapest}));
        });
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
        dearest = std::max({dearest, object->cost({state.shown, state.granted}), object->cost_range(state).second});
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
      surely_missing += !object->is_in_doubt && std::ranges::all_of(object->states, is_missing) ? 1U : 0U;
      const auto may_be_missing = [&](const LevelState& state) { return object->may_be_missing(state); };
      maybe_missing += std::ranges::any_of(object->states, may_be_missing) ? 1U : 0U;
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
    text << "object " << entity_of(object) << " is drawn wrongly, at level " << name_of(scene.level(object.handle))
         << '\n';
    for (const int coarser : object.coarsers) text << "a pass of its has coarser " << coarser << '\n';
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

  // Since the limit last changed.
  std::optional<SliderModel> slider_ = SliderModel();  ///< Empty once the rules have left an update's grants open.
  bool has_been_short_ = false;                        ///< Until then, every object gets what it wants.

  // Of the last update.
  std::vector<std::vector<Draw>> drawn_;  ///< By pass and entity.
  double cost_ = 0;
  std::vector<Object*> in_view_;
  std::vector<std::vector<LevelState>> next_;  ///< For each of those.
  std::vector<double> cut_costs_;              ///< What one object's fade would add, for each state that lacks it.
  double cheapest_cut_ = 0;                    ///< The least that a fade which was surely cut short would add.
};

}  // namespace testing
