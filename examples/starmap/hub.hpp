#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include <lodkit/stream_server.hpp>

#include "starmap/galaxy.hpp"

namespace starmap {

/// Where a client's messages go.
class Outlet {
 public:
  virtual ~Outlet() = default;
  /// While it is, the client's changes wait at no cost.
  [[nodiscard]] virtual bool is_busy() const = 0;
  virtual void send(lodkit::Bytes message) = 0;
};

struct HubSettings {
  int max_radius = 24;           ///< In cubes.
  double max_cubes = 1'500'000;  ///< In all bubbles together. It lowers the radius when there are many clients.
  double bytes_a_tick = 16'000;  ///< For each client.
};

/// Everything that the server does with lodkit. It has no sockets, and runs on one thread.
class Hub {
 public:
  struct Generated {
    lodkit::CubeJob job;
    CubeData data{};
  };

  struct Client {
    Outlet* outlet;

    // What it has asked for. The next tick acts on these, however often they were set.
    std::optional<glm::dvec3> destination{};
    int radius = 16;
    bool wants_restart = false;

    std::optional<lodkit::ClientId> id{};  ///< From its first move.
    glm::dvec3 position{};
    int silent_ticks = 0;
    std::optional<int> told_cap{};
  };

  explicit Hub(const HubSettings& settings);

  /// The outlet must stay until `leave`.
  Client& join(Outlet& outlet);
  void leave(Client& client);

  /// Moves and serves every client. Returns the cubes to generate: fill them in, and `take` them.
  std::vector<Generated> tick();
  void take(std::span<Generated> generated);

  [[nodiscard]] std::size_t client_count() const { return clients_.size(); }
  [[nodiscard]] std::size_t cubes_needed() const { return server_.interest(galaxy_)->cube_count(); }
  [[nodiscard]] std::size_t cubes_stored() const { return cubes_.size(); }
  [[nodiscard]] std::size_t body_count() const { return bodies_.size(); }

 private:
  using Description = std::shared_ptr<const Payload>;

  struct Stored {
    CubeData data;
    std::vector<lodkit::BodyId> stars{};  ///< Among the bodies while somebody is near.
  };

  /// The largest radius that a client gets now.
  [[nodiscard]] int radius_cap() const;
  const lodkit::Bubble& bubble_for(int radius);
  void move(Client& client);
  void tell_cap(Client& client);
  void serve(Client& client);
  void sync_bodies(lodkit::Cube cube);

  HubSettings settings_;
  lodkit::StreamServer<Description> server_;
  lodkit::WorldId galaxy_ = server_.add_world();
  lodkit::Catalogue<Description>& bodies_ = *server_.bodies(galaxy_);
  std::map<int, lodkit::Bubble> bubbles_;
  std::map<const Outlet*, Client> clients_;
  std::unordered_map<lodkit::Cube, Stored> cubes_;
};

}  // namespace starmap
