#pragma once

#include "../../scene/scene_options.hpp"
#include "model_table.hpp"
#include "spatial_order.hpp"

namespace lodkit::detail {

/// What few objects have, so it is kept apart.
struct ObjectSettings {
  PassMask passes = all_passes;
  PassMask occluded = 0;
  float importance = 1;
  float opacity = 1;  ///< Below 1 while a world hands over to it or from it.
  Level forced = no_level;
  bool is_leaving = false;

  bool operator==(const ObjectSettings&) const = default;
};

/// A scene's objects in spatial order, with a box round each chunk and each group.
///
///     | still objects, sorted | movers and newcomers, sorted | not sorted yet |
///     0                   still_end_                     sorted_end_        end_
///
/// A new object goes to the end, and so does a still one that moves. So movers lie together, and spoil no other's box.
/// Each of the later parts is sorted into the one before when it has grown by a share of that.
template <class S, class Entity>
class ChunkStore {
 public:
  using Object = SceneObject<S, Entity>;
  using OneChunk = Chunk<S, Entity>;

  struct Place {
    Slot chunk;
    unsigned lane;
  };

  explicit ChunkStore(Allocator allocator)
      : handles(allocator),
        chunks(allocator),
        chunk_boxes(allocator),
        group_boxes(allocator),
        dirty(allocator),
        places_(allocator),
        settings_(allocator) {}

  HandlePool<SceneHandle> handles;
  PagedArray<OneChunk, 6> chunks;
  PagedArray<BoxBlock, 4> chunk_boxes;  ///< By group.
  Array<BoxBlock> group_boxes;
  DirtyList<> dirty;     ///< Chunks that have been edited or moved in.
  Point<double> origin;  ///< Of the boxes. For floats it is 0.

  [[nodiscard]] Slot group_count() const { return static_cast<Slot>(chunk_boxes.capacity()); }
  [[nodiscard]] LODKIT_INLINE Place place_of(Slot slot) const {
    return {places_[slot] / chunk_size, places_[slot] % chunk_size};
  }

  [[nodiscard]] LODKIT_INLINE ObjectSettings settings_of(const OneChunk& chunk, unsigned lane) const {
    return has_bit(chunk.has_settings, lane) ? settings_[chunk.slot[lane]] : ObjectSettings();
  }

  LODKIT_INLINE SceneHandle add(const Entity& entity, Slot model, const Instance<Point<S>>& instance) {
    places_.make_room_for(handles.next());
    const SceneHandle handle = handles.acquire();
    append({instance, model, handle.index, entity});
    ++newcomers_;
    return handle;
  }

  void remove(Slot slot) {
    if (places_[slot] >= still_end_ && newcomers_ > 0) --newcomers_;
    vacate(place_of(slot));
    handles.release(slot);
  }

  LODKIT_INLINE void move(Slot slot, const Point<S>& center) {
    const Place place = place_of(slot);
    OneChunk& chunk = chunks[place.chunk];
    if (places_[slot] < still_end_) [[unlikely]] {
      if (chunk.instance(place.lane).center != center) start_moving(place, center);
      return;
    }
    const bool was_placed = has_bit(chunk.placed, place.lane);
    chunk.place(place.lane, center);
    chunk.has_moved |= lane_bit(place.lane);
    if (was_placed != has_bit(chunk.placed, place.lane)) chunk.edited |= lane_bit(place.lane);
    dirty.mark(chunk, place.chunk);
  }

  /// For a change to anything but an object's centre.
  OneChunk& edit(Place place) {
    OneChunk& chunk = chunks[place.chunk];
    chunk.edited |= lane_bit(place.lane);
    dirty.mark(chunk, place.chunk);
    return chunk;
  }

  /// Calls `change(ObjectSettings&)`.
  void edit_settings(Slot slot, const auto& change) {
    const Place place = place_of(slot);
    const ObjectSettings before = settings_of(chunks[place.chunk], place.lane);
    ObjectSettings after = before;
    change(after);
    if (after == before) return;
    settings_.grow(places_.capacity());
    settings_[slot] = after;
    set_bit(edit(place).has_settings, place.lane, after != ObjectSettings());
  }

  /// Calls `visit(Place)` for each object.
  void for_each(const auto& visit) {
    for (Slot chunk = 0; chunk * chunk_size < end_; ++chunk) {
      for (const unsigned lane : SetBits{chunks[chunk].used}) visit(Place{chunk, lane});
    }
  }

