#pragma once

#include "../../residency/assets.hpp"
#include "load_queue.hpp"
#include "memory_plan.hpp"

namespace lodkit::detail {

/// Carries out the plan: says what each wanted asset shows meanwhile, and what to load, cancel and evict to get there.
/// Nothing is given up until its room is needed.
class AssetLoader {
 public:
  AssetLoader(AssetTable& table, const ResidencyOptions& options, Allocator allocator)
      : loads(allocator),
        cancels(allocator),
        evictions(allocator),
        queue(table, allocator),
        timers(table, allocator),
        table_(table),
        options_(options),
        blocked_(allocator) {}

  /// A hold on an asset that is neither shown nor planned outlasts any fade after this many updates. It is then pinned.
  static constexpr std::uint64_t longest_fade = 240;

  /// A load that has lost its room goes on for this many updates, unless a hole needs the room. The plan often turns to
  /// it again, and otherwise it stands in for a while.
  static constexpr std::uint64_t load_grace = 30;

  Array<AssetRequest> loads;
  Array<AssetRequest> cancels;
  Array<AssetRequest> evictions;
  LoadQueue queue;
  TimerQueue timers;
  std::uint64_t frame = 0;
  /// Whether loads for what is unseen take at most half the slots, and a prefetch evicts nothing of a model in demand.
  bool yields_to_seen = false;

  /// Calls `on_shown(index)` whenever a wanted asset's `shown` changes. Returns how many times a model was looked at.
  std::size_t run(const auto& on_shown) {
    std::size_t refreshed = 0;
    const auto refresh_all = [&] {
      table_.dirty.drain_as_stack([&](Slot slot) -> Model& { return table_.models[slot]; },
                                  [&](Slot slot) {
                                    refresh(slot, on_shown);
                                    ++refreshed;
                                  });
    };
    is_shrinking_ = is_shrinking_ || options_.memory_limit < last_limit_;
    last_limit_ = options_.memory_limit;
    do {
      refresh_all();
      while (table_.committed() > options_.memory_limit && give_up_one(Spare::load)) refresh_all();
      const std::uint64_t awaited = start_loads(refresh_all);
      const std::uint64_t needed = table_.committed() + awaited;
      if (needed > options_.memory_limit) step_down(needed - options_.memory_limit);
    } while (!table_.dirty.empty());
    if (table_.in_flight() == 0 && table_.used() <= options_.memory_limit) is_shrinking_ = false;
    return refreshed;
  }

  /// The nearest of `places`, which is not empty. Of two as near, the coarser wins.
  LODKIT_INLINE static AssetPlace nearest(Places places, AssetPlace to) {
    const Places coarser = places >> to;
    const Places finer = places & finer_than(to);
    const auto coarser_place = to + static_cast<AssetPlace>(std::countr_zero(coarser));
    if (finer == 0) return coarser_place;
    const auto finer_place = static_cast<AssetPlace>(std::bit_width(finer)) - 1;
    return coarser != 0 && coarser_place - to <= to - finer_place ? coarser_place : finer_place;
  }

  /// Cancels or evicts.
  void give_up(AssetIndex index) {
    Array<AssetRequest>& list = table_[index].state == AssetState::loading ? cancels : evictions;
    list.push_back(table_.request_for(index));
    table_.set_state(index, AssetState::absent);
  }

  /// It leaves the lists of requests, which the caller may still be reading.
  void shrink_to_fit() {
    queue.shrink_to_fit();
    timers.shrink_to_fit();
    blocked_.discard();
  }

 private:
  struct Blocked {
    AssetIndex index;
    std::uint64_t priority;
  };

  /// What the objects that want a place should load: the first working level that is planned from there on, and the
  /// failing ones before it.
  LODKIT_INLINE static Places targets_of(const Model& model, AssetPlace wanted) {
    const Places planned = model.planned & model.usable_for(wanted);
    const Places own_or_coarser = planned & ~finer_than(wanted);
    const Places working = own_or_coarser & ~model.failing;
    if (working != 0) return own_or_coarser & (finer_than_all(working) << 1 | 1);
    const Places finer = planned & ~model.failing;
    return own_or_coarser | (finer != 0 ? bit_at(nearest(finer, wanted)) : 0);
  }

