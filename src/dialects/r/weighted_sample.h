// sample.int with `prob`.
#pragma once

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/snapshot.h"

namespace twistate::r {

// The sum of `prob`, which R must accept.
double checked_total(const char* call, std::span<const double> weights,
                     std::size_t positives_needed);

// Numbers from 1 to weights.size(). Checks the weights before it draws.
void sample_by_weight(Engine& rng, SampleKind kind, std::span<std::int64_t> out, bool replace,
                      std::span<const double> weights);

}  // namespace twistate::r
