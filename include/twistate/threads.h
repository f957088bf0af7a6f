#pragma once

namespace twistate {

// The most threads that a fill may use; 0 means one per processor. The values and the engine's end
// state are those of one thread. Short fills, and samplers whose cost in words varies, use one.
struct Threads {
  unsigned count = 1;
};

}  // namespace twistate
