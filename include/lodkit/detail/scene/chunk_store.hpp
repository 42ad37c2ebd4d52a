#pragma once

#include "../containers/block_pool.hpp"
#include "../containers/fifo.hpp"
#include "../containers/flat_map.hpp"
#include "culling.hpp"
#include "model_table.hpp"

namespace lodkit::detail {

/// Where an object is.
struct Place {
  Slot chunk = 0;
  Slot lane = 0;
};

/// Objects that are drawn about equally far, and are measured in the same way, share a tree. So a few that are seen
/// from afar do not keep many others in range.
struct ReachClass {
  Slot root = none;
  bool is_by_lens = false;
};

template <class S, class Entity>
struct EntityObject : SceneObject<S> {
  Entity entity{};
};

/// Keeps neighbours together in chunks, which are the leaves of R-trees. An object joins the nearest chunk of its
/// class, and a full chunk is cut in two. One that is nearly empty is broken up. Boxes grow at once, and shrink in
/// `tidy`.
template <class S, class Entity>
class ChunkStore {
 public:
  using Object = EntityObject<S, Entity>;
  using Stored = EntityChunk<S, Entity>;

  ChunkStore(const ModelTable& models, const LastUpdate<S>& last, Allocator allocator)
      : chunks(allocator),
        trees(allocator),
        classes(allocator),
        places(allocator),
        entered(allocator),
        models_(models),
        last_(last),
        class_by_key_(allocator),
        dirty_(allocator),
        loose_(allocator) {}

  BlockPool<Stored> chunks;
  BoxTrees<S> trees;
  Array<ReachClass> classes;
  PagedArray<Place> places;  ///< By the handle's slot. It is set for each object that is put in a chunk.
  Array<Slot> entered;       ///< The chunks that were given an object which is on show. The engine empties it.

  void reserve(std::size_t objects) {
    const std::size_t chunk_count = objects / (chunk_size / 2);
    chunks.reserve(chunk_count);
    trees.reserve(chunk_count);
    places.grow(objects);
  }

  /// A chunk that is about to be read or edited.
  LODKIT_INLINE Stored& open(Slot index) {
    Stored& chunk = chunks[index];
    last_.catch_up(chunk);
    return chunk;
  }

  /// The object has a finite centre, and a radius that is a number.
  [[nodiscard]] LODKIT_INLINE Box<S> box_of(const SceneObject<S>& object) const {
    const float radius = as_float(magnitude(object.instance.radius));
    return {object.instance.center, object.instance.center, radius, reach_of(object, radius)};
  }

  /// Its index in `classes`. A class spans half a doubling of reach. Where that has no end, it spans four of radius.
  [[nodiscard]] Slot class_of(const SceneObject<S>& object) {
    constexpr int half_doubling_bits = 22;
    constexpr int four_doublings_bits = 25;
    constexpr std::int32_t first_endless = infinity_bits >> half_doubling_bits;
    const Box<S> box = box_of(object);
    const Metric& metric = models_[object.model].metric;
    const std::int32_t size = is_finite(box.reach) ? bits(greater(box.reach, box.radius)) >> half_doubling_bits
                                                   : first_endless + 1 + (bits(box.radius) >> four_doublings_bits);
    const auto kind = 2 * static_cast<std::uint64_t>(metric.measure) + (follows_lens(metric) ? 1 : 0);
    const std::uint64_t key = kind << 32 | static_cast<std::uint64_t>(size);
    if (const Slot* const known = class_by_key_.find(key)) return *known;
    classes.push_back({.is_by_lens = follows_lens(metric)});
    class_by_key_[key] = static_cast<Slot>(classes.size() - 1);
    return static_cast<Slot>(classes.size() - 1);
  }

  /// Adds `objects[item.index]` for each item. They are of one class, and close enough to share a chunk if they are to.
  void add_group(Slot reach_class, std::span<Located<S>> items, PagedList<Object>& objects) {
    const Box<S> bounds = bounds_of(items);
    const Slot root = classes[reach_class].root;
    Slot neighbour = none;
    if (root != none && items.size() >= chunk_size / 2) neighbour = trees.nearest_leaf(root, bounds.middle());
    if (root == none || (neighbour != none && deserves_chunk(bounds, chunks[neighbour].box))) {
      const Slot index = new_chunk(reach_class);
      for (const Located<S>& item : items) put(index, std::move(objects[item.index]));
      if (root == none) return trees.add_first(classes[reach_class].root, index, chunks[index].box);
      return trees.add_beside(classes[reach_class].root, neighbour, index, chunks[index].box);
    }

    // All their chunks are found before any is written to, so that they come from memory together.
    Slot nearest[chunk_size];
    for (std::size_t at = 0; at < items.size(); ++at) {
      nearest[at] = trees.nearest_leaf(root, items[at].at);
      chunks[nearest[at]].prefetch_header();
    }
    const std::size_t chunk_count = chunks.size();
    for (std::size_t at = 0; at < items.size(); ++at) {
      const bool may_be_stale = chunks.size() != chunk_count && !chunks[nearest[at]].box.contains(items[at].at);
      add_to(may_be_stale ? trees.nearest_leaf(classes[reach_class].root, items[at].at) : nearest[at],
             std::move(objects[items[at].index]));
    }
  }

