// Counts. The fills check their parameters first.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "twistate/engine.h"
#include "twistate/numpy_arguments.h"

namespace twistate::numpy {

// What x86-64 makes of a real that fits no integer. NumPy lets it out in a few places.
inline constexpr std::int64_t unfit_count = std::numeric_limits<std::int64_t>::min();

// Poisson means from here on are drawn by rejection, and smaller ones by products of uniforms.
inline constexpr double least_rejected_lam = 10;
inline double largest_lam() { return 0x1p63 - std::sqrt(0x1p63) * 10; }

void fill_poissons(Engine& rng, std::span<std::int64_t> out, double lam);

// For a mean that is used once. It may be anything from least_rejected_lam to infinity.
std::int64_t draw_large_poisson(Engine& rng, double lam) noexcept;

// The frozen ones are RandomState's.
void fill_geometrics(Engine& rng, std::span<std::int64_t> out, double p);
void fill_frozen_geometrics(Engine& rng, std::span<std::int64_t> out, double p);

// RandomState is frozen with some inaccuracies that Generator has shed.
enum class BinomialRules { frozen, corrected };

void fill_binomials(Engine& rng, std::span<std::int64_t> out, AnyInteger n, double p,
                    BinomialRules rules);
void fill_multinomials(Engine& rng, std::span<std::int64_t> out, AnyInteger n,
                       std::span<const double> pvals, BinomialRules rules);

}  // namespace twistate::numpy
