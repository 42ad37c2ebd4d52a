#pragma once

#include "model.hpp"

namespace viewer {

// Meshes in metres, standing on the origin and reaching a little below it. Each seed gives another.

Mesh conifer(std::uint32_t seed);
Mesh broadleaf(std::uint32_t seed);
Mesh rock(std::uint32_t seed);
Mesh house(std::uint32_t seed);

/// Adds a trunk of three triangles, for a level too coarse to have kept its own.
void add_plain_trunk(Mesh& mesh);

}  // namespace viewer
