#pragma once

#include <optional>

#include "core/counters.hpp"
#include "core/level_change.hpp"
#include "core/policy.hpp"
#include "detail/containers/handle_pool.hpp"
#include "detail/containers/linked_list.hpp"
#include "detail/residency/loader.hpp"
#include "residency/look_ahead.hpp"

namespace lodkit {

/// What the engine should do with the data of a load that has ended.
enum class Arrival : std::uint8_t {
  accepted,
  duplicate,  ///< This load was reported before, and its data is in use.
  unwanted,   ///< It was cancelled, so discard whatever it brought.
};

/// Separates the level that an object wants from the level that it can show. It asks for loads by urgency, cancels
/// those no longer wanted, and meanwhile shows the nearest resident level. Under the memory limit it evicts what has
/// gone unused longest, and never what is shown.
///
/// An update costs in proportion to changes and completions. While the wants do not fit, one in which the set of wanted
/// assets changed also ranks them. A call with a stale handle returns false and changes nothing.
template <class Entity>
class Residency {
  using Slot = detail::Slot;

 public:
  /// Of what is shown. `no_level` means that nothing of the model is resident.
  using Change = LevelChange<Entity, ResidencyHandle>;

  /// Apply the lists in this order. They last until the next update.
  struct Delta {
    std::span<const Change> changes;
    std::span<const AssetRequest> cancels, evictions, loads;
  };

  Residency() : Residency(Allocator()) {}
  explicit Residency(Allocator allocator) : Residency({}, allocator) {}

  static Result<Residency> make(const ResidencyOptions& options, Allocator allocator = {}) {
    if (options.max_in_flight == 0) return Error{ErrorCode::not_positive, "max_in_flight"};
    return Residency(options, allocator);
  }

  /// What is shown steps down until it fits, which takes a little more meanwhile.
  void set_memory_limit(std::uint64_t limit) {
    loader_.options.memory_limit = limit;
    loader_.planner.is_stale = true;
  }

  /// One size for each level, up to 2^40. Pass the policy if its levels are not in order of coarseness. A model lasts
  /// as long as this object, and takes about 90 bytes a level.
  template <NumberList Sizes = std::initializer_list<std::uint64_t>>
  Result<ModelId> add_model(const Sizes& sizes, const Policy* order = nullptr) {
    const std::size_t count = std::size(sizes);
    if (count == 0) return Error{ErrorCode::empty, "sizes"};
    if (count > max_levels) return Error{ErrorCode::too_many_levels, "sizes", max_levels};
    if (order != nullptr && order->level_count() != count) return Error{ErrorCode::not_one_a_level, "sizes"};
    detail::Stock& stock = loader_.stock;
    // 2^24 assets of 2^40 cannot overflow a total.
    if (stock.assets.size() + count >= 1 << 24) return Error{ErrorCode::out_of_range, "the number of assets"};

    detail::Asset assets[max_levels];
    const auto model = static_cast<Slot>(stock.models.size());
    Level level = 0;
    for (const auto given : sizes) {
      const auto size = static_cast<double>(given);
      if (const auto valid = detail::check_not_negative(detail::narrowed(size), "sizes", level); !valid)
        return valid.error();
      if (size > 0x1p40) return Error{ErrorCode::out_of_range, "sizes", level};
      const auto place = static_cast<std::uint8_t>(order != nullptr ? order->coarseness(level) : level);
      assets[place] = {
          .bytes = static_cast<std::uint64_t>(std::ceil(size)), .model = model, .level = level++, .allowed = place};
    }
    std::uint8_t smallest = 0;
    for (std::uint8_t place = 0; place < count; ++place)
      smallest = assets[place].bytes <= assets[smallest].bytes ? place : smallest;
    stock.models.push_back({static_cast<Slot>(stock.assets.size()), static_cast<std::uint8_t>(count), smallest});
    stock.assets.insert(stock.assets.end(), assets, assets + count);
    return ModelId{model, 1};
  }

  /// It wants nothing yet. An unknown model trips the assert hook and gives a stale handle.
  ResidencyHandle add(Entity entity, ModelId model) {
    if (!LODKIT_EXPECT(knows(model), "unknown model id")) return {};
    objects_.make_room_for(handles_.next());
    const ResidencyHandle handle = handles_.acquire();
    objects_[handle.index].entity.emplace(std::move(entity));
    objects_[handle.index].model = model.index;
    objects_[handle.index].shown = no_level;
    return handle;
  }

  /// A removed object reports nothing.
  bool remove(ResidencyHandle handle) {
    if (!want(handle, no_level) || !prefetch(handle, no_level)) return false;
    objects_[handle.index].entity.reset();
    handles_.release(handle.index);
    return true;
  }

  /// Pass on each change from a Tracker or a Budget. `hidden` and `unloaded` want nothing. An asset's urgency is the
  /// sum of its objects'; size on screen is a good one, and 0 means unseen, which loads last. A level that the model
  /// lacks trips the assert hook.
  bool want(ResidencyHandle handle, LevelArgument level, float urgency = 1) {
    if (!accepts(handle, level)) return false;
    Object& object = objects_[handle.index];
    const Slot from = object.wanted, to = asset_of(object.model, level);
    const bool set_changes = from != to && ((from != detail::none && assets()[from].wanters == 1) ||
                                            (to != detail::none && assets()[to].wanters == 0));
    if (from != detail::none) leave_group(handle.index);
    object.wanted = to;
    object.wanted_level = level;
    object.urgency = detail::is_positive(urgency) ? detail::lesser(urgency, 1e20f) : 0;
    if (to != detail::none) join_group(handle.index);
    loader_.planner.is_stale = loader_.planner.is_stale || set_changes;
    loader_.stock.touch(object.model);
    touch(handle.index);
    return true;
  }

