// Gamma and the laws that are made of it. Part of <twistate/distributions.h>.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/sampling/gamma.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/sampling/by_name.h"
#include "twistate/threads.h"

namespace twistate {

// Gamma with mean shape * scale. Both must be positive.
TWISTATE_API double gamma(Engine& rng, double shape, double scale = 1);
TWISTATE_API double gamma(Engine64& rng, double shape, double scale = 1);
TWISTATE_API void fill_gamma(Engine& rng, std::span<double> out, double shape, double scale = 1,
                             Threads threads = {});
TWISTATE_API void fill_gamma(Engine64& rng, std::span<double> out, double shape, double scale = 1,
                             Threads threads = {});

// Beta on [0, 1] with mean a / (a + b). Both must be positive.
TWISTATE_API double beta(Engine& rng, double a, double b);
TWISTATE_API double beta(Engine64& rng, double a, double b);
TWISTATE_API void fill_beta(Engine& rng, std::span<double> out, double a, double b,
                            Threads threads = {});
TWISTATE_API void fill_beta(Engine64& rng, std::span<double> out, double a, double b,
                            Threads threads = {});

namespace by_name {

// Chi-squared: gamma(degrees / 2, 2). `degrees` is from 1e-300 to 1e300, and need not be whole.
TWISTATE_API double chi_squared(Engine& rng, double degrees);
TWISTATE_API double chi_squared(Engine64& rng, double degrees);
TWISTATE_API void fill_chi_squared(Engine& rng, std::span<double> out, double degrees,
                                   Threads threads = {});
TWISTATE_API void fill_chi_squared(Engine64& rng, std::span<double> out, double degrees,
                                   Threads threads = {});

// Rows of concentrations.size() shares that add up to 1. Each concentration is from 1e-300 to
// 1e300.
TWISTATE_API void fill_dirichlet(Engine& rng, std::span<double> out,
                                 std::span<const double> concentrations, Threads threads = {});
TWISTATE_API void fill_dirichlet(Engine64& rng, std::span<double> out,
                                 std::span<const double> concentrations, Threads threads = {});

}  // namespace by_name

}  // namespace twistate

#endif
