// A LOD system for EnTT: a Position goes in, and a Lod component comes out.

#include <entt/entity/registry.hpp>
#include <lodkit/range.hpp>
#include <lodkit/tracker.hpp>

namespace {

struct Position {
  float x, y, z;
};

struct Lod {
  lodkit::Level level;
};

class LodSystem {
 public:
  LodSystem(entt::registry& registry, const lodkit::Policy& policy)
      : registry_(registry),
        policy_(tracker_.add_policy(policy)),
        connections_{registry.on_construct<Position>().connect<&LodSystem::add>(*this),
                     registry.on_update<Position>().connect<&LodSystem::move>(*this),
                     registry.on_destroy<Position>().connect<&LodSystem::remove>(*this)} {}

  void update(const lodkit::View<Position>& view) {
    for (const auto& change : tracker_.update(view)) registry_.emplace_or_replace<Lod>(change.entity, change.to);
  }

  [[nodiscard]] std::size_t size() const { return tracker_.size(); }

 private:
  void add(entt::entity entity) {
    handles_.emplace(entity, tracker_.add(entity, policy_, registry_.get<Position>(entity)));
  }
  void move(entt::entity entity) { tracker_.move(handles_.get(entity), registry_.get<Position>(entity)); }
  void remove(entt::entity entity) {
    tracker_.remove(handles_.get(entity));
    handles_.erase(entity);
  }

  entt::registry& registry_;
  // Outside the registry, which destroys an entity's components in no fixed order.
  entt::storage<lodkit::Handle> handles_;
  lodkit::Tracker<Position, entt::entity> tracker_;
  lodkit::PolicyId policy_;
  entt::scoped_connection connections_[3];
};

}  // namespace

int main() {
  const auto range = *lodkit::RangeLod::from_switches({50, 100}, {.hide = 200});
  entt::registry registry;
  LodSystem system(registry, range);

  for (int frame = 0; frame < 500; ++frame) {
    registry.emplace<Position>(registry.create(), 0.0f, static_cast<float>(frame % 90), 0.0f);
    for (const auto [entity, position] : registry.view<Position>().each()) {
      if (position.x > 250) {
        registry.destroy(entity);
      } else {
        registry.patch<Position>(entity, [](Position& each) { each.x += 2; });
      }
    }

    const auto view = lodkit::perspective(Position{0, 0, static_cast<float>(frame) / 10}, lodkit::degrees(60));
    system.update(view);
    for (const auto [entity, position] : registry.view<Position>().each()) {
      if (registry.get<Lod>(entity).level != range.select(view, position)) return 1;
    }
  }
  return system.size() == registry.view<Position>().size() ? 0 : 1;
}
