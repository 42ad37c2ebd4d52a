#pragma once

#include <algorithm>

#include "../core/counters.hpp"
#include "../detail/checks.hpp"
#include "../detail/containers/dirty_list.hpp"
#include "../detail/views.hpp"
#include "../detail/watch/band.hpp"
#include "../detail/watch/watch.hpp"
#include "../detail/world/map_tree.hpp"
#include "placement.hpp"

namespace lodkit {

struct StreamOptions {
  float margin = 0;  ///< A map stays until every eye is this far outside its box, on some axis.
};

/// Says which maps to load: those whose box holds an eye, and their ancestors. A detail above 1 multiplies the size of
/// each box, about its centre. An update costs in proportion to the boxes whose sides are near, and to all of them each
/// time that such a detail has changed by 3 %.
template <class V>
class MapStreamer {
  using Scalar = real_of<V>;
  using P = Point<Scalar>;

 public:
  /// Map ids. Apply `unload`, in which children come before their parents, and then `load`, in which they come after.
  struct Delta {
    std::span<const std::uint64_t> unload;
    std::span<const std::uint64_t> load;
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

  /// Only the eyes and details of the views count. The lists last until the next update. An invalid view trips the
  /// assert hook and changes nothing.
  template <Views T>
  Delta update(const T& views, const RunOptions& options = {}) & {
    const auto list = detail::span_for<Scalar>(views);
    if (!detail::expect_valid(list)) return {};
    counters_ = {};
    const detail::ViewChanges changes = views_.assign(list);
    if (changes.count) restart_watches();
    for (std::size_t i = 0; i < list.size(); ++i) follow_view(views_.all()[i], watches_[i], options);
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
    for (ViewWatch& each : watches_) each.disturb_all();
  }

  [[nodiscard]] Counters counters() const {
    return counters_.with_bytes(detail::bytes_of(maps_, watches_, views_, dirty_, load_, unload_));
  }

  /// Checks the streamer's own records, over every map. It is for tests.
  [[nodiscard]] Result<> validate() const {
    std::size_t counted = 0;
    std::size_t found = 0;
    for (const Entry& map : maps_) {
      const bool needs_parent = map.loaded && map.parent != detail::none;
      if (map.loaded != (map.reasons > 0) || (needs_parent && !maps_[map.parent].loaded))
        return Error{ErrorCode::broken_invariant, "what is loaded"}.in_map(map.id);
      counted += map.reasons;
      found += std::size_t{map.holds_eye} + std::size_t{needs_parent};
    }
    if (counted != found) return Error{ErrorCode::broken_invariant, "the count of reasons to load"};
    Result<> valid;
    for (const ViewWatch& each : watches_) valid = detail::first_error({valid, each.watch.validate()});
    return valid;
  }

 private:
  /// Its bands are centred on where the eye was.
  struct ViewWatch {
    detail::Watch<Scalar> watch;
    detail::WeightEnvelope growth = detail::WeightEnvelope::for_detail();

    void disturb_all() {
      watch.disturb_if([](detail::Slot /*slot*/) { return true; });
    }
    [[nodiscard]] std::size_t bytes() const { return watch.bytes(); }
  };

  struct Entry {
    std::uint64_t id;
    P low;
    P high;
    std::uint32_t parent = detail::none;
    std::uint32_t depth = detail::none;  ///< 1 for a map with no parent.
    std::uint32_t reasons = 0;           ///< Children that are needed, plus one if it holds an eye.
    bool holds_eye = false;
    bool loaded = false;
    bool dirty = false;
  };

  MapStreamer(float margin, Allocator allocator)
      : margin_(margin),
        maps_(allocator),
        watches_(allocator),
        views_(allocator),
        dirty_(allocator),
        load_(allocator),
        unload_(allocator) {}

  Result<> link(std::span<const StreamedMap<V>> maps) {
    detail::MapTree tree(maps_.allocator());
    maps_.reserve(maps.size());
    for (const auto& [header, low, high] : maps) {
      if (tree.find(header.id) != detail::none) return Error{ErrorCode::duplicate, "id"}.in_map(header.id);
      tree.insert(static_cast<detail::Slot>(maps_.size()), header);
      maps_.push_back({header.id, corner_of(low), corner_of(high)});
    }
    detail::Slot on_cycle = detail::none;
    const auto parent_of = [&](detail::Slot slot) { return tree.parent_of(slot); };
    detail::for_each_cycle(maps.size(), maps_.allocator(), parent_of, [&](detail::Slot slot) { on_cycle = slot; });
    if (on_cycle != detail::none) return Error{ErrorCode::leads_back, "parent"}.in_map(maps_[on_cycle].id);

    for (detail::Slot slot = 0; slot < maps.size(); ++slot) maps_[slot].parent = tree.parent_of(slot);
    for (detail::Slot slot = 0; slot < maps.size(); ++slot) set_depths_from(slot);
    dirty_.reserve(maps.size(), maps.size());
    load_.reserve(maps.size());
    unload_.reserve(maps.size());
    return {};
  }

  /// An infinite side becomes the farthest finite one, so that the box still has a centre and a size.
  static P corner_of(const P& corner) {
    const auto side = [](Scalar x) {
      const bool is_infinite = !detail::is_finite(x) && !detail::is_nan(x);
      const Scalar farthest = detail::bits(x) < 0 ? -detail::largest_float : detail::largest_float;
      return is_infinite ? farthest : x;
    };
    return {side(corner.x), side(corner.y), side(corner.z)};
  }

