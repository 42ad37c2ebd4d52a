#pragma once

// The models and objects of the scene's plain model, and what a pass makes of an object.

#include <bitset>
#include <vector>

#include <lodkit/effects/cross_fade.hpp>
#include <lodkit/scene.hpp>

#include "support/budget_model.hpp"

namespace testing {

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

/// A level that shows, and the one that it stands for. A coarser pass goes down from the latter.
struct Look {
  lodkit::Level shown = lodkit::hidden;
  lodkit::Level granted = lodkit::hidden;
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
  Levels forced{};   ///< Ever. A scene is slow to notice that an object out of view has been released.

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

  /// The levels that a pass could draw for a look. None is finer than the one that shows.
  [[nodiscard]] std::vector<lodkit::Level> in_pass(Look look, int coarser) const {
    if (coarser <= 0 || !lodkit::is_drawn(look.shown)) return {std::min(look.shown, lodkit::hidden)};
    std::vector<lodkit::Level> levels;
    for_each_stand_in(prices.coarser(look.granted, coarser), [&](lodkit::Level level) {
      const bool is_coarser = level != lodkit::no_level && policy().coarseness(level) > policy().coarseness(look.shown);
      levels.push_back(is_coarser ? level : look.shown);
    });
    return levels;
  }
};

/// What an object carries from one update to the next while it stays in some pass.
struct LevelState {
  lodkit::Level wanted = lodkit::no_level;
  lodkit::Level granted = lodkit::no_level;
  lodkit::Level shown = lodkit::no_level;
  lodkit::CrossFade fade{};
  lodkit::Level from_granted = lodkit::hidden;  ///< When that end of the fade last showed, as is `to_granted`.
  lodkit::Level to_granted = lodkit::hidden;

  /// Those with the same key have the same future.
  [[nodiscard]] auto key() const {
    return std::tuple(wanted, granted, shown, fade.from(), fade.to(), draw().weight, from_granted, to_granted);
  }

  [[nodiscard]] Draw draw() const {
    if (shown == lodkit::no_level) return {};
    const lodkit::Level to = fade.is_fading() ? fade.to() : std::min(shown, lodkit::hidden);
    return {fade.from(), to, fade.weight(to)};
  }

  /// Takes the fade that `before` had a step towards the level that shows.
  void fade_on(const LevelState& before, float speed, float seconds) {
    const auto granted_for = [&](lodkit::Level end) {
      if (!lodkit::is_drawn(end)) return lodkit::hidden;
      if (end == shown) return granted;
      return end == before.fade.from() ? before.from_granted : before.to_granted;
    };
    fade = before.fade;
    fade.advance(std::min(shown, lodkit::hidden), speed, seconds);
    from_granted = granted_for(draw().from);
    to_granted = granted_for(draw().to);
  }

  void end_fade() {
    fade = lodkit::CrossFade(shown == lodkit::unloaded ? lodkit::hidden : shown);
    from_granted = lodkit::is_drawn(shown) ? granted : lodkit::hidden;
    to_granted = from_granted;
  }

  /// The same state, with another way of being out of range.
  [[nodiscard]] LevelState wanting(lodkit::Level level) const {
    return {level, lodkit::hidden, lodkit::hidden, fade, from_granted, to_granted};
  }
};

/// What a pass could draw of an object. Where both ends of a fade come to one level, it is in a batch.
inline std::vector<Draw> draws_in_pass(const SceneModel& model, const LevelState& state, int coarser) {
  const Draw own = state.draw();
  if (coarser <= 0) return {own};
  std::vector<Draw> draws;
  bool may_be_batched = false;
  for (const lodkit::Level from : model.in_pass({own.from, state.from_granted}, coarser)) {
    for (const lodkit::Level to : model.in_pass({own.to, state.to_granted}, coarser)) {
      may_be_batched = may_be_batched || from == to;
      if (from != to && own.from != own.to) draws.push_back({from, to, own.weight});
    }
  }
  if (!may_be_batched) return draws;
  for (const lodkit::Level level : model.in_pass({state.shown, state.granted}, coarser))
    draws.push_back({level, level});
  return draws;
}

template <class V>
struct ModelObject {
  lodkit::SceneHandle handle;
  SceneModel* model = nullptr;  ///< Null once it is removed.
  lodkit::Instance<V> instance;
  lodkit::PassMask allowed = lodkit::all_passes;
  lodkit::PassMask occluded = 0;
  float importance = 1;
  lodkit::Level forced = lodkit::no_level;

  bool is_new = true;                 ///< Added or given its model since the last update.
  std::bitset<most_passes> passes{};  ///< Those that it is in.
  std::vector<int> coarsers{};        ///< Of those.
  std::vector<LevelState> states{};   ///< Empty while it is in no pass.
  bool is_in_hidden_box = false;      ///< Of some pass that did not draw it.
  /// No pass drew it, and each that could have it found a box round it hidden. It may be in one all the same.
  bool is_in_doubt = false;
  bool was_in_doubt = false;

