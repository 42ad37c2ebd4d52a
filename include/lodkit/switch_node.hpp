#pragma once

#include "range.hpp"
#include "screen.hpp"

namespace lodkit {

/// The flags of a NiSwitchNode, as files store them. Other bits are ignored.
struct SwitchFlags {
  static constexpr std::uint16_t update_only_active_child = 1;
  static constexpr std::uint16_t update_controllers = 2;
};

struct SwitchOptions {
  std::size_t default_index = 0;  ///< The active child before the first update.
  std::uint16_t flags = SwitchFlags::update_only_active_child | SwitchFlags::update_controllers;
  std::uint32_t controller_opt_outs = 0;  ///< A bit for each child whose controllers a switch leaves alone.
  float hysteresis = 0;
};

/// What the engine should do on one update.
struct SwitchStep {
  Level previous = no_level;
  Level active = no_level;               ///< The child to draw, or `hidden` if no extent matches.
  bool update_controllers = false;       ///< Bring the active child's controllers up to the present first.
  std::uint32_t children_to_update = 0;  ///< A bit for each child.

  [[nodiscard]] constexpr bool changed() const { return previous != active; }
  [[nodiscard]] constexpr bool updates(std::size_t child) const {
    return child < max_levels && (children_to_update >> child & 1) != 0;
  }
};

/// Gamebryo's NiLODNode: one active child at a time. Like a policy, it is an immutable value that every placed copy of
/// the node can share. Each copy keeps one Level as its state, which starts at `no_level`.
class SwitchNode {
 public:
  /// One extent for each child. Surplus ones, which real files have, are dropped.
  static Result<SwitchNode> from_extents(std::size_t child_count, std::span<const Extent> extents,
                                         const SwitchOptions& options = {}) {
    if (const auto valid = check_counts(child_count, options, "extents", extents.size(), child_count); !valid) {
      return valid.error();
    }
    return make(RangeLod::from_extents(extents.first(child_count), {.hysteresis = options.hysteresis}), options);
  }

  static Result<SwitchNode> from_extents(std::size_t child_count, std::initializer_list<Extent> extents,
                                         const SwitchOptions& options = {}) {
    return from_extents(child_count, std::span(extents.begin(), extents.size()), options);
  }

  /// One proportion fewer than there are children. Surplus ones are dropped.
  template <NumberList List = std::initializer_list<float>>
  static Result<SwitchNode> from_proportions(std::size_t child_count, const List& proportions,
                                             const SwitchOptions& options = {}) {
    const std::span all(std::data(proportions), std::size(proportions));
    if (const auto valid = check_counts(child_count, options, "proportions", all.size(), child_count - 1); !valid) {
      return valid.error();
    }
    return make(ScreenLod::from_proportions(all.first(child_count - 1), {.hysteresis = options.hysteresis}), options);
  }

  [[nodiscard]] std::size_t child_count() const { return policy_.level_count(); }
  [[nodiscard]] Level active(LevelArgument state) const { return state == no_level ? default_index_ : Level{state}; }

  /// `instance` is the LOD centre, or the world bound for screen data.
  template <Views T, class V>
  LODKIT_INLINE SwitchStep update(const T& views, const Instance<V>& instance, Level& state) const {
    const Level before = state;
    state = policy_.select(views, instance, before);
    return step(before, state);
  }

  /// For many copies: give `policy()` to `select_all` or a Tracker, and pass each change of level here.
  [[nodiscard]] LODKIT_INLINE SwitchStep step(LevelArgument from, LevelArgument to) const {
    const Level previous = active(from);
    const std::uint32_t child = to < max_levels ? 1U << to : 0;
    return {previous, to, previous != to && (child & with_controllers_) != 0, child | always_updated_};
  }
  [[nodiscard]] const Policy& policy() const { return policy_; }

 private:
  SwitchNode(const Policy& table, const SwitchOptions& options)
      : default_index_(static_cast<Level>(options.default_index)),
        with_controllers_((options.flags & SwitchFlags::update_controllers) != 0 ? ~options.controller_opt_outs : 0),
        always_updated_((options.flags & SwitchFlags::update_only_active_child) != 0
                            ? 0
                            : ~0U >> (max_levels - table.level_count())),
        policy_(table) {}

  static Result<SwitchNode> make(const auto& table, const SwitchOptions& options) {
    if (!table) return table.error();
    return SwitchNode(*table, options);
  }

  static Result<> check_counts(std::size_t child_count, const SwitchOptions& options, const char* field,
                               std::size_t given, std::size_t needed) {
    if (child_count == 0) return Error{ErrorCode::not_positive, "child_count"};
    if (child_count > max_levels) return Error{ErrorCode::too_many_levels, "child_count"};
    if (given < needed) return Error{ErrorCode::missing_for_child, field, given};
    if (options.default_index >= child_count) return Error{ErrorCode::out_of_range, "default_index"};
    return {};
  }

  Level default_index_;
  std::uint32_t with_controllers_;  ///< A bit for each child.
  std::uint32_t always_updated_;    ///< Likewise.
  Policy policy_;
};

}  // namespace lodkit
