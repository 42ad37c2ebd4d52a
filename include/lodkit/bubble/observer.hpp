#pragma once

#include <memory>

#include "../core/cube.hpp"
#include "../core/handle.hpp"
#include "../detail/numbers.hpp"
#include "bubble.hpp"
#include "bubble_delta.hpp"

namespace lodkit::detail {

/// Running totals of what an observer has done. From two of them, a reader that looks only now and then can tell where
/// the observer may have been in between.
struct Journey {
  std::uint64_t changes = 0;  ///< Of centre or of bubble.
  std::uint64_t new_bubbles = 0;
  std::uint64_t departures = 0;
  Point<std::uint64_t> odometer;  ///< In cubes.
  /// Stands for the Interest that the observer is in. Readers share it, so no later one can have the same address.
  std::shared_ptr<const char> world;
  ObserverId id;

  void add_move(Cube from, Cube to) {
    ++changes;
    odometer.x += apart(from.x, to.x);
    odometer.y += apart(from.y, to.y);
    odometer.z += apart(from.z, to.z);
  }

  /// Whether it is the same observer as before, and has not left its world since.
  [[nodiscard]] LODKIT_INLINE bool continues(const Journey& before) const {
    return world == before.world && id == before.id && departures == before.departures;
  }

  /// A box that holds every centre since `before`, on a way from one centre to another.
  [[nodiscard]] CubeBox box_since(const Journey& before, Cube from, Cube to) const {
    const Point<std::uint64_t> travelled = odometer - before.odometer;
    CubeBox box;
    const auto fill = [&](std::int32_t Cube::*axis, std::uint64_t length) {
      // Whatever was not needed to get there went out and came back.
      const std::uint64_t spare = (length - apart(from.*axis, to.*axis)) / 2;
      const auto stray = static_cast<std::int64_t>(lesser<std::uint64_t>(spare, UINT32_MAX));
      box.low.*axis = static_cast<std::int32_t>(greater<std::int64_t>(lesser(from.*axis, to.*axis) - stray, INT32_MIN));
      box.high.*axis =
          static_cast<std::int32_t>(lesser<std::int64_t>(greater(from.*axis, to.*axis) + stray, INT32_MAX));
    };
    fill(&Cube::x, travelled.x);
    fill(&Cube::y, travelled.y);
    fill(&Cube::z, travelled.z);
    return box;
  }

 private:
  static std::uint64_t apart(std::int64_t a, std::int64_t b) {
    return static_cast<std::uint64_t>(greater(a - b, b - a));
  }
};

}  // namespace lodkit::detail

namespace lodkit {

/// Carries a Bubble about, and says what each move changes. It keeps no set of cubes. An arrival, a step to a
/// neighbouring cube and a teleport take constant time and allocate nothing; a leap between those works out its lists
/// in time and memory that follow their size.
///
/// A call that is refused changes nothing.
class Observer {
 public:
  explicit Observer(const Bubble& shape, Allocator allocator = {})
      : bubble_(shape), gained_(allocator), lost_(allocator) {}

  /// The first move is an arrival from nowhere. A position that is not finite, or whose bubble would pass the 32-bit
  /// range, is refused.
  template <class V = Point<double>>
  LODKIT_INLINE Result<BubbleDelta> move_to(const V& position) & {
    const Point<double> at = detail::point_of(position);
    const Point<double> in_cubes = tables().in_cubes(at);
    const bool stays = in_cubes.x >= home_low_.x && in_cubes.x < home_high_.x && in_cubes.y >= home_low_.y &&
                       in_cubes.y < home_high_.y && in_cubes.z >= home_low_.z && in_cubes.z < home_high_.z;
    if (stays && detail::is_finite(at)) {
      last_stay_ = in_cubes;
      return BubbleDelta();
    }
    const Result<Cube> cube = bubble_.cube_at(at);
    return cube ? move_to_cube(*cube) : cube.error();
  }

