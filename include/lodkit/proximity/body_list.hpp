#pragma once

#include "../detail/containers/array.hpp"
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
