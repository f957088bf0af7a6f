// Beta variates. Here the Source of gamma.h also says whether it `has_polar_normals`. For Johnk's
// method, which serves when neither parameter exceeds 1, it has:
//   flips_coin(a, b)      whether they are so small that the variate is only 0 or 1
//   keeps(point)          whether an attempt is accepted, which needs x + y <= 1
//   beta_of(point, a, b)  x / (x + y), unless those underflow
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "dialects/numpy/gamma.h"
#include "dialects/numpy/polar_beta.h"
#include "dialects/numpy/reals.h"

namespace twistate::numpy {

// The exponential of anything less is 0.
inline constexpr double log_of_nothing = -746;

struct JohnkPoint {
  double u, v;  // uniform
  double x, y;  // u^(1/a) and v^(1/b)
};

template <class Source>
[[gnu::always_inline]] inline double draw_johnk_beta(Source& source, double a, double b) {
  if (Source::flips_coin(a, b)) return (a + b) * source.uniform() < a ? 1 : 0;
  for (;;) {
    const double u = source.uniform();
    const double v = source.uniform();
    const JohnkPoint point{u, v, std::pow(u, 1 / a), std::pow(v, 1 / b)};
    if (Source::keeps(point)) return Source::beta_of(point, a, b);
  }
}

// Tables of the least x and y in each bin spare most rejected attempts their powers.
template <class Source>
void fill_johnk_betas(Engine& rng, std::span<double> out, double a, double b) {
  const double for_x = 1 / a;
  const double for_y = 1 / b;
  const int bins = bins_for(out.size());
  double least_x[most_bins];
  double least_y[most_bins];
  for (int bin = 0; bin < bins; ++bin) {
    least_x[bin] = least_y[bin] = static_cast<double>(bin) / bins;
  }
  take_powers(std::span(least_x, static_cast<std::size_t>(bins)), for_x);
  take_powers(std::span(least_y, static_cast<std::size_t>(bins)), for_y);
  draw_until_full<4>(rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
    alignas(64) double uniforms[chunk_words / 2];
    alignas(64) double x[chunk_words / 4];
    alignas(64) double y[chunk_words / 4];
    convert_reals(words, uniforms, 2 * attempts);
    std::size_t count = 0;
    for (std::size_t i = 0; i < attempts; ++i) {
      const double u = x[count] = uniforms[2 * count] = uniforms[2 * i];
      const double v = y[count] = uniforms[2 * count + 1] = uniforms[2 * i + 1];
      const double least =
          least_x[static_cast<int>(u * bins)] + least_y[static_cast<int>(v * bins)];
      count += static_cast<std::size_t>(least < 1 + 1e-9);
    }
    take_powers(std::span(x, count), for_x);
    take_powers(std::span(y, count), for_y);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const JohnkPoint point{uniforms[2 * i], uniforms[2 * i + 1], x[i], y[i]};
      if (Source::keeps(point)) out[done + kept++] = Source::beta_of(point, a, b);
    }
    return kept;
  });
}

template <class Source>
void fill_betas(Source source, std::span<double> out, double a, double b) {
  require_positive("a", a);
  require_positive("b", b);
  const bool is_long = out.size() >= least_tabled_gammas;
  if (a <= 1 && b <= 1) {
    if (is_long && !Source::flips_coin(a, b))
      return fill_johnk_betas<Source>(source.rng, out, a, b);
    for (double& value : Watched(source.rng, out)) value = draw_johnk_beta(source, a, b);
  } else if (a > 1 && b > 1 && out.size() >= least_bulk_gammas) {
    const std::array gammas{Gamma(a), Gamma(b)};
    fill_in_batches(source, out, [&](std::span<double> batch) {
      double both[2 * gamma_batch];
      Gamma<double>::fill_above_one(source, gammas, std::span(both, 2 * batch.size()));
      for (std::size_t i = 0; i < batch.size(); ++i) {
        batch[i] = both[2 * i] / (both[2 * i] + both[2 * i + 1]);
      }
    });
  } else if (is_long) {
    const GammaRun<double, Source> gamma_a(a, out.size());
    const GammaRun<double, Source> gamma_b(b, out.size());
    fill_in_batches(source, out, [&](std::span<double> x) {
      double y[gamma_batch];
      for (std::size_t i = 0; i < x.size(); ++i) {
        if constexpr (Source::has_polar_normals) {
          if (const std::size_t most = x.size() - i - 1; !*source.spare_normal) {
            if (a <= 1)
              i += begin_polar_betas<true>(source.rng, gamma_a, gamma_b, &x[i], y + i, most);
            if (b <= 1)
              i += begin_polar_betas<false>(source.rng, gamma_b, gamma_a, y + i, &x[i], most);
          }
        }
        x[i] = gamma_a.begin(source);
        y[i] = gamma_b.begin(source);
      }
      gamma_a.finish(x);
      gamma_b.finish({y, x.size()});
      for (std::size_t i = 0; i < x.size(); ++i) x[i] /= x[i] + y[i];
    });
  } else {
    const Gamma gamma_a(a);
    const Gamma gamma_b(b);
    for (double& value : out) {
      const double x = gamma_a(source);
      value = x / (x + gamma_b(source));
    }
  }
}

}  // namespace twistate::numpy
