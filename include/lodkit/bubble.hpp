#pragma once

// The Ad Lumens star map's nested bubbles of cubes. A Bubble is the shape, and an Observer carries one about.

#include "bubble/observer.hpp"
#include "bubble/tables.hpp"
