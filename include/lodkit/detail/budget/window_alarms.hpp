#pragma once

#include "../containers/paged_array.hpp"
#include "../simd/dispatch.hpp"
#include "budget_step.hpp"

namespace lodkit::detail {

/// For each slot, the widest window for which it can be left alone. Finds those that a wider one needs, in one vector
/// pass over four bytes a slot.
class WindowAlarms {
 public:
  explicit WindowAlarms(Allocator allocator) : alarms_(allocator) {}

  /// `count` is in whole words. New slots never ring.
  void grow(std::size_t count) { alarms_.grow(count); }

  void shrink(std::size_t count) { alarms_.shrink(count); }

  /// The edges of `widest` are whole grains, or `past_every_step`.
  LODKIT_INLINE void set(Slot slot, const BudgetWindow& widest) {
    alarms_[slot] = (widest.low >> window_grain_bits) | (last_grain - (widest.high >> window_grain_bits)) << half_bits;
  }
  LODKIT_INLINE void prefetch(Slot slot) const { isa::prefetch(&alarms_[slot]); }
  void clear(Slot slot) { alarms_[slot] = 0; }

  /// Calls `ring(slot)`, in order, for each whose widest window does not contain this one.
  void find(const BudgetWindow& window, VectorPath path, const auto& ring) const {
    const std::int32_t low = window.low >> window_grain_bits;
    const std::int32_t below_top = (past_every_step - window.high) >> window_grain_bits;
    for (std::size_t first = 0; first < alarms_.capacity(); first += Scan::most) {
      Scan scan{&alarms_[static_cast<Slot>(first)], lesser(Scan::most, alarms_.capacity() - first), low, below_top};
      run_on_lanes(path, scan);
      for (std::size_t word = 0; word * slots_a_word < scan.count; ++word) {
        for (const unsigned bit : SetBits{scan.ringing[word]})
          ring(static_cast<Slot>(first + word * slots_a_word + bit));
      }
    }
  }

 private:
  static constexpr int half_bits = 16;
  static constexpr std::int32_t last_grain = past_every_step >> window_grain_bits;

  struct Scan {
    static constexpr std::size_t most = 4096;  ///< Slots. It divides a page.

    const std::int32_t* alarms;
    std::size_t count;
    std::int32_t low;
    std::int32_t below_top;
    std::uint64_t ringing[most / slots_a_word]{};

    template <int Width>
    LODKIT_INLINE void run() {
      using Alarms = Ints<Width>;
      const Alarms window_low = low, window_below_top = below_top, half = last_grain;
      for (std::size_t word = 0; word * slots_a_word < count; ++word) {
        std::uint64_t found = 0;
        LODKIT_UNROLL
        for (std::size_t lane = 0; lane < slots_a_word; lane += Width) {
          const Alarms alarm = load<Alarms>(alarms + word * slots_a_word + lane);
          const auto rings = either(window_low < (alarm & half), window_below_top < (alarm >> half_bits & half));
          found |= std::uint64_t{lane_bits(rings)} << lane;
        }
        ringing[word] = found;
      }
    }
  };

  /// The low edge in grains; and above it, how many grains the high edge lies below the top. So 0 never rings.
  PagedArray<std::int32_t, small_page_bits> alarms_;
};

}  // namespace lodkit::detail