  void refresh(Slot slot, const auto& on_shown) {
    Model& model = table_.models[slot];
    model.leaving &= ~model.planned;
    std::uint64_t priorities[max_levels];
    std::fill_n(priorities, model.count, 0);
    const auto ask_for = [&](Places places, std::uint64_t priority) {
      for (const AssetPlace place : SetBits{places}) priorities[place] = greater(priorities[place], priority);
    };

    Places shown = 0;
    for (const AssetPlace place : SetBits{model.wanted}) {
      Asset& wanted = table_[model.asset_at(place)];
      const Places offered = model.offered_for(place);
      Level level = no_level;
      if (offered != 0) {
        const AssetPlace stand_in = nearest(offered, place);
        shown |= bit_at(stand_in);
        level = table_[model.asset_at(stand_in)].level;
      }
      if (wanted.shown != level) {
        wanted.shown = level;
        on_shown(model.asset_at(place));
      }
      const Need if_seen = offered == 0 ? Need::hole : Need::refinement;
      ask_for(targets_of(model, place),
              priority_of(wanted.urgency > 0 ? if_seen : Need::unseen, rank_of(wanted.urgency)));
    }

    const Places smallest = bit_at(model.smallest);
    if (!lacks_smallest(model)) model.needs_smallest = false;
    if (model.needs_smallest) ask_for(smallest, priority_of(Need::step_down));
    if (model.smallest_rank != 0) ask_for(model.planned & smallest, priority_of(Need::smallest, model.smallest_rank));
    // What keeps failing is retried only in spare room, like a prefetch.
    const Places chronic = model.barred & (model.wanted | (model.is_in_demand() ? smallest : 0));
    ask_for(model.prefetched | chronic, priority_of(Need::prefetch));
    for (AssetPlace place = 0; place < model.count; ++place)
      classify(model, place, priorities[place], has_bit(shown, place));
  }

  /// Puts an asset in the queue or the list that its state calls for.
  LODKIT_INLINE void classify(const Model& model, AssetPlace place, std::uint64_t priority, bool is_shown) {
    const AssetIndex index = model.asset_at(place);
    const Asset& asset = table_[index];
    queue.set(index, asset.state == AssetState::absent ? priority : 0);
    if (!asset.takes_memory()) return;
    table_.set_loads_unseen(index,
                            asset.state == AssetState::loading && priority > 0 && need_of(priority) <= Need::unseen);
    std::uint64_t wait = 0;
    if (has_bit(model.planned, place) || (model.needs_smallest && place == model.smallest)) {
      table_.set_spare(index, Spare::kept);
    } else if (asset.state == AssetState::resident && (is_shown || asset.holds > 0)) {
      table_.set_spare(index, Spare::stand_in);
      if (!is_shown) wait = longest_fade;
    } else if (priority > 0) {
      table_.set_spare(index, Spare::prefetched);
    } else if (asset.state == AssetState::resident) {
      table_.set_spare(index, yields_to_seen && model.is_in_demand() ? Spare::idle : Spare::unused);
    } else if (is_own_or_stand_in(model, place)) {
      table_.set_spare(index, Spare::load);
      wait = load_grace;
    } else {
      give_up(index);
    }
    if ((wait != 0) != (asset.deadline != 0)) timers.set(index, wait != 0 ? frame + wait : 0);
  }

  /// Whether a place is wanted, or is coarser than one that is wanted and has no room.
  static bool is_own_or_stand_in(const Model& model, AssetPlace place) {
    if (has_bit(model.wanted, place)) return true;
    return has_bit(model.usable, place) && (model.wanted & ~model.planned & finer_than(place)) != 0;
  }

  static Spare most_given_up_for(Need need) {
    if (need == Need::prefetch) return Spare::unused;
    return need < Need::hole ? Spare::prefetched : Spare::load;
  }

  /// Gives up the oldest spare asset, of the first kind that has any up to `last`.
  bool give_up_one(Spare last) {
    for (const Spare spare : {Spare::unused, Spare::idle, Spare::prefetched, Spare::load}) {
      if (spare > last || table_.oldest(spare) == no_asset) continue;
      give_up(table_.oldest(spare));
      return true;
    }
    return false;
  }

  /// It also stops trying prefetches once a few have not fitted, since thousands may be waiting for room.
  [[nodiscard]] bool must_yield(Need need) const {
    constexpr std::size_t most_tries = 32;
    if (need == Need::prefetch && blocked_.size() >= most_tries) return true;
    return need <= Need::unseen && table_.unseen_in_flight() >= greater<std::size_t>(options_.max_in_flight / 2, 1);
  }

