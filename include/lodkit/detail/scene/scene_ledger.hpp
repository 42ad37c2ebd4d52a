#pragma once

#include "asset_tallies.hpp"
#include "visible_set.hpp"

namespace lodkit::detail {

/// Counts each object in view into the tallies, and out again as it was counted.
template <class S, class Entity>
class SceneLedger {
 public:
  SceneLedger(ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
              VisibleSet<S, Entity>& visible, AssetTallies& tallies, Allocator allocator)
      : store_(store),
        models_(models),
        viewpoints_(viewpoints),
        visible_(visible),
        tallies_(tallies),
        accounts_(allocator) {}

  /// Whether any object is granted less than it wants.
  [[nodiscard]] bool has_lowered() const { return lowered_count_ > 0; }

  /// Counts each object that changed on this frame, at the level that it can keep.
  void update(bool has_limit) {
    has_limit_ = has_limit;
    accounts_.grow(visible_.opens.size());
    const std::span<const Slot> work = visible_.work;
    for (std::size_t at = 0; at < work.size(); ++at) {
      if (at + look_ahead < work.size()) prefetch(work[at + look_ahead]);
      const Slot index = work[at];
      OpenChunk& open = visible_.opens[index];
      if (open.is_closing) {
        withdraw(index, ~LaneMask{0});
      } else if (open.changed != 0) {
        count_changes(index, open);
      }
    }
    if (models_.any_streamed && viewpoints_.has_moved) refresh_some_sizes();
  }

  [[nodiscard]] LODKIT_INLINE std::uint32_t draws_of(Slot open, unsigned lane) const {
    return accounts_[open].lanes[lane].draws;
  }

  void grant(Slot slot, Level level) {
    const auto [chunk, lane] = store_.place_of(slot);
    const Slot index = visible_.find(chunk);
    Account& account = accounts_[index].lanes[lane];
    post(account, -1);
    account.granted = level;
    post(account, 1);
    store_.chunks[chunk].granted[lane] = level;
    visible_.add_work(index).changed |= lane_bit(lane);
    visible_.opens[index].regranted |= lane_bit(lane);
  }

  [[nodiscard]] std::size_t bytes() const { return accounts_.bytes(); }

 private:
  /// An object as it was counted, since it may be gone by the time that it is withdrawn.
  struct Account {
    Slot first;
    std::uint32_t draws;
    std::uint32_t size;
    Level wanted;
    Level cheapest;
    Level granted;
  };

  struct alignas(cache_line) Accounts {
    Account lanes[chunk_size];
    LaneMask counted = 0;
  };

  /// Sizes drift as the eye moves, so each chunk's are found again once in this many frames.
  static constexpr Slot frames_a_refresh = 64;

  static constexpr std::size_t look_ahead = 3;

  LODKIT_INLINE void post(const Account& account, std::int64_t sign) {
    AssetTallies::Tally* const model = tallies_.edit(account.first);
    const std::int64_t draws = sign * account.draws;
    AssetTallies::Tally& granted = model[account.granted];
    granted.objects += sign;
    granted.draws += draws;
    granted.size += sign * account.size;
    if (account.cheapest == account.wanted) return;
    lowered_count_ += account.granted != account.wanted ? sign : 0;
    granted.if_wanted -= draws;
    granted.if_cheapest -= draws;
    model[account.wanted].if_wanted += draws;
    model[account.cheapest].if_cheapest += draws;
  }

