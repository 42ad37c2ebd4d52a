#pragma once

#include <algorithm>

#include "../detail/checks.hpp"
#include "../detail/flat_map.hpp"
#include "../detail/watch.hpp"
#include "cycles.hpp"
#include "placement.hpp"

namespace lodkit {

/// A map and its streaming extents. A box that is inside out or not finite holds no eye.
template <class V>
struct StreamedMap {
  MapHeader header{};
  V low{}, high{};
};

struct StreamOptions {
  float margin = 0;  ///< A map stays until every eye is this far outside its box, on some axis.
};

/// Says which maps to load: those whose box holds an eye, and their ancestors. An update costs in proportion to the
/// boxes whose sides are near.
template <class V>
class MapStreamer {
  using Scalar = detail::Scalar<V>;
  using P = Point<Scalar>;

 public:
  /// Map ids. Apply `unload`, in which children come before their parents, and then `load`, in which they come after.
  struct Delta {
    std::span<const std::uint64_t> unload, load;
  };

  /// Copies the list of every map that there is, in any order; a parent that is not in it is passed over. A duplicate
  /// id, or a map that is its own ancestor, is refused.
  static Result<MapStreamer> make(std::span<const StreamedMap<V>> maps, const StreamOptions& options = {},
                                  Allocator allocator = {}) {
    if (const auto valid = detail::check_not_negative(options.margin, "margin"); !valid) return valid.error();
    if (maps.size() > INT32_MAX) return Error{ErrorCode::too_many_entries, "maps"};
    MapStreamer streamer(options.margin, allocator);
    if (const auto linked = streamer.link(maps); !linked) return linked.error();
    streamer.watch_.grow((maps.size() + 63) / 64 * 64);
    for (detail::Slot slot = 0; slot < maps.size(); ++slot) streamer.watch_.disturb(slot);
    return streamer;
  }

  /// Only the eyes of the views count. The lists last until the next update. An invalid view trips the assert hook and
  /// changes nothing.
  template <Views T>
  Delta update(const T& views, const RunOptions& options = {}) {
    const auto list = detail::span_for<Scalar>(views);
    if (!detail::expect_valid(list)) return {};
    if (list.size() != eyes_.size()) disturb_all();
    eyes_.resize(list.size());
    for (std::size_t i = 0; i < list.size(); ++i) eyes_[i] = {detail::point_of(list[i].eye), {1, 0}};

    watch_.find(eyes_, detail::plain_bands, options);
    for (std::size_t chunk = 0; chunk < watch_.chunk_count(); ++chunk) {
      for (const detail::Slot slot : watch_.woken(chunk))
        decide(static_cast<detail::Slot>(chunk * detail::page_size + slot));
    }
    watch_.settle(options);
    return commit();
  }

  /// Subtracts `origin` from every box. Do the same to the views.
  template <Vector Origin = V>
  void shift_origin(const Origin& origin) {
    const P offset = origin;
    if (!LODKIT_EXPECT(detail::is_finite(offset), "the new origin is not finite")) return;
    for (Entry& map : maps_) {
      map.low = map.low - offset;
      map.high = map.high - offset;
    }
    disturb_all();
  }

 private:
  struct Entry {
    std::uint64_t id;
    P low, high;
    std::uint32_t parent = detail::none;
    std::uint32_t depth = detail::none;
    std::uint32_t reasons = 0;  ///< Children that are needed, plus one if it holds an eye.
    bool holds_eye = false, loaded = false;
  };

  MapStreamer(float margin, Allocator allocator)
      : margin_(margin),
        maps_(allocator),
        watch_(allocator),
        eyes_(allocator),
        touched_(allocator),
        load_(allocator),
        unload_(allocator) {}

