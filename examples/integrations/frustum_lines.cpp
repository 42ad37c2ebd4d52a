// The lines that docs/frustum.md gives for each engine. DirectXMath, Unreal and Godot are stand-ins.

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <Eigen/Geometry>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <lodkit/frustum.hpp>
#include <osg/Matrixd>
#include <osg/Polytope>

#include "support/catch.hpp"

/// The value of an expression that the manual must have, word for word.
#define FROM_MANUAL(...) (require_in_manual(#__VA_ARGS__), __VA_ARGS__)

namespace {

using lodkit::Depth, lodkit::Frustum, lodkit::Plane;

void require_in_manual(const std::string& line) {
  std::ifstream file(FRUSTUM_PAGE);
  const std::string page(std::istreambuf_iterator<char>(file), {});
  INFO(line);
  REQUIRE(page.find('`' + line + '`') != std::string::npos);
}

/// Every camera stands at (100, 20, 30), and sees from 1 to 100 along x, over a right angle.
void check_camera(const lodkit::Result<Frustum>& frustum) {
  REQUIRE(frustum.has_value());
  const auto culls = [&](double x, double y, double z) { return frustum->culls(glm::dvec3(100 + x, 20 + y, 30 + z)); };
  CHECK_FALSE(culls(1.1, 0, 0));
  CHECK_FALSE(culls(99, 0, 0));
  CHECK_FALSE(culls(10, 9, -9));
  CHECK(culls(0.9, 0, 0));
  CHECK(culls(-10, 0, 0));
  CHECK(culls(10, 11, 0));
  CHECK(culls(10, 0, -11));
}

/// Every plane keeps what has an x of 5 or more.
void check_plane(const Plane& plane) {
  const Frustum frustum = *Frustum::from_planes({plane});
  CHECK_FALSE(frustum.culls(glm::vec3(6, 0, 0)));
  CHECK(frustum.culls(glm::vec3(4, 0, 0)));
}

const float right_angle = glm::radians(90.0f);

glm::mat4 glm_view() { return glm::lookAt(glm::vec3(100, 20, 30), glm::vec3(101, 20, 30), glm::vec3(0, 1, 0)); }

}  // namespace

TEST_CASE("glm") {
  const glm::mat4 view = glm_view();
  for (const glm::mat4& projection :
       {glm::perspective(right_angle, 1.f, 1.f, 100.f), glm::ortho(-10.f, 10.f, -10.f, 10.f, 1.f, 100.f)}) {
    check_camera(FROM_MANUAL(Frustum::from_matrices(projection, view, Depth::minus_one_to_one)));
  }
  for (const glm::mat4& projection :
       {glm::perspectiveRH_ZO(right_angle, 1.f, 1.f, 100.f), glm::orthoRH_ZO(-10.f, 10.f, -10.f, 10.f, 1.f, 100.f)}) {
    check_camera(FROM_MANUAL(Frustum::from_matrices(projection, view, Depth::zero_to_one)));
  }
  const auto mistaken =
      Frustum::from_matrices(glm::ortho(-10.f, 10.f, -10.f, 10.f, 1.f, 100.f), view, Depth::zero_to_one);
  CHECK(mistaken->culls(glm::vec3(150, 20, 30)));
  const glm::vec4 p{1, 0, 0, -5};
  check_plane(FROM_MANUAL(Plane{p.x, p.y, p.z, p.w}));
}

TEST_CASE("Eigen") {
  const Eigen::Matrix4f projection(glm::value_ptr(glm::perspective(right_angle, 1.f, 1.f, 100.f)));
  const Eigen::Affine3f view =
      Eigen::AngleAxisf(right_angle, Eigen::Vector3f::UnitY()) * Eigen::Translation3f(-100, -20, -30);
  check_camera(FROM_MANUAL(Frustum::from_matrices(projection, view, Depth::minus_one_to_one)));
  check_camera(Frustum::from_matrix(projection * view.matrix(), Depth::minus_one_to_one));
  const Eigen::Matrix<float, 4, 4, Eigen::RowMajor> by_rows = projection;
  check_camera(Frustum::from_matrices(by_rows, view.matrix(), Depth::minus_one_to_one));
  CHECK_FALSE(Frustum::from_matrix(Eigen::MatrixXf::Identity(3, 4), Depth::minus_one_to_one).has_value());
  const Eigen::Hyperplane<float, 3> p(Eigen::Vector3f::UnitX(), Eigen::Vector3f(5, 0, 0));
  check_plane(FROM_MANUAL(Plane{p.normal().x(), p.normal().y(), p.normal().z(), p.offset()}));
}

