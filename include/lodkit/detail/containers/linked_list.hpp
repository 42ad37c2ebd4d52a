#pragma once

#include "array.hpp"

// Doubly linked lists that run through the items of an array. `items[slot].chain` is each item's place in its list.

namespace lodkit::detail {

struct Chain {
  Slot previous = none, next = none;
};

LODKIT_INLINE void link_first(auto& items, Slot& first, Slot slot) {
  items[slot].chain = {none, first};
  if (first != none) items[first].chain.previous = slot;
  first = slot;
}

LODKIT_INLINE void unlink(auto& items, Slot& first, Slot slot) {
  const Chain chain = items[slot].chain;
  (chain.previous != none ? items[chain.previous].chain.next : first) = chain.next;
  if (chain.next != none) items[chain.next].chain.previous = chain.previous;
}

}  // namespace lodkit::detail
