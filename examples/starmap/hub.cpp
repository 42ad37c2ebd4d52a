#include "starmap/hub.hpp"

#include <algorithm>
#include <stdexcept>

#include <glm/common.hpp>

namespace starmap {
namespace {

constexpr int least_radius = 4;
/// In light years a tick. It bounds the work that one client can cause.
constexpr double top_speed = 20;
constexpr double edge_of_space = 2000;

/// For calls whose input the hub has already made valid.
void expect(const auto& result) {
  if (!result) throw std::logic_error(result.error().message());
}

}  // namespace

Hub::Client& Hub::join(Outlet& outlet) {
  const lodkit::ObserverId id = *interest_.join(bubble_for(least_radius));
  return clients_.emplace(id.index, Client{&outlet, id}).first->second;
}

void Hub::leave(Client& client) {
  const lodkit::ObserverId id = client.id;
  interest_.leave(id);
  clients_.erase(id.index);
}

const lodkit::Bubble& Hub::bubble_for(int radius) {
  radius = std::clamp(radius, least_radius, settings_.max_radius);
  if (!bubbles_.contains(radius)) {
    bubbles_.emplace(radius, *lodkit::Bubble::make({radius / 4, radius}, {.cube_size = cube_size, .margin = 1}));
  }
  return bubbles_.at(radius);
}

std::vector<Hub::Generated> Hub::tick() {
  for (auto& [index, client] : clients_) move(client);

  std::vector<Generated> wanted;
  for (const auto& [cube, from, to] : interest_.update()) {
    const auto stored = cubes_.try_emplace(cube).first;
    if (from == lodkit::no_level) wanted.push_back({cube});
    stored->second.level = to;
    sync_catalogue(stored->second);
    if (to == lodkit::no_level) cubes_.erase(stored);
  }

  for (auto& [index, client] : clients_) {
    if (client.position && !client.outlet->is_busy()) serve(client);
  }
  return wanted;
}

void Hub::take(std::span<Generated> generated) {
  for (auto& [cube, data] : generated) {
    const auto stored = cubes_.find(cube);
    if (stored == cubes_.end() || stored->second.data) continue;  // No longer needed, or needed anew and made twice.
    stored->second.data = std::move(data);
    sync_catalogue(stored->second);
  }
}

void Hub::move(Client& client) {
  if (!client.destination) return;
  const lodkit::Bubble& bubble = bubble_for(client.radius);
  if (bubble.settings() != interest_.observer(client.id)->bubble().settings())
    expect(interest_.set_bubble(client.id, bubble));
  const glm::dvec3 goal = glm::clamp(*client.destination, -edge_of_space, edge_of_space),
                   from = client.position.value_or(goal);
  client.position = glm::clamp(goal, from - top_speed, from + top_speed);
  expect(interest_.move_to(client.id, *client.position));
}

void Hub::serve(Client& client) {
  if (std::exchange(client.wants_restart, false)) {
    client.encoder.restart();
    client.queue.reset();
    client.visitor.leave();
  }

  const auto data_of = [&](lodkit::Cube cube, lodkit::Level level) -> const Payload* {
    const std::optional<CubeData>& data = cubes_.at(cube).data;
    return !data ? nullptr : level == 0 ? &data->fine : &data->coarse;
  };
  const lodkit::Observer& observer = *interest_.observer(client.id);
  client.queue.tick(observer, settings_.bytes_a_tick, batch_, [&](lodkit::Cube cube, lodkit::Level level) {
    constexpr std::size_t coordinates_and_size = 3;
    const Payload* const data = data_of(cube, level);
    return data == nullptr ? std::nullopt : std::optional(static_cast<double>(coordinates_and_size + data->size()));
  });
  const auto bodies = *client.visitor.move_to(catalogue_, *client.position);
  if (batch_.empty() && bodies.left.empty() && bodies.entered.empty() && !client.encoder.has_news(observer)) return;

  const auto write = [&] {
    lodkit::Encoder::Message message = client.encoder.begin(buffer_, observer);
    // A downgrade needs no data: the client just forgets the colours.
    message.cubes(batch_, [&](const lodkit::CubeChange& change) {
      return change.to > change.from ? lodkit::Bytes() : lodkit::Bytes(*data_of(change.cube, change.to));
    });
    for (const auto& body : bodies.left) message.leave(body.entity->number);
    for (const auto& body : bodies.entered) message.enter(body.entity->number, body.entity->payload);
    return message;
  };
  lodkit::Encoder::Message message = write();
  if (message.size() <= buffer_.size()) return client.outlet->send(*message.finish());
  buffer_.resize(2 * message.size());
  client.outlet->send(*write().finish());
}

void Hub::sync_catalogue(Stored& stored) {
  if (stored.level != 0 || !stored.data) {
    for (const lodkit::BodyId star : std::exchange(stored.stars, {})) catalogue_.remove(star);
    return;
  }
  if (!stored.stars.empty()) return;
  const auto system = [&](Payload payload) {
    return std::make_shared<const System>(System{next_body_++, std::move(payload)});
  };
  for (const Orb& star : stored.data->stars) {
    const std::vector<Orb> planets = planets_of(star);
    stored.stars.push_back(*catalogue_.add(system(describe_system(false, star.position, star, planets)),
                                           {.position = star.position, .threshold = 1.8, .leave_threshold = 2.2}));
    for (const Orb& planet : planets) {
      const lodkit::Body body{planet.position, 0.13, 0.17, stored.stars.back(), /*relative=*/true};
      expect(catalogue_.add(system(describe_system(true, star.position + planet.position, planet, moons_of(planet))),
                            body));
    }
  }
}

}  // namespace starmap
