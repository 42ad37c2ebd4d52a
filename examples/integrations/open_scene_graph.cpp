// Drives osg::Switch nodes from a Tracker, and compares them with osg::LOD nodes over a long flight.
// Usage: open_scene_graph [screenshot.png]. The screenshot needs a display.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>

#include <lodkit/range.hpp>
#include <lodkit/tracker.hpp>
#include <osg/LOD>
#include <osg/ShapeDrawable>
#include <osg/Switch>
#include <osgDB/WriteFile>
#include <osgViewer/Viewer>

namespace {

constexpr float edges[]{0, 40, 90, 160};
const osg::Vec4 colours[]{{1, 0.3f, 0.2f, 1}, {1, 0.8f, 0.2f, 1}, {0.3f, 0.6f, 1, 1}};

/// Lists the drawables that a traversal from `eye` reaches.
struct Drawn : osg::NodeVisitor {
  Drawn(osg::Node& root, const osg::Vec3d& from) : osg::NodeVisitor(TRAVERSE_ACTIVE_CHILDREN), eye(from) {
    root.accept(*this);
  }
  float getDistanceToViewPoint(const osg::Vec3& point, bool /*scaled*/) const override {
    return static_cast<float>((osg::Vec3d(point) - eye).length());
  }
  void apply(osg::Drawable& drawable) override { list.push_back(&drawable); }

  osg::Vec3d eye;
  std::vector<const osg::Drawable*> list;
};

bool photograph(osg::Node* scene, const osg::Vec3d& eye, const char* path) {
  osgViewer::Viewer viewer;
  viewer.setThreadingModel(osgViewer::Viewer::SingleThreaded);
  viewer.setUpViewInWindow(0, 0, 640, 400);
  viewer.setSceneData(scene);
  const osg::ref_ptr<osg::Image> image = new osg::Image;
  image->allocateImage(640, 400, 1, GL_RGB, GL_UNSIGNED_BYTE);
  viewer.getCamera()->attach(osg::Camera::COLOR_BUFFER, image);
  viewer.getCamera()->setClearColor({0, 0, 0, 1});
  viewer.getCamera()->setViewMatrixAsLookAt(eye + osg::Vec3d{0, -500, 450}, eye, {0, 0, 1});
  viewer.frame();
  const bool drew = std::any_of(image->data(), image->data() + image->getTotalSizeInBytes(), std::identity());
  return viewer.isRealized() && drew && osgDB::writeImageFile(*image, path);
}

}  // namespace

int main(int argc, char** argv) {
  const osg::ref_ptr<osg::Group> scene = new osg::Group, reference = new osg::Group;
  lodkit::Tracker<osg::Vec3d, osg::Switch*> tracker;
  const auto policy = tracker.add_policy(*lodkit::RangeLod::from_switches({edges[1], edges[2]}, {.hide = edges[3]}));

  for (int row = -15; row < 15; ++row) {
    for (int column = -15; column < 15; ++column) {
      const osg::Vec3d center(row * 12, column * 12, 0);
      auto* node = new osg::Switch;
      auto* lod = new osg::LOD;
      lod->setCenter(center);
      for (int level = 0; level < 3; ++level) {
        auto* mesh = new osg::ShapeDrawable(new osg::Box(center, 6));
        mesh->setColor(colours[level]);
        node->addChild(mesh, false);
        lod->addChild(mesh, edges[level], edges[level + 1]);
      }
      scene->addChild(node);
      reference->addChild(lod);
      tracker.add(node, policy, center);
    }
  }

  osg::Vec3d eye;
  for (int frame = 0; frame < 3000; ++frame) {
    // In quarters, so that no distance is within rounding of an edge, where the two libraries may differ.
    eye = osg::Vec3d(std::round(600 * std::sin(frame * 0.004)), std::round(400 * std::sin(frame * 0.0063)), 41) / 4;
    for (const auto& change : tracker.update(lodkit::perspective(eye, lodkit::degrees(60)))) {
      change.entity->setAllChildrenOff();
      if (lodkit::is_drawn(change.to)) change.entity->setValue(change.to, true);
    }
    if (Drawn(*scene, eye).list != Drawn(*reference, eye).list) {
      std::printf("frame %d differs from osg::LOD\n", frame);
      return 1;
    }
  }
  return argc < 2 || photograph(scene, eye, argv[1]) ? 0 : 1;
}
