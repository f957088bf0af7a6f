// What writing a state file over other bytes would destroy.
#pragma once

#include <string>

#include "formats/io/source.h"

namespace twistate {

// A printable noun phrase, or empty if nothing would be lost that a save may replace: states, one
// of our checkpoints, or text that holds no state. Throws if `old` may hold more but cannot be
// read.
std::string loss_by_replacing(const ByteSource& old);

}  // namespace twistate