  void shift_origin(const Point<S>& offset) {
    for_each(
        [&](Place place) { edit(place).place(place.lane, chunks[place.chunk].instance(place.lane).center - offset); });
    if (std::is_same_v<S, double>) origin = origin - Point<double>(offset);
  }

  /// Sorts what is due. Returns the first chunk whose objects are now others, or `none`.
  Slot sort_if_due() {
    const std::size_t later_count = handles.size() - still_count_;
    const bool is_gappy = 2 * still_count_ + least_unsorted < still_end_;
    const bool is_outgrown = newcomers_ > least_unsorted + still_count_ / still_share;
    if (is_gappy || is_outgrown) return sort(/*sorts_still=*/true);
    const bool has_long_tail = end_ - sorted_end_ > least_unsorted + (sorted_end_ - still_end_) / sorted_share;
    const bool is_later_gappy = 2 * later_count + least_unsorted < end_ - still_end_;
    const bool has_spread = later_count > least_unsorted && later_girth_ > 2 * sorted_girth_;
    return has_long_tail || is_later_gappy || has_spread ? sort(/*sorts_still=*/false) : none;
  }

  /// Fits the boxes of the dirty chunks, and of their groups.
  void fit_boxes(const ModelTable& models) {
    dirty.sort();
    Slot group = none;
    dirty.for_each([&](Slot index) {
      if (index / group_size != group && group != none) fit_group(group);
      group = index / group_size;
      fit_chunk(index, models);
    });
    if (group != none) fit_group(group);
    if (!is_just_sorted_) return;
    is_just_sorted_ = false;
    later_girth_ = 0;
    for (Slot index = still_end_ / chunk_size; index * chunk_size < end_; ++index)
      later_girth_ += chunk_boxes[index / group_size][index % group_size].girth();
    sorted_girth_ = later_girth_;
  }

  void end_frame() {
    dirty.drain([&](Slot index) -> OneChunk& { return chunks[index]; }, [&](Slot index) { chunks[index].edited = 0; });
  }

  /// After mass removal, and between frames.
  void trim() {
    const std::size_t groups = in_whole_words((end_ + chunk_size - 1) / chunk_size) / group_size;
    if (2 * groups + spare_groups >= group_count()) return;
    chunks.shrink(groups * group_size);
    chunk_boxes.shrink(groups);
  }

  /// The chunks need no call, since `trim` looks after them.
  void shrink_to_fit() {
    handles.shrink_to_fit();
    places_.shrink(handles.end());
    settings_.shrink(handles.end());
    dirty.shrink_to_fit();
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(handles, chunks, chunk_boxes, group_boxes, dirty, places_, settings_);
  }

 private:
  static constexpr std::size_t least_unsorted = 256;
  static constexpr std::size_t still_share = 4;
  static constexpr std::size_t sorted_share = 8;
  static constexpr std::size_t spare_groups = 2;

  LODKIT_INLINE void append(const Object& object) {
    const Slot index = end_ / chunk_size;
    if (index == chunks.capacity()) [[unlikely]] {
      chunks.grow(chunks.capacity() + group_size);
      chunk_boxes.grow(chunks.capacity() / group_size);
      group_boxes.resize((group_count() + group_size - 1) / group_size);
    }
    chunks[index].put(end_ % chunk_size, object);
    dirty.mark(chunks[index], index);
    places_[object.slot] = end_;
    ++end_;
  }

  void vacate(Place place) {
    if (place.chunk * chunk_size < still_end_) --still_count_;
    edit(place).empty_lanes(lane_bit(place.lane));
  }

  LODKIT_OUTLINE void start_moving(Place place, const Point<S>& center) {
    Object object = chunks[place.chunk].get(place.lane);
    object.instance.center = center;
    object.has_moved = true;
    vacate(place);
    append(object);
  }

