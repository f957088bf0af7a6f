// From a SeedSequence to a state.
#pragma once

#include "twistate/numpy.h"

namespace twistate::numpy {

// The state of MT19937(sequence). It records the entropy as its seed if that fits in 64 bits.
State state_from_sequence(const SeedSequence& sequence);

}  // namespace twistate::numpy
