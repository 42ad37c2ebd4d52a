#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include <lodkit/interest.hpp>
#include <lodkit/proximity.hpp>
#include <lodkit/send_queue.hpp>
#include <lodkit/wire.hpp>

#include "starmap/galaxy.hpp"

namespace starmap {

/// Where a client's messages go.
class Outlet {
 public:
  virtual ~Outlet() = default;
  /// While it is, the client's changes pile up in its SendQueue, where they cost nothing.
  [[nodiscard]] virtual bool is_busy() const = 0;
  virtual void send(lodkit::Bytes message) = 0;
};

/// A star or a planet, as proximity sends it.
struct System {
  std::uint64_t number;
  Payload payload;
};

struct HubSettings {
  int max_radius = 24;           ///< In cubes.
  double bytes_a_tick = 16'000;  ///< For each client.
};

/// Everything that the server does with lodkit. It has no sockets, and runs on one thread.
class Hub {
 public:
  struct Generated {
    lodkit::Cube cube;
    CubeData data{};
  };

  struct Client {
    Outlet* outlet;
    lodkit::ObserverId id;

    // What it has asked for. The next tick acts on these, however often they were set.
    std::optional<glm::dvec3> destination{};
    int radius = 16;
    bool wants_restart = false;

    std::optional<glm::dvec3> position{};
    lodkit::SendQueue queue{};
    lodkit::Visitor<std::shared_ptr<const System>> visitor{};
    lodkit::Encoder encoder{};
  };

  explicit Hub(const HubSettings& settings) : settings_(settings) {}

  /// The outlet must stay until `leave`.
  Client& join(Outlet& outlet);
  void leave(Client& client);

  /// Moves and serves every client. Returns the cubes that nobody needed before: fill them in, and `take` them.
  std::vector<Generated> tick();
  void take(std::span<Generated> generated);

  [[nodiscard]] std::size_t client_count() const { return clients_.size(); }
  [[nodiscard]] std::size_t cubes_needed() const { return interest_.cube_count(); }
  [[nodiscard]] std::size_t cubes_stored() const { return cubes_.size(); }
  [[nodiscard]] std::size_t body_count() const { return catalogue_.size(); }

 private:
  struct Stored {
    lodkit::Level level = lodkit::no_level;  ///< The finest that anybody needs.
    std::optional<CubeData> data;            ///< Once it has been generated.
    std::vector<lodkit::BodyId> stars;       ///< In the catalogue while somebody is near.
  };

  const lodkit::Bubble& bubble_for(int radius);
  void move(Client& client);
  void serve(Client& client);
  void sync_catalogue(Stored& stored);

  HubSettings settings_;
  std::map<int, lodkit::Bubble> bubbles_;
  std::map<std::uint32_t, Client> clients_;  ///< By the index of their id.
  lodkit::Interest interest_;
  std::unordered_map<lodkit::Cube, Stored> cubes_;
  lodkit::Catalogue<std::shared_ptr<const System>> catalogue_;
  std::uint64_t next_body_ = 0;
  lodkit::SendBatch batch_;
  std::vector<std::byte> buffer_;
};

}  // namespace starmap
