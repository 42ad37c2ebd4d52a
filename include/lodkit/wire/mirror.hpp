#pragma once

#include "../detail/wire/transaction.hpp"

namespace lodkit {

/// What one message did. The lists last until the next message, and their payloads as long as the message's bytes.
struct Received {
  bool fresh_start = false;  ///< Drop everything first.
  std::span<const ReceivedCube> cubes;
  std::span<const ReceivedBody> bodies;
  std::span<const Bytes> records{};  ///< The game's own.
};

/// The client's side: it applies an Encoder's messages, and knows which cubes and bodies it holds. Payloads are passed
/// on, not kept. It trusts nothing in a message.
class Mirror {
 public:
  Mirror() : Mirror(MirrorOptions()) {}
  explicit Mirror(Allocator allocator) : Mirror({}, allocator) {}
  explicit Mirror(const MirrorOptions& options, Allocator allocator = {})
      : options_(options), client_(allocator), lists_(allocator) {}

  /// Applies all of a message or none of it. One that is truncated, corrupt, oversized, of an unknown version, out of
  /// sequence or at odds with what is held is refused with the cause.
  ListsResult<Received> apply(Bytes message) & {
    const Result<Header> header = check_frame(message);
    if (!header) {
      request_ = Request::unseen;
      if (*started_ && !asked_in_epoch_) asked_in_epoch_ = epoch_;
      return header.error();
    }
    if (const Result<> applied = try_to_apply(*header, message); !applied) {
      note_refusal(applied.error().code, header->epoch);
      return applied.error();
    }
    request_ = Request::none;
    asked_in_epoch_.reset();
    return ListsResult<Received>(&received_);
  }

  /// Whether to ask the server to restart. A repeated message never asks, and one gap asks once: when this has been
  /// seen to be true, the refusals that follow from the same gap make it false.
  [[nodiscard]] bool wants_fresh_start() const {
    if (request_ == Request::unseen) request_ = Request::seen;
    return request_ != Request::none;
  }

  /// Forgets everything, for a new connection.
  void clear() { *this = Mirror(options_, allocator()); }

  /// It has no levels until the first message.
  [[nodiscard]] const BubbleSettings& bubble() const& { return client_.viewpoint.bubble; }
  void bubble() const&& = delete;
  [[nodiscard]] std::optional<Cube> center() const { return client_.viewpoint.center; }

  [[nodiscard]] Level level_of(Cube cube) const {
    const bool in_window = *started_ && client_.window.box.contains(cube);
    return in_window ? client_.cubes[client_.window.cell_of(cube)] : no_level;
  }
  [[nodiscard]] std::size_t cube_count() const { return *cube_count_; }

  /// Calls `visit(Cube, Level)` for each cube that is held.
  void for_each_cube(const auto& visit) const {
    if (*started_) client_.for_each_cube(visit);
  }

  [[nodiscard]] bool is_inside(std::uint64_t body) const { return client_.bodies.find(body) != nullptr; }
  [[nodiscard]] std::size_t body_count() const { return client_.bodies.size(); }

  /// Checks the mirror's own records, in one pass over the bubble. It is for tests.
  [[nodiscard]] Result<> validate() const {
    std::size_t held = 0;
    for_each_cube([&](Cube /*cube*/, Level /*level*/) { ++held; });
    return held == cube_count() ? Result<>() : Error{ErrorCode::broken_invariant, "the count of cubes"};
  }

  [[nodiscard]] std::size_t bytes() const { return detail::bytes_of(client_, lists_); }

 private:
  enum class Request : std::uint8_t { none, unseen, seen };

  struct Header {
    std::uint8_t version;
    std::uint8_t flags;
    std::uint32_t epoch;
    std::uint32_t sequence;
  };

  [[nodiscard]] Allocator allocator() const { return lists_.cubes.allocator(); }

  void note_refusal(ErrorCode cause, std::uint32_t epoch) {
    const bool is_harmless = cause == ErrorCode::repeat || cause == ErrorCode::before_reset;
    if (!is_harmless && asked_in_epoch_ != epoch) {
      request_ = Request::unseen;
      asked_in_epoch_ = epoch;
    } else if (request_ == Request::seen) {
      request_ = Request::none;
    }
  }

