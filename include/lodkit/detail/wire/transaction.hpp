#pragma once

#include "../../wire/received_body.hpp"
#include "../../wire/received_cube.hpp"
#include "../bubble/held_levels.hpp"
#include "../containers/flat_map.hpp"
#include "format.hpp"

namespace lodkit::detail::wire {

/// What a client holds.
struct ClientState {
  Viewpoint viewpoint;
  ScrollingGrid window;
  HeldLevels cubes;
  FlatMap<std::uint64_t, bool> bodies;

  explicit ClientState(Allocator allocator) : cubes(allocator), bodies(allocator) {}
};

/// Applies one message's records to a client's state. What it has listed is all that `undo` needs.
class Transaction {
 public:
  Transaction(ClientState& client, const Viewpoint& next, Array<ReceivedCube>& cubes, Array<ReceivedBody>& bodies,
              std::size_t max_bodies)
      : client_(client),
        next_(next),
        window_(next.window()),
        new_grid_(cubes.allocator()),
        regrids_(client.window.volume() != window_.volume() || client.viewpoint.bubble != next.bubble),
        cubes_(cubes),
        bodies_(bodies),
        max_bodies_(max_bodies) {}

  Result<> run(ByteReader in) {
    while (!in.is_done()) {
      const std::size_t start = in.at;
      const std::optional<ErrorCode> fault = read_record(in);
      if (fault || in.failed) return undo(in.failed ? ErrorCode::malformed : *fault, start);
    }
    if (!scrolled_ && !scroll()) return undo(ErrorCode::inconsistent, in.at);
    if (regrids_) client_.cubes = std::move(new_grid_);
    client_.viewpoint = next_;
    client_.window = window_;
    return {};
  }

 private:
  std::optional<ErrorCode> read_record(ByteReader& in) {
    const unsigned tag = in.byte();
    const unsigned kind = tag & ~with_payloads;
    if (tag == leave || tag == enter) return read_body(in, tag == enter);
    if (tag == remove && !scrolled_) return read_cubes(in, client_.window, client_.cubes, no_level, false, false);
    if (kind != set_level && kind != edit) return ErrorCode::malformed;
    const Level level = in.byte();
    if (level >= next_.bubble.level_count) return ErrorCode::malformed;
    if (!scrolled_ && !scroll()) return ErrorCode::inconsistent;
    return read_cubes(in, window_, regrids_ ? new_grid_ : client_.cubes, level, kind == edit, tag != kind);
  }

  std::optional<ErrorCode> read_cubes(ByteReader& shared, const ScrollingGrid& window, HeldLevels& held, Level to,
                                      bool is_edit, bool has_payloads) {
    // Copies, because a store of bytes could alias anything that is read through a pointer.
    ByteReader in = shared;
    const ScrollingGrid frame = window;
    std::uint32_t index = 0;
    for (std::uint64_t count = in.fixed(2); count > 0; --count) {
      const std::uint64_t step = in.varint();
      const Bytes payload = has_payloads ? in.payload() : Bytes();
      if (step >= frame.volume() || in.failed) return ErrorCode::malformed;
      index += static_cast<std::uint32_t>(step);
      index = lesser(index, index - frame.volume());
      const std::uint32_t cell = frame.cell_at(index);
      const Level from = held[cell];
      if ((from == to) != is_edit) return ErrorCode::inconsistent;
      held.set(cell, to);
      ReceivedCube& received = cubes_.emplace_back();
      received.cube = frame.cube_at(index);
      received.from = from;
      received.to = to;
      received.payload = payload;
    }
    shared = in;
    return std::nullopt;
  }

  std::optional<ErrorCode> read_body(ByteReader& in, bool entering) {
    const std::uint64_t body = in.varint();
    const Bytes payload = entering ? in.payload() : Bytes();
    if ((client_.bodies.find(body) != nullptr) == entering) return ErrorCode::inconsistent;
    if (entering && client_.bodies.size() >= max_bodies_) return ErrorCode::oversized;
    set_body(body, entering);
    bodies_.push_back({body, entering, payload});
    return std::nullopt;
  }

  void set_body(std::uint64_t body, bool inside) {
    if (inside) {
      client_.bodies[body] = true;
    } else {
      client_.bodies.erase(body);
    }
  }

  /// Goes from the old window to the new, once the removals are done. False if a cube would be left behind, where it
  /// would be taken for another.
  bool scroll() {
    scrolled_ = true;
    if (regrids_) new_grid_.reset(window_.volume());
    const ScrollingGrid& old = client_.window;
    const CubeBox from = old.box;
    const CubeBox to = window_.box;
    if (from == to && !regrids_) return true;
    bool stranded = false;
    for (std::int64_t x = from.low.x; x <= from.high.x; ++x) {
      for (std::int64_t y = from.low.y; y <= from.high.y; ++y) {
        const bool stays = !regrids_ && x >= to.low.x && x <= to.high.x && y >= to.low.y && y <= to.high.y;
        for (std::int64_t z = from.low.z; z <= from.high.z; ++z) {
          if (stays && z >= to.low.z && z <= to.high.z) {
            z = to.high.z;
            continue;
          }
          const Cube cube{static_cast<std::int32_t>(x), static_cast<std::int32_t>(y), static_cast<std::int32_t>(z)};
          const Level level = client_.cubes[old.cell_of(cube)];
          if (level == no_level) continue;
          if (to.contains(cube)) {
            new_grid_.set(window_.cell_of(cube), level);
          } else {
            stranded = true;
          }
        }
      }
    }
    return !stranded;
  }

  Error undo(ErrorCode code, std::size_t position) {
    for (; !bodies_.empty(); bodies_.pop_back()) set_body(bodies_.back().body, !bodies_.back().entered);
    for (; !cubes_.empty(); cubes_.pop_back()) {
      const CubeChange& change = cubes_.back();
      const bool was_removal = change.to == no_level;
      if (was_removal || !regrids_)
        client_.cubes.set((was_removal ? client_.window : window_).cell_of(change.cube), change.from);
    }
    return {code, "message", position};
  }

  ClientState& client_;
  const Viewpoint& next_;
  ScrollingGrid window_;
  HeldLevels new_grid_;
  bool regrids_;  ///< The cells are numbered anew, in `new_grid_`.
  bool scrolled_ = false;
  Array<ReceivedCube>& cubes_;
  Array<ReceivedBody>& bodies_;
  std::size_t max_bodies_;
};

}  // namespace lodkit::detail::wire
