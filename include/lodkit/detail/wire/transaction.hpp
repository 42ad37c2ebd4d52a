#pragma once

#include "../../wire/received.hpp"
#include "client_state.hpp"

namespace lodkit::detail::wire {

/// What one message did.
struct ReceivedLists {
  Array<ReceivedCube> cubes;
  Array<ReceivedBody> bodies;
  Array<Bytes> records;

  explicit ReceivedLists(Allocator allocator) : cubes(allocator), bodies(allocator), records(allocator) {}

  void clear() {
    cubes.clear();
    bodies.clear();
    records.clear();
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(cubes, bodies, records); }
};

/// Applies one message's records to a client's state. What it has listed is all that `undo` needs.
///
///     records in the old window  ->  implied changes (version 2)  ->  scroll  ->  records in the new window
class Transaction {
 public:
  Transaction(ClientState& client, std::uint8_t version, const Viewpoint& next, ReceivedLists& lists,
              const MirrorOptions& options)
      : client_(client),
        is_first_version_(version == 1),
        next_(next),
        allowed_(next.levels()),
        window_(next.window()),
        new_grid_(lists.cubes.allocator()),
        regrids_(client.window.volume() != window_.volume() || client.viewpoint.bubble != next.bubble),
        lists_(lists),
        options_(options),
        cubes_left_(listings_a_cube * (std::size_t{client.window.volume()} + window_.volume())) {}

  Result<> run(ByteReader in) {
    while (!in.is_done()) {
      const std::size_t start = in.at;
      const Fault fault = read_record(in);
      if (fault || in.failed) return undo(in.failed ? ErrorCode::malformed : *fault, start);
    }
    if (!scroll()) return undo(ErrorCode::inconsistent, in.at);
    if (regrids_) client_.cubes = std::move(new_grid_);
    client_.viewpoint = next_;
    client_.window = window_;
    return {};
  }

 private:
  using Fault = std::optional<ErrorCode>;

  /// How often a message may name each cube of its two windows, on average.
  static constexpr std::size_t listings_a_cube = 2;

  Fault read_record(ByteReader& in) {
    const unsigned tag = in.byte();
    const unsigned kind = tag & ~with_payloads;
    if (tag == leave || tag == enter) return read_body(in, tag == enter);
    if (tag == remove) return read_lowered(in, no_level, false);
    if (kind == set_level || (kind == edit && is_first_version_)) return read_data(in, kind == edit, tag != kind);
    if (is_first_version_) return ErrorCode::malformed;
    if (kind == lower) {
      const Level level = in.byte();
      return level < next_.bubble.level_count ? read_lowered(in, level, tag != kind) : ErrorCode::malformed;
    }
    if (tag == remove_all) return remove_every_cube();
    if (tag != patch && tag != own_record) return ErrorCode::malformed;
    ++record_count_;
    if (record_count_ > options_.max_records) return ErrorCode::oversized;
    if (tag == patch) return read_patch(in);
    lists_.records.push_back(in.payload());
    return std::nullopt;
  }

  Fault read_lowered(ByteReader& in, Level to, bool has_payloads) {
    if (scrolled_) return ErrorCode::malformed;
    return read_cubes(in, client_.window, client_.cubes, to, has_payloads,
                      [&](Cube /*cube*/, Level from) { return from < to; });
  }

  Fault read_data(ByteReader& in, bool is_edit, bool has_payloads) {
    const Level to = in.byte();
    if (to >= next_.bubble.level_count) return ErrorCode::malformed;
    if (!scroll()) return ErrorCode::inconsistent;
    return read_cubes(in, window_, new_cubes(), to, has_payloads, [&](Cube cube, Level from) {
      return is_first_version_ ? (from == to) == is_edit : allowed_.holds(to, cube);
    });
  }

  /// `agrees(cube, from)` says whether a change can follow what is held.
  LODKIT_FLATTEN Fault read_cubes(ByteReader& shared, const ScrollingGrid& window, HeldLevels& held, Level to,
                                  bool has_payloads, const auto& agrees) {
    // Copies, because a store of bytes could alias anything that is read through a pointer.
    ByteReader in = shared;
    const ScrollingGrid frame = window;
    auto count = static_cast<std::size_t>(in.fixed(2));
    if (count > cubes_left_) return ErrorCode::oversized;
    cubes_left_ -= count;
    for (std::uint32_t index = 0; count > 0; --count) {
      const std::uint64_t step = in.varint();
      const Bytes payload = has_payloads ? in.payload() : Bytes();
      if (step >= frame.volume() || in.failed) return ErrorCode::malformed;
      index += static_cast<std::uint32_t>(step);
      index = lesser(index, index - frame.volume());
      const std::uint32_t cell = frame.cell_at(index);
      const Cube cube = frame.cube_at(index);
      const Level from = held[cell];
      // The message that would have brought this cube may never have been finished.
      if (!scrolled_ && !is_first_version_ && from >= to) continue;
      if (!agrees(cube, from)) return ErrorCode::inconsistent;
      held.set(cell, to);
      list(cube, from, to).payload = payload;
    }
    shared = in;
    return std::nullopt;
  }

