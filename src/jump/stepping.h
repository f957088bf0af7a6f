// Moves a window of 624 untempered words by running the recurrence, in either direction.
#pragma once

#include <cstdint>

#include "mt/recurrence.h"

namespace twistate {

// The window `steps` on, or back if negative. The time is in proportion to `steps`.
Block step_window(Block window, std::int64_t steps);

}  // namespace twistate
