#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include "../../core/allocator.hpp"
#include "../config.hpp"

namespace lodkit::detail {

/// The caller's allocator, and how much is held from it.
class CountedMemory {
 public:
  explicit CountedMemory(Allocator source) : source_(source) {}
  CountedMemory(const CountedMemory&) = delete;
  CountedMemory& operator=(const CountedMemory&) = delete;

  void* allocate(std::size_t size, std::size_t alignment) {
    held_ += size;
    return source_.allocate(size, alignment);
  }

  void deallocate(void* block, std::size_t size, std::size_t alignment) {
    held_ -= size;
    source_.deallocate(block, size, alignment);
  }

  [[nodiscard]] std::size_t held() const { return held_; }

 private:
  Allocator source_;
  std::size_t held_ = 0;
};

struct NoOptions {};

/// A class's whole state, behind one pointer and on an allocator that counts. The state never moves, so its parts may
/// refer to one another, and need no moves or sums of bytes of their own. It is made as `State(Allocator)`.
///
/// One that has been moved from gets a new state when it is next used, so the class is then empty. It keeps its
/// options, which each state is given through its `set_options`.
template <class State, class Options = NoOptions>
class Owned {
 public:
  explicit Owned(Allocator allocator, const Options& options = {}) : source_(allocator), options_(options) { make(); }
  Owned(Owned&& other) noexcept
      : source_(other.source_), box_(std::exchange(other.box_, nullptr)), options_(other.options_) {}

  Owned& operator=(Owned&& other) noexcept {
    Owned taken(std::move(other));
    std::swap(source_, taken.source_);
    std::swap(box_, taken.box_);
    options_ = taken.options_;
    return *this;
  }

  ~Owned() {
    if (box_ == nullptr) return;
    box_->~Box();
    source_.deallocate(box_, sizeof(Box), alignof(Box));
  }

  LODKIT_INLINE State& operator*() { return box().state; }
  LODKIT_INLINE const State& operator*() const { return box().state; }
  LODKIT_INLINE State* operator->() { return &box().state; }
  LODKIT_INLINE const State* operator->() const { return &box().state; }

  /// Null if it has been moved from. It never makes a state, so a compiler can lift it out of a loop over objects.
  [[nodiscard]] LODKIT_INLINE State* find() { return box_ != nullptr ? &box_->state : nullptr; }
  [[nodiscard]] LODKIT_INLINE const State* find() const { return box_ != nullptr ? &box_->state : nullptr; }

  [[nodiscard]] const Options& options() const { return options_; }

  void set_options(const Options& options) {
    options_ = options;
    box().state.set_options(options_);
  }

  template <class T, class Whole>
  void set_option(T Whole::*field, T value) {
    options_.*field = value;
    box().state.set_options(options_);
  }

  /// The caller's own allocator, for what may outlive the state.
  [[nodiscard]] Allocator source() const { return source_; }
  /// All that the state holds from the caller's allocator.
  [[nodiscard]] std::size_t bytes() const { return box_ == nullptr ? 0 : sizeof(Box) + box_->memory.held(); }

 private:
  struct Box {
    explicit Box(Allocator source) : memory(source), state(Allocator(memory)) {}

    CountedMemory memory;
    State state;
  };

  [[nodiscard]] LODKIT_INLINE Box& box() const {
    if (box_ == nullptr) [[unlikely]] {
      make();
    }
    return *box_;
  }

  LODKIT_COLD void make() const {
    box_ = ::new (source_.allocate(sizeof(Box), alignof(Box))) Box(source_);
    if constexpr (!std::is_same_v<Options, NoOptions>) box_->state.set_options(options_);
  }

  Allocator source_;
  mutable Box* box_ = nullptr;
  Options options_;
};

}  // namespace lodkit::detail
