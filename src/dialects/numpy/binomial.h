// The two methods for a binomial. Both are from Kachitvichyanukul and Schmeiser, Communications of
// the ACM 31(2), 1988, and take p <= 1/2.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "dialects/numpy/checks.h"
#include "dialects/numpy/counts.h"
#include "variates/btpe.h"

namespace twistate::numpy {

inline std::int64_t checked_trials(AnyInteger n) {
  require(n.value >= 0 && n.value <= std::numeric_limits<std::int64_t>::max(),
          "n must be from 0 to 2^63 - 1, but is ", n);
  return static_cast<std::int64_t>(n.value);
}

inline double real(std::int64_t count) { return static_cast<double>(count); }

// Walks up the distribution function, and starts again ten deviations past the mean.
class Inversion {
 public:
  Inversion(std::int64_t n, double p, BinomialRules rules) : n_(n), p_(p) {
    mass_at_zero_ = std::exp(real(n) * log_of_rest(p, rules));
    const double mean = real(n) * p;
    last_ = floor_to_count(std::min(real(n), mean + 10 * std::sqrt(mean * q_ + 1)));
  }

  static double log_of_rest(double p, BinomialRules rules) {
    return rules == BinomialRules::frozen ? std::log(1 - p) : std::log1p(-p);
  }

  static constexpr double largest_mean = 30;
  static constexpr std::size_t uniforms_per_attempt = 1;

  std::int64_t attempt(const double* uniform) const {
    double u = *uniform;
    double mass = mass_at_zero_;
    for (std::int64_t k = 0; k <= last_; ++k) {
      if (u <= mass) return k;
      u -= mass;
      mass = mass_after(k, mass);
    }
    return -1;
  }

  [[nodiscard]] std::vector<double> masses() const {
    std::vector<double> masses(static_cast<std::size_t>(last_) + 1, mass_at_zero_);
    for (std::size_t k = 1; k < masses.size(); ++k) {
      masses[k] = mass_after(static_cast<std::int64_t>(k) - 1, masses[k - 1]);
    }
    return masses;
  }

 private:
  [[nodiscard]] double mass_after(std::int64_t k, double mass) const {
    return real(n_ - k) * p_ * mass / (real(k + 1) * q_);
  }

  std::int64_t n_;
  double p_;
  double q_ = 1 - p_;
  double mass_at_zero_;
  std::int64_t last_;
};

// RandomState keeps two slips in Stirling's series.
template <bool Frozen>
struct BtpeRules {
  static std::int64_t to_count(double x) { return floor_to_count(x); }
  static double body_width(double height) { return 1 + 2 * height; }
  static double level(double top, double mode, double x, double radius) {
    return top - std::abs(mode - x + 0.5) / radius;
  }
  using Wrapping = std::int64_t;
  static constexpr double sixth = 1.0 / 6;
  static constexpr double stirling_lead = Frozen ? 13680 : 13860;
  static constexpr double stirling_sign = Frozen ? 1 : -1;
};

}  // namespace twistate::numpy
