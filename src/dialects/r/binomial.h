// R's binomial variates, by Kachitvichyanukul and Schmeiser's BINV and BTPE (Communications of the
// ACM 31(2), 1988), with the departures that R 4.2 makes from them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "variates/btpe.h"

namespace twistate::r {

// From this size on, R takes a quantile instead.
inline constexpr std::int64_t least_quantile_size = std::numeric_limits<std::int32_t>::max();

// The distribution of whichever is rarer, successes or failures.
struct Trials {
  Trials(double size, double prob)
      : n(size), p(std::min(prob, 1 - prob)), q(1 - p), odds(p / q), counts_failures(prob > 0.5) {}

  // P(count) / P(count - 1).
  [[nodiscard]] double step_ratio(double count) const { return odds * (n + 1) / count - odds; }

  [[nodiscard]] double successes(double count) const { return counts_failures ? n - count : count; }

  double n;
  double p;
  double q;
  double odds;
  bool counts_failures;
};

// By squaring, which rounds differently from std::pow.
inline double whole_power(double base, std::uint32_t exponent) {
  double power = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) power *= base;
  }
  return power;
}

// BINV, for a mean below `mean_limit`.
class Inversion {
 public:
  explicit Inversion(const Trials& trials)
      : trials_(trials), mass_at_0_(whole_power(trials.q, static_cast<std::uint32_t>(trials.n))) {}

  static constexpr double mean_limit = 30;
  static constexpr std::size_t uniforms_per_attempt = 1;

  std::int64_t attempt(const double* uniform) const {
    double remaining = *uniform;
    double mass = mass_at_0_;
    for (int count = 0; count <= largest_count; ++count) {
      if (remaining < mass) return count;
      remaining -= mass;
      mass *= trials_.step_ratio(count + 1);
    }
    return -1;
  }

  // Up to the size. Past it they are rounding errors, of either sign.
  [[nodiscard]] std::vector<double> masses() const {
    const auto last = static_cast<std::size_t>(std::min<double>(trials_.n, largest_count));
    std::vector<double> masses(last + 1, mass_at_0_);
    for (std::size_t count = 1; count <= last; ++count) {
      masses[count] = masses[count - 1] * trials_.step_ratio(static_cast<double>(count));
    }
    return masses;
  }

 private:
  static constexpr int largest_count = 111;

  Trials trials_;
  double mass_at_0_;
};

struct BtpeRules {
  // Towards zero, so the left tail gives 0 down to -1.
  static std::int64_t to_count(double x) { return static_cast<std::int64_t>(x); }
  static double body_width(double height) { return 1 + height + height; }
  static double level(double top, double mode, double x, double radius) {
    const double level = top - std::abs(mode + 0.5 - x) / radius;
    return level > 0 ? level : 2;
  }
  // From a distance of 46,341 on its square wraps around, and fattens the tails.
  using Wrapping = std::int32_t;
  static constexpr double sixth = 0.1666666666666;
  static constexpr double stirling_lead = 13860;
  static constexpr double stirling_sign = 1;
};

}  // namespace twistate::r