  Fault remove_every_cube() {
    if (scrolled_ || !lists_.cubes.empty() || has_removed_all_) return ErrorCode::malformed;
    has_removed_all_ = true;
    lower_cubes_for({next_.bubble});
    return std::nullopt;
  }

  Fault read_patch(ByteReader& in) {
    const std::uint64_t index = in.varint();
    const Bytes payload = in.payload();
    if (index >= window_.volume() || !scroll()) return ErrorCode::malformed;
    const Cube cube = window_.cube_at(static_cast<std::uint32_t>(index));
    const Level level = new_cubes()[window_.cell_of(cube)];
    if (level == no_level) return ErrorCode::inconsistent;
    ReceivedCube& received = list(cube, level, level);
    received.is_patch = true;
    received.payload = payload;
    return std::nullopt;
  }

  /// After a fresh start a server may leave a body that the client has forgotten, so version 2 passes over that.
  Fault read_body(ByteReader& in, bool entering) {
    const std::uint64_t body = in.varint();
    const Bytes payload = entering ? in.payload() : Bytes();
    if ((client_.bodies.find(body) != nullptr) == entering)
      return is_first_version_ ? ErrorCode::inconsistent : Fault();
    if (entering && client_.bodies.size() >= options_.max_bodies) return ErrorCode::oversized;
    if (lists_.bodies.size() / 2 >= options_.max_bodies) return ErrorCode::oversized;
    set_body(body, entering);
    lists_.bodies.push_back({body, entering, payload});
    return std::nullopt;
  }

  void set_body(std::uint64_t body, bool inside) {
    if (inside) {
      client_.bodies[body] = true;
    } else {
      client_.bodies.erase(body);
    }
  }

  LODKIT_INLINE ReceivedCube& list(Cube cube, Level from, Level to) {
    ReceivedCube& received = lists_.cubes.emplace_back();
    received.cube = cube;
    received.from = from;
    received.to = to;
    return received;
  }

  HeldLevels& new_cubes() { return regrids_ ? new_grid_ : client_.cubes; }

  void lower_cubes_for(const Viewpoint& viewpoint) {
    client_.for_each_implied_change(viewpoint, [&](Cube cube, std::uint32_t cell, Level from, Level to) {
      client_.cubes.set(cell, to);
      list(cube, from, to);
    });
  }

  /// Goes from the old window to the new, once. False if a cube would be left behind, where it would be taken for
  /// another.
  bool scroll() {
    if (scrolled_) return true;
    if (!is_first_version_) lower_cubes_for(next_);
    scrolled_ = true;
    changes_in_old_window_ = lists_.cubes.size();
    if (regrids_) new_grid_.reset(window_.volume());
    return (!regrids_ && !is_first_version_) || carry_over();
  }

  bool carry_over() {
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
    for (Array<ReceivedBody>& bodies = lists_.bodies; !bodies.empty(); bodies.pop_back())
      set_body(bodies.back().body, !bodies.back().entered);
    for (Array<ReceivedCube>& cubes = lists_.cubes; !cubes.empty(); cubes.pop_back()) {
      const bool in_old_window = !scrolled_ || cubes.size() <= changes_in_old_window_;
      const ScrollingGrid& window = in_old_window ? client_.window : window_;
      if (in_old_window || !regrids_) client_.cubes.set(window.cell_of(cubes.back().cube), cubes.back().from);
    }
    return {code, "message", position};
  }

  ClientState& client_;
  bool is_first_version_;
  const Viewpoint& next_;
  LevelMap allowed_;
  ScrollingGrid window_;
  HeldLevels new_grid_;
  bool regrids_;  ///< The cells are numbered anew, in `new_grid_`.
  ReceivedLists& lists_;
  const MirrorOptions& options_;
  std::size_t cubes_left_;
  std::size_t record_count_ = 0;
  std::size_t changes_in_old_window_ = 0;
  bool scrolled_ = false;
  bool has_removed_all_ = false;
};

}  // namespace lodkit::detail::wire
