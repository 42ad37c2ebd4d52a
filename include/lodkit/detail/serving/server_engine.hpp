#pragma once

#include "../../proximity.hpp"
#include "client_stream.hpp"
#include "job_scheduler.hpp"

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
  ServerWorld(const ServerOptions& options, Allocator allocator, Allocator games_own)
      : ServedWorld(options, allocator, games_own), bodies(games_own) {}

  Catalogue<Entity> bodies;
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
};

/// A StreamServer's worlds, clients and areas, and the steps that involve more than one of them. Ids are not stale.
template <class Entity>
struct ServerEngine {
  using World = ServerWorld<Entity>;
  using Client = ServerClient<Entity>;

  explicit ServerEngine(Allocator source)
      : allocator(source),
        worlds(source),
        clients(source),
        areas(source),
        dispatch(options.max_message_size, source),
        scheduler(source),
        released(source),
        cancelled(source),
        started(source) {}

  ServerOptions options;
  Allocator allocator;
  SlotMap<WorldId, World> worlds;
  SlotMap<ClientId, Client> clients;
  SlotMap<AreaId, ViewerPlace> areas;
  Dispatch dispatch;
  Served served;  ///< The last client's, for its ListsResult.
  JobScheduler scheduler;
  Array<CubeJob> released;
  Array<CubeJob> cancelled;
  Array<CubeJob> started;
  std::uint32_t next_epoch = 0;  ///< Over all clients, so that one which rejoins may keep its Mirror.
  Counters counters;

  /// Only before it has a world.
  void set_options(const ServerOptions& given) {
    options = given;
    reset_dispatch();
  }

  void reset_dispatch() {
    dispatch = Dispatch(options.max_message_size, allocator);
    served = {};
  }

  [[nodiscard]] Result<> check_place(WorldId id, const Bubble& bubble, const Point<double>& position) const {
    if (worlds.find(id) == nullptr) return Error{ErrorCode::stale, "world"};
    return first_error({worlds[id.index].check_bubble(bubble), check_served_position(bubble, position)});
  }

  [[nodiscard]] Result<> check_newcomer(WorldId id, const Bubble& bubble, const Point<double>& position) const {
    if (clients.size() + areas.size() == Interest::max_observers) return Error{ErrorCode::too_many_observers, "join"};
    return check_place(id, bubble, position);
  }

  void depart(const ViewerPlace& place) {
    worlds[place.world.index].leave(place.observer);
    --worlds[place.world.index].users;
  }

  LODKIT_INLINE void serve(Client& client, ClientId id, auto& payload_of, auto& describe) {
    served = {.fresh_start = client.must_restart, .lost_from = client.place ? client.place->world : client.world};
    dispatch.clear();
    if (client.must_restart) start_afresh(client, id);
    World& world = worlds[client.world.index];
    if (client.must_move) world.place(client.place->observer, client.bubble, client.position);
    client.must_move = false;
    client.visit(world.bodies, dispatch, describe);
    if (!client.stream.is_idle_at(*client.observer) || !dispatch.refused.empty()) send_to(client, world, payload_of);
  }

  void update() {
    released.clear();
    cancelled.clear();
    started.clear();
    counters = {};
    std::size_t job_count = 0;
    worlds.for_each([&](WorldId id, World& world) {
      const auto into = [id](Array<CubeJob>& list) {
        return [id, &list](Cube cube, Level level) { list.push_back({id, cube, level}); };
      };
      world.update(into(released), into(cancelled));
      job_count += world.job_count();
      counters.examined += world.needs.size() + world.job_count();
    });
    if (options.generates && job_count < options.max_jobs) {
      worlds.for_each([&](WorldId id, World& world) { scheduler.add(world, id); });
      counters.decided = scheduler.waiting_count();
      scheduler.start(options.max_jobs - job_count, started);
    }
    counters.changes = released.size() + cancelled.size() + started.size();
  }

  /// Calls `visit(Slot client, Level)` for each client that holds the cube. The world may be stale.
  void for_each_holding(WorldId id, Cube cube, const auto& visit) const {
    if (worlds.find(id) == nullptr) return;
    worlds[id.index].for_each_client_near(cube, [&](Slot slot) {
      const Level held = clients[slot].stream.cubes.level_of(cube);
      if (held != no_level) visit(slot, held);
    });
  }

  [[nodiscard]] Result<> validate() const {
    Result<> valid;
    worlds.for_each([&](WorldId /*id*/, const World& world) {
      valid = first_error({valid, world.validate(), world.bodies.validate()});
    });
    clients.for_each([&](ClientId /*id*/, const Client& client) {
      valid = first_error({valid, client.stream.cubes.validate(), client.stream.outbox.validate()});
    });
    return valid;
  }

  void shrink_to_fit() {
    worlds.for_each([](WorldId /*id*/, World& world) { shrink_each(world, world.bodies); });
    clients.for_each([](ClientId /*id*/, Client& client) { client.stream.outbox.shrink_to_fit(); });
    shrink_each(clients, areas, scheduler);
    reset_dispatch();
    released.discard();
    cancelled.discard();
    started.discard();
  }

 private:
  LODKIT_OUTLINE void start_afresh(Client& client, ClientId id) {
    client.must_restart = false;
    client.stream.restart(next_epoch, dispatch);
    ++next_epoch;
    client.visitor.leave();
    if (client.place && client.place->world == client.world) return;
    std::uint64_t last_turn = 0;
    if (client.place) {
      last_turn = worlds[client.place->world.index].last_turn_of(client.place->observer);
      depart(*client.place);
    }
    World& world = worlds[client.world.index];
    world.add_user(client.bubble);
    client.place = {client.world, world.join(client.bubble, id.index, last_turn)};
    client.observer = world.interest.observer(client.place->observer);
  }

  LODKIT_OUTLINE void send_to(Client& client, const World& world, auto& payload_of) {
    const WorldId id = client.world;
    client.stream.serve(
        *client.observer, dispatch, served,
        [&](Cube cube, Level wanted) LODKIT_INLINE_LAMBDA { return world.ready_level(cube, wanted); },
        [&](Cube cube, Level level) LODKIT_INLINE_LAMBDA -> decltype(auto) { return payload_of(id, cube, level); });
  }
};

}  // namespace lodkit::detail