  /// The level that it is expected to want soon, or `no_level`. It loads after all else, if there is room.
  bool prefetch(ResidencyHandle handle, LevelArgument level) {
    if (!accepts(handle, level)) return false;
    Object& object = objects_[handle.index];
    if (object.prefetched != detail::none) --assets()[object.prefetched].prefetchers;
    object.prefetched = asset_of(object.model, level);
    if (object.prefetched != detail::none) ++assets()[object.prefetched].prefetchers;
    loader_.stock.touch(object.model);
    return true;
  }

  /// Reports the end of a load, at any time and in any order. A failed one is tried again later.
  Arrival complete(const AssetRequest& request, bool succeeded = true) {
    const Slot index = knows(request.model) ? asset_of(request.model.index, request.level) : detail::none;
    if (index == detail::none || assets()[index].ticket != request.ticket) return Arrival::unwanted;
    if (assets()[index].state == detail::AssetState::resident) return Arrival::duplicate;
    if (assets()[index].state != detail::AssetState::loading) return Arrival::unwanted;
    succeeded ? loader_.stock.set_state(index, detail::AssetState::resident) : loader_.fail(index);
    if (succeeded) assets()[index].failures = 0;
    return Arrival::accepted;
  }

  Delta update() & {
    loader_.run([&](const detail::Asset& group) {
      for (Slot slot = group.first_wanter; slot != detail::none; slot = objects_[slot].link.next) touch(slot);
    });
    changes_.clear();
    for (const Slot slot : touched_) {
      Object& object = objects_[slot];
      object.touched = false;
      const Level to = object.wanted == detail::none ? object.wanted_level : assets()[object.wanted].shown;
      if (object.entity && to != object.shown)
        changes_.push_back({*object.entity, handles_.handle_at(slot), object.shown, to});
      object.shown = to;
    }
    touched_.clear();
    return {changes_, loader_.cancels, loader_.evictions, loader_.loads};
  }

  [[nodiscard]] Level shown(ResidencyHandle handle) const {
    return contains(handle) ? objects_[handle.index].shown : no_level;
  }
  [[nodiscard]] Level wanted(ResidencyHandle handle) const {
    return contains(handle) ? objects_[handle.index].wanted_level : no_level;
  }
  [[nodiscard]] bool contains(ResidencyHandle handle) const { return handles_.contains(handle); }
  [[nodiscard]] std::size_t size() const { return handles_.size(); }

  /// Resident or loading.
  [[nodiscard]] std::uint64_t memory_used() const { return *loader_.stock.used; }
  [[nodiscard]] std::size_t in_flight() const { return *loader_.stock.in_flight; }

  /// The level of a model that takes the least memory, or `no_level` for an unknown id.
  [[nodiscard]] Level smallest_level(ModelId model) const {
    return knows(model) ? loader_.stock.assets[loader_.stock.smallest_of(model.index)].level : no_level;
  }

  [[nodiscard]] Counters counters() const {
    return {.changes = changes_.size(),
            .bytes = handles_.bytes() + objects_.bytes() + loader_.bytes() + bytes_of(touched_, changes_)};
  }

 private:
  struct Object {
    std::optional<Entity> entity;
    Slot model = 0, wanted = detail::none, prefetched = detail::none;
    detail::Link<> link;  ///< Among those that want the same asset.
    float urgency = 0;
    Level wanted_level = no_level, shown = no_level;
    bool touched = false;
  };

  Residency(const ResidencyOptions& options, Allocator allocator)
      : handles_(allocator),
        objects_(allocator),
        loader_(options, allocator),
        touched_(allocator),
        changes_(allocator) {}

  detail::Array<detail::Asset>& assets() { return loader_.stock.assets; }
  [[nodiscard]] bool knows(ModelId model) const {
    return model.generation == 1 && model.index < loader_.stock.models.size();
  }

  [[nodiscard]] bool accepts(ResidencyHandle handle, Level level) const {
    if (!contains(handle)) return false;
    return LODKIT_EXPECT(!is_drawn(level) || level < loader_.stock.models[objects_[handle.index].model].count,
                         "the model has no such level");
  }

  Slot asset_of(Slot model, Level level) {
    for (const detail::Asset& asset : loader_.stock.assets_of(model)) {
      if (asset.level == level) return static_cast<Slot>(&asset - assets().data());
    }
    return detail::none;
  }

  void touch(Slot slot) {
    if (!std::exchange(objects_[slot].touched, true)) touched_.push_back(slot);
  }

  void join_group(Slot slot) {
    Object& object = objects_[slot];
    detail::Asset& asset = assets()[object.wanted];
    ++asset.wanters;
    asset.seen_wanters += object.urgency > 0 ? 1 : 0;
    asset.urgency += object.urgency;
    detail::link_first(objects_, asset.first_wanter, slot);
  }

  void leave_group(Slot slot) {
    const Object& object = objects_[slot];
    detail::Asset& asset = assets()[object.wanted];
    --asset.wanters;
    asset.seen_wanters -= object.urgency > 0 ? 1 : 0;
    asset.urgency = asset.seen_wanters == 0 ? 0 : asset.urgency - object.urgency;
    detail::unlink_from(objects_, asset.first_wanter, slot);
  }

  detail::HandlePool<ResidencyHandle> handles_;
  detail::PagedArray<Object> objects_;
  detail::Loader loader_;
  detail::Array<Slot> touched_;
  detail::Array<Change> changes_;
};

}  // namespace lodkit
