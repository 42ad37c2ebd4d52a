#include "halves.hpp"

bool fast_half_decides_rightly(Shared& shared, float eye) { return decides_rightly(shared, eye); }
