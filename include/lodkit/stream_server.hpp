#pragma once

#include "detail/containers/owned.hpp"
#include "detail/serving/server_engine.hpp"

namespace lodkit {

/// Streams worlds of cubes and bodies to clients, with no socket in it. On each tick: move the clients, `serve` each
/// that is not busy, and `update`. `Entity` is what the game keeps with each body.
///
/// A move, a new bubble and a restart take effect when the client is next served. A call with a stale id returns false,
/// nothing or an error, and one that is refused changes nothing.
template <class Entity>
class StreamServer {
 public:
  StreamServer() : StreamServer(Allocator()) {}
  explicit StreamServer(Allocator allocator) : engine_(allocator) {}

  static Result<StreamServer> make(const ServerOptions& options, Allocator allocator = {}) {
    if (const auto valid = detail::check_not_negative(options.bytes_a_tick, "bytes_a_tick"); !valid)
      return valid.error();
    if (options.max_message_size < least_message_size || options.max_message_size > most_message_size)
      return Error{ErrorCode::out_of_range, "max_message_size"};
    if (options.max_jobs == 0) return Error{ErrorCode::not_positive, "max_jobs"};
    StreamServer server(allocator);
    server.engine_.set_options(options);
    return server;
  }

  // Worlds.

  WorldId add_world() { return engine_->worlds.emplace(engine_->options, engine_->allocator, engine_.source()); }

  /// Its jobs are forgotten, and its cubes are not released one by one. One with a client or an area is refused.
  Result<> remove_world(WorldId id) {
    const World* const world = engine_->worlds.find(id);
    if (world == nullptr) return Error{ErrorCode::stale, "world"};
    if (world->users > 0) return Error{ErrorCode::in_use, "world"};
    engine_->worlds.erase(id);
    return {};
  }

  /// Null for a stale id. Clients see edits to it when they are next served.
  [[nodiscard]] Catalogue<Entity>* bodies(WorldId id) & {
    return engine_->worlds.find(id) ? &engine_->worlds[id.index].bodies : nullptr;
  }

  /// Keeps a bubble's cubes needed with no client.
  Result<AreaId> keep_area(WorldId id, const Bubble& bubble, const Point<double>& position) {
    if (const auto valid = engine_->check_newcomer(id, bubble, position); !valid) return valid.error();
    World& world = engine_->worlds[id.index];
    world.add_user(bubble);
    const ObserverId observer = world.join(bubble, detail::none);
    world.place(observer, bubble, position);
    return engine_->areas.emplace(detail::ViewerPlace{id, observer});
  }

  bool release_area(AreaId id) {
    if (engine_->areas.find(id) == nullptr) return false;
    engine_->depart(engine_->areas[id.index]);
    engine_->areas.erase(id);
    return true;
  }

  // Clients.

  Result<ClientId> join(WorldId world, const Bubble& bubble, const Point<double>& position) {
    if (const auto valid = engine_->check_newcomer(world, bubble, position); !valid) return valid.error();
    engine_->worlds[world.index].add_user(bubble);
    const ClientId id = engine_->clients.emplace(world, bubble, engine_->options, engine_->allocator);
    engine_->clients[id.index].position = position;
    return id;
  }

  bool leave(ClientId id) {
    return change(id, [&](Client& client) {
      if (client.place) engine_->depart(*client.place);
      --engine_->worlds[client.world.index].users;
      engine_->clients.erase(id);
    });
  }

  LODKIT_INLINE Result<> move_to(ClientId id, const Point<double>& position) {
    Client* const client = engine_->clients.find(id);
    if (client == nullptr) return Error{ErrorCode::stale, "client"};
    if (position == client->position) return {};
    if (const auto valid = detail::check_served_position(client->bubble, position); !valid) return valid;
    client->position = position;
    client->must_move = true;
    return {};
  }

  /// Bodies are then tested from `offset`, relative to the anchor, until it is removed or set to nothing. The client's
  /// position still decides its cubes.
  Result<> set_anchor(ClientId id, std::optional<BodyId> anchor, const Point<double>& offset = {}) {
    Client* const client = engine_->clients.find(id);
    if (client == nullptr) return Error{ErrorCode::stale, "client"};
    if (anchor && !engine_->worlds[client->world.index].bodies.contains(*anchor))
      return Error{ErrorCode::stale, "anchor"};
    if (!detail::is_finite(offset)) return Error{ErrorCode::not_finite, "offset"};
    client->anchor = anchor;
    client->from_anchor = offset;
    return {};
  }