  /// The margin plays no part.
  Result<BubbleDelta> move_to_cube(Cube cube) & {
    const Cube to = detail::center_for(settings(), cube);
    if (!detail::fits_32_bits(settings(), to)) return Error{ErrorCode::past_32_bits, "position"};
    const std::optional<Cube> from = center();
    set_home(cube);
    if (from == to) return BubbleDelta();
    journey_.add_move(from.value_or(to), to);
    if (!from) return BubbleDelta(whole(to), {});

    const Cube by = detail::offset_between(*from, to);
    const Cube back{-by.x, -by.y, -by.z};
    const Cube reach = detail::extent_of(settings());
    if (CubeBox{{-1, -1, -1}, {1, 1, 1}}.contains(by))
      return BubbleDelta(placed(tables().step(by), to), placed(tables().step(back), *from));
    const CubeBox meeting{{-2 * reach.x, -2 * reach.y, -2 * reach.z}, {2 * reach.x, 2 * reach.y, 2 * reach.z}};
    return meeting.contains(by) ? leap(*from, to) : BubbleDelta(whole(to), whole(*from));
  }

  /// Changes the bubble in place, as when a player moves the view-distance slider. Another cube size is refused until
  /// the observer has left, since cubes of the two sizes cannot be compared.
  Result<BubbleDelta> set_bubble(const Bubble& shape) & {
    if (cube_ && shape.settings().options.cube_size != settings().options.cube_size) {
      return Error{ErrorCode::differs_while_held, "cube_size"};
    }
    const Cube cube = cube_ ? true_cube() : Cube();
    if (!detail::fits_32_bits(shape.settings(), detail::center_for(shape.settings(), cube)))
      return Error{ErrorCode::past_32_bits, "position"};
    const std::optional<Cube> from = center();
    const Bubble old = std::exchange(bubble_, shape);
    last_leap_ = {};
    if (!from) return BubbleDelta();
    set_home(cube);
    if (settings() != detail::BubbleAccess::settings(old)) {
      journey_.add_move(*from, *center());
      ++journey_.new_bubbles;
    }
    compute_diff(gained_, bubble_, *center(), old, *from);
    compute_diff(lost_, old, *from, bubble_, *center());
    if (settings().options.nearest_first) gained_.sort_nearest_first();
    return BubbleDelta({&gained_, *center()}, {&lost_, *from});
  }

  /// Removes everything. The next move is an arrival, as in another world.
  BubbleDelta leave() & {
    const BubbleDelta all({}, cube_ ? whole(*center()) : detail::PlacedDiff());
    if (cube_) ++journey_.departures;
    cube_.reset();
    home_low_ = home_high_;
    return all;
  }

  /// Adds everything again, for a client that has dropped all that it held, as when the world changes under it.
  [[nodiscard]] BubbleDelta reset() const& { return {cube_ ? whole(*center()) : detail::PlacedDiff(), {}}; }
  void reset() const&& = delete;

  [[nodiscard]] const Bubble& bubble() const& { return bubble_; }
  void bubble() const&& = delete;

  /// None before the first move, and after leaving.
  [[nodiscard]] std::optional<Cube> center() const {
    return cube_ ? std::optional(detail::center_for(settings(), *cube_)) : std::nullopt;
  }

  /// `no_level` for a cube that is not held.
  [[nodiscard]] Level level_of(Cube cube) const {
    return cube_ ? detail::level_at(settings(), *center(), cube) : no_level;
  }

  /// Every held cube, finest level first; or those of one level.
  [[nodiscard]] CubeRange held() const& {
    return cube_ ? whole(*center()).range(detail::not_held, 0, detail::not_held) : CubeRange();
  }
  [[nodiscard]] CubeRange held(std::size_t level) const& { return reset().added(level); }
  void held() const&& = delete;
  void held(std::size_t level) const&& = delete;

  /// Held from the allocator, which is nothing until the first leap or change of bubble.
  [[nodiscard]] std::size_t bytes() const { return detail::bytes_of(gained_, lost_); }

 private:
  friend detail::BubbleAccess;

  [[nodiscard]] const BubbleSettings& settings() const { return tables().columns.settings; }
  [[nodiscard]] LODKIT_INLINE const detail::BubbleTables& tables() const {
    return detail::BubbleAccess::tables(bubble_);
  }

  /// A disc does not count a change of height as a move, so its cube may be out of date along `up`.
  [[nodiscard]] Cube true_cube() const {
    Cube cube = *cube_;
    const Axis up = settings().options.up;
    if (settings().options.shape != Shape::disc) return cube;
    detail::along(up, cube) = static_cast<std::int32_t>(
        detail::clamped<double>(std::floor(detail::along(up, last_stay_)), INT32_MIN, INT32_MAX));
    return cube;
  }