TEST_CASE("OpenSceneGraph") {
  const auto projection = osg::Matrixd::perspective(90, 1, 1, 100);
  const auto view = osg::Matrixd::lookAt(osg::Vec3d(100, 20, 30), osg::Vec3d(101, 20, 30), osg::Vec3d(0, 0, 1));
  check_camera(FROM_MANUAL(Frustum::from_matrices(projection, view, Depth::minus_one_to_one)));
  check_camera(Frustum::from_matrix(osg::Matrixf(view * projection), Depth::minus_one_to_one));

  osg::Polytope polytope;
  polytope.setToUnitFrustum();
  polytope.transformProvidingInverse(view * projection);
  std::vector<Plane> planes;
  for (const osg::Plane& p : polytope.getPlaneList()) planes.push_back(FROM_MANUAL(Plane{p[0], p[1], p[2], p[3]}));
  check_camera(Frustum::from_planes(planes));
}

TEST_CASE("DirectXMath") {
  // The real one has _11 to _44 in a union with m.
  struct Float4x4 {
    float m[4][4];
    float _41 = m[3][0];
    float operator()(std::size_t row, std::size_t column) const { return m[row][column]; }
  };
  // As XMMatrixPerspectiveFovLH and XMMatrixLookToLH make them.
  constexpr float range = 100.0f / 99;
  const Float4x4 projection{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, range, 1}, {0, 0, -range, 0}}};
  const Float4x4 view{{{0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}, {30, -20, -100, 1}}};
  check_camera(FROM_MANUAL(Frustum::from_matrices(projection.m, view.m, Depth::zero_to_one)));
  check_camera(Frustum::from_matrices(projection, view, Depth::zero_to_one));
  // A point is outside when its dot product with the plane is positive.
  const struct { float x, y, z, w; } p{-1, 0, 0, 5};
  check_plane(FROM_MANUAL(Plane{-p.x, -p.y, -p.z, -p.w}));
}

TEST_CASE("Unreal") {
  struct FMatrix {
    double M[4][4];
  };
  // As FReversedZPerspectiveMatrix makes it, with no far plane. The view turns x forward and z up into z forward and y
  // up.
  const FMatrix projection{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}, {0, 0, 1, 0}}};
  const FMatrix view{{{0, 0, 1, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {-20, -30, -100, 1}}};
  check_camera(FROM_MANUAL(Frustum::from_matrices(projection.M, view.M, Depth::zero_to_one)));
  // A point is outside when its dot product with the normal is above W.
  const struct { double X, Y, Z, W; } p{-1, 0, 0, -5};
  check_plane(FROM_MANUAL(Plane{-p.X, -p.Y, -p.Z, p.W}));
}

TEST_CASE("Godot") {
  struct Transform3D {
    glm::mat4x3 basis_and_origin;
  };
  // It holds columns, and follows OpenGL.
  struct Projection {
    explicit Projection(const glm::mat4& matrix) : columns(matrix) {}
    explicit Projection(const Transform3D& transform) : columns(transform.basis_and_origin) {}
    const glm::vec4& operator[](int column) const { return columns[column]; }
    glm::mat4 columns;
  };
  const Projection projection(glm::perspective(right_angle, 1.f, 1.f, 100.f));
  const Transform3D view{glm::mat4x3(glm_view())};
  check_camera(FROM_MANUAL(Frustum::from_matrices(projection, Projection(view), Depth::minus_one_to_one)));
  // A point is outside when its dot product with the normal is above d.
  const struct {
    glm::vec3 normal;
    float d;
  } p{{-1, 0, 0}, -5};
  check_plane(FROM_MANUAL(Plane{-p.normal.x, -p.normal.y, -p.normal.z, p.d}));
}
