// What writing a state file over other bytes would destroy.
#pragma once

#include "formats/io/source.h"

namespace twistate {

// What is to take their place.
enum class Replacement { states, binary_checkpoint };

// False for states, one of our checkpoints, or text that holds no state. Only a binary checkpoint
// may replace one that has arrays. Throws if `old` may hold more but cannot be read, and Error
// (would_lose_data) with the name of a loss that has one.
bool would_lose_by_replacing(const ByteSource& old, Replacement replacement = Replacement::states);

}  // namespace twistate
