// What writing a state file over other bytes would destroy.
#pragma once

#include "formats/io/source.h"

namespace twistate {

// False for states, one of our checkpoints, or text that holds no state. Throws if `old` may hold
// more but cannot be read.
bool would_lose_by_replacing(const ByteSource& old);

}  // namespace twistate
