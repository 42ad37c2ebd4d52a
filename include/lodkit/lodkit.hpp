#pragma once

// Everything. Each header also compiles alone.

#include "batch.hpp"
#include "bounds.hpp"
#include "bubble.hpp"
#include "effects.hpp"
#include "fader.hpp"
#include "interest.hpp"
#include "lodfi.hpp"
#include "proximity.hpp"
#include "range.hpp"
#include "screen.hpp"
#include "send_queue.hpp"
#include "switch_node.hpp"
#include "thresholds.hpp"
#include "tracker.hpp"
#include "version.hpp"
#include "wire.hpp"
#include "world.hpp"
