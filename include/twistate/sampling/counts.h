// Samplers of counts. Part of <twistate/distributions.h>.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/sampling/counts.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/threads.h"

namespace twistate {

// Poisson, for a mean from 0 to 2^52.
TWISTATE_API std::int64_t poisson(Engine& rng, double mean);
TWISTATE_API std::int64_t poisson(Engine64& rng, double mean);
TWISTATE_API void fill_poisson(Engine& rng, std::span<std::int64_t> out, double mean,
                               Threads threads = {});
TWISTATE_API void fill_poisson(Engine64& rng, std::span<std::int64_t> out, double mean,
                               Threads threads = {});

// Successes in up to 2^52 trials of probability p.
TWISTATE_API std::int64_t binomial(Engine& rng, std::int64_t trials, double p);
TWISTATE_API std::int64_t binomial(Engine64& rng, std::int64_t trials, double p);
TWISTATE_API void fill_binomial(Engine& rng, std::span<std::int64_t> out, std::int64_t trials,
                                double p, Threads threads = {});
TWISTATE_API void fill_binomial(Engine64& rng, std::span<std::int64_t> out, std::int64_t trials,
                                double p, Threads threads = {});

}  // namespace twistate

#endif
