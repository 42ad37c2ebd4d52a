#include <deque>

#include <glm/vec3.hpp>
#include <lodkit/stream_server.hpp>

#include "scenes.hpp"

namespace bench {
namespace {

/// 300 clients with discs of radius 10 to 32, who walk a cube in 20 ticks. A cube takes 5 ticks to generate.
class Town {
 public:
  /// With `keeps_up`, every job ends at once. Otherwise there are 128 at a time, and cubes wait throughout.
  explicit Town(bool keeps_up)
      : server_(*lodkit::StreamServer<>::make({.max_jobs = keeps_up ? std::size_t{1} << 30 : 128})),
        ticks_a_job_(keeps_up ? 0 : 5) {
    testing::Random random(settings.seed);
    const lodkit::WorldId world = server_.add_world();
    std::vector<lodkit::Bubble> bubbles;
    for (int radius = 10; radius <= 32; ++radius)
      bubbles.push_back(*lodkit::Bubble::make({radius}, {.shape = lodkit::Shape::disc}));
    while (walkers_.size() < scaled(300)) {
      const glm::dvec3 position{random.between(-500, 500), 0, random.between(-500, 500)};
      const double angle = random.between(0, 6.28f);
      const lodkit::ClientId id = *server_.join(world, bubbles[random.below(bubbles.size())], position);
      walkers_.push_back({id, position, glm::dvec3{std::cos(angle), 0, std::sin(angle)} / 20.0});
    }
    for (int count = 0; count < 40; ++count) tick();
  }

  void tick() {
    ++tick_;
    for (Walker& walker : walkers_) {
      walker.position += walker.velocity;
      server_.move_to(walker.id, walker.position).value();
      const auto served = server_.serve(
          walker.id, [&](auto /*world*/, auto /*cube*/, auto /*level*/) { return lodkit::Bytes(payload_); });
      benchmark::DoNotOptimize(served->messages.size());
    }
    for (const lodkit::CubeJob& job : server_.update().generate) jobs_.emplace_back(tick_ + ticks_a_job_, job);
    for (; !jobs_.empty() && jobs_.front().first <= tick_; jobs_.pop_front()) server_.set_ready(jobs_.front().second);
  }

  [[nodiscard]] std::size_t backlog() const {
    std::size_t total = 0;
    for (const Walker& walker : walkers_) total += server_.backlog(walker.id);
    return total;
  }

 private:
  struct Walker {
    lodkit::ClientId id;
    glm::dvec3 position;
    glm::dvec3 velocity;
  };

  lodkit::StreamServer<> server_;
  int ticks_a_job_;
  int tick_ = 0;
  std::vector<Walker> walkers_;
  std::deque<std::pair<int, lodkit::CubeJob>> jobs_;
  std::array<std::byte, 100> payload_{};
};

void waiting() {
  Town slow(false);
  Town quick(true);
  const auto times = race({.laps = 100}, {[&](int /*frame*/) { slow.tick(); }, [&](int /*frame*/) { quick.tick(); }},
                          [&] { return slow.backlog() > 20 * quick.backlog(); });
  report("StreamServer, 300 clients while cubes wait", times[0].mean, "a tick with none waiting", times[1].mean, 0.5);
}

/// One client with a ball of radii {4, 16} goes somewhere new on every tick, and 128 of its cubes are generated.
void teleport() {
  lodkit::StreamServer<> server;
  const lodkit::ClientId client = *server.join(server.add_world(), *lodkit::Bubble::make({4, 16}), {});
  time_alone("StreamServer, a teleport at radius 16", {.laps = 50}, [&](int frame) {
    server.move_to(client, {100.0 * frame, 0, 0}).value();
    server.serve(client, [](auto /*world*/, auto /*cube*/, auto /*level*/) { return lodkit::Bytes(); }).value();
    for (const lodkit::CubeJob& job : server.update().generate) server.set_ready(job);
  });
}

const bool registered = workload("serving/waiting", waiting) && workload("serving/teleport", teleport);

}  // namespace
}  // namespace bench
