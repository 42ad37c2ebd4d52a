#pragma once

// Everything. Each header also compiles alone.

#include "batch.hpp"
#include "bounds.hpp"
#include "range.hpp"
#include "screen.hpp"
#include "thresholds.hpp"
#include "tracker.hpp"
#include "version.hpp"