  Result<> link(std::span<const StreamedMap<V>> maps) {
    const Allocator allocator = maps_.get_allocator().source;
    detail::FlatMap<std::uint64_t, std::uint32_t> by_id(allocator);
    maps_.reserve(maps.size());
    for (const auto& [header, low, high] : maps) {
      if (by_id.find(header.id) != nullptr) return Error{ErrorCode::duplicate, "id"}.in_map(header.id);
      by_id[header.id] = static_cast<std::uint32_t>(maps_.size());
      maps_.push_back({header.id, detail::point_of(low), detail::point_of(high)});
    }
    for (std::size_t i = 0; i < maps.size(); ++i) {
      const std::uint32_t* const parent = maps[i].header.parent ? by_id.find(*maps[i].header.parent) : nullptr;
      if (parent != nullptr) maps_[i].parent = *parent;
    }
    Result<> result;
    detail::for_each_cycle(
        maps.size(), allocator, [&](std::uint32_t i) { return maps_[i].parent; },
        [&](std::uint32_t i) {
          result = Error{ErrorCode::leads_back, "parent"}.in_map(maps_[i].id);
        });
    for (std::uint32_t i = 0; result && i < maps.size(); ++i) find_depth(i);
    touched_.reserve(2 * maps.size());
    load_.reserve(maps.size());
    unload_.reserve(maps.size());
    return result;
  }

  void find_depth(std::uint32_t start) {
    std::uint32_t depth = 0, known = start;
    for (; known != detail::none && maps_[known].depth == detail::none; known = maps_[known].parent) ++depth;
    if (known != detail::none) depth += maps_[known].depth;
    for (std::uint32_t at = start; at != known; at = maps_[at].parent) maps_[at].depth = depth--;
  }

  void disturb_all() {
    for (detail::Slot slot = 0; slot < maps_.size(); ++slot) watch_.disturb(slot);
  }

  /// How far outside the box the eye is on its worst axis; not above 0 inside.
  static double outside_by(const Entry& map, Point<double> eye) {
    using detail::greater;
    const Point<double> under = Point<double>(map.low) - eye, over = eye - map.high;
    return greater(greater(greater(under.x, under.y), greater(under.z, over.x)), greater(over.y, over.z));
  }

  void decide(detail::Slot slot) {
    using detail::Band;
    Entry& map = maps_[slot];
    const bool is_box = detail::is_finite(map.low) && detail::is_finite(map.high) && map.low.x <= map.high.x &&
                        map.low.y <= map.high.y && map.low.z <= map.high.z;
    double nearest = detail::largest_float;
    P witness;
    for (const detail::Eye<Scalar>& eye : eyes_) {
      if (is_box && outside_by(map, eye.at) < nearest) nearest = outside_by(map, witness = eye.at);
    }
    const bool holds = is_box && !eyes_.empty() && nearest <= (map.holds_eye ? margin_ : 0);
    if (holds != std::exchange(map.holds_eye, holds)) carry(slot, holds);

    // The answer stands while some eye stays near the witness, or while the only one does.
    const float room = detail::narrowed(holds ? margin_ - nearest : nearest) * 0.999f;
    if (!is_box) return watch_.set_woken(slot, {}, Band::always());
    if (holds || eyes_.size() == 1) return watch_.set_woken(slot, witness, Band::between(0, room));
    // Several eyes outside: the answer stands while all of them are outside the sphere round the box.
    watch_.set_woken(slot, map.low,
                     Band::between(detail::length(Point<float>(map.high - map.low)) * 1.001f, detail::largest_float));
  }

  /// Adds or drops a reason, and does the same for each ancestor that this makes needed or needless.
  void carry(std::uint32_t slot, bool adding) {
    for (; slot != detail::none; slot = maps_[slot].parent) {
      if ((adding ? maps_[slot].reasons++ : --maps_[slot].reasons) != 0) return;
      touched_.push_back(std::uint64_t{maps_[slot].depth} << 32 | slot);
    }
  }

  Delta commit() {
    load_.clear();
    unload_.clear();
    std::sort(touched_.begin(), touched_.end());
    for (const std::uint64_t key : touched_) {
      Entry& map = maps_[static_cast<std::uint32_t>(key)];
      if (std::exchange(map.loaded, map.reasons > 0) != (map.reasons > 0))
        (map.loaded ? load_ : unload_).push_back(map.id);
    }
    touched_.clear();
    std::reverse(unload_.begin(), unload_.end());
    return {unload_, load_};
  }

  double margin_;
  detail::Array<Entry> maps_;
  detail::Watch<Scalar> watch_;
  detail::Array<detail::Eye<Scalar>> eyes_;
  detail::Array<std::uint64_t> touched_;  ///< Depth, then slot.
  detail::Array<std::uint64_t> load_, unload_;
};

}  // namespace lodkit
