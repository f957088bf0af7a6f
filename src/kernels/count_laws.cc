// Probabilities use Loader's saddle-point form (2000), which keeps its accuracy where the usual
// difference of log-factorials has none left.
#include "kernels/count_laws.h"

#include <cmath>
#include <numbers>

#include "kernels/logarithm.h"

namespace twistate::kernel {
namespace {

// ln k! - (k ln k - k), for a whole k.
double log_factorial_excess(double k) {
  if (k == 0) return 0;
  if (k < 16) {
    double factorial = 1;
    for (int i = 2; i <= static_cast<int>(k); ++i) factorial *= i;
    return portable_log(factorial) - k * portable_log(k) + k;
  }
  const double r = 1 / (k * k);
  const double stirling =
      1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)));
  return 0.5 * portable_log(2 * std::numbers::pi * k) + stirling / k;
}

// k ln(k / mean) + mean - k.
double deviance(double k, double mean) {
  if (k == 0) return mean;
  const double v = (k - mean) / (k + mean);
  if (std::abs(v) >= 0.1) return k * portable_log(k / mean) + mean - k;
  double series = 0;
  for (int odd = 17; odd >= 3; odd -= 2) series = (series + 1.0 / odd) * (v * v);
  return (k - mean) * v + 2 * k * v * series;
}

double log_poisson_probability(double k, double mean) {
  return -log_factorial_excess(k) - deviance(k, mean);
}

// ln(1 - p). The quotient cancels the rounding of 1 - p.
double log_of_complement(double p) {
  const double rounded = 1 - p;
  return rounded == 1 ? -p : portable_log(rounded) * (p / (1 - rounded));
}

double search_cdf(const auto& law, double u) {
  double rest = u;
  double chance = law.chance_of_zero();
  for (int k = 0; chance > 0x1p-1000; ++k) {
    if (rest <= chance) return k;
    rest -= chance;
    chance *= law.ratio(k + 1);
  }
  return rejected;
}

}  // namespace

double Poisson::chance_of_zero() const { return portable_exp(-mean); }
double Poisson::search(double u) const { return search_cdf(*this, u); }
double Poisson::log_chance(double k) const { return log_poisson_probability(k, mean); }

double Binomial::chance_of_zero() const {
  return portable_exp(trials * log_of_complement(rarer()));
}
double Binomial::search(double u) const { return search_cdf(*this, u); }
double Binomial::log_chance(double k) const {
  // A binomial is two Poisson counts, given their sum.
  const double mean = trials * rarer();
  const auto log_weight = [&](double count) {
    return log_poisson_probability(count, mean) +
           log_poisson_probability(trials - count, trials - mean);
  };
  return log_weight(k) - log_weight(std::floor((trials + 1) * rarer()));
}

double NegativeBinomial::chance_of_zero() const {
  return portable_exp(successes * portable_log(p));
}
double NegativeBinomial::search(double u) const { return search_cdf(*this, u); }

}  // namespace twistate::kernel
