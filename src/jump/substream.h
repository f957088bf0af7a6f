// Jumps by multiples of 2^128, from polynomials that are worked out once.
#pragma once

#include <cstdint>

#include "mt/recurrence.h"

namespace twistate {

// advance(state, index * 2^128). `state` must be valid.
template <class AnyState>
AnyState substream_of(const AnyState& state, std::uint64_t index);

// The window `count * 2^128` steps on. The lower bits of its first word are ignored; unless `count`
// is 0, the result's fit the recurrence.
Block advance_window_by_substreams(const Block& window, std::uint64_t count);

}  // namespace twistate
