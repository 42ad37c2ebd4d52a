#pragma once

#include "../../proximity.hpp"
#include "client_stream.hpp"
#include "served_world.hpp"

namespace lodkit::detail {

/// Finite, and far enough inside the 32-bit range for a bubble of any radius.
inline Result<> check_served_position(const Bubble& bubble, const Point<double>& position) {
  constexpr double farthest = INT32_MAX - 2.0 * past_reach;
  if (!is_finite(position)) return Error{ErrorCode::not_finite, "position"};
  const double longest = greater(greater(magnitude(position.x), magnitude(position.y)), magnitude(position.z));
  const bool fits = longest < farthest * BubbleAccess::settings(bubble).options.cube_size;
  return fits ? Result<>() : Error{ErrorCode::past_32_bits, "position"};
}

template <class Entity>
struct ServerWorld : ServedWorld {
  ServerWorld(const ServerOptions& options, Allocator allocator) : ServedWorld(options, allocator), bodies(allocator) {}

  Catalogue<Entity> bodies;

  [[nodiscard]] std::size_t bytes() const { return ServedWorld::bytes() + bodies.bytes(); }
};

/// Where a client or an area is.
struct ViewerPlace {
  WorldId world;
  ObserverId observer;
};

/// What the game asks of a client takes effect when that is next served. So a busy client's cubes stay needed, and it
/// hears of every edit to them.
template <class Entity>
struct ServerClient {
  ServerClient(WorldId first_world, const Bubble& first_bubble, const ServerOptions& options, Allocator allocator)
      : world(first_world), bubble(first_bubble), stream(options, allocator), visitor(allocator) {}

  // As asked.
  WorldId world;
  Bubble bubble;
  Point<double> position;
  std::optional<BodyId> anchor;
  Point<double> from_anchor;
  bool must_move = true;
  bool must_restart = true;

  // As last served.
  std::optional<ViewerPlace> place;
  const Observer* observer = nullptr;
  ClientStream stream;
  Visitor<Entity> visitor;

  /// It waits while the last visit is still in the outbox, which bounds that.
  LODKIT_INLINE void visit(const Catalogue<Entity>& bodies, Dispatch& dispatch, const auto& describe) {
    if (stream.outbox.has_bodies() || (bodies.size() == 0 && visitor.inside().empty())) return;
    const bool is_anchored = anchor && bodies.contains(*anchor);
    const auto delta = is_anchored ? visitor.move_to(bodies, *anchor, from_anchor) : visitor.move_to(bodies, position);
    if (!delta) return dispatch.refused.push_back({delta.error(), std::nullopt, anchor});
    for (const auto& body : delta->left)
      stream.outbox.push({.kind = Parcel::Kind::leave, .number = number_of(body.id)});
    for (const auto& body : delta->entered) {
      const auto& payload = describe(body.entity);
      if (const Result<> fits = dispatch.check_size(payload, "payload"); !fits) {
        dispatch.refused.push_back({fits.error(), std::nullopt, body.id});
        continue;
      }
      stream.outbox.push({.kind = Parcel::Kind::enter, .number = number_of(body.id), .payload = payload});
    }
  }

  /// Generations are odd, so the first body in each slot has a short number.
  static std::uint64_t number_of(BodyId id) { return std::uint64_t{id.generation / 2} << 32 | id.index; }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(stream, visitor); }
};

}  // namespace lodkit::detail
