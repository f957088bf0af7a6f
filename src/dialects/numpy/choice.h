// The `choice` of both APIs. They differ only when there are no probabilities.
#pragma once

#include <cstdint>
#include <span>

#include "twistate/engine.h"
#include "twistate/numpy_arguments.h"

namespace twistate::numpy {

// Every function below expects arguments that have passed this.
void check_choice(std::size_t size, AnyInteger a, bool replace, const Probabilities& p);

void choose_weighted(Engine& rng, std::span<std::int64_t> out, std::span<const double> p,
                     bool replace);

// RandomState without replacement: the start of a whole permutation, even if `out` is empty.
void choose_by_permutation(Engine& rng, std::span<std::int64_t> out, std::int64_t a);

// Generator without replacement.
void choose_distinct(Engine& rng, std::span<std::int64_t> out, std::int64_t a, bool shuffle);

}  // namespace twistate::numpy
