// The laws of counts, and one attempt at each. This defines their values, so apart from the
// estimates its arithmetic must not be rearranged. An estimate settles nearly every attempt, and
// leaves those too close to call to the exact forms.
//
// No result depends on whether the processor flushes subnormal numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "kernels/counts.h"
#include "sampling/scalar_math.h"

namespace twistate::counts {

using kernel::least_mean_for_rejection;
using kernel::rejected;

// ln(1 - p). The quotient cancels the rounding of 1 - p.
[[gnu::always_inline]] inline double log_of_complement(double p) {
  const double rounded = 1 - p;
  return rounded == 1 ? -p : scalar::log_of_normal(rounded) * (p / (1 - rounded));
}

// The first k whose CDF reaches u, or `rejected` if rounding leaves u beyond the last probability.
template <class Law>
std::int64_t search_exactly(Law law, double u);

// e^x for x from 0 to 700, to within 3e-7 of itself.
[[gnu::always_inline]] inline double rough_exp(double x) {
  static constexpr auto powers = [] {
    std::array<double, 32> table{1};
    for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * 1.0218971486541166;
    return table;
  }();
  constexpr double step = std::numbers::ln2 / 32;
  const double rounded = x * (1 / step) + 0x1p52;
  const double r = x - (rounded - 0x1p52) * step;
  const auto steps = std::bit_cast<std::uint64_t>(rounded);
  const auto power = std::bit_cast<std::uint64_t>(powers[steps % 32]) + (steps / 32 << 52);
  return std::bit_cast<double>(power) * (1 + r + 0.5 * r * r);
}

// search_exactly, sooner. Chances are summed as multiples of P(0), so that they need not wait for
// the exponential.
template <class Law>
[[gnu::always_inline]] inline std::int64_t search(const Law& law, double u) {
  constexpr double margin = 0x1p-16;
  if (u + law.mean() < 1 - margin) return 0;  // Markov's inequality
  const double total = rough_exp(law.rough_depth());
  const double low = (u - margin) * total;
  const auto ratio = law.rough_ratio();
  double term = 1;
  double sum = 1;
  std::size_t k = 0;
  while (sum < low && k < kernel::reciprocals<double>.size()) {
    term *= ratio(kernel::reciprocals<double>[k++]);
    sum += term;
  }
  return sum > (u + margin) * total ? static_cast<std::int64_t>(k) : search_exactly(law, u);
}

// A logarithm, and a bound on its error. kernels/counts-inl.h explains the series.
struct Estimate {
  double value = 0;
  double error = kernel::least_log_error;

  [[gnu::always_inline]] void add_log_chance(double offset, double mean) {
    const double r = 1 / (2 * mean + offset);
    const double w = offset * r;
    const double w2 = w * w;
    const double w4 = w2 * w2;
    const double deviance = offset * w * (1 + (w + w2) * (1.0 / 3 + w2 * 0.2 + w4 * (1.0 / 7)));
    value += (1 - w) * (r * (1.0 / 12)) - deviance;
    error += deviance * (0.001 + 0.3 * w2 * w4);
  }

  // Cheaper, and usually enough for a large variance. While t is below 1/2, the rest of the series
  // is within 0.23 * t * square. Beyond that, the error is more than any attempt can differ by.
  static constexpr double least_variance = 64;
  [[gnu::always_inline]] static Estimate of_normal(double offset, double variance) {
    const double t = std::abs(offset) * (1 / variance);
    const double square = t * std::abs(offset);
    return {-0.5 * square, 0.004 + (t < 0.5 ? 0.3 * t * square : square + 200)};
  }
};

[[gnu::always_inline]] inline double rough_log(double x) {
  const auto [f, exponent] = scalar::split_for_log(x);
  return exponent * std::numbers::ln2 + f * scalar::polynomial(f, kernel::rough_log<double>);
}

// Hormann's transformed rejection (PTRS and BTRS, 1993).
struct Hat {
  double deviation;
  double a;
  double b;
  double squeeze;
  double shift;
  std::int64_t largest;

  // Positive if v is above 0.8998 - 1.61 / deviation, which is below the squeeze of either law. It
  // waits for no root or quotient, so a mispredicted branch is found sooner.
  static double beyond_early_squeeze(double v, double variance) {
    return 1.61 * 1.61 - (0.8998 - v) * std::abs(0.8998 - v) * variance;
  }

