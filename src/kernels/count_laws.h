// The arithmetic that defines the count samplers' values: do not rearrange it. Tables and lanes
// settle nearly every draw by estimates, and come here when those are too close to call.
//
// No result depends on whether the processor flushes subnormal numbers.
#pragma once

#include <algorithm>
#include <cstddef>

namespace twistate::kernel {

// In place of a count: the attempt's bits gave none.
inline constexpr int rejected = -1;

// Below this, Poisson and binomial search their CDF.
inline constexpr double least_mean_for_rejection = 10;
inline constexpr double largest_count = 0x1p52;

// In each law, `ratio(k)` is P(k) / P(k - 1), and `search(u)` the first k whose CDF reaches u, or
// `rejected` if rounding leaves u beyond the last probability. A search takes one draw of 64 bits,
// and any other attempt `largest_attempt` of them.

struct Poisson {
  static constexpr std::size_t largest_attempt = 2;
  double mean;

  [[nodiscard]] bool is_searched() const { return mean < least_mean_for_rejection; }
  [[nodiscard]] double chance_of_zero() const;
  [[nodiscard]] double ratio(double k) const { return mean / k; }
  [[nodiscard]] double search(double u) const;
  [[nodiscard]] double log_chance(double k) const;
};

// All but the parameters is about the rarer outcome.
struct Binomial {
  static constexpr std::size_t largest_attempt = 2;
  double trials;
  double p;

  [[nodiscard]] double rarer() const { return std::min(p, 1 - p); }
  [[nodiscard]] bool is_searched() const { return trials * rarer() < least_mean_for_rejection; }
  [[nodiscard]] double chance_of_zero() const;
  [[nodiscard]] double ratio(double k) const {
    return rarer() / (1 - rarer()) * (trials - k + 1) / k;
  }
  [[nodiscard]] double search(double u) const;
  [[nodiscard]] double log_chance(double k) const;  // relative to the mode's
};

struct NegativeBinomial {
  static constexpr std::size_t largest_attempt = 4;
  double successes;
  double p;

  // The search must be short, in the tail too.
  [[nodiscard]] bool is_searched() const { return p >= 1.0 / 16 && successes * (1 - p) < 48 * p; }
  [[nodiscard]] double chance_of_zero() const;
  [[nodiscard]] double ratio(double k) const { return (1 - p) * (successes + (k - 1)) / k; }
  [[nodiscard]] double search(double u) const;
};

// Inverted by a logarithm, which agrees with a search to within rounding.
struct Geometric {
  static constexpr std::size_t largest_attempt = 1;
  double p;

  [[nodiscard]] double chance_of_zero() const { return p; }
  [[nodiscard]] double ratio(double) const { return 1 - p; }
};

}  // namespace twistate::kernel
