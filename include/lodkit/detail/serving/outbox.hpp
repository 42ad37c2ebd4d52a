#pragma once

#include "../containers/flat_map.hpp"
#include "parcel.hpp"

namespace lodkit::detail {

/// One client's parcels in the order in which the game gave them, packed into one log of bytes.
///
/// A record with a key has two entries. A *place* keeps its turn, and the record itself lies further on, where a later
/// one of that key can take over from it whatever their sizes:
///
///     | taken | place 7 | record | dropped 7 | patch | record 7 | free |
///             head                                              end
class Outbox {
 public:
  /// While each parcel `has_room_for` it, the log takes at most a quarter more than `limit`.
  Outbox(std::size_t limit, Allocator allocator) : log_(allocator), by_key_(allocator), limit_(limit) {}

  [[nodiscard]] LODKIT_INLINE bool empty() const { return totals_.cost == 0; }
  [[nodiscard]] LODKIT_INLINE bool has_bodies() const { return totals_.bodies > 0; }
  /// About what the parcels will take in messages.
  [[nodiscard]] std::size_t cost() const { return totals_.cost; }

  /// What counts against the limit if this one is added: the memory of those that stay, and its payload.
  [[nodiscard]] std::size_t weight_with(const Parcel& parcel) const {
    const Keyed* const keyed = parcel.has_key() ? by_key_.find(*parcel.number) : nullptr;
    const std::size_t replaced = keyed != nullptr ? weight_of(entry_at(keyed->record).parcel) : 0;
    return totals_.weight - replaced + parcel.payload.size();
  }
  [[nodiscard]] bool has_room_for(const Parcel& parcel) const { return weight_with(parcel) <= limit_; }

  void push(const Parcel& parcel) {
    totals_.count(parcel, true);
    if (!parcel.has_key()) {
      append(parcel);
      return;
    }
    const std::uint64_t key = *parcel.number;
    if (const Keyed* const replaced = by_key_.find(key)) {
      drop(entry_at(replaced->record));
    } else {
      const std::size_t place = append({.kind = Parcel::Kind::place, .number = key});
      by_key_[key].place = place;
    }
    const std::size_t record = append(parcel);
    by_key_[key].record = record;
  }

  /// Calls `take(const Parcel&)` for the oldest ones while `goes_on()`, and removes them. Their payloads last until the
  /// next push or `shrink_to_fit`.
  void drain(const auto& goes_on, const auto& take) {
    while (!empty() && goes_on()) {
      Entry entry = entry_at(head_);
      head_ = entry.end;
      if (entry.parcel.kind == Parcel::Kind::place) entry = entry_at(by_key_.find(*entry.parcel.number)->record);
      if (entry.parcel.kind == Parcel::Kind::dropped) continue;
      take(entry.parcel);
      remove(entry);
    }
    if (!empty()) return;
    log_.clear();
    head_ = 0;
  }

  /// Calls `on_dropped(Cube)` for each.
  void drop_patches(const auto& on_dropped) {
    drop_if([&] { return totals_.patches > 0; },
            [&](const Parcel& parcel) {
              if (parcel.kind == Parcel::Kind::patch) on_dropped(*parcel.cube);
              return parcel.kind == Parcel::Kind::patch;
            });
  }

  /// Drops the records about each cube that `is_lost(Cube)`.
  void drop_records_about(const auto& is_lost) {
    drop_if([&] { return totals_.cube_records > 0; },
            [&](const Parcel& parcel) { return parcel.is_cube_record() && is_lost(*parcel.cube); });
  }

  /// Only records that are about no cube outlast a fresh start.
  void start_afresh() {
    drop_if([&] { return totals_.bodies + totals_.patches + totals_.cube_records > 0; },
            [](const Parcel& parcel) { return parcel.kind != Parcel::Kind::record || parcel.cube; });
  }

  [[nodiscard]] Result<> validate() const {
    Totals found;
    for (std::size_t start = head_; start < log_.size(); start = entry_at(start).end) {
      const Parcel parcel = entry_at(start).parcel;
      if (parcel.is_sent()) found.count(parcel, true);
      const Keyed* const keyed = parcel.has_key() ? by_key_.find(*parcel.number) : nullptr;
      if (parcel.has_key() && (keyed == nullptr || keyed->record != start))
        return Error{ErrorCode::broken_invariant, "the index of keys"};
    }
    return found == totals_ ? Result<>() : Error{ErrorCode::broken_invariant, "an outbox's totals"};
  }