  /// Climbs to the first ancestor whose depth is known, and then numbers the maps on the way.
  void set_depths_from(detail::Slot start) {
    std::uint32_t depth = 0;
    detail::Slot known = start;
    for (; known != detail::none && maps_[known].depth == detail::none; known = maps_[known].parent) ++depth;
    if (known != detail::none) depth += maps_[known].depth;
    for (detail::Slot at = start; at != known; at = maps_[at].parent) {
      maps_[at].depth = depth;
      --depth;
    }
  }

  /// For another number of views.
  void restart_watches() {
    while (watches_.size() < views_.all().size()) {
      watches_.push_back({detail::Watch<Scalar>(maps_.allocator())});
      watches_.back().watch.grow(detail::in_whole_words(maps_.size()));
    }
    for (detail::Slot slot = 0; slot < maps_.size(); ++slot) {
      test_box(slot);
      for (ViewWatch& each : watches_) each.watch.disturb(slot);
    }
  }

  static float growth_for(const View<P>& view) { return detail::greater(view.detail, 1.0f); }

  void follow_view(const View<P>& view, ViewWatch& own, const RunOptions& options) {
    if (own.growth.follow({growth_for(view), growth_for(view)})) own.disturb_all();
    detail::Watch<Scalar>& watch = own.watch;
    const detail::Eye<Scalar> eye{view.eye, {1}};
    counters_.decided += watch.find({&eye, 1}, detail::only(detail::plain_scale), options);
    watch.for_each_woken([&](detail::Slot slot) {
      test_box(slot);
      watch.set_woken(slot, eye.at, band_for(maps_[slot], eye.at, own.growth.range()));
    });
    counters_.examined += watch.end_frame(options);
  }

  /// No answer changes while each eye stays on its side of each box and of each margin. So a box is tested again when
  /// the eye has travelled as far as the nearer of those two surfaces was, at any size that the box may take meanwhile.
  [[nodiscard]] detail::Band band_for(const Entry& map, const P& eye, const detail::WeightRange& growth) const {
    if (!is_box(map)) return detail::Band::always();
    const double least = outside_by(map, eye, growth.most);
    const double most = growth.least == growth.most ? least : outside_by(map, eye, growth.least);
    const auto gap_to = [&](double surface) { return detail::greater(least - surface, surface - most); };
    const double gap = detail::lesser(gap_to(0), gap_to(margin_));
    return gap > 0 ? detail::Band::between(0, detail::narrowed(gap) * detail::usable_share_of_gap)
                   : detail::Band::never();
  }

  static bool is_box(const Entry& map) {
    return detail::is_finite(map.low) && detail::is_finite(map.high) && map.low.x <= map.high.x &&
           map.low.y <= map.high.y && map.low.z <= map.high.z;
  }

  /// How far outside the box the eye is on its worst axis; not above 0 inside.
  static double outside_by(const Entry& map, Point<double> eye, double growth) {
    using detail::greater;
    const auto on_axis = [&](double low, double high, double at) {
      const double outside = greater(low - at, at - high);
      return growth > 1 ? outside - detail::pinned((high / 2 - low / 2) * (growth - 1)) : outside;
    };
    return greater(greater(on_axis(map.low.x, map.high.x, eye.x), on_axis(map.low.y, map.high.y, eye.y)),
                   on_axis(map.low.z, map.high.z, eye.z));
  }

  void test_box(detail::Slot slot) {
    Entry& map = maps_[slot];
    const double margin = map.holds_eye ? margin_ : 0;
    const auto is_held = [&](const View<P>& view) { return outside_by(map, view.eye, growth_for(view)) <= margin; };
    const bool holds = is_box(map) && std::any_of(views_.all().begin(), views_.all().end(), is_held);
    if (holds == map.holds_eye) return;
    map.holds_eye = holds;
    propagate_up(slot, holds);
  }

  /// Adds or drops a reason, and does the same for each ancestor that this makes needed or needless.
  void propagate_up(detail::Slot slot, bool adding) {
    for (; slot != detail::none; slot = maps_[slot].parent) {
      Entry& map = maps_[slot];
      const bool was_needed = map.reasons > 0;
      map.reasons = adding ? map.reasons + 1 : map.reasons - 1;
      if (was_needed == (map.reasons > 0)) return;
      dirty_.mark(map, std::uint64_t{map.depth} << 32 | slot);
    }
  }

  Delta commit() {
    load_.clear();
    unload_.clear();
    dirty_.sort();
    const auto map_of = [&](std::uint64_t key) -> Entry& { return maps_[static_cast<detail::Slot>(key)]; };
    dirty_.drain(map_of, [&](std::uint64_t key) {
      Entry& map = map_of(key);
      const bool needed = map.reasons > 0;
      if (needed && !map.loaded) load_.push_back(map.id);
      if (!needed && map.loaded) unload_.push_back(map.id);
      map.loaded = needed;
    });
    std::reverse(unload_.begin(), unload_.end());
    counters_.changes = unload_.size() + load_.size();
    return {unload_, load_};
  }

  double margin_;
  detail::Array<Entry> maps_;
  detail::Array<ViewWatch> watches_;  ///< One for each view.
  detail::StoredViews<Scalar> views_;
  detail::DirtyList<std::uint64_t> dirty_;  ///< Depth in the high half and slot in the low, so that parents sort first.
  detail::Array<std::uint64_t> load_;
  detail::Array<std::uint64_t> unload_;
  Counters counters_;
};

}  // namespace lodkit
