// RandomState's normals: Marsaglia's polar method, four words an attempt.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "twistate/engine.h"

namespace twistate::numpy {

// Both take `spare` first if it is set, and leave the second of a pair there.
double draw_polar_normal(Engine& rng, std::optional<double>& spare) noexcept;
void fill_polar_normals(Engine& rng, std::optional<double>& spare, std::span<double> out,
                        double loc = -0.0, double scale = 1);

// A Source's normal_attempts, in gamma.h, for when there is no spare. It leaves none.
std::size_t draw_polar_attempts(Engine& rng, double lowest, std::span<double> normals,
                                double* uniforms) noexcept;

}  // namespace twistate::numpy
