#pragma once

// Dungeon Siege's "level of detail for items": which objects to load at each position of the object-detail slider.

#include "lodfi/lodfi.hpp"
#include "lodfi/lodfi_faults.hpp"
#include "lodfi/lodfi_index.hpp"
#include "lodfi/should_load_all.hpp"
