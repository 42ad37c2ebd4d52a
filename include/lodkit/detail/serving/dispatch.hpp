#pragma once

#include <algorithm>

#include "../../serving/server_types.hpp"
#include "../../wire/encoder.hpp"
#include "../../wire/received.hpp"
#include "parcel.hpp"

namespace lodkit::detail {

/// What one client gets on one tick, and the messages that it is cut into. One serves every client in turn.
class Dispatch {
 public:
  Dispatch(std::size_t max_message_size, Allocator allocator)
      : changes(allocator),
        refused(allocator),
        parcels_(allocator),
        cube_sizes_(allocator),
        payloads_(allocator),
        gained_(allocator),
        buffer_(allocator),
        ends_(allocator),
        messages_(allocator),
        room_(max_message_size - wire::most_frame_size) {}

  Array<CubeChange> changes;  ///< Removals, downgrades, and then those with data.
  Array<Refusal> refused;

  [[nodiscard]] LODKIT_INLINE Result<> check_size(Bytes payload, const char* field) const {
    const bool fits = payload.size() <= room_ - wire::most_item_size;
    return fits ? Result<>() : Error{ErrorCode::too_large, field, payload.size()};
  }

  void clear() {
    changes.clear();
    refused.clear();
    parcels_.clear();
    cube_sizes_.clear();
    payloads_.clear();
    gained_.clear();
    ends_.clear();
    messages_.clear();
  }

  /// Its payload must last until `write`.
  void add(const Parcel& parcel) { parcels_.push_back(parcel); }

  /// For the next change with data. The last may turn out to have none. It is copied, so that the game may make each
  /// payload in the same buffer.
  LODKIT_INLINE void add_cube_payload(Bytes payload) {
    cube_sizes_.push_back(static_cast<std::uint32_t>(payload.size()));
    payloads_.append(payload);
  }

  /// Writes the messages, and fills in the lists of `served`. The changes from `first_data` on have data.
  LODKIT_FLATTEN void write(Encoder& encoder, const Observer& observer, std::size_t first_data, Served& served) {
    const std::span<const CubeChange> data = std::span(changes).subspan(first_data);
    Progress done;
    while (done.parcels < parcels_.size() || done.cubes < data.size() || encoder.has_news(observer))
      write_message(encoder, observer, data, done);
    std::size_t start = 0;
    for (const std::size_t end : ends_) {
      messages_.emplace_back(&buffer_[start], end - start);
      start = end;
    }
    for (const CubeChange& change : data) {
      if (change.from == no_level) gained_.push_back(change);
    }
    const auto is_removal = [](const CubeChange& change) { return change.to == no_level; };
    served.messages = messages_;
    served.lost = {changes.begin(), std::partition_point(changes.begin(), changes.end(), is_removal)};
    served.gained = gained_;
    served.changes = changes;
    served.refused = refused;
  }

 private:
  struct Progress {
    std::size_t parcels = 0;
    std::size_t cubes = 0;
    std::size_t payload_bytes = 0;
  };

  /// Moves `goal` past as much as is sure to fit in one message, and returns the most that it can take.
  std::size_t plan_message(std::size_t cube_count, Progress& goal) const {
    std::size_t size = 0;
    const auto admit = [&](std::size_t payload) {
      const bool fits = size + payload + wire::most_item_size <= room_;
      if (fits) size += payload + wire::most_item_size;
      return fits;
    };
    const std::size_t last_parcel = lesser(parcels_.size(), goal.parcels + MirrorOptions().max_records);
    while (goal.parcels < last_parcel && admit(parcels_[goal.parcels].payload.size())) ++goal.parcels;
    while (goal.parcels == parcels_.size() && goal.cubes < cube_count && admit(cube_sizes_[goal.cubes])) ++goal.cubes;
    return size + wire::most_frame_size;
  }

  LODKIT_OUTLINE void write_message(Encoder& encoder, const Observer& observer, std::span<const CubeChange> data,
                                    Progress& done) {
    Progress goal = done;
    const std::size_t start = ends_.empty() ? 0 : ends_.back();
    buffer_.resize(greater(buffer_.size(), start + plan_message(data.size(), goal)));

    Encoder::Message message = encoder.begin(std::span(buffer_).subspan(start), observer);
    for (; done.parcels < goal.parcels; ++done.parcels) write_parcel(message, parcels_[done.parcels]);
    message.cubes(data.subspan(done.cubes, goal.cubes - done.cubes), [&](const CubeChange& /*change*/) {
      const Bytes payload = Bytes(payloads_).subspan(done.payload_bytes, cube_sizes_[done.cubes]);
      done.payload_bytes += payload.size();
      ++done.cubes;
      return payload;
    });
    ends_.push_back(start + message.finish()->size());
  }

  static void write_parcel(Encoder::Message& message, const Parcel& parcel) {
    switch (parcel.kind) {
      case Parcel::Kind::patch: message.patch(*parcel.cube, parcel.payload); break;
      case Parcel::Kind::enter: message.enter(*parcel.number, parcel.payload); break;
      case Parcel::Kind::leave: message.leave(*parcel.number); break;
      default: message.record(parcel.payload); break;
    }
  }

  Array<Parcel> parcels_;
  Array<std::uint32_t> cube_sizes_;
  Array<std::byte> payloads_;  ///< The cubes'.
  Array<CubeChange> gained_;
  Array<std::byte> buffer_;
  Array<std::size_t> ends_;  ///< Of each message in the buffer.
  Array<Bytes> messages_;
  std::size_t room_;  ///< In a message, for records.
};

}  // namespace lodkit::detail
