// The square root of a covariance matrix, with the same bits everywhere.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace twistate {

// In four running sums, so that it does not wait for each addition.
inline double dot(const double* a, const double* b, std::size_t count) {
  double sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (std::size_t j = 0; j < 4; ++j) sums[j] += a[i + j] * b[i + j];
  }
  double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// A square L whose product with its transpose is `covariance`; both hold one row after another. L
// is the lower Cholesky factor unless the matrix is singular or nearly so: then its rows are those
// of a pivoted factor. Refuses what is not a covariance matrix.
std::vector<double> covariance_factor(std::span<const double> covariance, std::size_t size);

}  // namespace twistate
