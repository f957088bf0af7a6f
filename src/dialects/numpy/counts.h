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

}  // namespace twistate::numpy