  LODKIT_INLINE void prefetch(Slot index) const {
    const OpenChunk& open = visible_.opens[index];
    const LaneMask lanes = open.is_closing ? ~LaneMask{0} : open.changed;
    if (lanes == 0) return;
    const Accounts& accounts = accounts_[index];
    isa::prefetch(&accounts.counted);
    constexpr LaneMask first_of_each_line = 0x1111111111111111;
    for (const unsigned lane : SetBits{(lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & first_of_each_line})
      isa::prefetch(&accounts.lanes[lane]);
    if (open.is_closing) return;
    const Chunk<S, Entity>& chunk = store_.chunks[open.chunk];
    prefetch_bytes(chunk.wanted, sizeof chunk.wanted + sizeof chunk.shown + sizeof chunk.model);
    isa::prefetch(chunk.granted);
  }

  void withdraw(Slot index, LaneMask lanes) {
    Accounts& accounts = accounts_[index];
    for (const unsigned lane : SetBits{lanes & accounts.counted}) post(accounts.lanes[lane], -1);
    accounts.counted &= ~lanes;
  }

  void count_changes(Slot index, OpenChunk& open) {
    Chunk<S, Entity>& chunk = store_.chunks[open.chunk];
    withdraw(index, open.changed);
    open.has_steps &= ~open.changed;
    open.regranted |= open.changed;
    const LaneMask drawn = open.changed & chunk.seen & drawn_lanes(chunk.wanted);
    for (const unsigned lane : SetBits{open.changed & ~drawn}) chunk.granted[lane] = hidden;
    Account* const accounts = accounts_[index].lanes;
    for (const unsigned lane : SetBits{drawn}) accounts[lane].draws = 0;
    for (std::size_t pass = 0; pass < visible_.pass_count(); ++pass) {
      for (const unsigned lane : SetBits{drawn & visible_.in_pass(pass, index).in_frustum}) ++accounts[lane].draws;
    }
    for (const unsigned lane : SetBits{drawn}) {
      Account& account = accounts[lane];
      const bool is_forced = store_.settings_of(chunk, lane).forced != no_level;
      account.first = models_.briefs[chunk.model[lane]].first;
      account.wanted = chunk.wanted[lane];
      account.cheapest = is_forced ? account.wanted : models_.assets[account.first + account.wanted].cheapest;
      account.granted = account.wanted;
      set_bit(open.has_steps, lane, account.cheapest != account.wanted);
      if (has_limit_ && account.cheapest != account.wanted) {
        const Level previous = has_bit(open.was_seen, lane) ? chunk.granted[lane] : no_level;
        account.granted = models_.fulls[chunk.model[lane]].ladder.kept(account.wanted, previous);
      }
      account.size = models_.any_streamed ? size_of(chunk, lane) : 0;
      chunk.granted[lane] = account.granted;
      post(account, 1);
    }
    accounts_[index].counted |= drawn;
  }

  void refresh_some_sizes() {
    next_refresh_ = (next_refresh_ + 1) % frames_a_refresh;
    for (Slot index = next_refresh_; index < visible_.open_end(); index += frames_a_refresh) {
      if (accounts_[index].counted == 0) continue;
      const Chunk<S, Entity>& chunk = store_.chunks[visible_.opens[index].chunk];
      for (const unsigned lane : SetBits{accounts_[index].counted}) {
        Account& account = accounts_[index].lanes[lane];
        const std::uint32_t size = size_of(chunk, lane);
        tallies_.edit(account.first)[account.granted].size += std::int64_t{size} - account.size;
        account.size = size;
      }
    }
  }

  /// Its proportion of the screen, from 1 unit to the whole. One with no bound counts as having a radius of 1.
  [[nodiscard]] LODKIT_INLINE std::uint32_t size_of(const Chunk<S, Entity>& chunk, unsigned lane) const {
    const S radius = chunk.radius[lane] != 0 ? magnitude(chunk.radius[lane]) : 1;
    S largest = AssetTallies::size_unit;
    for (const View<Point<S>>& view : viewpoints_.views) {
      const S depth = view.lens.is_orthographic() ? 1 : length(chunk.instance(lane).center - view.eye);
      const S half_height = depth * view.lens.half_height();
      largest = greater(largest, half_height > radius ? radius / half_height : 1);
    }
    return static_cast<std::uint32_t>(largest / AssetTallies::size_unit);
  }

  ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  VisibleSet<S, Entity>& visible_;
  AssetTallies& tallies_;
  PagedArray<Accounts, 6> accounts_;  ///< By open chunk.
  std::int64_t lowered_count_ = 0;
  Slot next_refresh_ = 0;
  bool has_limit_ = false;
};

}  // namespace lodkit::detail
