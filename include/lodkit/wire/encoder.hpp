#pragma once

#include "../bubble.hpp"
#include "../detail/wire/format.hpp"
#include "../serving/send_batch.hpp"

namespace lodkit {

/// The server's side of one client's stream of messages. It allocates nothing.
class Encoder {
 public:
  class Message;

  /// Starts a message in the caller's buffer. It tells the client where the observer now stands, and its bubble if that
  /// is new. Nothing changes until `finish` succeeds.
  [[nodiscard]] Message begin(std::span<std::byte> buffer, const Observer& observer);

  /// The next message tells the client to drop everything, as the first one does. Reset its SendQueue and Visitor too.
  void restart() {
    if (!fresh_) ++epoch_;
    fresh_ = true;
    sequence_ = 0;
    viewpoint_ = {};
  }

  /// The same in an epoch that the caller chooses, which must be later than any that the client has seen.
  void restart(std::uint32_t epoch) {
    restart();
    epoch_ = epoch;
  }

  /// Whether a message would say anything even with no records.
  [[nodiscard]] bool has_news(const Observer& observer) const {
    return fresh_ || viewpoint_.center != observer.center() ||
           viewpoint_.bubble != detail::BubbleAccess::settings(observer.bubble());
  }

 private:
  detail::wire::Viewpoint viewpoint_;
  std::uint32_t epoch_ = 0;
  std::uint32_t sequence_ = 0;
  bool fresh_ = true;
};

/// One message under way. Its removals must come before its other cubes, as they do in a SendBatch and a BubbleDelta.
/// A removal or a downgrade that follows from where the observer stands is left for the client to work out.
class Encoder::Message {
 public:
  /// `changes` is a list of CubeChange, such as a SendBatch, or a BubbleDelta. `payload_of(const CubeChange&)`
  /// gives the Bytes that go with each change that is not a removal; they may be empty.
  template <class Changes, class PayloadOf>
  Message& cubes(const Changes& changes, PayloadOf&& payload_of) {
    if constexpr (std::is_same_v<Changes, BubbleDelta>) {
      changes.for_each_list([&](Level from, Level to, const CubeRange& list) {
        write_cubes(
            list,
            [&](Cube cube) {
              return CubeChange{cube, from, to};
            },
            payload_of);
      });
    } else {
      if constexpr (std::is_same_v<Changes, SendBatch>) begin_batch(changes);
      write_cubes(
          changes, [](const CubeChange& change) { return change; }, payload_of);
    }
    return *this;
  }

  template <class Changes>
  Message& cubes(const Changes& changes) {
    return cubes(changes, nullptr);
  }

  /// A small change to a cube that the client holds.
  Message& patch(Cube cube, Bytes payload) {
    enter_new_window();
    if (!window_.box.contains(cube)) status_ = Error{ErrorCode::out_of_range, "cube"};
    out_.byte(detail::wire::patch);
    out_.varint(window_.index_of(cube));
    out_.payload(payload);
    return *this;
  }

  /// Anything of the game's own.
  Message& record(Bytes payload) {
    out_.byte(detail::wire::own_record);
    out_.payload(payload);
    return *this;
  }

  /// For proximity. The caller chooses each body's number.
  Message& leave(std::uint64_t body) {
    out_.byte(detail::wire::leave);
    out_.varint(body);
    return *this;
  }

  Message& enter(std::uint64_t body, Bytes payload = {}) {
    out_.byte(detail::wire::enter);
    out_.varint(body);
    out_.payload(payload);
    return *this;
  }

  /// The size of the whole message so far, whether or not it fits.
  [[nodiscard]] std::size_t size() const { return out_.size + detail::wire::checksum_size; }

  /// The start of the buffer that holds the message. If the buffer was shorter than `size()`, or a cube lay outside the
  /// bubble or out of order, it is refused and the encoder stays as it was, so the message can be made again.
  Result<Bytes> finish() {
    if (!status_) return status_.error();
    if (size() > UINT32_MAX) return Error{ErrorCode::oversized, "message"};
    if (size() > out_.buffer.size()) return Error{ErrorCode::too_small, "buffer", size()};
    out_.patch(detail::wire::length_at, size(), 4);
    out_.patch(out_.size, detail::crc32(out_.buffer.first(out_.size)), 4);
    encoder_.viewpoint_ = viewpoint_;
    encoder_.sequence_ = sequence_ + 1;
    encoder_.fresh_ = false;
    if (batch_is_unsent_) *batch_is_unsent_ = false;
    return Bytes(out_.buffer.first(size()));
  }

 private:
  friend Encoder;

