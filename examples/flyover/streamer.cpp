#include "flyover/streamer.hpp"

#include <stdexcept>

namespace flyover {
namespace {

std::size_t triangles_of(lodkit::Level mesh) { return lodkit::is_drawn(mesh) ? mesh_triangles.at(mesh) : 0; }

}  // namespace

Streamer::Streamer(const Scene& scene, const Settings& settings)
    : scene_(scene),
      delay_(settings.load_delay),
      residency_(*decltype(residency_)::make({.max_in_flight = 256})),
      handles_(scene.entities.size()) {
  if (!settings.megabyte_limit) return;
  if (!(*settings.megabyte_limit >= 0)) throw std::runtime_error("--memory is negative or NaN");
  residency_.set_memory_limit(static_cast<std::uint64_t>(std::min(*settings.megabyte_limit * 1e6, 1e18)));
}

void Streamer::want(std::uint32_t entity, lodkit::Level mesh, float distance) {
  if (!residency_.contains(handles_[entity])) {
    const auto [model, is_new] = models_.try_emplace(scene_.archetypes[entity]);
    if (is_new) {
      auto sizes = mesh_triangles;
      for (std::size_t& size : sizes) size *= bytes_a_triangle;
      model->second = *residency_.add_model(sizes);
    }
    handles_[entity] = residency_.add(entity, model->second);
  }
  residency_.want(handles_[entity], mesh, 1 / (0.01f + distance));
}

void Streamer::remove(std::uint32_t entity) {
  triangles_ -= triangles_of(residency_.shown(handles_[entity]));
  residency_.remove(handles_[entity]);
}

void Streamer::run_frame() {
  ++frame_;
  do {
    for (; !loading_.empty() && loading_.front().first <= frame_; loading_.pop_front())
      residency_.complete(loading_.front().second);
    const auto delta = residency_.update();
    for (const auto& change : delta.changes) triangles_ += triangles_of(change.to) - triangles_of(change.from);
    for (const lodkit::AssetRequest& load : delta.loads) loading_.emplace_back(frame_ + delay_, load);
  } while (delay_ == 0 && !loading_.empty());
}

void Streamer::settle() {
  while (!loading_.empty()) {
    frame_ = loading_.front().first;
    run_frame();
  }
}

}  // namespace flyover