  LODKIT_OUTLINE Slot sort(bool sorts_still) {
    const Slot first = sorts_still ? 0 : still_end_;
    const Allocator allocator = group_boxes.allocator();
    Array<Object> objects(allocator);
    objects.reserve(handles.size() - (sorts_still ? 0 : still_count_));
    for (Slot index = first / chunk_size; index * chunk_size < end_; ++index) {
      for (const unsigned lane : SetBits{chunks[index].used}) objects.push_back(chunks[index].get(lane));
      chunks[index].empty_lanes(~LaneMask{0});
      dirty.mark(chunks[index], index);
    }
    Array<SpatialOrder::Entry> order(allocator);
    order.resize(objects.size());
    std::size_t still = 0;
    std::size_t later = order.size();
    for (std::uint32_t index = 0; index < objects.size(); ++index) {
      const bool is_still = sorts_still && !objects[index].has_moved;
      if (!is_still) --later;
      order[is_still ? still : later].index = index;
      if (is_still) ++still;
    }

    SpatialOrder sorter(allocator);
    const auto append_in_order = [&](std::span<SpatialOrder::Entry> part) {
      sorter.sort(part, [&](std::uint32_t index) { return Point<double>(objects[index].instance.center); });
      constexpr std::size_t look_ahead = 16;
      for (std::size_t at = 0; at < part.size(); ++at) {
        if (at + look_ahead < part.size()) isa::prefetch(&objects[part[at + look_ahead].index]);
        append(objects[part[at].index]);
      }
    };
    end_ = first;
    append_in_order(std::span(order).first(still));
    if (sorts_still) {
      still_count_ = still;
      still_end_ = static_cast<Slot>(in_whole_words(end_));
      end_ = still_end_;
      newcomers_ = 0;
    }
    append_in_order(std::span(order).subspan(still));
    if (sorts_still && std::is_same_v<S, double> && !order.empty()) move_origin(objects[order[order.size() / 2].index]);
    sorted_end_ = end_;
    is_just_sorted_ = true;
    return first / chunk_size;
  }

  void move_origin(const Object& typical) {
    if (is_finite(typical.instance.center)) origin = typical.instance.center;
  }

  void fit_chunk(Slot index, const ModelTable& models) {
    OneChunk& chunk = chunks[index];
    BoxBlock& block = chunk_boxes[index / group_size];
    const Box& before = block[index % group_size];
    Box box{.radius = before.radius, .reach = before.reach};
    if (chunk.edited != 0) summarise(chunk, models, box);
    const Point<S> from = origin;
    for (const unsigned lane : SetBits{chunk.placed}) {
      const auto offset = [](S at, S zero) { return static_cast<float>(clamped<S>(at - zero, -boundless, boundless)); };
      const Point<float> at{offset(chunk.x[lane], from.x), offset(chunk.y[lane], from.y),
                            offset(chunk.z[lane], from.z)};
      box.include({at, at, 0, {}});
    }
    if (index * chunk_size >= still_end_) later_girth_ += double{box.girth()} - before.girth();
    block.set(index % group_size, box, LaneFrustum::rounding_at(origin));
  }

  /// What does not change with a move.
  void summarise(OneChunk& chunk, const ModelTable& models, Box& box) const {
    box = {};
    chunk.has_one_policy = true;
    chunk.has_one_metric = true;
    chunk.has_one_detail =
        std::all_of(chunk.detail, chunk.detail + chunk_size, [&](float each) { return each == chunk.detail[0]; });
    if (chunk.placed == 0) return;
    chunk.first_model = chunk.model[std::countr_zero(chunk.placed)];
    const ModelTable::Brief& first = models.briefs[chunk.first_model];
    for (const unsigned lane : SetBits{chunk.placed}) {
      const ModelTable::Brief& brief = models.briefs[chunk.model[lane]];
      chunk.has_one_policy &= brief.policy_class == first.policy_class;
      chunk.has_one_metric &= brief.metric == first.metric;
      const auto radius = static_cast<float>(lesser<S>(magnitude(chunk.radius[lane]), boundless));
      const DrawReach reach = models.reach_of(chunk.model[lane], radius, chunk.detail[lane]);
      box.radius = greater(box.radius, radius);
      box.reach = {greater(box.reach.plain, reach.plain), greater(box.reach.by_lens, reach.by_lens)};
    }
    for (const unsigned lane : SetBits{chunk.placed & chunk.has_settings}) {
      if (is_drawn(settings_of(chunk, lane).forced)) box.reach.plain = boundless;
    }
  }

  void fit_group(Slot group) {
    Box box;
    for (const unsigned lane : SetBits{chunk_boxes[group].filled}) box.include(chunk_boxes[group][lane]);
    group_boxes[group / group_size].set(group % group_size, box, LaneFrustum::rounding_at(origin));
  }

  PagedArray<Slot> places_;  ///< By slot: the chunk times 64, plus the lane.
  PagedArray<ObjectSettings> settings_;
  Slot still_end_ = 0;
  Slot sorted_end_ = 0;
  Slot end_ = 0;
  std::size_t still_count_ = 0;
  std::size_t newcomers_ = 0;  ///< Added since all were sorted, less those removed.
  double later_girth_ = 0;     ///< Summed over the boxes past the still objects. It grows as movers drift apart.
  double sorted_girth_ = 0;    ///< That, when they were last sorted.
  bool is_just_sorted_ = false;
};

}  // namespace lodkit::detail