  template <class Law>
  [[nodiscard, gnu::always_inline]] std::int64_t attempt(const Law& law, double uniform,
                                                         double v) const {
    const double u = uniform - 0.5;
    const double edge = 0.5 - std::abs(u);
    // Adding the mean's whole part last keeps the fraction that decides the rounding.
    const auto whole = static_cast<std::int64_t>(law.mean());
    const double x = (2 * a / edge + b) * u + (law.mean() - static_cast<double>(whole) + shift);
    if (edge < 0x1p-30 && std::abs(x) > 0x1p60) return rejected;
    const auto truncated = static_cast<std::int64_t>(x);
    const std::int64_t k = whole + truncated - (x < static_cast<double>(truncated) ? 1 : 0);
    if (static_cast<std::uint64_t>(k) > static_cast<std::uint64_t>(largest)) return rejected;
    // Each is one branch for two conditions.
    if (std::max(0.07 - edge, beyond_early_squeeze(v, law.variance())) <= 0) return k;
    if (std::max(0.07 - edge, v - squeeze) <= 0) return k;

    const double level = v * law.height(*this);
    const double edge2 = edge * edge;
    const double log_level =
        rough_log(level * (law.estimate_scale(*this) * edge2 / (a + b * edge2)));
    const auto settles = [&](const Estimate& estimate) {
      return std::abs(estimate.value - log_level) > estimate.error;
    };
    const double offset = static_cast<double>(k) - (law.centre() - 0.5);
    Estimate estimate = Estimate::of_normal(offset, law.variance());
    if (law.variance() < Estimate::least_variance || !settles(estimate)) {
      estimate = law.estimate(offset);
      if (!settles(estimate)) [[unlikely]] {
        const double log_chance = Law(law).log_chance(static_cast<double>(k));
        return scalar::log(level / (a / edge2 + b)) <= log_chance ? k : rejected;
      }
    }
    return log_level < estimate.value ? k : rejected;
  }
};

// A law that `is_searched` has P(0), `ratio(k)` = P(k) / P(k - 1), and estimates of them: the
// depth is -ln P(0), and the rough ratio a function of 1 / k. Otherwise `hat()` is its hat, and
// `estimate(k + 1/2 - centre())` is about log_chance(k) + ln estimate_scale(hat).

struct Poisson {
  double rate;

  [[nodiscard]] double mean() const { return rate; }
  [[nodiscard]] bool is_searched() const { return rate < least_mean_for_rejection; }
  [[nodiscard]] double chance_of_zero() const { return scalar::exp(-rate); }
  [[nodiscard]] double ratio(double k) const { return rate / k; }
  [[nodiscard]] double rough_depth() const { return rate; }
  [[nodiscard]] auto rough_ratio() const {
    return [b = rate](double reciprocal) { return b * reciprocal; };
  }

  // With the published constants the hat and the squeeze each miss by up to 0.6% at some means,
  // hence the two margins.
  [[nodiscard, gnu::always_inline]] Hat hat() const {
    const double deviation = std::sqrt(rate);
    const double b = 0.931 + 2.53 * deviation;
    return {.deviation = deviation,
            .a = -0.059 + 0.02483 * b,
            .b = b,
            .squeeze = 0.97 * (0.9277 - 3.6224 / (b - 2)),
            .shift = 0.43,
            .largest = std::int64_t{1} << 53};
  }
  static double height(const Hat& hat) { return 1.015 * (1.1239 + 1.1328 / (hat.b - 3.4)); }
  [[nodiscard]] double log_chance(double k) const;
  [[nodiscard]] double centre() const { return rate; }
  [[nodiscard]] double variance() const { return rate; }
  static double estimate_scale(const Hat& hat) { return kernel::root_two_pi * hat.deviation; }
  [[nodiscard, gnu::always_inline]] Estimate estimate(double offset) const {
    Estimate sum;
    sum.add_log_chance(offset, rate);
    return sum;
  }
};

// Counts the rarer outcome, whose probability is p.
struct Binomial {
  std::int64_t trials;
  double p;

  [[nodiscard]] double n() const { return static_cast<double>(trials); }
  [[nodiscard]] double mean() const { return n() * p; }
  [[nodiscard]] bool is_searched() const { return mean() < least_mean_for_rejection; }
  [[nodiscard]] double chance_of_zero() const { return scalar::exp(n() * log_of_complement(p)); }
  [[nodiscard]] double ratio(double k) const { return p / (1 - p) * (n() - k + 1) / k; }
  [[nodiscard, gnu::always_inline]] double rough_depth() const {
    const double s = p / (2 - p);
    return n() * s * scalar::polynomial(s * s, kernel::twice_atanh<double>);
  }
  [[nodiscard]] auto rough_ratio() const {
    const double odds = p / (1 - p);
    return [odds, b = odds * (n() + 1)](double reciprocal) { return b * reciprocal - odds; };
  }

