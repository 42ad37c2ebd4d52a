#pragma once

#include <string>

namespace viewer {

// GLSL 3.30. DITHERED, defined in front of a fragment shader, makes it draw only its instance's share of the pixels.

inline const std::string mesh_vertex_shader = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 colour;
layout(location = 3) in vec4 place;  // The instance's position and scale.
layout(location = 4) in vec3 look;   // The sine and cosine of its yaw, and its shade.
layout(location = 5) in vec2 share;
uniform mat4 matrix;
uniform float water_level;
out float depth;
out vec3 world_position, world_normal, albedo;
flat out vec2 dither_range;

vec3 turned(vec3 v) { return vec3(look.y * v.x + look.x * v.z, v.y, look.y * v.z - look.x * v.x); }

void main() {
  world_position = place.xyz + place.w * turned(position);
  // A lake is drawn as its bed, raised to the surface.
  depth = water_level - world_position.y;
  world_position.y += max(depth, 0.0);
  world_normal = turned(normal);
  albedo = colour * look.z;
  dither_range = share;
  gl_Position = matrix * vec4(world_position, 1);
}
)";

inline const std::string dither_code = R"(
flat in vec2 dither_range;

void dither() {
#ifdef DITHERED
  // Jimenez's interleaved gradient noise.
  float value = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  if (value < dither_range.x || value >= dither_range.y) discard;
#endif
}
)";

inline const std::string shadow_fragment_shader = dither_code + "void main() { dither(); }";

inline const std::string air_code = R"(
uniform vec3 eye, sun;
out vec4 pixel;

vec3 haze_colour(vec3 ray) {
  float glow = max(dot(ray, sun), 0.0);
  return mix(vec3(0.52, 0.66, 0.86), vec3(1.25, 1.0, 0.72), 0.7 * glow * glow * glow);
}

vec3 sky_colour(vec3 ray) {
  float height = max(ray.y, 0.0);
  return mix(haze_colour(ray), vec3(0.07, 0.2, 0.62), height / (height + 0.22));
}

// Narkowicz's fit of the ACES curve, and a gamma of 2.
vec4 displayed(vec3 light) {
  return vec4(sqrt(clamp(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14), 0.0, 1.0)), 1);
}
)";

inline const std::string mesh_fragment_shader = dither_code + air_code + R"(
in vec3 world_position, world_normal, albedo;
in float depth;
uniform mat4 shadow_matrix;
uniform sampler2DShadow shadow_map;
uniform vec3 level_colour;
uniform float coloured_from;

float sunlit(vec3 at) {
  vec3 mapped = (shadow_matrix * vec4(at, 1)).xyz;
  float past_edge = smoothstep(0.85, 1.0, max(abs(mapped.x), abs(mapped.y)));
  return max(texture(shadow_map, mapped * 0.5 + vec3(0.5, 0.5, 0.4998)), past_edge);
}

void main() {
  vec3 facet = cross(dFdx(world_position), dFdy(world_position));
  dither();
  vec3 smooth_normal = gl_FrontFacing ? world_normal : -world_normal;
  vec3 normal = normalize(dot(world_normal, world_normal) > 1e-6 ? smooth_normal : facet);
  float range = distance(world_position, eye);
  vec3 ray = (world_position - eye) / range;
  bool is_coloured = gl_FragCoord.x >= coloured_from;

  float sunshine = max(dot(normal, sun) * 0.9 + 0.1, 0.0) * sunlit(world_position + 0.35 * normal);
  vec3 ambient = mix(vec3(0.13, 0.12, 0.08), vec3(0.26, 0.34, 0.5), 0.5 + 0.5 * normal.y);
  vec3 light = (is_coloured ? level_colour : albedo) * (ambient + vec3(1.75, 1.45, 1.05) * sunshine);

  // What lies under a lake is seen through it.
  float grazing = 1.0 - abs(ray.y);
  vec3 water = mix(vec3(0.008, 0.05, 0.07), sky_colour(abs(ray) * vec3(sign(ray.x), 2, sign(ray.z))), 0.75 * pow(grazing, 6.0));
  light = mix(light, water, depth > 0.0 ? 1.0 - 0.6 / (1.0 + 2.0 * depth) / (1.0 + depth) : 0.0);

  float clearness = exp(-range * 0.00004);
  pixel = displayed(mix(haze_colour(ray) * vec3(0.5, 0.62, 0.8), light, clearness));
}
)";

inline const std::string sky_vertex_shader = R"(
uniform mat4 unprojection;
out vec3 direction;

void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 1, 1);
  direction = (unprojection * gl_Position).xyz;
}
)";

inline const std::string sky_fragment_shader = air_code + R"(
in vec3 direction;

void main() {
  vec3 ray = normalize(direction);
  pixel = displayed(sky_colour(ray) * 0.8 + vec3(8, 7, 5) * smoothstep(0.9994, 0.9998, dot(ray, sun)));
}
)";

}  // namespace viewer
