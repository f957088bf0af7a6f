// More samplers of real numbers. Part of <twistate/distributions.h>.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/sampling/continuous.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/sampling/by_name.h"
#include "twistate/threads.h"

namespace twistate {

namespace by_name {

// Fills use threads, apart from fill_truncated_normal, whose cost varies.

// e to the power of normal(rng, mean, stddev): the parameters are those of the logarithm.
TWISTATE_API double lognormal(Engine& rng, double mean = 0, double stddev = 1);
TWISTATE_API double lognormal(Engine64& rng, double mean = 0, double stddev = 1);
TWISTATE_API void fill_lognormal(Engine& rng, std::span<double> out, double mean = 0,
                                 double stddev = 1, Threads threads = {});
TWISTATE_API void fill_lognormal(Engine64& rng, std::span<double> out, double mean = 0,
                                 double stddev = 1, Threads threads = {});

// Exceeds x with probability exp(-(x / scale)^shape). Both must be positive.
TWISTATE_API double weibull(Engine& rng, double shape, double scale = 1);
TWISTATE_API double weibull(Engine64& rng, double shape, double scale = 1);
TWISTATE_API void fill_weibull(Engine& rng, std::span<double> out, double shape, double scale = 1,
                               Threads threads = {});
TWISTATE_API void fill_weibull(Engine64& rng, std::span<double> out, double shape, double scale = 1,
                               Threads threads = {});

// Student's t. The degrees of freedom need not be whole, and must be at least 0.052.
TWISTATE_API double student_t(Engine& rng, double degrees);
TWISTATE_API double student_t(Engine64& rng, double degrees);
TWISTATE_API void fill_student_t(Engine& rng, std::span<double> out, double degrees,
                                 Threads threads = {});
TWISTATE_API void fill_student_t(Engine64& rng, std::span<double> out, double degrees,
                                 Threads threads = {});

// The normal law of that mean and positive stddev, given that it lies in [low, high]. The bounds
// may be infinite, and any distance from the mean or from each other.
TWISTATE_API double truncated_normal(Engine& rng, double low, double high, double mean = 0,
                                     double stddev = 1);
TWISTATE_API double truncated_normal(Engine64& rng, double low, double high, double mean = 0,
                                     double stddev = 1);
TWISTATE_API void fill_truncated_normal(Engine& rng, std::span<double> out, double low, double high,
                                        double mean = 0, double stddev = 1, Threads threads = {});
TWISTATE_API void fill_truncated_normal(Engine64& rng, std::span<double> out, double low,
                                        double high, double mean = 0, double stddev = 1,
                                        Threads threads = {});

}  // namespace by_name

// Fills with parameters for each element, in spans as long as `out`. They equal single draws.

// out[i] = normal(rng, means[i], stddevs[i]). `out` may be `means` or `stddevs` itself.
TWISTATE_API void fill_normal(Engine& rng, std::span<float> out, std::span<const float> means,
                              std::span<const float> stddevs, Threads threads = {});
TWISTATE_API void fill_normal(Engine64& rng, std::span<float> out, std::span<const float> means,
                              std::span<const float> stddevs, Threads threads = {});
TWISTATE_API void fill_normal(Engine& rng, std::span<double> out, std::span<const double> means,
                              std::span<const double> stddevs, Threads threads = {});
TWISTATE_API void fill_normal(Engine64& rng, std::span<double> out, std::span<const double> means,
                              std::span<const double> stddevs, Threads threads = {});

// out[i] = bernoulli(rng, p[i]).
TWISTATE_API void fill_bernoulli(Engine& rng, std::span<std::uint8_t> out, std::span<const float> p,
                                 Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine64& rng, std::span<std::uint8_t> out,
                                 std::span<const float> p, Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine& rng, std::span<std::uint8_t> out,
                                 std::span<const double> p, Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine64& rng, std::span<std::uint8_t> out,
                                 std::span<const double> p, Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine& rng, std::span<bool> out, std::span<const float> p,
                                 Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine64& rng, std::span<bool> out, std::span<const float> p,
                                 Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine& rng, std::span<bool> out, std::span<const double> p,
                                 Threads threads = {});
TWISTATE_API void fill_bernoulli(Engine64& rng, std::span<bool> out, std::span<const double> p,
                                 Threads threads = {});

}  // namespace twistate

#endif
