// Samplers of counts. Part of <twistate/distributions.h>.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/sampling/counts.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/sampling/by_name.h"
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

// A parameter for each element of `out`. The values are those of single draws.
TWISTATE_API void fill_poisson(Engine& rng, std::span<std::int64_t> out,
                               std::span<const double> means, Threads threads = {});
TWISTATE_API void fill_poisson(Engine64& rng, std::span<std::int64_t> out,
                               std::span<const double> means, Threads threads = {});
TWISTATE_API void fill_binomial(Engine& rng, std::span<std::int64_t> out,
                                std::span<const std::int64_t> trials, std::span<const double> p,
                                Threads threads = {});
TWISTATE_API void fill_binomial(Engine64& rng, std::span<std::int64_t> out,
                                std::span<const std::int64_t> trials, std::span<const double> p,
                                Threads threads = {});

namespace by_name {

// Failures before the first success, for p from 2^-57 to 1. It inverts 52 bits, so below about
// 1e-15 not every count can occur.
TWISTATE_API std::int64_t geometric(Engine& rng, double p);
TWISTATE_API std::int64_t geometric(Engine64& rng, double p);
TWISTATE_API void fill_geometric(Engine& rng, std::span<std::int64_t> out, double p,
                                 Threads threads = {});
TWISTATE_API void fill_geometric(Engine64& rng, std::span<std::int64_t> out, double p,
                                 Threads threads = {});

// Failures before that many successes, which must be positive, at most 1e300, and need not be
// whole. p is at most 1, and (2 successes + 100) (1 - p) / p at most 2^52.
TWISTATE_API std::int64_t negative_binomial(Engine& rng, double successes, double p);
TWISTATE_API std::int64_t negative_binomial(Engine64& rng, double successes, double p);
TWISTATE_API void fill_negative_binomial(Engine& rng, std::span<std::int64_t> out, double successes,
                                         double p, Threads threads = {});
TWISTATE_API void fill_negative_binomial(Engine64& rng, std::span<std::int64_t> out,
                                         double successes, double p, Threads threads = {});

// Fills whole rows of weights.size() counts. Each row shares out up to 2^52 trials in proportion
// to the weights, which must be finite, not negative and not all zero.
TWISTATE_API void fill_multinomial(Engine& rng, std::span<std::int64_t> out, std::int64_t trials,
                                   std::span<const double> weights, Threads threads = {});
TWISTATE_API void fill_multinomial(Engine64& rng, std::span<std::int64_t> out, std::int64_t trials,
                                   std::span<const double> weights, Threads threads = {});

}  // namespace by_name

}  // namespace twistate

#endif