  /// The least and the most that a state could cost, over all passes.
  [[nodiscard]] std::pair<double, double> cost_range(const LevelState& state) const {
    std::pair<double, double> total;
    for (const int coarser : coarsers) {
      std::vector<double> costs;
      for (const Draw& draw : draws_in_pass(*model, state, coarser)) costs.push_back(model->cost(draw));
      total.first += std::ranges::min(costs);
      total.second += std::ranges::max(costs);
    }
    return total;
  }

  /// The most that it could cost with no fade.
  [[nodiscard]] double cost(Look look) const {
    LevelState state{look.granted, look.granted, look.shown};
    state.end_fade();
    return cost_range(state).second;
  }

  /// The levels that a budget could give it, from the one that it wants to the cheapest.
  [[nodiscard]] std::vector<lodkit::Level> grants_for(lodkit::Level wanted) const {
    if (!lodkit::is_drawn(wanted) || forced != lodkit::no_level) return {wanted};
    std::vector<lodkit::Level> levels;
    for (const PriceList::Rung& rung : model->prices.ladder(wanted)) levels.push_back(rung.level);
    return levels;
  }

  /// All but its ratio, which depends on the views.
  [[nodiscard]] Bidder bid(const LevelState& state) const {
    return {.prices = &model->prices,
            .index = handle.index,
            .wanted = coarsers.empty() ? lodkit::hidden : state.wanted,
            .level = state.granted,
            .importance = importance,
            .forced = forced != lodkit::no_level,
            .coarsers = coarsers};
  }

  /// Whether it may count as missing. One that is forced to a level that is off does if a coarser pass finds no other.
  [[nodiscard]] bool may_be_missing(const LevelState& state) const {
    bool is_missing = state.shown == lodkit::no_level;
    if (!lodkit::is_drawn(forced)) return is_missing;
    for (const int coarser : coarsers) {
      model->for_each_stand_in(model->prices.coarser(forced, coarser),
                               [&](lodkit::Level level) { is_missing = is_missing || level == lodkit::no_level; });
    }
    return is_missing;
  }

  /// What a budget counts for it at a level.
  [[nodiscard]] double price(lodkit::Level level) const { return lodkit::is_drawn(level) ? bid({}).price(level) : 0; }

  /// Whether all of its states are the same to the budget.
  [[nodiscard]] bool has_one_bid() const {
    const auto terms = [](const LevelState& state) {
      return std::pair(std::min(state.wanted, lodkit::hidden), std::min(state.granted, lodkit::hidden));
    };
    return coarsers.empty() ||
           std::ranges::all_of(states, [&](const LevelState& state) { return terms(state) == terms(states[0]); });
  }

  /// Gives each state that it may bring to this update the level that it now wants.
  void select(const std::vector<lodkit::View<V>>& views) {
    recall();
    for (LevelState& state : states)
      state.wanted = forced != lodkit::no_level ? forced : model->policy().select(views, instance, state.wanted);
    drop_repeats(states);
    is_new = false;
  }

  /// Whether it could want a level, whatever it remembers.
  [[nodiscard]] bool may_want(const std::vector<lodkit::View<V>>& views, lodkit::Level level) const {
    if (forced != lodkit::no_level) return level == forced;
    const auto follows = [&](lodkit::Level last) { return model->policy().select(views, instance, last) == level; };
    return follows(lodkit::no_level) || std::ranges::any_of(memories(), follows);
  }

  static void drop_repeats(std::vector<LevelState>& list) {
    if (list.size() < 2) return;
    std::ranges::sort(list, {}, &LevelState::key);
    const auto are_same = [](const LevelState& a, const LevelState& b) { return a.key() == b.key(); };
    list.erase(std::unique(list.begin(), list.end(), are_same), list.end());
  }

 private:
  /// An object that was in no pass may remember any level, or none.
  [[nodiscard]] std::vector<lodkit::Level> memories() const {
    if (model->prices.table.options.hysteresis == 0) return {};
    std::vector<lodkit::Level> levels{lodkit::hidden, lodkit::unloaded};
    for (lodkit::Level level = 0; level < model->policy().level_count(); ++level) levels.push_back(level);
    return levels;
  }

  void recall() {
    // A scene need not tell the two ways of being out of range apart.
    for (const LevelState& state : std::vector(states)) {
      if (state.wanted == lodkit::unloaded) states.push_back(state.wanting(lodkit::hidden));
      if (state.wanted == lodkit::hidden && !model->ever_hides()) states.push_back(state.wanting(lodkit::unloaded));
    }
    if (!states.empty() && !was_in_doubt) return;
    states.emplace_back();
    if (is_new) return;
    for (const lodkit::Level level : memories()) states.push_back({level});
  }
};

}  // namespace testing