  Result<> set_bubble(ClientId id, const Bubble& bubble) {
    Client* const client = engine_->clients.find(id);
    if (client == nullptr) return Error{ErrorCode::stale, "client"};
    if (const auto valid = engine_->worlds[client->world.index].check_bubble(bubble); !valid) return valid;
    if (bubble.settings() == client->bubble.settings()) return {};
    client->bubble = bubble;
    client->must_move = true;
    return {};
  }

  /// The client gets a fresh start there. With no bubble it keeps its own.
  Result<> move_to_world(ClientId id, WorldId world, const Point<double>& position,
                         const std::optional<Bubble>& bubble = std::nullopt) {
    Client* const client = engine_->clients.find(id);
    if (client == nullptr) return Error{ErrorCode::stale, "client"};
    const Bubble next = bubble.value_or(client->bubble);
    if (const auto valid = engine_->check_place(world, next, position); !valid) return valid;
    --engine_->worlds[client->world.index].users;
    engine_->worlds[world.index].add_user(next);
    client->world = world;
    client->bubble = next;
    client->position = position;
    client->anchor.reset();
    client->must_move = true;
    client->must_restart = true;
    return {};
  }

  /// For a client whose Mirror wants a fresh start.
  bool restart(ClientId id) {
    return change(id, [](Client& client) { client.must_restart = true; });
  }

  /// Cubes in this direction go first. One that is 0 or not finite means none.
  bool set_heading(ClientId id, const Point<double>& direction) {
    return change(id, [&](Client& client) {
      client.stream.cubes.face(detail::is_finite(direction) ? direction : Point<double>());
    });
  }

  /// One that is negative or NaN counts as 0.
  bool set_budget(ClientId id, double bytes_a_tick) {
    return change(id,
                  [&](Client& client) { client.stream.budget = detail::is_positive(bytes_a_tick) ? bytes_a_tick : 0; });
  }

  /// Queues one of the game's own records. They arrive in order, and those that are about no cube outlast a fresh
  /// start.
  Result<> send(ClientId id, Bytes record, const RecordOptions& options = {}) {
    Client* const client = engine_->clients.find(id);
    if (client == nullptr) return Error{ErrorCode::stale, "client"};
    if (const auto fits = engine_->dispatch.check_size(record, "record"); !fits) return fits;
    const detail::Parcel parcel{.cube = options.cube, .number = options.key, .payload = record};
    detail::Outbox& outbox = client->stream.outbox;
    if (!outbox.has_room_for(parcel)) return Error{ErrorCode::too_large, "outbox", outbox.weight_with(parcel)};
    outbox.push(parcel);
    return {};
  }

  /// One client's tick. Skip it while the client is busy. `payload_of(WorldId, Cube, Level)` gives the latest Bytes of
  /// a cube that is ready, and `describe(const Entity&)` those of a body. Both are copied at once, and neither may
  /// change this object or throw.
  template <class PayloadOf, class Describe>
  LODKIT_INLINE ListsResult<Served> serve(ClientId id, PayloadOf&& payload_of, Describe&& describe) & {
    auto& engine = *engine_;
    Client* const client = engine.clients.find(id);
    if (client == nullptr) return Error{ErrorCode::stale, "client"};
    engine.serve(*client, id, payload_of, describe);
    return ListsResult<Served>(&engine.served);
  }

  template <class PayloadOf>
  LODKIT_INLINE ListsResult<Served> serve(ClientId id, PayloadOf&& payload_of) & {
    return serve(id, payload_of, [](const Entity& /*body*/) { return Bytes(); });
  }

  // Cubes.

  /// Says what to release, to cancel and to generate, for where the clients were last served.
  ServerWork update() & {
    engine_->update();
    return {engine_->released, engine_->started, engine_->cancelled};
  }

  /// The cube can be sent at the job's level and at any coarser one. It need not have been asked for. A job for a finer
  /// level goes on.
  bool set_ready(const CubeJob& job) {
    return change_cube(job, [&](World& world) {
      world.set_ready(job.cube, job.level,
                      [&](detail::Slot slot) { engine_->clients[slot].stream.cubes.wake(job.cube); });
    });
  }

  /// The next update gives the job out again, if the cube is still needed. After each further failure the wait doubles,
  /// up to 1,024 updates. A job that was cancelled has not failed.
  bool set_failed(const CubeJob& job) {
    World* const world = engine_->worlds.find(job.world);
    if (world != nullptr) world->set_failed(job.cube, job.level);
    return world != nullptr;
  }

  /// Forgets every failure, so that those cubes are given out again at once.
  void retry_failed() {
    engine_->worlds.for_each([](WorldId /*id*/, World& world) { world.retry_failed(); });
  }

  /// The cube is no longer ready at any level finer than `kept.level`, so the game may free those. They are generated
  /// again when they are needed.
  bool drop_fine_levels(const CubeJob& kept) {
    return change_cube(kept, [&](World& world) { world.drop_levels_finer_than(kept.cube, kept.level); });
  }