  /// Puts an edited object back in its lane. Returns false if it no longer belongs in that chunk, which is open.
  bool replace(Place place, const SceneObject<S>& object) {
    Stored& chunk = chunks[place.chunk];
    if (!chunk.box.contains(object.instance.center) || class_of(object) != chunk.tree) return false;
    const Box<S> before = chunk.box;
    write(chunk, place.lane, object);
    if (chunk.box != before) trees.grow_box(place.chunk, chunk.box);
    return true;
  }

  /// The chunk is open.
  Object take(Place place) {
    Stored& chunk = chunks[place.chunk];
    Object object{chunk.object(place.lane), std::move(chunk.entity[place.lane])};
    remove(place);
    return object;
  }

  LODKIT_INLINE void remove(Place place) {
    Stored& chunk = chunks[place.chunk];
    if constexpr (!std::is_trivially_destructible_v<Entity>) chunk.entity[place.lane] = {};
    chunk.empty(place.lane);
    dirty_.mark(chunk, place.chunk);
  }

  /// Looks at the chunks that objects have left. Those with too few hand theirs to `evict(Object&&)`, and the others
  /// queue to have their boxes shrunk, since a box that is too large costs only a little time.
  void tidy(const auto& evict) {
    dirty_.for_each([&](Slot index) {
      Stored& chunk = chunks[index];
      if (count_bits(chunk.used) < fewest_objects) {
        for (const unsigned lane : SetBits{chunk.used}) evict(take_from(index, lane));
        chunk.is_loose = false;
        trees.remove(classes[chunk.tree].root, index);
      } else if (!std::exchange(chunk.is_loose, true)) {
        loose_.push(index);
      }
      chunk.dirty = false;
      if (chunk.used == 0) chunks.release(index);
    });
    dirty_.forget();

    const std::size_t count = lesser(loose_.size(), most_refits);
    for (const Slot index : loose_.items().first(count)) {
      if (!chunks.contains(index) || !std::exchange(chunks[index].is_loose, false)) continue;
      fit_box(open(index));
      trees.set_box(index, chunks[index].box);
    }
    loose_.pop(count);
  }

  /// Hands every object to `evict(Object&&)`, and gives back the memory of the chunks and trees.
  void dismantle(const auto& evict) {
    for_each_chunk([&](Slot index) {
      for (const unsigned lane : SetBits{chunks[index].used}) evict(take_from(index, lane));
    });
    const Allocator allocator = classes.allocator();
    chunks.clear();
    trees = BoxTrees<S>(allocator);
    class_by_key_ = FlatMap<std::uint64_t, Slot>(allocator);
    dirty_ = DirtyList<>(allocator);
    loose_ = Fifo<Slot>(allocator);
    classes.discard();
    entered.discard();
  }

  /// Returns false if that has made some centre infinite.
  bool shift_origin(const Point<S>& origin) {
    bool are_finite = true;
    for_each_chunk([&](Slot index) {
      Stored& chunk = open(index);
      for (unsigned lane = 0; lane < chunk_size; ++lane) chunk.set_center(lane, chunk.center(lane) - origin);
      chunk.box.low = chunk.box.low - origin;
      chunk.box.high = chunk.box.high - origin;
      are_finite = are_finite && is_finite(chunk.box.low) && is_finite(chunk.box.high);
    });
    trees.shift_origin(origin);
    return are_finite;
  }

  void for_each_chunk(const auto& visit) const {
    for (Slot index = 0; index < chunks.end(); ++index) {
      if (chunks.contains(index)) visit(index);
    }
  }

  /// Whether a chunk's boxes hold its objects, and its lanes agree with their models and their places.
  [[nodiscard]] bool is_sound(Slot index) const {
    const Stored& chunk = chunks[index];
    for (const unsigned lane : SetBits{chunk.used}) {
      const SceneModel& model = models_[chunk.model[lane]];
      const Place place = places[chunk.slot[lane]];
      if (place.chunk != index || place.lane != lane || !chunk.box.contains(box_of(chunk.object(lane)))) return false;
      if (chunk.last_band[lane] != model.last_band || chunk.last_level[lane] != model.last_level) return false;
    }
    return trees.holds(classes[chunk.tree].root, index, chunk.box);
  }

 private:
  /// In a chunk that objects have left. Each part of one that was cut in two has more.
  static constexpr std::size_t fewest_objects = 14;
  static constexpr std::size_t most_refits = 64;  ///< In one update.

