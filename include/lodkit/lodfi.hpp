#pragma once

// Dungeon Siege's "level of detail for items": which objects to load at each position of the object-detail slider.

#include "lodfi/bulk.hpp"
#include "lodfi/lodfi.hpp"
#include "lodfi/lodfi_faults.hpp"
