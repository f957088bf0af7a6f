// What the rest of the library needs from a jump, beside jump.h.
#pragma once

#include "jump/polynomial.h"
#include "twistate/jump.h"

namespace twistate {

// Where a jump by `distance` lands, given its polynomial. `state` must be valid.
State advance_by_polynomial(const State& state, const Distance& distance,
                            const Polynomial& polynomial);

// The same state with the first word of its block made to fit the recurrence. That changes the
// stream only at position 0, and only if nothing preceded it.
State with_predecessor(State state);

}  // namespace twistate
