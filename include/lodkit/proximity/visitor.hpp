#pragma once

#include <span>

#include "../detail/containers/flat_map.hpp"
#include "../detail/select/measure.hpp"
#include "catalogue.hpp"

namespace lodkit {

/// One observer of a Catalogue. It holds only the bodies that it has entered or is near, and a move costs in
/// proportion to those. Visitors may move at once on different threads while the catalogue is left alone.
template <class Entity>
class Visitor {
 public:
  using Item = typename Catalogue<Entity>::Item;

  /// Apply `left`, in which children come before their parents, and then `entered`, in which they come after.
  /// The lists last until the next move.
  struct Delta {
    std::span<const Item> left;
    std::span<const Item> entered;
  };

  Visitor() : Visitor(Allocator()) {}
  explicit Visitor(Allocator allocator)
      : inside_(allocator),
        places_(allocator),
        place_of_(allocator),
        anchored_(allocator),
        nearby_(allocator),
        left_(allocator) {}

  /// Pass the same catalogue each time, and call it when bodies have changed too. A position that is not finite is
  /// refused, and changes nothing.
  ListsResult<Delta> move_to(const Catalogue<Entity>& catalogue, const Point<double>& position) & {
    if (!detail::is_finite(position)) return Error{ErrorCode::not_finite, "position"};
    anchored_.clear();
    return update(catalogue, {.base = position});
  }

  /// Moves to `offset` from a body, which keeps metres exact however far the body is from the origin. The anchor need
  /// not have been entered, and holds for this move only. A stale one is refused, and changes nothing.
  ListsResult<Delta> move_to(const Catalogue<Entity>& catalogue, BodyId anchor, const Point<double>& offset) & {
    if (!catalogue.contains(anchor)) return Error{ErrorCode::stale, "anchor"};
    if (!detail::is_finite(offset)) return Error{ErrorCode::not_finite, "offset"};
    anchored_.clear();
    detail::SplitPoint position{.base = offset};
    for (detail::Slot slot = anchor.index; slot != detail::none;) {
      const auto& body = catalogue.records_[slot];
      anchored_[slot] = position;
      position = {.base = body.position, .rest = position.rounded()};
      slot = body.relative ? body.parent : detail::none;
    }
    return update(catalogue, position);
  }

  /// Leaves everything.
  Delta leave() & {
    leave_unless([](std::size_t /*place*/) { return false; });
    return {left_, {}};
  }

  /// Every body that it has entered, parents first.
  [[nodiscard]] std::span<const Item> inside() const& { return inside_; }
  void inside() const&& = delete;

  [[nodiscard]] bool is_inside(BodyId id) const {
    const std::uint32_t* const place = place_of_.find(id.index);
    return place != nullptr && inside_[*place].id == id;
  }

  [[nodiscard]] std::size_t bytes() const {
    return detail::bytes_of(inside_, places_, place_of_, anchored_, nearby_, left_);
  }

 private:
  struct Place {
    detail::SplitPoint offset;  ///< Of the visitor from the body. Subtracting level by level keeps a moon's metres.
    std::uint32_t parent;
    std::uint32_t next_place = 0;  ///< Where it goes when those that leave are taken out, or `none` if it is one.
  };

  static bool is_within(const Point<double>& offset, double distance) {
    // Where both squares could overflow, both sides shrink by a power of two, which is exact.
    constexpr double shrink = 0x1p-600;
    const double scale = distance > detail::longest_to_square ? shrink : 1;
    return detail::squared_length(offset.x * scale, offset.y * scale, offset.z * scale) <=
           detail::squared(distance * scale);
  }

  ListsResult<Delta> update(const Catalogue<Entity>& catalogue, const detail::SplitPoint& position) {
    leave_unless([&](std::size_t i) {
      if (!catalogue.contains(inside_[i].id)) return false;
      const detail::Slot slot = inside_[i].id.index;
      const auto& body = catalogue.records_[slot];
      places_[i].offset =
          offset_from(slot, body.position, body.relative ? places_[places_[i].parent].offset : position);
      return is_within(places_[i].offset.rounded(), body.leave_threshold);
    });
    const std::size_t kept = inside_.size();
    enter_children(catalogue, position, detail::none);
    for (std::uint32_t i = 0; i < inside_.size(); ++i) {
      if (catalogue.records_[inside_[i].id.index].children.count > 0) enter_children(catalogue, position, i);
    }
    delta_ = {left_, inside().subspan(kept)};
    return ListsResult<Delta>(&delta_);
  }

  /// The visitor's offset from the body in `slot`. Both positions are measured from the same origin.
  [[nodiscard]] detail::SplitPoint offset_from(detail::Slot slot, const Point<double>& body,
                                               const detail::SplitPoint& visitor) const {
    if (const detail::SplitPoint* const known = anchored_.find(slot)) return *known;
    return {.base = visitor.offset_from(body)};
  }

  /// Leaves each body for which `stays(place)` is false, and its descendants. The rest keep their order.
  void leave_unless(const auto& stays) {
    left_.clear();
    std::uint32_t kept = 0;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const std::uint32_t parent = places_[i].parent;
      const bool parent_stays = parent == detail::none || places_[parent].next_place != detail::none;
      const bool is_kept = parent_stays && stays(i);
      places_[i].next_place = is_kept ? kept : detail::none;
      if (is_kept) ++kept;
    }
    if (kept == places_.size()) return;

    for (std::size_t i = places_.size(); i-- > 0;) {
      if (places_[i].next_place == detail::none) {
        left_.push_back(inside_[i]);
        place_of_.erase(inside_[i].id.index);
      } else if (places_[i].parent != detail::none) {
        places_[i].parent = places_[places_[i].parent].next_place;
      }
    }
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const std::uint32_t to = places_[i].next_place;
      if (to == detail::none || to == i) continue;
      *place_of_.find(inside_[i].id.index) = to;
      inside_[to] = std::move(inside_[i]);
      places_[to] = places_[i];
    }
    inside_.truncate(kept);
    places_.truncate(kept);
  }

  void enter_children(const Catalogue<Entity>& catalogue, const detail::SplitPoint& position, std::uint32_t place) {
    const detail::SplitPoint from_parent = place == detail::none ? position : places_[place].offset;
    const detail::Slot parent = place == detail::none ? detail::none : inside_[place].id.index;
    const auto try_to_enter = [&](detail::Slot slot) {
      const auto& body = catalogue.records_[slot];
      const detail::SplitPoint offset = offset_from(slot, body.position, body.relative ? from_parent : position);
      if (!is_within(offset.rounded(), body.threshold) || place_of_.find(slot) != nullptr) return;
      place_of_[slot] = static_cast<std::uint32_t>(inside_.size());
      inside_.push_back(catalogue.item_at(slot));
      places_.push_back({offset, place});
    };
    if (parent == detail::none && anchored_.size() == 0) {
      catalogue.for_each_root_candidate(position.base, nearby_, try_to_enter);
    } else {
      catalogue.for_each_candidate(parent, position, from_parent, try_to_enter);
    }
  }

  detail::Array<Item> inside_;
  detail::Array<Place> places_;                             ///< Beside `inside_`.
  detail::FlatMap<std::uint64_t, std::uint32_t> place_of_;  ///< By the body's slot.
  /// The visitor's offsets from this move's anchor and from the ancestors that it moves with, by slot.
  detail::FlatMap<std::uint64_t, detail::SplitPoint> anchored_;
  detail::NeighbourList nearby_;  ///< Of roots.
  detail::Array<Item> left_;
  Delta delta_;  ///< The last move's, for its ListsResult.
};

}  // namespace lodkit
