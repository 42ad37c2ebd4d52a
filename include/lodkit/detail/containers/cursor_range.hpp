#pragma once

#include <cstddef>
#include <vector>  // Declares the iterator tags, at half the cost of <iterator>.

namespace lodkit::detail {

/// A sized forward range of values that are made on demand, from a small `Cursor` with `get()`, `advance()` and `==`,
/// and perhaps `skip_removed()` for the first.
/// Clang 14 cannot compile libstdc++ 12's std::views, and <ranges> is slow to include.
template <class Cursor>
class CursorRange {
 public:
  class Iterator {
   public:
    using reference = decltype(std::declval<const Cursor&>().get());
    using value_type = std::remove_cvref_t<reference>;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using iterator_category = std::forward_iterator_tag;

    Iterator() = default;
    explicit Iterator(const Cursor& cursor) : cursor_(cursor) {}

    reference operator*() const { return cursor_.get(); }
    auto operator->() const {
      struct Arrow {
        reference value;
        const value_type* operator->() const { return std::addressof(value); }
      };
      return Arrow{cursor_.get()};
    }
    Iterator& operator++() {
      cursor_.advance();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator&) const = default;

   private:
    Cursor cursor_{};
  };

  CursorRange() = default;
  CursorRange(const Cursor& first, const Cursor& last, std::size_t count) : first_(first), last_(last), size_(count) {}

  [[nodiscard]] Iterator begin() const {
    Cursor cursor = first_;
    if constexpr (requires { cursor.skip_removed(); }) cursor.skip_removed();
    return Iterator(cursor);
  }
  [[nodiscard]] Iterator end() const { return Iterator(last_); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

 protected:
  [[nodiscard]] const Cursor& first() const { return first_; }

 private:
  Cursor first_{}, last_{};
  std::size_t size_ = 0;
};

}  // namespace lodkit::detail
