#pragma once

// Dungeon Siege's "level of detail for items": which objects to load at each position of the object-detail slider.

#include "lodfi/audit.hpp"
#include "lodfi/bulk.hpp"
#include "lodfi/index.hpp"
#include "lodfi/rules.hpp"
