// Points on a sphere, and the multivariate normal.
#include "twistate/sampling/vectors.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "kernels/points.h"
#include "sampling/cholesky.h"
#include "sampling/rows.h"
#include "twistate/distributions.h"

namespace twistate {

struct MultivariateNormalAccess {
  static kernel::AffineMap map_of(const MultivariateNormal& law) {
    return {law.dimensions(), law.mean_.data(), law.factor_.data(), law.terms_.data()};
  }
};

namespace {

// About this many normals are drawn at a time, so that they are still in the cache when used.
constexpr std::size_t batch_values = 2048;

std::size_t whole_rows(const char* call, std::span<double> out, std::size_t dimensions) {
  require(dimensions > 0, call, ": 'dimensions' is 0; it must be 1 or more");
  require(out.size() % dimensions == 0, call, ": 'out' has ", out.size(),
          " elements, which is not a whole number of rows of ", dimensions);
  return out.size() / dimensions;
}

// Calls `fill(rng, part)` on parts of at most `batch_rows` rows. It must draw a normal for each
// value.
template <class Rng, class Fill>
void fill_in_batches(Rng& rng, std::span<double> out, std::size_t dimensions,
                     std::size_t batch_rows, Threads threads, const Fill& fill) {
  const auto fill_share = [&](Rng& own, std::size_t first, std::size_t rows) {
    const std::span<double> share = out.subspan(first * dimensions, rows * dimensions);
    const Stoppable stoppable(own, share.size());
    for (std::size_t done = 0; done < share.size(); done += batch_rows * dimensions) {
      stoppable.reached(done);
      fill(own, share.subspan(done, std::min(batch_rows * dimensions, share.size() - done)));
    }
  };
  share_rows(rng, out.size() / dimensions, dimensions * words_for<double, Rng>, threads,
             fill_share);
}

// No normal is zero, and none is so small that a square is subnormal.
void normalise(std::span<double> rows, std::size_t dimensions) {
  if (dimensions == 1) {
    for (double& x : rows) x = std::copysign(1.0, x);
    return;
  }
  for (double* row = rows.data(); row != rows.data() + rows.size(); row += dimensions) {
    const double scale = 1 / std::sqrt(dot(row, row, dimensions));
    for (std::size_t i = 0; i < dimensions; ++i) row[i] *= scale;
  }
}

template <class Rng>
void fill_sphere(Rng& rng, std::span<double> out, std::size_t dimensions, Threads threads) {
  const std::size_t rows = whole_rows("on_sphere", out, dimensions);
  if (dimensions == 2) {
    convert_rows<double, 1>(rng, rows, threads, [&](auto words, std::size_t at, std::size_t count) {
      kernel::circle_points(words, &out[2 * at], count);
    });
  } else if (dimensions == 3) {
    convert_rows<double, 2>(rng, rows, threads, [&](auto words, std::size_t at, std::size_t count) {
      kernel::sphere_points(words, &out[3 * at], count);
    });
  } else {
    fill_in_batches(rng, out, dimensions, batch_values / dimensions + 1, threads,
                    [&](Rng& own, std::span<double> part) {
                      fill_normal(own, part, 0.0, 1.0, threads);
                      normalise(part, dimensions);
                    });
  }
}

template <class Rng>
void fill_correlated(Rng& rng, std::span<double> out, const MultivariateNormal& law,
                     Threads threads) {
  const kernel::AffineMap map = MultivariateNormalAccess::map_of(law);
  whole_rows("multivariate_normal", out, map.dimensions);
  // Enough rows to pay for reading a large matrix.
  const std::size_t batch_rows = std::max<std::size_t>(batch_values / map.dimensions / 8 * 8, 16);
  with_subnormals([&] {
    fill_in_batches(rng, out, map.dimensions, batch_rows, threads,
                    [&](Rng& own, std::span<double> part) {
                      alignas(64) double few[batch_values];
                      std::vector<double> many(part.size() > batch_values ? part.size() : 0);
                      const std::span z(many.empty() ? few : many.data(), part.size());
                      fill_normal(own, z);
                      kernel::map_points(map, z.data(), part.data(), part.size() / map.dimensions);
                    });
  });
}

}  // namespace

MultivariateNormal::MultivariateNormal(std::span<const double> mean,
                                       std::span<const double> covariance)
    : mean_(mean.begin(), mean.end()) {
  const std::size_t size = mean.size();
  require(size > 0, "multivariate_normal: 'mean' is empty");
  require(covariance.size() / size == size && covariance.size() % size == 0,
          "multivariate_normal: 'covariance' has ", covariance.size(),
          " elements, but 'mean' calls for ", size, " rows of ", size);
  for (std::size_t i = 0; i < size; ++i) {
    require(std::isfinite(mean[i]), "multivariate_normal: 'mean'[", i, "] is ", mean[i],
            "; it must be finite");
  }
  with_subnormals([&] {
    using kernel::panel_rows;
    const std::vector<double> factor = covariance_factor(covariance, size);
    terms_.resize((size + panel_rows - 1) / panel_rows);
    factor_.resize(terms_.size() * panel_rows * size);
    for (std::size_t row = 0; row < size; ++row) {
      const std::size_t panel = row / panel_rows;
      for (std::size_t column = 0; column < size; ++column) {
        const double entry = factor[row * size + column];
        factor_[(panel * size + column) * panel_rows + row % panel_rows] = entry;
        if (entry != 0) terms_[panel] = std::max(terms_[panel], column + 1);
      }
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_VECTORS(Rng)                                                       \
  void by_name::fill_on_sphere(Rng& rng, std::span<double> out, std::size_t dimensions,    \
                               Threads threads) {                                          \
    fill_sphere(rng, out, dimensions, threads);                                            \
  }                                                                                        \
  void by_name::fill_multivariate_normal(Rng& rng, std::span<double> out,                  \
                                         const MultivariateNormal& law, Threads threads) { \
    fill_correlated(rng, out, law, threads);                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_VECTORS(Engine)
TWISTATE_DEFINE_VECTORS(Engine64)

}  // namespace twistate
