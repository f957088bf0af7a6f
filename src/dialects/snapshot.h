// What every dialect's restore() checks first.
#pragma once

#include "twistate/snapshot.h"

namespace twistate {

// Throws unless `snapshot`, of any dialect, is valid and `dialect` can hold all of its extras.
void require_adoptable(const Snapshot& snapshot, Dialect dialect);

}  // namespace twistate
