// Marsaglia's polar method for normals, before and after its logarithm.
#pragma once

#include <cstddef>

namespace twistate::kernel {

// Points in the unit disc as parallel arrays, with s = x^2 + y^2.
struct DiscPoints {
  double* x;
  double* y;
  double* s;
};

// Keeps those of `count` (x, y) pairs that have 0 < s < 1, and returns how many. Each array of
// `kept` needs room for `count`.
std::size_t keep_points_in_disc(const double* pairs, std::size_t count, const DiscPoints& kept);

// Writes f * y, then f * x, for each of `count` points, with f = sqrt(-2 * log_s / s).
void polar_normals(const DiscPoints& points, const double* log_s, std::size_t count, double* out);

}  // namespace twistate::kernel
