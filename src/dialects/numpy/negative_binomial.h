// Negative binomials: a Poisson variate whose mean is a gamma variate, from a Source of gamma.h
// that also says whether it `has_uniform_seeds`.
//
// Where a value's words end depends on the value, so nothing can be worked out in bulk. But a count
// seldom depends on the last bits of its mean, and bounds spare most calls to the C library.
#pragma once

#include <algorithm>
#include <array>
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

// Poisson variates whose mean changes with every draw.
class ChangingPoisson {
 public:
  ChangingPoisson(Engine& rng, double average)
      : rng_(rng),
        window_(average < 0.7 ? 0
                : average < 2 ? 6
                              : most_window) {}

  [[nodiscard, gnu::always_inline]] std::int64_t draw(double lam) const {
    if (lam >= least_rejected_lam) return draw_large_poisson(rng_, lam);
    if (lam > 0) return draw_small(lam, lam, [=] { return lam; });
    if (lam != 0) draw_real<double>(rng_);  // NaN, or minus infinity from a p of -0.0
    return 0;
  }

  // For a mean, `lam()`, that lies from `low` to `high` but for rounding.
  template <class Lam>
  [[nodiscard, gnu::always_inline]] std::int64_t draw(double low, double high,
                                                      const Lam& lam) const {
    low *= 1 - 1e-6;
    high *= 1 + 1e-6;
    return low > 0 && high < least_rejected_lam ? draw_small(low, high, lam) : draw(lam());
  }

 private:
  static constexpr std::size_t most_window = 12;

  // Products in fixed point. Each factor's first word leaves an error of at most 2^-27 of `one`.
  static constexpr std::int64_t one = std::int64_t{1} << 31;
  static constexpr std::int64_t margin = 512;
  static constexpr auto fixed_decays = [] {
    std::array<std::int64_t, decay_table.size()> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      table[i] = static_cast<std::int64_t>(decay_table[i] * one);
    }
    return table;
  }();

  // Counts the uniforms whose product stays above exp(-lam()). `low` is above 0, and `high` below
  // least_rejected_lam.
  template <class Lam>
  [[nodiscard, gnu::always_inline]] std::int64_t draw_small(double low, double high,
                                                            const Lam& lam) const {
    const auto above_limit = static_cast<unsigned>(low * decay_steps);
    const auto below_limit = static_cast<unsigned>(high * decay_steps) + 1;
    if (window_ != 0 && EngineAccess::buffered_words(rng_) >= 2 * window_) {
      const std::int64_t count =
          count_in_window(fixed_decays[above_limit], fixed_decays[below_limit]);
      if (count >= 0) [[likely]] {
        return count;
      }
    }
    std::int64_t count = 0;
    double product = draw_real<double>(rng_);
    const auto count_down_to = [&](double limit) {
      for (; product > limit; ++count) product *= draw_real<double>(rng_);
    };
    count_down_to(decay_table[above_limit]);
    if (product > (1 - 2e-9) * decay_table[below_limit]) [[unlikely]] {
      count_down_to(std::exp(-lam()));
    }
    return count;
  }

  // Multiplies out a fixed number of uniforms, since the end of that loop would be mispredicted.
  // Gives -1, and draws nothing, unless one of them takes the product past both bounds.
  [[nodiscard, gnu::always_inline]] std::int64_t count_in_window(std::int64_t upper,
                                                                 std::int64_t lower) const {
    const std::uint32_t* const words = EngineAccess::peek(rng_);
    const auto is_above = [upper](std::int64_t product) {
      return static_cast<std::uint64_t>(upper + margin - product) >> 63;
    };
    std::int64_t products[most_window + 1];
    std::int64_t product = one;
    std::size_t count = 0;
    for (std::size_t i = 0; i < window_; i += 2) {
      const auto both =
          static_cast<std::int64_t>(std::uint64_t{words[2 * i]} * words[2 * i + 2] >> 32);
      products[i] = product * words[2 * i] >> 32;
      products[i + 1] = product = product * both >> 32;
      count += is_above(products[i]) + is_above(product);
    }
    products[window_] = product;
    if (products[count] >= lower - margin) return -1;
    EngineAccess::consume(rng_, 2 * count + 2);
    return static_cast<std::int64_t>(count);
  }

  Engine& rng_;
  std::size_t window_;  // how many uniforms, an even number
};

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
  const ChangingPoisson poisson(source.rng, shape * scale);
  for (std::int64_t& value : Watched(source.rng, out)) {
    const double u = gamma.begin_up_to_one(source);
    const int bin = static_cast<int>(u * bins);
    value = poisson.draw(edges[bin], edges[bin + 1], [&] { return lam_at(u); });
  }
}

// Where it begins as a polar normal, the bounds on that normal do.
template <class Source>
[[gnu::noinline]] void fill_polar_negative_binomials(Source source, std::span<std::int64_t> out,
                                                     double shape, double scale) {
  const Gamma gamma(shape);
  const auto lam_at = [&](double normal) { return scale * gamma.value_at(normal); };
  const ChangingPoisson poisson(source.rng, shape * scale);
  PolarTickets normals(source.rng, source.spare_normal);
  fill_in_batches(source, out, [&](std::span<std::int64_t> batch) {
    normals.start();
    for (std::int64_t& value : batch) {
      const int ticket = gamma.accepted_ticket(source.rng, normals);
      const auto [inner, outer] = normals.bounds(ticket);
      value = poisson.draw(lam_at(std::min(inner, outer)), lam_at(std::max(inner, outer)),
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
  const ChangingPoisson poisson(source.rng, n * scale);
  for (std::int64_t& value : Watched(source.rng, out, source.spare_normal)) {
    value = poisson.draw(scale * gamma(source));
  }
}

}  // namespace twistate::numpy
