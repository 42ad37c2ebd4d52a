#pragma once

// Nested thresholds: near a star its planets are sent, and near a planet its moons. A Catalogue holds the bodies, and
// each client has a Visitor.

#include "proximity/catalogue.hpp"
#include "proximity/visitor.hpp"
