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
    require(!law.mean_.empty(), "multivariate_normal: 'law' has been moved from");
    return {law.dimensions(), law.mean_.data(), law.factor_.data(), law.terms_.data()};
  }
  static bool is_ordinary(const MultivariateNormal& law) { return law.is_ordinary_; }
};

namespace {

// About this many normals are drawn at a time, so that they are still in the cache when used.
constexpr std::size_t batch_values = 2496;

// Up to this many values, single draws are quicker than a fill.
constexpr std::size_t few_values = 24;

[[gnu::always_inline]] inline std::size_t whole_rows(const char* call, std::span<double> out,
                                                     std::size_t dimensions) {
  if (out.size() == dimensions) return 1;
  require(out.size() % dimensions == 0, call, ": 'out' has ", out.size(),
          " elements, which is not a whole number of rows of ", dimensions);
  return out.size() / dimensions;
}

// Calls `fill(rng, part, rows)` on parts of at most `batch_rows` rows. It must draw a normal for
// each value.
template <class Rng, class Fill>
void fill_in_batches(Rng& rng, std::span<double> out, std::size_t dimensions,
                     std::size_t batch_rows, Threads threads, const Fill& fill) {
  const auto fill_share = [&](Rng& own, std::size_t first, std::size_t rows) {
    const std::span<double> share = out.subspan(first * dimensions, rows * dimensions);
    const Stoppable stoppable(own, share.size());
    for (std::size_t row = 0; row < rows; row += batch_rows) {
      stoppable.reached(row * dimensions);
      const std::size_t count = std::min(batch_rows, rows - row);
      fill(own, share.subspan(row * dimensions, count * dimensions), count);
    }
  };
  share_rows(rng, out.size() / dimensions, dimensions * words_for<double, Rng>, threads,
             fill_share);
}

// For 2 and 3 dimensions, which take one 64-bit draw fewer than that.
template <std::size_t Dimensions>
void fill_by_angle(auto& rng, std::span<double> out, Threads threads) {
  constexpr auto convert = Dimensions == 2 ? kernel::circle_points : kernel::sphere_points;
  const std::size_t rows = whole_rows("on_sphere", out, Dimensions);
  if (out.size() > few_values) {
    convert_rows<double, Dimensions - 1>(rng, rows, threads,
                                         [&](auto words, std::size_t at, std::size_t count) {
                                           convert(words, &out[Dimensions * at], count);
                                         });
    return;
  }
  std::uint32_t words[2 * few_values];
  draw_halves(rng, words, rows * (Dimensions - 1));
  convert(words, out.data(), rows);
}

// No normal is zero, and none is so small that its square is subnormal.
template <class Rng>
void fill_by_normals(Rng& rng, std::span<double> out, std::size_t dimensions, Threads threads) {
  require(dimensions > 0, "on_sphere: 'dimensions' is 0; it must be 1 or more");
  const std::size_t rows = whole_rows("on_sphere", out, dimensions);
  const auto fill = [&](Rng& own, std::span<double> part, std::size_t count) {
    fill_normal(own, part, 0.0, 1.0, threads);
    if (dimensions > 1) return kernel::normalise_points(part.data(), count, dimensions);
    for (double& x : part) x = std::copysign(1.0, x);
  };
  if (out.size() <= batch_values) return fill(rng, out, rows);
  fill_in_batches(rng, out, dimensions, std::max<std::size_t>(batch_values / dimensions, 1),
                  threads, fill);
}

void fill_sphere(auto& rng, std::span<double> out, std::size_t dimensions, Threads threads) {
  if (dimensions == 2) return fill_by_angle<2>(rng, out, threads);
  if (dimensions == 3) return fill_by_angle<3>(rng, out, threads);
  fill_by_normals(rng, out, dimensions, threads);
}

template <class Rng>
void fill_correlated(Rng& rng, std::span<double> out, const MultivariateNormal& law,
                     Threads threads) {
  const kernel::AffineMap map = MultivariateNormalAccess::map_of(law);
  const std::size_t rows = whole_rows("multivariate_normal", out, map.dimensions);
  const auto fill = [&](Rng& own, std::span<double> part, std::size_t count) {
    alignas(64) double few[batch_values];
    std::vector<double> many(part.size() > batch_values ? part.size() : 0);
    const std::span z(many.empty() ? few : many.data(), part.size());
    fill_normal(own, z);
    kernel::map_points(map, z.data(), part.data(), count);
  };
  if (out.size() <= batch_values && MultivariateNormalAccess::is_ordinary(law))
    return fill(rng, out, rows);
  // Enough rows to pay for reading a large matrix.
  const std::size_t batch_rows = std::max<std::size_t>(batch_values / map.dimensions / 8 * 8, 16);
  with_subnormals([&] { fill_in_batches(rng, out, map.dimensions, batch_rows, threads, fill); });
}

}  // namespace

MultivariateNormal::MultivariateNormal(std::span<const double> mean,
                                       std::span<const double> covariance)
    : dimensions_(mean.size()), mean_(mean.begin(), mean.end()) {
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
    mean_.resize(terms_.size() * panel_rows);
    factor_.resize(terms_.size() * panel_rows * size);
    for (std::size_t row = 0; row < size; ++row) {
      const std::size_t panel = row / panel_rows;
      for (std::size_t column = 0; column < size; ++column) {
        const double entry = factor[row * size + column];
        factor_[(panel * size + column) * panel_rows + row % panel_rows] = entry;
        if (entry != 0) terms_[panel] = std::max(terms_[panel], column + 1);
      }
    }
    const auto is_tiny = [](double x) { return x != 0 && std::abs(x) < 0x1p-500; };
    is_ordinary_ = std::ranges::none_of(mean, is_tiny) && std::ranges::none_of(factor, is_tiny);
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
