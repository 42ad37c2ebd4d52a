#pragma once

#include "../bubble.hpp"
#include "../detail/wire/format.hpp"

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
      write_cubes(
          changes, [](const CubeChange& change) { return change; }, payload_of);
    }
    return *this;
  }

  template <class Changes>
  Message& cubes(const Changes& changes) {
    return cubes(changes, nullptr);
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
  /// bubble's box or out of order, it is refused and the encoder stays as it was, so the message can be made again.
  Result<Bytes> finish() {
    if (!status_) return status_.error();
    if (size() > UINT32_MAX) return Error{ErrorCode::oversized, "message"};
    if (size() > out_.buffer.size()) return Error{ErrorCode::too_small, "buffer", size() - 1};
    out_.patch(detail::wire::length_at, size(), 4);
    out_.patch(out_.size, detail::crc32(out_.buffer.first(out_.size)), 4);
    encoder_.viewpoint_ = viewpoint_;
    encoder_.sequence_ = sequence_ + 1;
    encoder_.fresh_ = false;
    return Bytes(out_.buffer.first(size()));
  }

 private:
  friend Encoder;

  Message(Encoder& encoder, std::span<std::byte> buffer, const Observer& observer)
      : encoder_(encoder),
        out_{buffer},
        viewpoint_{observer.bubble().settings(), observer.center()},
        window_(encoder.viewpoint_.window()),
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

  /// Each run of changes of one kind and level makes a record.
  template <class PayloadOf>
  void write_cubes(const auto& items, const auto& change_of, PayloadOf& payload_of) {
    using namespace detail::wire;
    constexpr bool has_payloads = !std::is_null_pointer_v<std::remove_cv_t<PayloadOf>>;
    const auto end = std::end(items);
    for (auto item = std::begin(items); item != end && status_;) {
      const CubeChange first = change_of(*item);
      if (!open_record(first, has_payloads)) return;
      // Copies, because a store of bytes could alias anything that is read through a pointer.
      const detail::ScrollingGrid window = window_;
      detail::ByteWriter out = out_;
      std::uint32_t count = 0, last = 0;
      for (; item != end && count < UINT16_MAX; ++item, ++count) {
        const CubeChange change = change_of(*item);
        if (change.to != first.to || is_edit(change) != is_edit(first)) break;
        if (!window.box.contains(change.cube)) status_ = Error{ErrorCode::out_of_range, "cube"};
        const std::uint32_t step = window.index_of(change.cube) - last;
        last += step;
        out.varint(detail::lesser(step, step + window.volume()));
        if constexpr (has_payloads) {
          if (change.to != no_level) out.payload(payload_of(change));
        }
      }
      out.patch(out_.size - 2, count, 2);
      out_ = out;
    }
  }

  static bool is_edit(const CubeChange& change) { return change.from == change.to; }

  bool open_record(const CubeChange& first, bool has_payloads) {
    using namespace detail::wire;
    if (first.to == no_level) {
      if (past_removals_) status_ = Error{ErrorCode::malformed, "a removal after other cubes"};
      out_.byte(remove);
    } else {
      if (first.to >= viewpoint_.bubble.level_count) status_ = Error{ErrorCode::out_of_range, "level"};
      if (!past_removals_) window_ = viewpoint_.window();
      past_removals_ = true;
      out_.byte((is_edit(first) ? edit : set_level) | (has_payloads ? with_payloads : 0U));
      out_.byte(first.to);
    }
    out_.fixed(0, 2);
    return status_.has_value();
  }

  Encoder& encoder_;
  detail::ByteWriter out_;
  detail::wire::Viewpoint viewpoint_;
  detail::ScrollingGrid window_;  ///< The old one for removals, and then the new one.
  std::uint32_t sequence_;
  bool past_removals_ = false;
  Result<> status_;
};

inline Encoder::Message Encoder::begin(std::span<std::byte> buffer, const Observer& observer) {
  return {*this, buffer, observer};
}

}  // namespace lodkit
