// Bounded integers of every dtype.
#pragma once

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/numpy_arguments.h"

namespace twistate::numpy {

// RandomState masks each candidate to the range's bits and rejects it if it is too large.
// Generator multiplies it by the range, as in variates/bounded.h.
enum class Rejection { masked, lemire };

// Checks the bounds against the dtype, unless `out` is empty.
void fill_integers(Engine& rng, IntegerSpan out, AnyInteger low, AnyInteger high, bool endpoint,
                   Rejection rejection);

// 0, 1, 2... shuffled. Both APIs shuffle by masking.
void fill_permutation(Engine& rng, std::span<std::int64_t> out);

}  // namespace twistate::numpy
