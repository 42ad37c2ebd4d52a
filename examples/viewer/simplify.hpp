#pragma once

#include "model.hpp"

namespace viewer {

/// A model whose levels meshoptimizer has made, each with about a third of the last one's triangles.
Model simplified(std::string name, const Mesh& finest, std::size_t fewest_triangles = 8);

/// Sets the model's sphere from its levels.
void fit_bound(Model& model);

}  // namespace viewer
