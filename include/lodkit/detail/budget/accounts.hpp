#pragma once

#include <cmath>
#include <utility>

#include "../../core/handle.hpp"
#include "../containers/paged_array.hpp"
#include "price_list.hpp"
#include "ranking.hpp"

namespace lodkit::detail {

/// What a budget keeps for one object.
struct Account {
  Handle handle{};
  std::uint32_t prices = 0;
  std::uint32_t place = none;  ///< In the ranking.
  float importance = 1;
  Level wanted = no_level, level = no_level;
  Level part = no_level;     ///< Its level while its grant is a part.
  Level charged = no_level;  ///< The level for which it is counted as shown.
  bool exempt = false, seen = true, touched = false;
};

/// What each object wants, is granted and is charged, and the sharing out of a limit among them.
template <class S>
class Accounts {
 public:
  explicit Accounts(Allocator allocator)
      : ranking(allocator, /*hysteresis=*/0.05f), touched(allocator), prices_(allocator), accounts_(allocator) {}

  Ranking<S> ranking;
  Array<Slot> touched;  ///< Those whose level may have changed.

  Account& operator[](Slot slot) { return accounts_[slot]; }
  const Account& operator[](Slot slot) const { return accounts_[slot]; }

  /// No object may be counted under the old prices.
  void set_prices(PolicyId id, const Policy& policy, const NumberList auto& costs) {
    if (id.index == prices_.size()) prices_.emplace_back(prices_.allocator());
    prices_[id.index].assign(policy, costs);
    for (const auto cost : costs) whole_costs_ = whole_costs_ && std::floor(cost) == static_cast<double>(cost);
  }

  void open(Handle handle, PolicyId policy) {
    accounts_.make_room_for(handle.index);
    accounts_[handle.index] = {.handle = handle, .prices = policy.index, .touched = accounts_[handle.index].touched};
  }

  void reserve(std::size_t count) {
    ranking.reserve(count);
    make_room(touched, count, accounts_.capacity());
  }

  void touch(Slot slot) {
    if (!std::exchange(accounts_[slot].touched, true)) touched.push_back(slot);
  }

  /// Takes an object out of the counts and the ranking, changes it, and puts it back with the grant that it had.
  void rewrite(Account& account, const auto& instance_of, const auto& change) {
    // While the limit binds, what had its cheapest level has to earn more.
    Grant grant = binds_ && is_drawn(account.charged) && !account.exempt ? Grant::least : Grant::all;
    if (account.place != none) {
      grant = ranking.grant(account.place) == Grant::all ? Grant::all : Grant::least;
      accounts_[ranking.remove(account.place)].place = account.place;
      account.place = none;
    }
    count(account, ~0U);
    charge(account, no_level);
    change(account);
    count(account, 1);
    const bool competes = account.seen && !account.exempt && is_drawn(account.wanted);
    if (const double extra = competes ? prices_[account.prices].extra(account.wanted) : 0; extra > 0) {
      const auto [center, radius, detail] = instance_of(account.handle);
      account.place = ranking.add(account.handle.index, {center, radius == 0 ? 1 : radius, detail * account.importance},
                                  extra, grant);
    }
    charge(account, due_level(account));
  }

  /// Gives the object the level that it is due, and returns the one that it had.
  Level settle(Account& account) {
    const Level due = due_level(account);
    charge(account, due);
    return std::exchange(account.level, due);
  }

  struct Totals {
    double least = 0, wanted = 0, shown = 0;
  };

  [[nodiscard]] Totals add_up() const {
    Totals sum;
    for (const PriceList& list : prices_) {
      for (const auto& entry : list.entries) {
        sum.least += pinned(entry.wanting * list.entries[entry.cheapest].cost) + pinned(entry.exempt * entry.cost);
        sum.wanted += pinned((entry.wanting + entry.exempt) * entry.cost);
        sum.shown += pinned(entry.shown * entry.cost);
      }
    }
    return sum;
  }

  /// Touches each object whose grant changes, and returns the least that the total could be. Without `fill_up`, detail
  /// that was taken away comes back only once the total has sagged, or the margin would flicker.
  double share_out(const auto& views, double limit, bool fill_up, const RunOptions& options) {
    const Totals now = add_up();
    const auto granted = [&](Slot slot) { touch(slot); };
    // Sums of other numbers round, and the engine may add them up in another order.
    const double ceiling = whole_costs_ && limit < 0x1p52 ? limit : limit * (1 - 1e-9);
    const bool bound = std::exchange(binds_, now.wanted > ceiling);
    if (binds_) {
      const double aim = fill_up                      ? ceiling
                         : now.shown < 0.98 * ceiling ? 0.99 * ceiling
                                                      : lesser(now.shown * (1 + 1e-12), ceiling);
      ranking.share_out(views, pinned(aim) - now.least, 0.01 * ceiling, options, granted, [&](Slot slot, double room) {
        Account& account = accounts_[slot];
        account.part = prices_[account.prices].best_within(account.wanted, room);
        return prices_[account.prices].extra(account.part);
      });
    } else if (bound) {
      ranking.grant_all(granted);
    }
    return now.least;
  }

  [[nodiscard]] bool binds() const { return binds_; }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = accounts_.bytes() + ranking.bytes() + bytes_of(prices_, touched);
    for (const PriceList& list : prices_) total += bytes_of(list.entries);
    return total;
  }

 private:
  /// Counts wrap, so ~0 takes one away.
  void count(const Account& account, std::uint32_t by) {
    if (!account.seen || !is_drawn(account.wanted)) return;
    auto& entry = prices_[account.prices].entries[account.wanted];
    (account.exempt ? entry.exempt : entry.wanting) += by;
  }

  void charge(Account& account, Level level) {
    auto& entries = prices_[account.prices].entries;
    if (is_drawn(account.charged)) --entries[account.charged].shown;
    account.charged = account.seen ? level : no_level;
    if (is_drawn(account.charged)) ++entries[account.charged].shown;
  }

  [[nodiscard]] Level due_level(const Account& account) const {
    if (account.place == none || ranking.grant(account.place) == Grant::all) return account.wanted;
    return ranking.grant(account.place) == Grant::part ? account.part
                                                       : prices_[account.prices].entries[account.wanted].cheapest;
  }

  Array<PriceList> prices_;
  PagedArray<Account> accounts_;  ///< By handle index.
  bool whole_costs_ = true, binds_ = false;
};

}  // namespace lodkit::detail
