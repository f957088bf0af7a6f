// sample.int with `prob`.
#pragma once

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/snapshot.h"

namespace twistate::r {

// Numbers from 1 to weights.size(). Checks the weights before it draws.
void sample_by_weight(Engine& rng, SampleKind kind, std::span<std::int64_t> out, bool replace,
                      std::span<const double> weights);

}  // namespace twistate::r
