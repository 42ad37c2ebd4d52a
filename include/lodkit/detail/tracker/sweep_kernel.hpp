#pragma once

#include "../select/gather.hpp"
#include "../select/lane_table.hpp"
#include "sweep_plan.hpp"

namespace lodkit::detail {

/// Finds the level of every object in a chunk, with no use of bands. Those that follow one policy and are not forced go
/// on the vector path. The sink gets, in order, `change(offset, to)` for each of them whose level is to change, and
/// `decide(offset)` for each other living object.
template <Measure How, class S, class Object, class Sink>
struct SweepKernel {
  const Point<S>* centers;  ///< These and `objects` can be read up to a multiple of 64.
  const Object* objects;
  std::size_t count;
  const TrackedPolicy& policy;
  PolicyIndex policy_index;
  std::span<const View<Point<S>>> views;  ///< Valid. Lanes need at least one.
  Sink sink;

  template <int Width>
  LODKIT_INLINE void run() const {
    if constexpr (Width == 1) {
      for (Slot offset = 0; offset < count; ++offset) {
        if (objects[offset].is_alive()) sink.decide(offset);
      }
    } else {
      for (Slot first = 0; first < count; first += pass_size) {
        Pass pass;
        find_keys<Width>(first, pass);
        report(first, pass, find_levels<Width>(pass));
      }
    }
  }

 private:
  static constexpr Slot pass_size = 64;  ///< A bit for each fits in a word.

  // A tag is an object's last three fields as one word: its policy, level and forced level, from the low bits up.
  static constexpr int level_shift = 16;
  static constexpr std::int32_t policy_mask = 0xffff;
  static constexpr std::int32_t level_mask = 0xff;
  static constexpr std::int32_t all_but_level = ~(level_mask << level_shift);
  static constexpr auto not_forced = static_cast<std::int32_t>(std::uint32_t{no_level} << 24);

  struct Pass {
    alignas(32) Key keys[pass_size];
    alignas(32) std::int32_t tags[pass_size];
    alignas(32) std::int32_t levels[pass_size];
    std::uint64_t singles;  ///< A bit for each living object that the lanes cannot decide.
    std::uint64_t usual;    ///< A bit for each that they can.
  };

  /// The radius, the detail and the tag, as the first three columns.
  template <int Width>
  LODKIT_INLINE static Quads<Floats<Width>> read_fields(const Object* first) {
    static_assert(sizeof(TrackedObject<S>) == sizeof(S) + 8 && sizeof(Object) >= sizeof(WordPair));
    const auto bytes_at = [&](int index) { return static_cast<const void*>(first + index); };
    const auto row = [&](int index) LODKIT_INLINE_LAMBDA {
      if constexpr (Width == 4) {
        return load<Floats<Width>>(bytes_at(index));
      } else {
        return join(load<Floats<Width / 2>>(bytes_at(index)), load<Floats<Width / 2>>(bytes_at(index + 4)));
      }
    };
    auto words = transposed(row(0), row(1), row(2), row(3));
    if constexpr (std::is_same_v<S, float>) {
      return words;
    } else {
      float radii[Width];
      for (int lane = 0; lane < Width; ++lane) radii[lane] = static_cast<float>(first[lane].radius);
      return {load<Floats<Width>>(radii), words.third, words.fourth, words.fourth};
    }
  }

  template <int Width>
  LODKIT_INLINE void find_keys(Slot first, Pass& pass) const {
    using Keys = Ints<Width>;
    prefetch_block<pass_size>(centers + first);
    prefetch_block<pass_size>(objects + first);
    const Keys usual_tag = not_forced | policy_index;
    std::uint64_t usual = ~std::uint64_t{0};
    bool is_first_view = true;
    for (const View<Point<S>>& view : views) {
      const ViewScale view_scale({How, policy.metric().reference}, view);
      const Point<S> eye = view.eye;
      std::uint64_t odd = 0;
      for (Slot at = 0; at < pass_size; at += Width) {
        const auto fields = read_fields<Width>(objects + first + at);
        auto seen = gather<Width>(centers + first + at, Identity(), eye);
        seen.radius = fields.first;
        seen.detail = fields.second;
        if constexpr (How == Measure::on_screen && std::is_same_v<S, float>) {
          // An object with no bound gets level 0, as one with an infinite bound does.
          seen.radius = from_bits(bits(seen.radius) | ((bits(seen.radius) == 0) & infinity_bits));
        }
        auto [ratio, range_check] = measure_ratio(How, view_scale, seen);
        const Keys tags = bits(fields.third);
        // Is it removed, forced, or under another policy? A set mask is negative, which fails the check.
        range_check.note(!((tags & all_but_level) == usual_tag));
        odd |= std::uint64_t{range_check.lanes()} << at;
        Keys keys = bits(ratio);
        if (!is_first_view) keys = lesser(keys, load<Keys>(pass.keys + at));
        store(pass.keys + at, keys);
        store(pass.tags + at, tags);
      }
      usual &= ~odd;
      is_first_view = false;
    }
    pass.usual = usual;
    pass.singles = 0;
    if (~usual == 0) return;
    for (Slot at = 0; at < pass_size; at += Width) {
      const Keys alive = !((load<Keys>(pass.tags + at) & policy_mask) == std::int32_t{no_policy});
      pass.singles |= std::uint64_t{lane_bits(alive)} << at;
    }
    pass.singles &= ~usual;
  }

  /// `TrackedPolicy::run_at` on lanes. Returns a bit for each level that differs from the last one.
  template <int Width>
  LODKIT_INLINE std::uint64_t find_levels(Pass& pass) const {
    using Keys = Ints<Width>;
    const auto runs = policy.runs();
    std::uint64_t same = 0;
    for (Slot block = 0; block < pass_size; block += block_depth * Width) {
      Keys keys[block_depth];
      LODKIT_UNROLL
      for (Slot i = 0; i < block_depth; ++i) keys[i] = load<Keys>(pass.keys + block + i * Width);
      Keys chosen[block_depth];
      find_plain_levels(runs, keys, chosen);
      LODKIT_UNROLL
      for (Slot i = 0; i < block_depth; ++i) {
        const Slot at = block + i * Width;
        const Keys previous = (load<Keys>(pass.tags + at) >> level_shift) & level_mask;
        Keys stays = chosen[i] == previous;
        if (policy.has_hysteresis()) stays = stays | is_held(runs, keys[i], previous);
        same |= std::uint64_t{lane_bits(stays)} << at;
        store(pass.levels + at, chosen[i]);
      }
    }
    return ~same;
  }

  LODKIT_INLINE void report(Slot first, const Pass& pass, std::uint64_t changed) const {
    for (const unsigned at : SetBits{(changed & pass.usual) | pass.singles}) {
      if (has_bit(pass.singles, at)) {
        sink.decide(first + at);
      } else {
        sink.change(first + at, static_cast<Level>(pass.levels[at]));
      }
    }
  }
};

}  // namespace lodkit::detail
