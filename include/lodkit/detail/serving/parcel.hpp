#pragma once

#include <optional>

#include "../wire/format.hpp"

namespace lodkit::detail {

/// Anything but a whole cube that waits for a client, and its packed form in an Outbox.
struct Parcel {
  /// The last two are the Outbox's own, and are never sent.
  enum class Kind : std::uint8_t { record, patch, enter, leave, place, dropped };

  /// About what a parcel takes in a message, beside its payload.
  static constexpr std::size_t usual_overhead = 4;

  Kind kind = Kind::record;
  Level coarsest = 0;                     ///< That a patch suits.
  std::optional<Cube> cube{};             ///< A patch's, or the one that a record is about.
  std::optional<std::uint64_t> number{};  ///< A body's, or a record's key.
  Bytes payload{};

  [[nodiscard]] bool is_sent() const { return kind < Kind::place; }
  [[nodiscard]] bool is_body() const { return kind == Kind::enter || kind == Kind::leave; }
  [[nodiscard]] bool is_cube_record() const { return kind == Kind::record && cube; }
  [[nodiscard]] bool has_key() const { return kind == Kind::record && number; }
  [[nodiscard]] std::size_t cost() const { return payload.size() + usual_overhead; }

  /// A tag, and then only the fields that it has.
  void write(ByteWriter& out) const {
    out.byte(static_cast<unsigned>(kind) | (coarsest != 0 ? with_level : 0U) | (cube ? with_cube : 0U) |
             (number ? with_number : 0U));
    if (coarsest != 0) out.byte(coarsest);
    if (cube) wire::write_cube(out, *cube);
    if (number) out.varint(*number);
    out.payload(payload);
  }

  static Parcel read(ByteReader& in) {
    const unsigned tag = in.byte();
    Parcel parcel{static_cast<Kind>(tag & kind_bits)};
    if ((tag & with_level) != 0) parcel.coarsest = in.byte();
    if ((tag & with_cube) != 0) parcel.cube = wire::read_cube(in);
    if ((tag & with_number) != 0) parcel.number = in.varint();
    parcel.payload = in.payload();
    return parcel;
  }

  /// A packed parcel keeps its length.
  static void mark_dropped(std::byte& tag) {
    tag = (tag & ~std::byte{kind_bits}) | static_cast<std::byte>(Kind::dropped);
  }

 private:
  static constexpr unsigned kind_bits = 7;
  static constexpr unsigned with_level = 8;
  static constexpr unsigned with_cube = 16;
  static constexpr unsigned with_number = 32;
};

}  // namespace lodkit::detail