  void shrink_to_fit() {
    compact();
    log_.shrink_to_fit();
    by_key_.shrink_to_fit();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(log_, by_key_); }

 private:
  struct Entry {
    Parcel parcel;
    std::size_t start;
    std::size_t end;
  };

  /// Where a key's two entries start.
  struct Keyed {
    std::size_t place = 0;
    std::size_t record = 0;
  };

  /// Over the parcels that wait.
  struct Totals {
    std::size_t cost = 0;
    std::size_t weight = 0;
    std::size_t bodies = 0;
    std::size_t patches = 0;
    std::size_t cube_records = 0;

    bool operator==(const Totals&) const = default;

    void count(const Parcel& parcel, bool is_added) {
      const auto change = [is_added](std::size_t& total, std::size_t by) {
        total = is_added ? total + by : total - by;
      };
      change(cost, parcel.cost());
      change(weight, weight_of(parcel));
      if (parcel.is_body()) change(bodies, 1);
      if (parcel.kind == Parcel::Kind::patch) change(patches, 1);
      if (parcel.is_cube_record()) change(cube_records, 1);
    }
  };

  /// A key's place, and its share of a hash table that may be a quarter full.
  static constexpr std::size_t key_weight = 160;
  static constexpr std::size_t least_capacity = 256;

  static std::size_t weight_of(const Parcel& parcel) {
    return parcel.cost() + (parcel.cube ? sizeof(Cube) : 0) + (parcel.has_key() ? key_weight : 0);
  }

  [[nodiscard]] Entry entry_at(std::size_t start) const {
    ByteReader in{log_, start};
    const Parcel parcel = Parcel::read(in);
    return {parcel, start, in.at};
  }

  /// Returns where it starts.
  std::size_t append(const Parcel& parcel) {
    ByteWriter measure;
    parcel.write(measure);
    if (log_.size() + measure.size > log_.capacity()) make_room(measure.size);
    const std::size_t start = log_.size();
    log_.resize(start + measure.size);
    ByteWriter out{log_, start};
    parcel.write(out);
    return start;
  }

  /// A fifth of the log is then free, so that compacting costs each byte only a few copies.
  void make_room(std::size_t size) {
    compact();
    const std::size_t needed = log_.size() + size;
    const std::size_t roomy = greater(needed + needed / 4, least_capacity);
    if (roomy <= log_.capacity()) return;
    const std::size_t full_capacity = limit_ + lesser(limit_ / 4, ~limit_);
    const bool is_past_limit = needed + needed / 8 > full_capacity;  // Bodies have no limit but their number.
    // Halves of the full capacity, so that the last growth holds one and a half of it at once, and not two.
    std::size_t capacity = full_capacity;
    while (capacity / 2 >= roomy) capacity /= 2;
    log_.reserve(is_past_limit ? roomy : capacity);
  }

  /// Slides all that waits to the start of the log.
  void compact() {
    std::size_t end = 0;
    while (head_ < log_.size()) {
      const Entry entry = entry_at(head_);
      head_ = entry.end;
      if (entry.parcel.kind == Parcel::Kind::dropped) continue;
      if (entry.parcel.kind == Parcel::Kind::place) by_key_.find(*entry.parcel.number)->place = end;
      if (entry.parcel.has_key()) by_key_.find(*entry.parcel.number)->record = end;
      std::memmove(&log_[end], &log_[entry.start], entry.end - entry.start);
      end += entry.end - entry.start;
    }
    log_.truncate(end);
    head_ = 0;
  }

  void drop_if(const auto& goes_on, const auto& is_dropped) {
    for (std::size_t start = head_; start < log_.size() && goes_on();) {
      const Entry entry = entry_at(start);
      start = entry.end;
      if (entry.parcel.is_sent() && is_dropped(entry.parcel)) remove(entry);
    }
  }

  /// A record's place goes with it.
  void remove(const Entry& entry) {
    drop(entry);
    if (!entry.parcel.has_key()) return;
    Parcel::mark_dropped(log_[by_key_.find(*entry.parcel.number)->place]);
    by_key_.erase(*entry.parcel.number);
  }

  void drop(const Entry& entry) {
    totals_.count(entry.parcel, false);
    Parcel::mark_dropped(log_[entry.start]);
  }

  Array<std::byte> log_;
  std::size_t head_ = 0;
  FlatMap<std::uint64_t, Keyed> by_key_;
  Totals totals_;
  std::size_t limit_;
};

}  // namespace lodkit::detail
