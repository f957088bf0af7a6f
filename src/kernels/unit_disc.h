// Marsaglia's polar method for normals, before and after its logarithm.
#pragma once

#include <cstddef>

namespace twistate::kernel {

// Points in the unit disc as parallel arrays, with s = x^2 + y^2.
template <class Real>
struct DiscPoints {
  Real* x;
  Real* y;
  Real* s;
  Real* attempt = nullptr;  // if wanted, the index of the pair that each came from
};

// Keeps those of `count` (x, y) pairs that have 0 < s <= largest, and returns how many. Each array
// of `kept` needs room for `count`.
template <class Real>
std::size_t keep_points_in_disc(const Real* pairs, std::size_t count, Real largest,
                                const DiscPoints<Real>& kept);

// Writes f * y, then f * x, for each of `count` points, with f = sqrt(-2 * log_s / s). Each is then
// multiplied by `stddev`, and `mean` is added.
template <class Real>
void polar_normals(const DiscPoints<Real>& points, const Real* log_s, std::size_t count, Real* out,
                   Real mean = -0.0, Real stddev = 1);

}  // namespace twistate::kernel