  [[nodiscard, gnu::always_inline]] Hat hat() const {
    const double deviation = std::sqrt(mean() * (1 - p));
    const double b = 1.15 + 2.53 * deviation;
    return {.deviation = deviation,
            .a = -0.0873 + 0.0248 * b + 0.01 * p,
            .b = b,
            .squeeze = 0.92 - 4.2 / b,
            .shift = 0.5,
            .largest = trials};
  }
  static double height(const Hat& hat) { return (2.83 + 5.1 / hat.b) * hat.deviation; }
  [[nodiscard]] double log_chance(double k) const;  // relative to the mode's
  [[nodiscard]] double centre() const { return (n() + 1) * p; }
  [[nodiscard]] double variance() const { return centre() * (1 - p); }
  static double estimate_scale(const Hat&) { return 1; }
  [[nodiscard, gnu::always_inline]] Estimate estimate(double offset) const {
    const double at_mode =
        static_cast<double>(static_cast<std::int64_t>(centre())) - (centre() - 0.5);
    Estimate sum{(0.5 * at_mode * at_mode - 1.0 / 24) * (1 / variance())};
    sum.add_log_chance(offset, centre());
    sum.add_log_chance(-offset, n() + 1 - centre());
    return sum;
  }
};

// Inverted by a logarithm, which agrees with a search to within rounding.
struct Geometric {
  double p;

  [[nodiscard]] double chance_of_zero() const { return p; }
  [[nodiscard]] double ratio(double) const { return 1 - p; }
  // The count is the whole part of this times ln(1 - u).
  [[nodiscard, gnu::always_inline]] double scale() const {
    const double rounded = 1 - p;
    if (rounded == 1) return -1 / p;
    return p == 1 ? 0 : (1 - rounded) / (p * scalar::log_of_normal(rounded));
  }
  [[nodiscard, gnu::always_inline]] std::int64_t count(double u) const {
    if (p > 0x1p-14 && p < 1) {
      const double time = half_log(1 - u) / half_log(1 - p);
      const auto low = static_cast<std::int64_t>(time * (1 - 0x1p-21));
      if (low == static_cast<std::int64_t>(time * (1 + 0x1p-21))) [[likely]] {
        return low;
      }
    }
    return static_cast<std::int64_t>(scalar::log_of_normal(1 - u) * scale());
  }

  // ln x / 2, to within 1e-7 of itself.
  [[gnu::always_inline]] static double half_log(double x) {
    const auto [f, exponent] = scalar::split_for_log(x);
    const double s = f / (f + 2);
    static constexpr double atanh[] = {1, 1.0 / 3, 1.0 / 5, 1.0 / 7};
    return exponent * (std::numbers::ln2 / 2) + s * scalar::polynomial(s * s, atanh);
  }
};

struct NegativeBinomial {
  double successes;
  double p;

  [[nodiscard]] double mean() const { return successes * ((1 - p) / p); }
  // A search must be short, in the tail too.
  [[nodiscard]] bool is_searched() const { return p >= 1.0 / 16 && successes * (1 - p) < 48 * p; }
  [[nodiscard]] double chance_of_zero() const { return scalar::exp(-rough_depth()); }
  [[nodiscard]] double ratio(double k) const { return (1 - p) * (successes + (k - 1)) / k; }
  [[nodiscard]] double rough_depth() const { return -successes * scalar::log_of_normal(p); }
  [[nodiscard]] auto rough_ratio() const {
    const double q = 1 - p;
    return [q, b = q * (successes - 1)](double reciprocal) { return b * reciprocal + q; };
  }

  // Otherwise it is a Poisson count whose mean is a gamma variate.
  [[nodiscard]] kernel::GammaMean gamma() const {
    const double d = (successes < 1 ? successes + 1 : successes) - 1.0 / 3;
    return {.shape = successes, .d = d, .c = 1 / std::sqrt(9 * d), .scale = d * ((1 - p) / p)};
  }
};

// An attempt at both stages of that, from four draws.
std::int64_t attempt_mixture(const kernel::GammaMean& gamma,
                             const std::array<std::uint64_t, 4>& bits);

}  // namespace twistate::counts
