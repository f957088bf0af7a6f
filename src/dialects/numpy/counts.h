// Poisson and binomial variates. Both check their parameters first.
#pragma once

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/numpy_arguments.h"

namespace twistate::numpy {

void fill_poissons(Engine& rng, std::span<std::int64_t> out, double lam);

// RandomState is frozen with some inaccuracies that Generator has shed.
enum class BinomialRules { frozen, corrected };

void fill_binomials(Engine& rng, std::span<std::int64_t> out, AnyInteger n, double p,
                    BinomialRules rules);

// A candidate count, or -1 for one that is negative or does not fit.
inline std::int64_t floor_to_count(double x) {
  return x >= 0 && x < 0x1p63 ? static_cast<std::int64_t>(x) : -1;
}

}  // namespace twistate::numpy