  Result<> try_to_apply(const Header& header, Bytes message) {
    using namespace detail::wire;
    if (const Result<> in_order = check_order(header); !in_order) return in_order;
    const bool fresh = (header.flags & fresh_start) != 0;
    if (!fresh && header.version != version_) return Error{ErrorCode::malformed, "message", 0};

    detail::ByteReader in{message.first(message.size() - checksum_size), header_size};
    Viewpoint next{client_.viewpoint.bubble};
    if ((header.flags & has_bubble) != 0) {
      const Result<BubbleSettings> bubble = read_bubble(in);
      if (!bubble) return in.failed ? Error{ErrorCode::malformed, "message", header_size} : bubble.error();
      next.bubble = *bubble;
    }
    if ((header.flags & has_center) != 0) next.center = read_cube(in);
    if (in.failed || (next.center && !detail::fits_32_bits(next.bubble, *next.center)))
      return Error{ErrorCode::malformed, "message", header_size};

    lists_.clear();
    ClientState blank(allocator());
    const Result<> applied = Transaction(fresh ? blank : client_, header.version, next, lists_, options_).run(in);
    if (!applied) return applied;

    if (fresh) {
      client_ = std::move(blank);
      *cube_count_ = 0;
    }
    for (const CubeChange& change : lists_.cubes)
      *cube_count_ += std::size_t{change.from == no_level} - (change.to == no_level ? 1U : 0U);
    *started_ = true;
    epoch_ = header.epoch;
    next_sequence_ = header.sequence + 1;
    version_ = header.version;
    received_ = {fresh, lists_.cubes, lists_.bodies, lists_.records};
    return {};
  }

  [[nodiscard]] Result<Header> check_frame(Bytes message) const {
    using namespace detail::wire;
    const auto refused = [](ErrorCode code) { return Error{code, "message"}; };
    detail::ByteReader in{message};
    const std::uint8_t version = in.byte();
    if (!message.empty() && (version == 0 || version > wire_version)) return refused(ErrorCode::unknown_version);
    if (message.size() < header_size + checksum_size) return refused(ErrorCode::truncated);
    const std::uint8_t flags = in.byte();
    const std::uint64_t length = in.fixed(4);
    if (detail::greater<std::uint64_t>(length, message.size()) > options_.max_message_size)
      return refused(ErrorCode::oversized);
    if (length > message.size()) return refused(ErrorCode::truncated);
    const std::size_t covered = message.size() - checksum_size;
    if (length != message.size() ||
        detail::ByteReader{message, covered}.fixed(4) != detail::crc32(message.first(covered))) {
      return refused(ErrorCode::corrupt);
    }
    const bool starts_blind = (flags & (fresh_start | has_bubble)) == fresh_start;
    if (flags > known_flags || starts_blind) return Error{ErrorCode::malformed, "message", 1};
    return Header{version, flags, static_cast<std::uint32_t>(in.fixed(4)), static_cast<std::uint32_t>(in.fixed(4))};
  }

  /// Both counters wrap, so "later" means less than half way round ahead.
  [[nodiscard]] Result<> check_order(const Header& header) const {
    const auto epochs_ahead = *started_ ? static_cast<std::int32_t>(header.epoch - epoch_) : 1;
    const auto messages_ahead = static_cast<std::int32_t>(header.sequence - next_sequence_);
    const bool fresh = (header.flags & detail::wire::fresh_start) != 0;
    if (epochs_ahead < 0) return Error{ErrorCode::before_reset, "message"};
    if (epochs_ahead > 0) return fresh ? Result<>() : Error{ErrorCode::gap, "message"};
    if (fresh || messages_ahead < 0) return Error{ErrorCode::repeat, "message"};
    return messages_ahead == 0 ? Result<>() : Error{ErrorCode::gap, "message"};
  }

  MirrorOptions options_;
  detail::wire::ClientState client_;
  detail::wire::ReceivedLists lists_;
  Received received_;  ///< The last message's, for its ListsResult.
  detail::ResetOnMove<> cube_count_;
  detail::ResetOnMove<bool> started_;
  std::uint32_t epoch_ = 0;
  std::uint32_t next_sequence_ = 0;
  std::uint8_t version_ = 0;
  mutable Request request_ = Request::none;
  std::optional<std::uint32_t> asked_in_epoch_;  ///< That of the message whose refusal made the last request.
};

}  // namespace lodkit
