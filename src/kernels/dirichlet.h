// Gammas whose shape changes at every value, and their shares of a row.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// Attempt i has normals[i], a uniform from two of `words`, and the GammaShape of d[i] and c[i].
// Returns a number of first attempts that the close squeeze accepts, whose values are then in
// `out`.
std::size_t squeeze_gammas(const double* normals, const std::uint32_t* words, const double* d,
                           const double* c, double* out, std::size_t count);

// Divides each row by its sum, taken from the first value on.
void divide_by_sums(double* rows, std::size_t count, std::size_t width);

}  // namespace twistate::kernel