  LODKIT_INLINE static float as_float(float radius) { return radius; }
  LODKIT_INLINE static float as_float(double radius) { return narrowed(radius); }

  /// It is at least `least_normal_float`, so that no product with it is NaN.
  [[nodiscard]] LODKIT_INLINE float reach_of(const SceneObject<S>& object, float radius) const {
    const SceneModel& model = models_[object.model];
    const float detail = object.instance.detail;
    const bool is_on_screen = model.metric.measure == Measure::on_screen;
    const bool is_forced = object.settings != none && is_drawn(last_.settings[object.settings].forced);
    if (is_forced || !is_finite(model.last_ratio)) return infinity;
    if (!is_positive(detail) || model.last_ratio == 0) return least_normal_float;
    if (is_on_screen && radius == 0) return infinity;
    const float size = is_on_screen ? radius : model.metric.reference;
    const double reach = double{model.last_ratio} * detail * (follows_lens(model.metric) ? size : 1);
    return reach < largest_float ? greater(static_cast<float>(reach), least_normal_float) : infinity;
  }

  /// A group gets a chunk of its own on fresh ground, or where it is far denser than what is there. Any other would
  /// make the chunks overlap more with each update.
  static bool deserves_chunk(const Box<S>& group, const Box<S>& nearest) {
    return !group.overlaps(nearest.low, nearest.high) || 2 * group.longest_half_side() <= nearest.longest_half_side();
  }

  Object take_from(Slot index, unsigned lane) {
    open(index);
    return take({index, lane});
  }

  Slot new_chunk(Slot reach_class) {
    const Slot index = chunks.acquire();
    prefetch_bytes(&chunks[index], sizeof(Stored));
    chunks[index].tree = reach_class;
    chunks[index].update = last_.cameras.update;
    return index;
  }

  void add_to(Slot index, Object&& object) {
    const Point<S> center = object.instance.center;
    const ReachClass& own = classes[chunks[index].tree];
    while (open(index).used == ~LaneMask{0}) {
      split(index);
      index = trees.nearest_leaf(own.root, center);
    }
    const Box<S> before = chunks[index].box;
    put(index, std::move(object));
    if (chunks[index].box != before) trees.grow_box(index, chunks[index].box);
  }

  /// The chunk is open, and has room. Its box grows, but its tree is not told.
  LODKIT_INLINE void put(Slot index, Object&& object) {
    Stored& chunk = chunks[index];
    const auto lane = static_cast<unsigned>(std::countr_one(chunk.used));
    if (chunk.used == 0) {
      chunk.metric = models_[object.model].metric;
      chunk.box = box_of(object);
    }
    write(chunk, lane, object);
    chunk.entity[lane] = std::move(object.entity);
    places[object.slot] = {index, lane};
    if (is_drawn(object.last.wanted) || object.last.fade != none) entered.push_back(index);
  }

  LODKIT_INLINE void write(Stored& chunk, unsigned lane, const SceneObject<S>& object) const {
    const SceneModel& model = models_[object.model];
    chunk.box.include(box_of(object));
    chunk.set_object(lane, object);
    chunk.last_band[lane] = model.last_band;
    chunk.last_level[lane] = model.last_level;
    set_bit(chunk.has_other_metric, lane, model.metric != chunk.metric);
  }

  /// It is a call of its own so that its array has left the stack before the tree splits too.
  LODKIT_OUTLINE static LaneMask upper_lanes(const Chunk<S>& full) {
    Located<S> items[chunk_size];
    for (unsigned lane = 0; lane < chunk_size; ++lane) items[lane] = {full.center(lane), lane};
    return upper_side<S>(items);
  }

  LODKIT_OUTLINE void split(Slot index) {
    Stored& full = chunks[index];
    const Slot sibling = new_chunk(full.tree);
    for (const unsigned lane : SetBits{upper_lanes(full)}) {
      put(sibling, {full.object(lane), std::move(full.entity[lane])});
      full.empty(lane);
    }
    fit_box(full);
    trees.set_box(index, full.box);
    trees.add_beside(classes[full.tree].root, index, sibling, chunks[sibling].box);
  }

  /// The reach stays, since those of a class differ little.
  static void fit_box(Chunk<S>& chunk) {
    const Point<S> any = chunk.center(*SetBits{chunk.used});
    Box<S> box{any, any, 0, chunk.box.reach};
    S radius = 0;
    for (const unsigned lane : SetBits{chunk.used}) {
      box.include(chunk.center(lane));
      radius = greater(radius, magnitude(chunk.radius[lane]));
    }
    box.radius = as_float(radius);
    chunk.box = box;
  }

  const ModelTable& models_;
  const LastUpdate<S>& last_;
  FlatMap<std::uint64_t, Slot> class_by_key_;
  DirtyList<> dirty_;
  Fifo<Slot> loose_;
};

}  // namespace lodkit::detail
