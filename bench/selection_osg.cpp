#include <osg/LOD>
#include <osg/NodeVisitor>

#include "selection.hpp"

namespace bench {
namespace {

/// A traversal that notes which child each osg::LOD picks. The children are shared by all nodes.
class Picker : public osg::NodeVisitor {
 public:
  struct Leaf : osg::Node {
    lodkit::Level level = 0;
  };

  Picker(Vec3 eye, lodkit::Level* out) : NodeVisitor(TRAVERSE_ACTIVE_CHILDREN), eye_(eye.x, eye.y, eye.z), out_(out) {}

  [[nodiscard]] float getDistanceToViewPoint(const osg::Vec3& position, bool /*scaled*/) const override {
    return (position - eye_).length();
  }
  void apply(osg::Group& group) override { traverse(group); }
  void apply(osg::Node& leaf) override { *out_++ = static_cast<Leaf&>(leaf).level; }

 private:
  osg::Vec3 eye_;
  lodkit::Level* out_;
};

template <class Scene>
osg::ref_ptr<osg::Group> build_graph(const Scene& scene) {
  osg::ref_ptr<osg::Group> root = new osg::Group;
  osg::ref_ptr<Picker::Leaf> leaves[5];
  for (std::size_t i = 0; i < scene.items.size(); ++i) {
    const auto [center, radius, detail] = scene.instance(i);
    const osg::ref_ptr<osg::LOD> node = new osg::LOD;
    node->setCenter(osg::Vec3(center.x, center.y, center.z));
    for (lodkit::Level level = 0; level < 5; ++level) {
      // A leaf searches its list of parents when one goes, so that list is kept short.
      if (i % 1000 == 0) leaves[level] = new Picker::Leaf;
      leaves[level]->level = level;
      node->addChild(leaves[level], level == 0 ? 0 : selection_switches[level - 1] * radius,
                     level == 4 ? 1e30f : selection_switches[level] * radius);
    }
    root->addChild(node);
  }
  return root;
}

template <class Scene>
void run_scene(std::size_t count, double target) {
  const Scene scene(count);
  const Flight eye(selection_side, 0.5);
  const auto policy = Scene::policy(0);
  const auto graph = build_graph(scene);
  std::vector<lodkit::Level> ours(count, lodkit::no_level), theirs = ours;
  const auto traverse = [&](int frame) {
    Picker picker(eye(frame), theirs.data());
    graph->accept(picker);
  };
  const auto times =
      race(Round::for_items(count, 20), {[&](int frame) { scene.select(policy, eye(frame), ours); }, traverse},
           [&] { return nearly_same(ours, theirs); });
  report(sized(std::string("select_all ") + Scene::name, count), times[0].mean, "osg::LOD", times[1].mean, target);
}

const bool registered = workload("selection/osg", [] {
  run_scene<Vectors>(1000, no_target);
  run_scene<Vectors>(scaled(1'000'000), 20);
  run_scene<Structs>(1000, no_target);
  run_scene<Structs>(scaled(1'000'000), 20);
});

}  // namespace
}  // namespace bench
