#include "starmap/hub.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <glm/common.hpp>

namespace starmap {
namespace {

constexpr int least_radius = 4;
/// Only the finest cubes have bodies, and a star within reach may lie in a cube that touches the centre by a corner.
constexpr int least_fine_radius = 2;
/// In light years a tick. It bounds the work that one client can cause.
constexpr double top_speed = 20;
constexpr double edge_of_space = 2000;
/// Then a client is told the cap again, so that it can tell a quiet galaxy from a silent server.
constexpr int most_silent_ticks = 15;

lodkit::ServerOptions options_for(const HubSettings& settings) {
  constexpr std::size_t above_any_budget = 1 << 28;  // An outlet takes one message a tick.
  return {.bytes_a_tick = settings.bytes_a_tick, .max_message_size = above_any_budget, .max_jobs = 8192};
}

}  // namespace

Hub::Hub(const HubSettings& settings)
    : settings_(settings), server_(*lodkit::StreamServer<Description>::make(options_for(settings))) {}

Hub::Client& Hub::join(Outlet& outlet) { return clients_.emplace(&outlet, Client{&outlet}).first->second; }

void Hub::leave(Client& client) {
  if (client.id) server_.leave(*client.id);
  clients_.erase(client.outlet);
}

std::vector<Hub::Generated> Hub::tick() {
  for (auto& [outlet, client] : clients_) {
    if (!client.destination) continue;
    move(client);
    if (!outlet->is_busy()) serve(client);
  }

  const lodkit::ServerWork work = server_.update();
  for (const lodkit::CubeChange& need : server_.needs(galaxy_)) {
    if (need.from == 0 || need.to == 0) sync_bodies(need.cube);
  }
  for (const lodkit::CubeJob& job : work.release) cubes_.erase(job.cube);
  std::vector<Generated> wanted;
  for (const lodkit::CubeJob& job : work.generate) wanted.push_back({job});
  return wanted;
}

void Hub::take(std::span<Generated> generated) {
  for (auto& [job, data] : generated) {
    cubes_.emplace(job.cube, Stored{std::move(data)});
    server_.set_ready({job.world, job.cube, /*level=*/0});  // It has every level.
    sync_bodies(job.cube);
  }
}

int Hub::radius_cap() const {
  const double cubes_each = settings_.max_cubes / static_cast<double>(clients_.size());
  const auto affordable = static_cast<int>(std::cbrt(cubes_each * 3 / (4 * std::numbers::pi)));
  return std::max(std::min(affordable, settings_.max_radius), least_radius);
}

const lodkit::Bubble& Hub::bubble_for(int radius) {
  radius = std::clamp(radius, least_radius, radius_cap());
  if (!bubbles_.contains(radius)) {
    const int fine_radius = std::max(radius / 4, least_fine_radius);
    bubbles_.emplace(radius, *lodkit::Bubble::make({fine_radius, radius}, {.cube_size = cube_size, .margin = 1}));
  }
  return bubbles_.at(radius);
}

void Hub::move(Client& client) {
  const glm::dvec3 goal = glm::clamp(*client.destination, -edge_of_space, edge_of_space);
  client.position = client.id ? glm::clamp(goal, client.position - top_speed, client.position + top_speed) : goal;
  if (!client.id) client.id = *server_.join(galaxy_, bubble_for(client.radius), client.position);
  server_.set_bubble(*client.id, bubble_for(client.radius)).value();
  server_.move_to(*client.id, client.position).value();
  if (client.wants_restart) {
    server_.restart(*client.id);
    client.told_cap.reset();  // It may have been in a message that the client lost.
  }
  client.wants_restart = false;
}

/// The record is one byte, which web/sky.js reads.
void Hub::tell_cap(Client& client) {
  client.told_cap = radius_cap();
  const std::array record{static_cast<std::byte>(*client.told_cap)};
  server_.send(*client.id, record).value();
}

void Hub::serve(Client& client) {
  if (client.told_cap != radius_cap() || client.silent_ticks == most_silent_ticks) tell_cap(client);
  const auto payload_of = [&](lodkit::WorldId /*world*/, lodkit::Cube cube, lodkit::Level level) -> lodkit::Bytes {
    const CubeData& data = cubes_.at(cube).data;
    return level == 0 ? data.fine : data.coarse;
  };
  const auto describe = [](const Description& body) -> lodkit::Bytes { return *body; };
  const lodkit::Served served = *server_.serve(*client.id, payload_of, describe);
  for (const lodkit::Bytes message : served.messages) client.outlet->send(message);
  client.silent_ticks = served.messages.empty() ? client.silent_ticks + 1 : 0;
}

void Hub::sync_bodies(lodkit::Cube cube) {
  if (!cubes_.contains(cube)) return;
  Stored& stored = cubes_.at(cube);
  for (const lodkit::BodyId star : stored.stars) bodies_.remove(star);
  stored.stars.clear();
  if (server_.interest(galaxy_)->level_of(cube) != 0) return;
  const auto add = [&](Payload description, const lodkit::Body& body) {
    return *bodies_.add(std::make_shared<const Payload>(std::move(description)), body);
  };
  for (const Orb& star : stored.data.stars) {
    const std::vector<Orb> planets = planets_of(star);
    stored.stars.push_back(add(describe_system(false, star.position, star, planets), {star.position, 1.8, 2.2}));
    for (const Orb& planet : planets) {
      add(describe_system(true, star.position + planet.position, planet, moons_of(planet)),
          {planet.position, 0.13, 0.17, stored.stars.back(), /*relative=*/true});
    }
  }
}

}  // namespace starmap
