// The square root of a covariance matrix, with the same bits everywhere.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace twistate {

// A square L whose product with its transpose is `covariance`; both hold one row after another. L
// is the lower Cholesky factor unless the matrix is singular or nearly so: then its rows are those
// of a pivoted factor. Refuses what is not a covariance matrix.
std::vector<double> covariance_factor(std::span<const double> covariance, std::size_t size);

}  // namespace twistate
