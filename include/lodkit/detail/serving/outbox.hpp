#pragma once

#include "../../core/cube.hpp"
#include "../../wire/bytes.hpp"
#include "../containers/fifo.hpp"

namespace lodkit::detail {

/// Anything but a whole cube that waits for a client.
struct Parcel {
  enum class Kind : std::uint8_t { record, patch, enter, leave, dropped };

  Kind kind;
  Level coarsest = 0;  ///< That a patch suits.
  Cube cube{};
  std::uint64_t body = 0;
  std::size_t size = 0;  ///< Of its payload.

  [[nodiscard]] bool is_body() const { return kind == Kind::enter || kind == Kind::leave; }
};

/// One client's parcels, in the order in which the game gave them.
class Outbox {
 public:
  /// About what a parcel takes in a message, beside its payload.
  static constexpr std::size_t usual_overhead = 4;

  explicit Outbox(Allocator allocator) : parcels_(allocator), payloads_(allocator) {}

  [[nodiscard]] LODKIT_INLINE bool empty() const { return parcels_.empty(); }
  /// About what they will take in messages.
  [[nodiscard]] std::size_t cost() const { return payloads_.size() + usual_overhead * parcels_.size(); }
  [[nodiscard]] LODKIT_INLINE bool has_bodies() const { return body_count_ > 0; }

  void push(Parcel parcel, Bytes payload) {
    parcel.size = payload.size();
    parcels_.push(parcel);
    payloads_.push(payload);
    count(parcel, 1);
  }

  /// Calls `take(const Parcel&, Bytes)` for the oldest ones while `goes_on()`, and removes them.
  void drain(const auto& goes_on, const auto& take) {
    std::size_t taken = 0;
    std::size_t offset = 0;
    for (const Parcel& parcel : parcels_.items()) {
      if (!goes_on()) break;
      if (parcel.kind != Parcel::Kind::dropped) take(parcel, Bytes(payloads_.items().subspan(offset, parcel.size)));
      count(parcel, -1);
      ++taken;
      offset += parcel.size;
    }
    parcels_.pop(taken);
    payloads_.pop(offset);
  }

  /// Calls `on_dropped(Cube)` for each.
  void drop_patches(const auto& on_dropped) {
    for (Parcel& parcel : parcels_.items()) {
      if (patch_count_ == 0) break;
      if (parcel.kind != Parcel::Kind::patch) continue;
      on_dropped(parcel.cube);
      drop(parcel);
    }
  }

  void drop_all_but_records() {
    for (Parcel& parcel : parcels_.items()) {
      if (parcel.kind != Parcel::Kind::record) drop(parcel);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(parcels_, payloads_); }

 private:
  void count(const Parcel& parcel, int change) {
    if (parcel.is_body()) body_count_ += change;
    if (parcel.kind == Parcel::Kind::patch) patch_count_ += change;
  }

  void drop(Parcel& parcel) {
    count(parcel, -1);
    parcel.kind = Parcel::Kind::dropped;
  }

  Fifo<Parcel> parcels_;
  Fifo<std::byte> payloads_;
  std::ptrdiff_t body_count_ = 0;
  std::ptrdiff_t patch_count_ = 0;
};

}  // namespace lodkit::detail
