// Jumps by multiples of 2^128, from polynomials that are worked out once.
#pragma once

#include <cstdint>

#include "mt/recurrence.h"
#include "twistate/state.h"

namespace twistate {

// advance(state, index * 2^128). `state` must be valid.
State substream_of(const State& state, std::uint64_t index);

// Takes `window` as 624 consecutive untempered words and returns those `count * 2^128` steps on.
// The low 31 bits of its first word are ignored; unless `count` is 0, the result's fit the
// recurrence.
Block advance_window_by_substreams(const Block& window, std::uint64_t count);

}  // namespace twistate
