// Samplers of points. Part of <twistate/distributions.h>.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/sampling/vectors.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <cstddef>
#include <span>
#include <vector>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/sampling/by_name.h"
#include "twistate/threads.h"

namespace twistate {

// A normal law prepared for fill_multivariate_normal(). It never changes, so threads may share one.
class TWISTATE_API MultivariateNormal {
 public:
  // `covariance` has mean.size() rows, one after another. It must be symmetric and positive
  // semi-definite, apart from errors of the size of rounding. It may be singular.
  MultivariateNormal(std::span<const double> mean, std::span<const double> covariance);

  [[nodiscard]] std::size_t dimensions() const noexcept { return dimensions_; }

 private:
  friend struct MultivariateNormalAccess;

  std::size_t dimensions_;
  std::vector<double> mean_;
  std::vector<double> factor_;
  std::vector<std::size_t> terms_;
  bool is_ordinary_ = false;  // no step of a draw can meet a subnormal number
};

namespace by_name {

// `out` holds whole rows, one point after another. A point has a fixed cost, so fills use threads.

// Uniform on the surface of the unit sphere: with 2 dimensions, on the circle.
TWISTATE_API void fill_on_sphere(Engine& rng, std::span<double> out, std::size_t dimensions,
                                 Threads threads = {});
TWISTATE_API void fill_on_sphere(Engine64& rng, std::span<double> out, std::size_t dimensions,
                                 Threads threads = {});

// Each row is mean + L z, for a Cholesky factor L and law.dimensions() standard normals z.
TWISTATE_API void fill_multivariate_normal(Engine& rng, std::span<double> out,
                                           const MultivariateNormal& law, Threads threads = {});
TWISTATE_API void fill_multivariate_normal(Engine64& rng, std::span<double> out,
                                           const MultivariateNormal& law, Threads threads = {});

}  // namespace by_name

}  // namespace twistate

#endif