  Message(Encoder& encoder, std::span<std::byte> buffer, const Observer& observer)
      : encoder_(encoder),
        out_{buffer},
        viewpoint_{observer.bubble().settings(), observer.center()},
        allowed_(viewpoint_.levels()),
        window_(encoder.viewpoint_.window()),
        keeps_cubes_(encoder.viewpoint_.center &&
                     viewpoint_.bubble.options.cube_size == encoder.viewpoint_.bubble.options.cube_size),
        sequence_(encoder.sequence_) {
    using namespace detail::wire;
    const bool new_bubble = viewpoint_.bubble != encoder.viewpoint_.bubble;
    out_.byte(wire_version);
    out_.byte((encoder.fresh_ ? fresh_start : 0U) | (new_bubble ? has_bubble : 0U) |
              (viewpoint_.center ? has_center : 0U));
    out_.fixed(0, 4);
    out_.fixed(encoder.epoch_, 4);
    out_.fixed(sequence_, 4);
    if (new_bubble) write_bubble(out_, viewpoint_.bubble);
    if (viewpoint_.center) write_cube(out_, *viewpoint_.center);
  }

  void begin_batch(const SendBatch& batch) {
    if (!batch.is_unsent_) return;
    batch_is_unsent_ = batch.is_unsent_;
    *batch_is_unsent_ = true;
    if (!batch.removes_all_ || !keeps_cubes_) return;
    out_.byte(detail::wire::remove_all);
    keeps_cubes_ = false;
  }

  /// Each run of changes with data, at one level, makes a record.
  template <class PayloadOf>
  void write_cubes(const auto& items, const auto& change_of, PayloadOf& payload_of) {
    constexpr bool has_payloads = !std::is_null_pointer_v<std::remove_cv_t<PayloadOf>>;
    const auto end = std::end(items);
    for (auto item = std::begin(items); item != end && status_;) {
      const CubeChange first = change_of(*item);
      if (first.to > first.from) {
        Bytes payload;
        if constexpr (has_payloads) payload = first.to != no_level ? Bytes(payload_of(first)) : Bytes();
        if (!payload.empty() || !is_implied(first)) write_lowered(first, payload);
        ++item;
        continue;
      }
      enter_new_window();
      if (!open_record(detail::wire::set_level, first.to, has_payloads)) return;
      // Copies, because a store of bytes could alias anything that is read through a pointer.
      const detail::ScrollingGrid window = window_;
      detail::ByteWriter out = out_;
      std::uint32_t count = 0;
      for (std::uint32_t last = 0; item != end && count < UINT16_MAX; ++item, ++count) {
        const CubeChange change = change_of(*item);
        if (change.to != first.to || change.to > change.from) break;
        if (!allowed_.holds(first.to, change.cube)) status_ = Error{ErrorCode::out_of_range, "cube"};
        const std::uint32_t step = window.index_of(change.cube) - last;
        last += step;
        out.varint(detail::lesser(step, step + window.volume()));
        if constexpr (has_payloads) out.payload(payload_of(change));
      }
      out.patch(out_.size - 2, count, 2);
      out_ = out;
    }
  }

  [[nodiscard]] LODKIT_INLINE bool is_implied(const CubeChange& lowered) const {
    return lowered.to == (keeps_cubes_ ? allowed_.level_of(lowered.cube) : no_level);
  }

  /// These are rare, so each has a record of its own.
  LODKIT_OUTLINE void write_lowered(const CubeChange& change, Bytes payload) {
    using namespace detail::wire;
    if (is_in_new_window_ && change.to == no_level)
      status_ = Error{ErrorCode::malformed, "a removal after other cubes"};
    if (!window_.box.contains(change.cube)) status_ = Error{ErrorCode::out_of_range, "cube"};
    if (change.to == no_level) {
      out_.byte(remove);
      out_.fixed(0, 2);
    } else {
      open_record(is_in_new_window_ ? set_level : lower, change.to, !payload.empty());
    }
    out_.patch(out_.size - 2, 1, 2);
    out_.varint(window_.index_of(change.cube));
    if (!payload.empty()) out_.payload(payload);
  }

  void enter_new_window() {
    if (!is_in_new_window_) window_ = viewpoint_.window();
    is_in_new_window_ = true;
  }

  /// Its count is left for the caller to fill in.
  bool open_record(unsigned tag, Level level, bool has_payloads) {
    if (level >= viewpoint_.bubble.level_count) status_ = Error{ErrorCode::out_of_range, "level"};
    out_.byte(tag | (has_payloads ? detail::wire::with_payloads : 0U));
    out_.byte(level);
    out_.fixed(0, 2);
    return status_.has_value();
  }

  Encoder& encoder_;
  detail::ByteWriter out_;
  detail::wire::Viewpoint viewpoint_;
  detail::LevelMap allowed_;
  detail::ScrollingGrid window_;  ///< The old one for removals and downgrades, and then the new one.
  bool keeps_cubes_;              ///< Whether the client may keep any that it holds.
  std::uint32_t sequence_;
  bool is_in_new_window_ = false;
  std::shared_ptr<bool> batch_is_unsent_;
  Result<> status_;
};

inline Encoder::Message Encoder::begin(std::span<std::byte> buffer, const Observer& observer) {
  return {*this, buffer, observer};
}

}  // namespace lodkit
