#pragma once

#include <cmath>
#include <optional>

#include "../detail/checks.hpp"
#include "../detail/containers/array.hpp"
#include "../detail/containers/handle_pool.hpp"
#include "../detail/containers/linked_list.hpp"
#include "../detail/containers/sphere_grid.hpp"
#include "../detail/proximity/neighbour_list.hpp"
#include "../fwd.hpp"

namespace lodkit {

/// Some of a Catalogue's bodies. It owns its items, so later edits leave it alone.
template <class Entity>
class BodyList {
 public:
  using Item = typename Catalogue<Entity>::Item;

  [[nodiscard]] const Item* begin() const { return items_.data(); }
  [[nodiscard]] const Item* end() const { return items_.data() + items_.size(); }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }

  const Item& operator[](std::size_t index) const& { return items_[index]; }
  /// A copy, which outlives a temporary list.
  Item operator[](std::size_t index) const&& { return items_[index]; }

 private:
  friend Catalogue<Entity>;

  explicit BodyList(Allocator allocator) : items_(allocator) {}

  detail::Array<Item> items_;
};

}  // namespace lodkit

namespace lodkit::detail {

/// The point `base + rest`, kept as two terms so that a long base does not round a short rest away.
struct SplitPoint {
  Point<double> base{};
  Point<double> rest{};

  [[nodiscard]] Point<double> rounded() const { return base + rest; }
  [[nodiscard]] Point<double> offset_from(const Point<double>& origin) const { return (base - origin) + rest; }

  /// Calls `visit(point)` for the nearest doubles on each side: one point if the sum is exact, and eight at most.
  /// A sphere that holds this point holds one of them, which is not true of the rounded point alone.
  void for_each_rounding(const auto& visit) const {
    const Point<double> sum = rounded();
    const Point<double> error = offset_from(sum);
    for_each_side(sum.x, error.x, [&](double x) {
      for_each_side(sum.y, error.y, [&](double y) {
        for_each_side(sum.z, error.z, [&](double z) { visit(Point<double>{x, y, z}); });
      });
    });
  }

 private:
  static void for_each_side(double sum, double error, const auto& visit) {
    visit(sum);
    if (error != 0) visit(std::nextafter(sum, std::copysign(Region::largest, error)));
  }
};

}  // namespace lodkit::detail

namespace lodkit {

struct Body {
  Point<double> position{};
  double threshold = 0;          ///< A visitor enters at this distance or less, once it has entered the parent.
  double leave_threshold = off;  ///< If set, a visitor stays up to this larger distance.
  std::optional<BodyId> parent{};
  bool relative = false;  ///< The position is from the parent's, so the body moves with it.
};

/// Bodies nested to any depth, shared by any number of visitors. Calls take constant time unless they say otherwise.
/// A call with a stale id returns false or an error, and one that is refused changes nothing.
template <class Entity>
class Catalogue {
  using Slot = detail::Slot;

 public:
  struct Item {
    Entity entity;
    BodyId id;
  };

  Catalogue() : Catalogue(Allocator()) {}
  explicit Catalogue(Allocator allocator) : ids_(allocator), records_(allocator), grid_(allocator) {}

  /// A position that is not finite, a negative or NaN threshold and a stale parent are refused.
  Result<BodyId> add(Entity entity, const Body& body) {
    if (const auto valid = check_body(body.position, body.threshold, body.leave_threshold); !valid)
      return valid.error();
    if (body.parent && !contains(*body.parent)) return Error{ErrorCode::stale, "parent"};
    if (ids_.next() >= INT32_MAX) return Error{ErrorCode::too_many_entries, "catalogue"};
    records_.make_room_for(ids_.next());
    const BodyId id = ids_.acquire();
    Record& record = records_[id.index];
    record.entity.emplace(std::move(entity));
    record.parent = body.parent ? body.parent->index : detail::none;
    record.relative = body.relative && body.parent;
    record.children = {};
    if (size() == 1) roots_ = {};
    Children& family = children_of(record.parent);
    ++family.count;
    detail::link_first(records_, family.first, id.index);
    insert_in_grid(id.index, body.position, body.threshold, body.leave_threshold);
    return id;
  }