  /// Starts the most urgent loads that fit. Returns what the first few that do not would take.
  std::uint64_t start_loads(const auto& refresh_all) {
    std::uint64_t awaited = 0;
    while (table_.in_flight() < options_.max_in_flight) {
      const AssetIndex index = queue.top();
      if (index == no_asset) break;
      const std::uint64_t priority = table_[index].priority;
      const bool is_prefetch = need_of(priority) == Need::prefetch;
      if (is_prefetch && awaited > 0) break;
      if (yields_to_seen && must_yield(need_of(priority))) break;
      const std::uint64_t price = table_.price_of_loading(index);
      const bool could_fit = price <= options_.memory_limit;
      // A smallest level has no price if its room is reserved already.
      const bool has_room_kept = price == 0 && !is_prefetch && may_take(table_[index].bytes);
      if (has_room_kept || table_.committed() + price <= options_.memory_limit) {
        start_load(index);
      } else if (!could_fit || !give_up_one(most_given_up_for(need_of(priority)))) {
        if (!is_prefetch && blocked_.size() < options_.max_in_flight) awaited += price;
        set_aside(index);
      }
      refresh_all();
    }
    for (const auto& [index, priority] : blocked_) {
      const Asset& asset = table_[index];
      if (asset.state == AssetState::absent && asset.priority == 0) queue.set(index, priority);
      if (need_of(priority) == Need::hole) ask_for_smallest(asset.model);
    }
    blocked_.clear();
    return awaited;
  }

  /// Under a lowered limit, the room that is kept for smallest levels may lie past it. Using that spares a hole.
  [[nodiscard]] bool may_take(std::uint64_t bytes) const {
    return is_shrinking_ || table_.used() + bytes <= options_.memory_limit;
  }

  /// Whether objects can wait on their stand-in for the model's smallest level.
  [[nodiscard]] bool can_get_smallest(const Model& model) const {
    return !table_[model.smallest_asset()].back_off.has_failed_again() && may_take(table_.smallest_bytes(model));
  }

  void start_load(AssetIndex index) {
    ++last_ticket_;
    table_[index].ticket = last_ticket_;
    table_.set_state(index, AssetState::loading);
    loads.push_back(table_.request_for(index));
  }

  /// Takes a load that does not fit out of the way of the others, until they have had their turn.
  void set_aside(AssetIndex index) {
    blocked_.push_back({index, table_[index].priority});
    queue.set(index, 0);
  }

  /// Whether objects in view show a level that has no room, and the smallest, which should replace it, has failed.
  [[nodiscard]] bool is_stuck(const Model& model) const {
    if (!has_bit(model.failing, model.smallest) || (model.stand_ins() & ~model.planned) == 0) return false;
    for (const AssetPlace place : SetBits{model.wanted}) {
      if (table_[model.asset_at(place)].urgency > 0) return true;
    }
    return false;
  }

  /// A stuck model's smallest level needs no room in the plan, since `reserve_for` keeps some.
  [[nodiscard]] LODKIT_INLINE bool lacks_smallest(const Model& model) const {
    return has_bit(model.planned & ~model.in_memory, model.smallest) || is_stuck(model);
  }

  void ask_for_smallest(Slot slot) {
    Model& model = table_.models[slot];
    if (model.needs_smallest || !lacks_smallest(model)) return;
    model.needs_smallest = true;
    table_.touch(slot);
  }

  /// Moves objects off stand-ins, oldest first, until those that are on their way out would free `shortfall`.
  void step_down(std::uint64_t shortfall) {
    std::uint64_t freed = 0;
    for (AssetIndex index = table_.oldest(Spare::stand_in); index != no_asset && freed < shortfall;
         index = table_.next_newer(index)) {
      const Asset& asset = table_[index];
      Model& model = table_.models[asset.model];
      const Places bit = bit_at(model.place_of(index));
      const Places could_come = model.planned & model.usable & ~model.barred;
      const bool has_other = (model.stand_ins() & ~bit) != 0;
      const bool has_none_coming = (could_come & model.in_memory) == 0;
      const bool is_last = model.stand_ins() == bit;
      // Only a limit that is passed is worth a hole. The wait may be long, so others step down meanwhile.
      if (is_last && has_none_coming && table_.used() <= options_.memory_limit && is_stuck(model)) {
        ask_for_smallest(asset.model);
        continue;
      }
      freed += asset.bytes;
      if ((model.leaving & bit) != 0) continue;
      // Can its objects leave it now? They can if they have another level, or if waiting would bring none.
      if (has_other || could_come == 0 || (has_none_coming && !can_get_smallest(model))) {
        model.leaving |= bit;
        table_.touch(asset.model);
      } else if (has_none_coming) {
        ask_for_smallest(asset.model);
      }
    }
  }

  AssetTable& table_;
  const ResidencyOptions& options_;
  Array<Blocked> blocked_;
  std::uint64_t last_ticket_ = 0;
  std::uint64_t last_limit_ = 0;
  bool is_shrinking_ = false;  ///< From a lowering of the limit until memory has come to rest within it.
};

}  // namespace lodkit::detail
