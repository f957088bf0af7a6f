// RandomState's normals: Marsaglia's polar method, four words an attempt.
#pragma once

#include <optional>
#include <span>

#include "twistate/engine.h"

namespace twistate::numpy {

// Both take `spare` first if it is set, and leave the second of a pair there.
double draw_polar_normal(Engine& rng, std::optional<double>& spare) noexcept;
void fill_polar_normals(Engine& rng, std::optional<double>& spare, std::span<double> out);

}  // namespace twistate::numpy