  /// The cube's holders get it again, whole.
  bool mark_edited(WorldId world, Cube cube) {
    engine_->for_each_holding(world, cube, [&](detail::Slot slot, Level /*level*/) {
      engine_->clients[slot].stream.cubes.mark_edited(cube);
    });
    return engine_->worlds.find(world) != nullptr;
  }

  /// Call it as you change the cube. Its holders get the patch; but one that is too far behind, or holds a level
  /// coarser than `coarsest`, gets the whole cube.
  Result<> patch(WorldId world, Cube cube, Bytes bytes, LevelArgument coarsest = no_level) {
    if (engine_->worlds.find(world) == nullptr) return Error{ErrorCode::stale, "world"};
    if (const auto fits = engine_->dispatch.check_size(bytes, "patch"); !fits) return fits;
    engine_->for_each_holding(world, cube, [&](detail::Slot slot, Level /*level*/) {
      engine_->clients[slot].stream.patch(cube, bytes, coarsest);
    });
    return {};
  }

  /// Gives back the memory of clients that have left, of cubes that have been released, and of records that have gone.
  /// It ends the lists of the last update and of the last client served.
  void shrink_to_fit() { engine_->shrink_to_fit(); }

  // Queries.

  /// Calls `visit(ClientId, Level)` for each client that has been sent the cube, and has not lost it. `visit` may
  /// `send`.
  void for_each_holder(WorldId world, Cube cube, const auto& visit) const {
    engine_->for_each_holding(world, cube,
                              [&](detail::Slot slot, Level level) { visit(engine_->clients.id_at(slot), level); });
  }

  /// The level at which a client holds a cube, or `no_level`.
  [[nodiscard]] Level level_of(ClientId id, Cube cube) const {
    return engine_->clients.find(id) ? engine_->clients[id.index].stream.cubes.level_of(cube) : no_level;
  }

  /// The cubes that a client lacks or holds an old version of, for where it was last served.
  [[nodiscard]] std::size_t backlog(ClientId id) const {
    return engine_->clients.find(id) ? engine_->clients[id.index].stream.cubes.size() : 0;
  }

  /// About the bytes that a client's waiting records, patches and bodies will take in messages.
  [[nodiscard]] std::size_t waiting_bytes(ClientId id) const {
    return engine_->clients.find(id) ? engine_->clients[id.index].stream.outbox.cost() : 0;
  }

  /// The cubes whose finest needed level the last update changed, as from Interest::update.
  [[nodiscard]] std::span<const CubeChange> needs(WorldId id) const& {
    return engine_->worlds.find(id) ? engine_->worlds[id.index].needs : std::span<const CubeChange>();
  }
  void needs(WorldId id) const&& = delete;

  /// Null for a stale id. It says what is needed of any cube, and how many are.
  [[nodiscard]] const Interest* interest(WorldId id) const& {
    return engine_->worlds.find(id) ? &engine_->worlds[id.index].interest : nullptr;
  }
  void interest(WorldId id) const&& = delete;

  /// The number by which a Mirror knows a body.
  [[nodiscard]] static std::uint64_t number_of(BodyId body) { return Client::number_of(body); }

  [[nodiscard]] bool contains(ClientId id) const { return engine_->clients.find(id) != nullptr; }
  [[nodiscard]] std::size_t size() const { return engine_->clients.size(); }

  /// It takes one pass over the clients.
  [[nodiscard]] Counters counters() const {
    std::size_t bytes = engine_.bytes();
    engine_->worlds.for_each(
        [&](WorldId /*id*/, const World& world) { bytes += world.interest.counters().bytes + world.bodies.bytes(); });
    return engine_->counters.with_bytes(bytes);
  }

  /// Checks the server's own records, over every cube of every client. It is for tests.
  [[nodiscard]] Result<> validate() const { return engine_->validate(); }

 private:
  using World = detail::ServerWorld<Entity>;
  using Client = detail::ServerClient<Entity>;

  static constexpr std::size_t least_message_size = 128;
  static constexpr std::size_t most_message_size = std::size_t{1} << 31;

  bool change(ClientId id, const auto& action) {
    if (!contains(id)) return false;
    action(engine_->clients[id.index]);
    return true;
  }

  bool change_cube(const CubeJob& job, const auto& action) {
    World* const world = engine_->worlds.find(job.world);
    if (world == nullptr || job.level >= BubbleSettings::max_levels) return false;
    action(*world);
    return true;
  }

  detail::Owned<detail::ServerEngine<Entity>, ServerOptions> engine_;
};

}  // namespace lodkit
