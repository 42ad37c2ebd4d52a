#pragma once

// The Ad Lumens star map's nested bubbles of cubes. A Bubble is the shape, and an Observer carries one about.

#include "bubble/bubble.hpp"
#include "bubble/observer.hpp"