  /// Takes `cube` as its own, and works out how far it may move without a change.
  void set_home(Cube cube) {
    cube_ = cube;
    last_stay_ = cube.as<Point<double>>();
    const double margin = settings().options.margin / settings().options.cube_size;
    home_low_ = {cube.x - margin, cube.y - margin, cube.z - margin};
    home_high_ = {cube.x + 1.0 + margin, cube.y + 1.0 + margin, cube.z + 1.0 + margin};
    if (settings().options.shape != Shape::disc) return;
    detail::along(settings().options.up, home_low_) = -detail::largest_float;
    detail::along(settings().options.up, home_high_) = detail::largest_float;
  }

  [[nodiscard]] detail::PlacedDiff placed(const detail::CubeDiff& table, Cube at) const {
    const CubeBox& bounds = settings().options.bounds;
    const Cube reach = detail::extent_of(settings());
    const bool clear = bounds.contains({at.x - reach.x, at.y - reach.y, at.z - reach.z}) &&
                       bounds.contains({at.x + reach.x, at.y + reach.y, at.z + reach.z});
    return {&table, at, clear ? detail::Clip() : detail::Clip(at, bounds)};
  }

  [[nodiscard]] detail::PlacedDiff whole(Cube at) const { return placed(tables().arrival(), at); }

  BubbleDelta leap(Cube from, Cube to) {
    // A steady speed repeats its leap, and a patrol reverses it.
    const Cube back = detail::offset_between(to, from);
    const Cube last = last_leap_;
    last_leap_ = back;
    if (last == detail::offset_between(from, to) && !gained_.empty() && !settings().options.nearest_first) {
      std::swap(gained_, lost_);
    } else if (last != back || gained_.empty()) {
      const detail::CubeDiff::Part all{detail::relative_to({}, {}), back};
      gained_.compute(tables().columns, tables().columns, {&all, 1});
      lost_.compute_opposite_of(gained_);
      if (settings().options.nearest_first) gained_.sort_nearest_first();
    }
    return {placed(gained_, to), placed(lost_, from)};
  }

  /// A box less another leaves a slab on each of six sides, beside the part that they share.
  static constexpr std::size_t most_parts = 7;

  /// Where the bounds differ, the fine bubble's are cut into the part that the coarse one's share and up to six more.
  static void compute_diff(detail::CubeDiff& diff, const Bubble& fine, Cube at, const Bubble& coarse, Cube coarse_at) {
    CubeBox rest = detail::relative_to(at, fine.settings().options.bounds);
    const CubeBox other = detail::relative_to(at, coarse.settings().options.bounds);
    detail::CubeDiff::Part parts[most_parts];
    std::size_t count = 0;
    const auto keep = [&](const CubeBox& box, Cube shift) {
      if (!box.empty()) parts[count++] = {box, shift};
    };
    for (std::int32_t Cube::*axis : {&Cube::x, &Cube::y, &Cube::z}) {
      CubeBox below = rest;
      CubeBox above = rest;
      below.high.*axis = detail::lesser(rest.high.*axis, other.low.*axis - 1);
      above.low.*axis = detail::greater(rest.low.*axis, other.high.*axis + 1);
      keep(below, detail::nowhere);
      keep(above, detail::nowhere);
      rest.low.*axis = detail::greater(rest.low.*axis, other.low.*axis);
      rest.high.*axis = detail::lesser(rest.high.*axis, other.high.*axis);
    }
    keep(rest, detail::offset_between(at, coarse_at));
    diff.compute(detail::BubbleAccess::tables(fine).columns, detail::BubbleAccess::tables(coarse).columns,
                 {parts, count});
  }

  Bubble bubble_;
  std::optional<Cube> cube_;
  Point<double> home_low_;  ///< In cubes. The observer may be from here to `home_high_` without a change.
  Point<double> home_high_;
  Point<double> last_stay_;  ///< In cubes.
  detail::CubeDiff gained_;
  detail::CubeDiff lost_;
  Cube last_leap_;  ///< The way back from the leap that those two hold, or 0.
  detail::Journey journey_;
};

}  // namespace lodkit
