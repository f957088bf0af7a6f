// Moves a window by running the recurrence, in either direction.
#pragma once

#include <cstdint>

#include "mt/recurrence.h"

namespace twistate {

// The window `steps` on, or back if negative. The time is in proportion to `steps`.
template <class Word>
BlockOf<Word> step_window(BlockOf<Word> window, std::int64_t steps);

}  // namespace twistate
