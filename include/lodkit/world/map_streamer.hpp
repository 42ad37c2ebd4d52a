#pragma once

#include <algorithm>

#include "../core/counters.hpp"
#include "../detail/checks.hpp"
#include "../detail/containers/flat_map.hpp"
#include "../detail/watch/watch.hpp"
#include "../detail/world/cycles.hpp"
#include "placement.hpp"

namespace lodkit {

/// A map and its streaming extents. A box that is inside out or not finite holds no eye.
template <class V>
struct StreamedMap {
  MapHeader header{};
  V low{detail::zero<V>()};
  V high{detail::zero<V>()};
};

struct StreamOptions {
  float margin = 0;  ///< A map stays until every eye is this far outside its box, on some axis.
};

/// Says which maps to load: those whose box holds an eye, and their ancestors. An update costs in proportion to the
/// boxes whose sides are near.
template <class V>
class MapStreamer {
  using Scalar = real_of<V>;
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
    return streamer;
  }

  /// Only the eyes of the views count. The lists last until the next update. An invalid view trips the assert hook and
  /// changes nothing.
  template <Views T>
  Delta update(const T& views, const RunOptions& options = {}) {
    const auto list = detail::span_for<Scalar>(views);
    if (!detail::expect_valid(list)) return {};
    counters_ = {};
    const bool other_count = list.size() != eyes_.size();
    eyes_.resize(list.size());
    for (std::size_t i = 0; i < list.size(); ++i) eyes_[i] = {detail::point_of(list[i].eye), {1}};
    if (other_count) start_over();
    for (std::size_t i = 0; i < list.size(); ++i) follow(eyes_[i], watches_[i], options);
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
    for (detail::Watch<Scalar>& watch : watches_) watch.disturb_if([](detail::Slot /*slot*/) { return true; });
  }

  [[nodiscard]] Counters counters() const {
    std::size_t bytes = bytes_of(maps_, watches_, eyes_, touched_, load_, unload_);
    for (const detail::Watch<Scalar>& watch : watches_) bytes += watch.bytes();
    return counters_.with_bytes(bytes);
  }

 private:
  struct Entry {
    std::uint64_t id;
    P low, high;
    std::uint32_t parent = detail::none;
    std::uint32_t depth = detail::none;
    std::uint32_t reasons = 0;  ///< Children that are needed, plus one if it holds an eye.
    bool holds_eye = false, loaded = false, touched = false;
  };

  MapStreamer(float margin, Allocator allocator)
      : margin_(margin),
        maps_(allocator),
        watches_(allocator),
        eyes_(allocator),
        touched_(allocator),
        load_(allocator),
        unload_(allocator) {}

  Result<> link(std::span<const StreamedMap<V>> maps) {
    const Allocator allocator = maps_.allocator();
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
    touched_.reserve(maps.size());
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

  /// For another number of views.
  void start_over() {
    while (watches_.size() < eyes_.size()) watches_.emplace_back(maps_.allocator()).grow((maps_.size() + 63) / 64 * 64);
    for (detail::Slot slot = 0; slot < maps_.size(); ++slot) {
      decide(slot);
      for (detail::Watch<Scalar>& watch : watches_) watch.disturb(slot);
    }
  }

  /// No answer changes while each eye stays on its side of each box and of each margin.
  void follow(const detail::Eye<Scalar>& eye, detail::Watch<Scalar>& watch, const RunOptions& options) {
    using detail::Band, detail::magnitude;
    counters_.decided += watch.find({&eye, 1}, detail::only(detail::plain_scale), options);
    watch.for_each_woken([&](detail::Slot slot) {
      decide(slot);
      const double outside = outside_by(maps_[slot], eye.at);
      const float room = detail::narrowed(detail::lesser(magnitude(outside), magnitude(outside - margin_))) * 0.999f;
      watch.set_woken(slot, eye.at, is_box(maps_[slot]) ? Band::between(0, room) : Band::always());
    });
    counters_.examined += watch.end_frame(options);
  }

  static bool is_box(const Entry& map) {
    return detail::is_finite(map.low) && detail::is_finite(map.high) && map.low.x <= map.high.x &&
           map.low.y <= map.high.y && map.low.z <= map.high.z;
  }

  /// How far outside the box the eye is on its worst axis; not above 0 inside.
  static double outside_by(const Entry& map, Point<double> eye) {
    using detail::greater;
    const Point<double> under = Point<double>(map.low) - eye, over = eye - map.high;
    return greater(greater(greater(under.x, under.y), greater(under.z, over.x)), greater(over.y, over.z));
  }

  void decide(detail::Slot slot) {
    Entry& map = maps_[slot];
    const auto is_held = [&](const auto& eye) { return outside_by(map, eye.at) <= (map.holds_eye ? margin_ : 0); };
    const bool holds = is_box(map) && std::any_of(eyes_.begin(), eyes_.end(), is_held);
    if (holds != std::exchange(map.holds_eye, holds)) carry(slot, holds);
  }

  /// Adds or drops a reason, and does the same for each ancestor that this makes needed or needless.
  void carry(std::uint32_t slot, bool adding) {
    for (; slot != detail::none; slot = maps_[slot].parent) {
      if ((adding ? maps_[slot].reasons++ : --maps_[slot].reasons) != 0) return;
      if (!std::exchange(maps_[slot].touched, true)) touched_.push_back(std::uint64_t{maps_[slot].depth} << 32 | slot);
    }
  }

  Delta commit() {
    load_.clear();
    unload_.clear();
    std::sort(touched_.begin(), touched_.end());
    for (const std::uint64_t key : touched_) {
      Entry& map = maps_[static_cast<std::uint32_t>(key)];
      map.touched = false;
      if (std::exchange(map.loaded, map.reasons > 0) != (map.reasons > 0))
        (map.loaded ? load_ : unload_).push_back(map.id);
    }
    touched_.clear();
    std::reverse(unload_.begin(), unload_.end());
    counters_.changes = unload_.size() + load_.size();
    return {unload_, load_};
  }

  double margin_;
  detail::Array<Entry> maps_;
  detail::Array<detail::Watch<Scalar>> watches_;  ///< One for each eye, centred on where that eye was.
  detail::Array<detail::Eye<Scalar>> eyes_;
  detail::Array<std::uint64_t> touched_;  ///< Depth, then slot.
  detail::Array<std::uint64_t> load_, unload_;
  Counters counters_;
};

}  // namespace lodkit