  /// Removes its descendants too, in time that follows their number. Visitors leave them at their next move.
  bool remove(BodyId id) {
    if (!contains(id)) return false;
    for (Slot slot = id.index; contains(id);) {
      while (records_[slot].children.first != detail::none) slot = records_[slot].children.first;
      const Slot parent = records_[slot].parent;
      remove_leaf(slot);
      slot = parent;
    }
    return true;
  }

  LODKIT_INLINE Result<> move(BodyId id, const Point<double>& position) {
    if (!contains(id)) return Error{ErrorCode::stale, "id"};
    if (!detail::is_finite(position)) return Error{ErrorCode::not_finite, "position"};
    Record& record = records_[id.index];
    grid_.move(id.index, space_of(record.parent, record.relative), record.position, position, record.threshold);
    record.position = position;
    note_edit(id.index, record);
    return {};
  }

  Result<> set_thresholds(BodyId id, double threshold, double leave_threshold = off) {
    if (!contains(id)) return Error{ErrorCode::stale, "id"};
    const Point<double> position = records_[id.index].position;
    if (const auto valid = check_body(position, threshold, leave_threshold); !valid) return valid;
    grid_.erase(id.index);
    insert_in_grid(id.index, position, threshold, leave_threshold);
    return {};
  }

  /// Removes every body. Memory is kept.
  void clear() {
    for (Slot slot = ids_.end(); slot-- > 0;) remove(ids_.handle_at(slot));
  }

  /// Gives back the memory of removed bodies, down to the highest `id.index` in use.
  void shrink_to_fit() {
    ids_.shrink_to_fit();
    records_.shrink(ids_.end());
    grid_.shrink_to_fit();
  }

