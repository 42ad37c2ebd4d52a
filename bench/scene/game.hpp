#pragma once

#include "field.hpp"
#include "shots.hpp"

namespace bench {

/// An open-world game: a drive through ten rows of sectors that load ahead and unload behind, so that a hundred are
/// always there. Some props are large, and a few thousand things walk about near the eye.
class Game {
 public:
  static constexpr int sectors_a_row = 10, sectors_held = 100, frames_a_sector = 20;
  static constexpr float sector_side = 256;

  std::vector<Ends> models;

  explicit Game(std::uint64_t seed, std::size_t props_a_sector = 3000, std::size_t model_count = 2000,
                std::size_t mover_count = 2000)
      : props_a_sector_(props_a_sector), dice_(seed) {
    constexpr float hide_radii = 430, spread = 150;
    models = own_policies(model_count, hide_radii, dice_);
    while (homes_.size() < mover_count) {
      const Vec3 from_eye{dice_.between(-spread, spread), 1, dice_.between(-spread, spread)};
      homes_.push_back({from_eye, 1, common_model()});
    }
  }

  /// Call it for 0, 1, 2 and so on. An eighth of its props are large, and a tenth have a rare model.
  std::vector<Placed> sector(int number) {
    const int row = number / sectors_a_row, column = number % sectors_a_row;
    std::vector<Placed> props(props_a_sector_);
    for (Placed& prop : props) {
      prop.at.x = static_cast<float>(row) * sector_side + dice_.between(0, sector_side);
      prop.at.y = dice_.between(0, 10);
      prop.at.z = static_cast<float>(column) * sector_side + dice_.between(0, sector_side);
      prop.radius = dice_.one_in(8) ? dice_.between(2, 8) : dice_.between(0.5f, 1.5f);
      prop.model = dice_.one_in(10) ? rare_model(number) : common_model();
    }
    return props;
  }

  /// Each walks in a circle about a home that follows the eye.
  [[nodiscard]] std::vector<Placed> movers(int frame) const {
    constexpr float circle_radius = 20, radians_a_frame = 0.01f;
    const Vec3 eye = eye_on(frame);
    std::vector<Placed> now = homes_;
    for (std::size_t index = 0; index < now.size(); ++index) {
      const float turn = static_cast<float>(index) + radians_a_frame * static_cast<float>(frame);
      now[index].at.x += eye.x + circle_radius * std::cos(turn);
      now[index].at.z += eye.z + circle_radius * std::sin(turn);
    }
    return now;
  }

  /// The camera, four cascades, and at times a point light's six faces.
  static Shot shot(int frame) {
    constexpr float depth = 5000;
    const float fov = fov_on(frame), yaw = yaw_on(frame), tangent = std::tan(fov * (radians_a_degree / 2));
    const Vec3 ahead{std::cos(yaw), 0, std::sin(yaw)}, right{-ahead.z, 0, ahead.x}, up{0, 1, 0};
    Shot result(eye_on(frame), lodkit::degrees(fov));
    result.add(pyramid(result.eye, ahead, right, up, tangent * 16 / 9, tangent, depth));
    for (const float half : {15.0f, 45.0f, 135.0f, 405.0f})
      result.add(cascade({result.eye.x + half * ahead.x, 0, result.eye.z + half * ahead.z}, half));
    if (is_lamp_lit(frame)) add_lamp(result);
    return result;
  }

 private:
  static constexpr float radians_a_degree = 0.0174533f;

  /// It stays in the middle of the sectors that are held.
  static Vec3 eye_on(int frame) {
    constexpr float middle = sectors_a_row * sector_side / 2;
    return {middle + static_cast<float>(frame) * sector_side / (sectors_a_row * frames_a_sector), 2, middle};
  }

  /// In degrees. In each 300 frames it zooms from 60 to 20 and back, over 40.
  static float fov_on(int frame) {
    const int steps_in = std::max(0, 20 - std::abs(frame % 300 - 150));
    return static_cast<float>(60 - 2 * steps_in);
  }

  /// In radians. It turns a degree a frame, and now and then cuts to look behind.
  static float yaw_on(int frame) {
    constexpr int frames_a_cut = 130, degrees_a_cut = 170;
    const int degrees = frame + frame / frames_a_cut * degrees_a_cut;
    return static_cast<float>(degrees) * radians_a_degree;
  }

  /// For 50 frames in each 200.
  static bool is_lamp_lit(int frame) { return frame % 200 >= 150; }

  static Vec3 opposite(Vec3 way) { return {-way.x, -way.y, -way.z}; }

  /// The plane that has `point` at `height` inside it.
  static Plane plane_by(Vec3 point, Vec3 normal, float height = 0) {
    return {normal.x, normal.y, normal.z, height - (normal.x * point.x + normal.y * point.y + normal.z * point.z)};
  }

  /// The tangents are those of half its angles.
  static Planes pyramid(Vec3 tip, Vec3 ahead, Vec3 right, Vec3 up, float right_tangent, float up_tangent, float depth) {
    constexpr float near_distance = 0.1f;
    const auto side = [&](Vec3 inward, float tangent) {
      const float cosine = 1 / std::sqrt(1 + tangent * tangent), sine = tangent * cosine;
      return plane_by(tip, {ahead.x * sine + inward.x * cosine, ahead.y * sine + inward.y * cosine,
                            ahead.z * sine + inward.z * cosine});
    };
    return {
        side(right, right_tangent),     side(opposite(right), right_tangent), side(up, up_tangent),
        side(opposite(up), up_tangent), plane_by(tip, ahead, -near_distance), plane_by(tip, opposite(ahead), depth)};
  }

  /// A box that points at the sun.
  static Planes cascade(Vec3 middle, float half_width) {
    constexpr Vec3 right{1, 0, 0}, up{0, 0.6f, 0.8f}, to_sun{0, 0.8f, -0.6f};
    constexpr float half_depth = 1000;
    return {plane_by(middle, right, half_width),  plane_by(middle, opposite(right), half_width),
            plane_by(middle, up, half_width),     plane_by(middle, opposite(up), half_width),
            plane_by(middle, to_sun, half_depth), plane_by(middle, opposite(to_sun), half_depth)};
  }

  static void add_lamp(Shot& lit) {
    constexpr Vec3 axes[]{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    constexpr float reach = 25;
    const Vec3 lamp{lit.eye.x + 10, 4, lit.eye.z};
    for (int face = 0; face < 6; ++face) {
      const Vec3 ahead = face < 3 ? axes[face] : opposite(axes[face - 3]);
      lit.add(pyramid(lamp, ahead, axes[(face + 1) % 3], axes[(face + 2) % 3], 1, 1, reach));
    }
  }

  std::uint32_t common_model() {
    constexpr std::size_t common_count = 300;
    return dice_.skewed_below(std::min(common_count, models.size()));
  }

  /// One that few other sectors use.
  std::uint32_t rare_model(int sector_number) {
    constexpr std::size_t models_a_sector = 10;
    const std::size_t first = static_cast<std::size_t>(sector_number) * models_a_sector;
    return static_cast<std::uint32_t>((first + dice_.below(models_a_sector)) % models.size());
  }

  std::size_t props_a_sector_;
  Dice dice_;
  std::vector<Placed> homes_;
};

}  // namespace bench
