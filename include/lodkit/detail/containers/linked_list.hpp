#pragma once

#include "array.hpp"

// Doubly linked lists that run through their items. A `Ref` names an item: a slot, or a pointer. `items[ref].link` is
// that item's place in its list, and the list's owner keeps the first Ref.

namespace lodkit::detail {

template <class Ref>
inline constexpr Ref end_of_list = nullptr;
template <>
inline constexpr Slot end_of_list<Slot> = none;

template <class Ref = Slot>
struct Link {
  Ref previous = end_of_list<Ref>;
  Ref next = end_of_list<Ref>;
};

/// The `items` of a list whose Refs are pointers.
struct ByPointer {
  LODKIT_INLINE auto& operator[](auto* item) const { return *item; }
};

template <class Ref>
LODKIT_INLINE void link_first(auto&& items, Ref& first, Ref ref) {
  items[ref].link = {end_of_list<Ref>, first};
  if (first != end_of_list<Ref>) items[first].link.previous = ref;
  first = ref;
}

template <class Ref>
LODKIT_INLINE void unlink_from(auto&& items, Ref& first, Ref ref) {
  const Link<Ref> link = items[ref].link;
  if (link.previous == end_of_list<Ref>) {
    first = link.next;
  } else {
    items[link.previous].link.next = link.next;
  }
  if (link.next != end_of_list<Ref>) items[link.next].link.previous = link.previous;
}

}  // namespace lodkit::detail
