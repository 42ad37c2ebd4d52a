#pragma once

#include "visible_set.hpp"

namespace lodkit::detail {

/// What the open chunks' objects add up to, for each asset. The limits on cost and on memory both work from it.
template <class S, class Entity>
class SceneLedger {
 public:
  struct Tally {
    // Draws, over all passes, of the objects for which it is this level.
    std::int64_t wanted = 0;
    std::int64_t cheapest = 0;
    std::int64_t granted = 0;
    // Of the objects that are granted it.
    std::int64_t seen = 0;
    std::int64_t unseen = 0;
    std::int64_t size = 0;  ///< On screen, summed over the seen, in `size_unit`s.
  };

  static constexpr float size_unit = 0x1p-20f;

  SceneLedger(ChunkStore<S, Entity>& store, const ModelTable& models, const Viewpoints<S>& viewpoints,
              VisibleSet<S, Entity>& visible, Allocator allocator)
      : tallies(allocator),
        store_(store),
        models_(models),
        viewpoints_(viewpoints),
        visible_(visible),
        accounts_(allocator) {}

  Array<Tally> tallies;  ///< By asset.

  /// Counts each object that changed on this frame, at the level that it can keep.
  void update() {
    tallies.resize(models_.asset_end());
    accounts_.grow(visible_.opens.capacity());
    for (const Slot index : visible_.work) {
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
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(tallies, accounts_); }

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

  struct Accounts {
    LaneMask counted = 0;
    Account lanes[chunk_size];
  };

  /// Sizes drift as the eye moves, so each chunk's are found again once in this many frames.
  static constexpr Slot frames_a_refresh = 64;

  LODKIT_INLINE void post(const Account& account, std::int64_t sign) {
    Tally* const model = &tallies[account.first];
    if (account.draws == 0) {
      model[account.granted].unseen += sign;
      return;
    }
    model[account.wanted].wanted += sign * account.draws;
    model[account.cheapest].cheapest += sign * account.draws;
    model[account.granted].granted += sign * account.draws;
    model[account.granted].seen += sign;
    model[account.granted].size += sign * account.size;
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
    const LaneMask drawn = open.changed & chunk.placed & drawn_lanes(chunk.wanted);
    for (const unsigned lane : SetBits{open.changed & ~drawn}) chunk.granted[lane] = hidden;
    Account* const accounts = accounts_[index].lanes;
    for (const unsigned lane : SetBits{drawn}) accounts[lane].draws = 0;
    for (std::size_t pass = 0; pass < visible_.pass_count(); ++pass) {
      for (const unsigned lane : SetBits{drawn & visible_.in_pass(pass, index).in_frustum}) ++accounts[lane].draws;
    }
    for (const unsigned lane : SetBits{drawn}) {
      Account& account = accounts[lane];
      const CostLadder& ladder = models_.fulls[chunk.model[lane]].ladder;
      const bool is_forced = store_.settings_of(chunk, lane).forced != no_level;
      account.first = models_.briefs[chunk.model[lane]].first;
      account.wanted = chunk.wanted[lane];
      account.cheapest = is_forced ? account.wanted : ladder.cheapest(account.wanted);
      account.granted = account.wanted;
      if (account.cheapest != account.wanted) {
        open.has_steps |= lane_bit(lane);
        account.granted = ladder.kept(account.wanted, has_lane(open.was_seen, lane) ? chunk.granted[lane] : no_level);
      }
      account.size = account.draws > 0 && models_.any_streamed ? size_of(chunk, lane) : 0;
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
      for (const unsigned lane : SetBits{accounts_[index].counted & chunk.seen}) {
        Account& account = accounts_[index].lanes[lane];
        const std::uint32_t size = size_of(chunk, lane);
        tallies[account.first + account.granted].size += std::int64_t{size} - account.size;
        account.size = size;
      }
    }
  }

  /// Its proportion of the screen, from 1 unit to the whole. One with no bound counts as having a radius of 1.
  [[nodiscard]] LODKIT_INLINE std::uint32_t size_of(const Chunk<S, Entity>& chunk, unsigned lane) const {
    const S radius = chunk.radius[lane] != 0 ? magnitude(chunk.radius[lane]) : 1;
    S largest = size_unit;
    for (const View<Point<S>>& view : viewpoints_.views) {
      const S depth = view.lens.is_orthographic() ? 1 : length(chunk.instance(lane).center - view.eye);
      const S half_height = depth * view.lens.half_height();
      largest = greater(largest, half_height > radius ? radius / half_height : 1);
    }
    return static_cast<std::uint32_t>(largest / size_unit);
  }

  ChunkStore<S, Entity>& store_;
  const ModelTable& models_;
  const Viewpoints<S>& viewpoints_;
  VisibleSet<S, Entity>& visible_;
  PagedArray<Accounts, 6> accounts_;  ///< By open chunk.
  Slot next_refresh_ = 0;
};

}  // namespace lodkit::detail