  [[nodiscard]] bool contains(BodyId id) const { return ids_.contains(id); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

  /// Null for a stale id. The pointer lasts until the catalogue is next edited.
  [[nodiscard]] const Entity* entity(BodyId id) const& { return contains(id) ? &*records_[id.index].entity : nullptr; }
  void entity(BodyId id) const&& = delete;

  /// As it was given to `add` or `move`, so a relative body's is from its parent. Empty for a stale id.
  [[nodiscard]] std::optional<Point<double>> position(BodyId id) const {
    if (!contains(id)) return std::nullopt;
    return records_[id.index].position;
  }

  /// What to send on entering a body: its children, newest first. It is a copy, so later edits leave it alone.
  [[nodiscard]] BodyList<Entity> children(BodyId id) const {
    BodyList<Entity> list(records_.allocator());
    if (!contains(id)) return list;
    list.items_.reserve(records_[id.index].children.count);
    for (Slot slot = records_[id.index].children.first; slot != detail::none; slot = records_[slot].link.next)
      list.items_.push_back(item_at(slot));
    return list;
  }

  /// Checks that each body is listed under its parent, and can be found from its own position. It is for tests.
  [[nodiscard]] Result<> validate() const {
    for (Slot slot = 0; slot < ids_.end(); ++slot) {
      const Record& record = records_[slot];
      if (!record.entity) continue;
      std::uint32_t listed = 0;
      for (Slot child = record.children.first; child != detail::none; child = records_[child].link.next)
        listed += records_[child].parent == slot ? 1U : 0U;
      if (listed != record.children.count) return Error{ErrorCode::broken_invariant, "a body's children", slot};
      bool is_found = false;
      const detail::SplitPoint at{.base = record.position};
      for_each_candidate(record.parent, at, at, [&](Slot candidate) { is_found = is_found || candidate == slot; });
      if (!is_found) return Error{ErrorCode::broken_invariant, "a body's place in the grid", slot};
    }
    return {};
  }

  [[nodiscard]] std::size_t bytes() const { return detail::bytes_of(ids_, records_, grid_); }

 private:
  friend Visitor<Entity>;

  /// Up to this many children are tested one by one, rather than looked up in the grid.
  static constexpr std::uint32_t most_to_scan = 16;

  struct Children {
    detail::SphereGrid::Sizes sizes{};
    Slot first = detail::none;
    std::uint32_t count = 0;
    bool any_absolute = false;
    bool any_relative = false;
  };

  struct Record {
    Point<double> position;
    double threshold = 0;
    double leave_threshold = 0;
    Slot parent = detail::none;
    detail::Link<> link;  ///< Among its siblings.
    bool relative = false;
    Children children;
    std::optional<Entity> entity;
  };

  static Result<> check_body(const Point<double>& position, double threshold, double leave_threshold) {
    if (!detail::is_finite(position)) return Error{ErrorCode::not_finite, "position"};
    const auto valid = detail::first_error({detail::check_not_negative(detail::narrowed(threshold), "threshold"),
                                            detail::check_step(detail::narrowed(leave_threshold), "leave_threshold")});
    if (valid && leave_threshold >= 0 && leave_threshold < threshold)
      return Error{ErrorCode::below_threshold, "leave_threshold"};
    return valid;
  }

  static std::uint64_t space_of(Slot parent, bool relative) { return std::uint64_t{parent} << 1 | (relative ? 1 : 0); }

  [[nodiscard]] Item item_at(Slot slot) const { return {*records_[slot].entity, ids_.handle_at(slot)}; }
  Children& children_of(Slot parent) { return parent == detail::none ? roots_ : records_[parent].children; }

  void insert_in_grid(Slot slot, const Point<double>& position, double threshold, double leave_threshold) {
    Record& record = records_[slot];
    record.position = position;
    record.threshold = threshold;
    record.leave_threshold = detail::greater(threshold, leave_threshold);
    Children& family = children_of(record.parent);
    family.any_relative |= record.relative;
    family.any_absolute |= !record.relative;
    grid_.insert(slot, space_of(record.parent, record.relative), family.sizes, position, threshold);
    note_edit(slot, record);
  }

  /// A hash of the edits and not a count, so that a catalogue which is assigned over another does not pass for it.
  LODKIT_INLINE void note_edit(Slot slot, const Record& record) {
    if (record.parent != detail::none) return;
    std::uint64_t edit = slot;
    for (const double number : {record.position.x, record.position.y, record.position.z, record.threshold})
      edit = std::rotl(edit, 17) + static_cast<std::uint64_t>(detail::bits(number));
    *roots_fingerprint_ = detail::scattered(*roots_fingerprint_ + edit) + 1;
  }

  void remove_leaf(Slot slot) {
    Record& record = records_[slot];
    Children& family = children_of(record.parent);
    detail::unlink_from(records_, family.first, slot);
    --family.count;
    if (family.count == 0) family = {};
    grid_.erase(slot);
    note_edit(slot, record);
    record.entity.reset();
    ids_.release(slot);
  }

  /// Calls `visit(slot)` for each child that may hold a visitor who is at `at`, and at `from_parent` from the parent.
  /// A child may come more than once.
  void for_each_candidate(Slot parent, const detail::SplitPoint& at, const detail::SplitPoint& from_parent,
                          const auto& visit) const {
    if (size() == 0) return;
    const Children& family = parent == detail::none ? roots_ : records_[parent].children;
    if (family.count <= most_to_scan) {
      for (Slot slot = family.first; slot != detail::none; slot = records_[slot].link.next) visit(slot);
      return;
    }
    const auto if_child = [&](Slot slot) {
      if (records_[slot].parent == parent) visit(slot);
    };
    const auto search = [&](std::uint64_t space, const detail::SplitPoint& around) {
      around.for_each_rounding(
          [&](const Point<double>& point) { grid_.for_each_near(space, family.sizes, point, if_child); });
    };
    if (family.any_absolute) search(space_of(parent, false), at);
    if (family.any_relative) search(space_of(parent, true), from_parent);
  }

  /// The same for the roots, through a list that the visitor keeps.
  LODKIT_INLINE void for_each_root_candidate(const Point<double>& at, detail::NeighbourList& nearby,
                                             const auto& visit) const {
    if (!nearby.serves(*roots_fingerprint_, at)) list_roots_near(at, nearby);
    nearby.for_each_holding(at, visit);
  }

  LODKIT_OUTLINE void list_roots_near(const Point<double>& at, detail::NeighbourList& nearby) const {
    const bool is_searched = size() > 0 && roots_.count > most_to_scan;
    nearby.start(*roots_fingerprint_,
                 is_searched ? detail::SphereGrid::region_around(roots_.sizes, at) : detail::Region());
    for_each_candidate(detail::none, {.base = at}, {},
                       [&](Slot slot) { nearby.offer(slot, records_[slot].position, records_[slot].threshold); });
  }

  detail::HandlePool<BodyId> ids_;
  detail::PagedArray<Record, detail::small_page_bits> records_;
  detail::SphereGrid grid_;
  Children roots_;
  detail::ResetOnMove<std::uint64_t> roots_fingerprint_;
};

}  // namespace lodkit
