// Negative binomials: a Poisson variate whose mean is a gamma variate, from a Source of gamma.h
// that also says whether it `has_uniform_seeds`.
//
// Where a value's words end depends on the value, so nothing can be worked out in bulk. But a count
// seldom depends on the last bits of its mean, and bounds spare most calls to the C library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "dialects/numpy/counts.h"
#include "dialects/numpy/gamma.h"
#include "dialects/numpy/postponed.h"
#include "dialects/numpy/reals.h"
#include "variates/rough_decay.h"

namespace twistate::numpy {

static_assert(least_rejected_lam <= decay_reach);

// A Poisson variate whose mean, `lam()`, lies from `low` to `high`: above 0, and below
// least_rejected_lam. It counts the uniforms whose product stays above exp(-lam()).
template <class Lam>
[[gnu::always_inline]] inline std::int64_t draw_small_poisson(Engine& rng, double low, double high,
                                                              const Lam& lam) {
  const double* const limits = decay_table.data();
  std::int64_t count = 0;
  double product = draw_real<double>(rng);
  const auto count_down_to = [&](double limit) {
    for (; product > limit; ++count) product *= draw_real<double>(rng);
  };
  count_down_to(limits[static_cast<int>(low * decay_steps)]);
  if (product > (1 - 2e-9) * limits[static_cast<int>(high * decay_steps) + 1]) [[unlikely]] {
    count_down_to(std::exp(-lam()));
  }
  return count;
}

[[gnu::always_inline]] inline std::int64_t draw_poisson(Engine& rng, double lam) {
  if (lam >= least_rejected_lam) return draw_large_poisson(rng, lam);
  if (lam > 0) return draw_small_poisson(rng, lam, lam, [=] { return lam; });
  if (lam != 0) draw_real<double>(rng);  // NaN, or minus infinity from a p of -0.0
  return 0;
}

// For a mean, `lam()`, that lies from `low` to `high` but for rounding.
template <class Lam>
[[gnu::always_inline]] inline std::int64_t draw_poisson(Engine& rng, double low, double high,
                                                        const Lam& lam) {
  low *= 1 - 1e-6;
  high *= 1 + 1e-6;
  return low > 0 && high < least_rejected_lam ? draw_small_poisson(rng, low, high, lam)
                                              : draw_poisson(rng, lam());
}

// Where a gamma variate begins as a uniform, the bin of that uniform bounds the mean.
template <class Source>
[[gnu::noinline]] void fill_binned_negative_binomials(Source source, std::span<std::int64_t> out,
                                                      double shape, double scale) {
  const GammaRun<double, Source> gamma(shape, out.size());
  const auto lam_at = [&](double u) { return scale * gamma.finished_up_to_one(u); };
  const int bins = bins_for(out.size());
  double edges[most_bins + 1];
  for (int bin = 0; bin <= bins; ++bin) edges[bin] = lam_at(static_cast<double>(bin) / bins);
  edges[bins] = least_rejected_lam;
  for (std::int64_t& value : Watched(source.rng, out)) {
    const double u = gamma.begin_up_to_one(source);
    const int bin = static_cast<int>(u * bins);
    value = draw_poisson(source.rng, edges[bin], edges[bin + 1], [&] { return lam_at(u); });
  }
}

// Where it begins as a polar normal, the bounds on that normal do.
template <class Source>
[[gnu::noinline]] void fill_polar_negative_binomials(Source source, std::span<std::int64_t> out,
                                                     double shape, double scale) {
  const Gamma gamma(shape);
  const auto lam_at = [&](double normal) { return scale * gamma.value_at(normal); };
  PolarTickets normals(source.rng, source.spare_normal);
  fill_in_batches(source, out, [&](std::span<std::int64_t> batch) {
    normals.start();
    for (std::int64_t& value : batch) {
      const int ticket = gamma.accepted_ticket(source.rng, normals);
      const auto [inner, outer] = normals.bounds(ticket);
      value =
          draw_poisson(source.rng, lam_at(std::min(inner, outer)), lam_at(std::max(inner, outer)),
                       [&] { return lam_at(normals.now(ticket)); });
    }
    normals.leave_spare();
  });
}

// The two generators check `n` and `p` differently, and do so themselves.
template <class Source>
void fill_negative_binomials(Source source, std::span<std::int64_t> out, double n, double p) {
  const double scale = (1 - p) / p;
  const bool begins_as_uniform = n < 1 || (n == 1 && Source::has_uniform_seeds);
  if (begins_as_uniform && out.size() >= least_tabled_gammas) {
    return fill_binned_negative_binomials(source, out, n, scale);
  }
  if constexpr (Source::has_polar_normals) {
    if (n > 1 && n * scale < 8 && scale > 0 && out.size() >= least_tabled_gammas) {
      return fill_polar_negative_binomials(source, out, n, scale);
    }
  }
  const Gamma gamma(n);
  for (std::int64_t& value : Watched(source.rng, out, source.spare_normal)) {
    value = draw_poisson(source.rng, scale * gamma(source));
  }
}

}  // namespace twistate::numpy
