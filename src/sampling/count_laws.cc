// Probabilities use Loader's saddle-point form (2000), which keeps its accuracy where the usual
// difference of log-factorials has none left.
#include "sampling/count_laws.h"

#include <cmath>
#include <numbers>

namespace twistate::counts {
namespace {

// ln k! - (k ln k - k), for a whole k.
double log_factorial_excess(double k) {
  if (k == 0) return 0;
  if (k < 16) {
    double factorial = 1;
    for (int i = 2; i <= static_cast<int>(k); ++i) factorial *= i;
    return scalar::log(factorial) - k * scalar::log(k) + k;
  }
  const double r = 1 / (k * k);
  const double stirling =
      1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)));
  return 0.5 * scalar::log(2 * std::numbers::pi * k) + stirling / k;
}

// k ln(k / mean) + mean - k.
double deviance(double k, double mean) {
  if (k == 0) return mean;
  const double v = (k - mean) / (k + mean);
  if (std::abs(v) >= 0.1) return k * scalar::log(k / mean) + mean - k;
  double series = 0;
  for (int odd = 17; odd >= 3; odd -= 2) series = (series + 1.0 / odd) * (v * v);
  return (k - mean) * v + 2 * k * v * series;
}

double log_poisson_probability(double k, double mean) {
  return -log_factorial_excess(k) - deviance(k, mean);
}

// Marsaglia and Tsang's attempt: the mean, or `rejected`. kernels/failures.cc has it in lanes.
double attempt_gamma(const kernel::GammaMean& gamma, double z, double u) {
  const double y = gamma.c * z;
  if (y <= -1) return rejected;
  const double cube = (1 + y) * (1 + y) * (1 + y);
  const double mean = gamma.scale * cube;
  const double z2 = z * z;
  if (gamma.shape >= 1 && u < 1 - 0.034 * z2 * z2) return mean;  // only saves time
  const double log_chance = std::abs(y) > kernel::GammaMean::series_reach
                                ? 0.5 * z2 + gamma.d * (1 - cube + scalar::log_of_normal(cube))
                                : z2 * (y * y) * scalar::polynomial(y, kernel::GammaMean::series);
  const double slack = scalar::log_of_normal(u) - log_chance;
  if (slack >= 0) return rejected;
  // In an accepted attempt, the slack is the logarithm of a fresh uniform.
  return gamma.shape < 1 ? mean * scalar::exp(slack / gamma.shape) : mean;
}

}  // namespace

template <class Law>
std::int64_t search_exactly(Law law, double u) {
  double rest = u;
  double chance = law.chance_of_zero();
  for (int k = 0; chance > 0x1p-1000; ++k) {
    if (rest <= chance) return k;
    rest -= chance;
    chance *= law.ratio(k + 1);
  }
  return rejected;
}
template std::int64_t search_exactly(Poisson, double);
template std::int64_t search_exactly(Binomial, double);
template std::int64_t search_exactly(NegativeBinomial, double);

double Poisson::log_chance(double k) const { return log_poisson_probability(k, rate); }

double Binomial::log_chance(double k) const {
  // A binomial is two Poisson counts, given their sum.
  const auto log_weight = [&](double count) {
    return log_poisson_probability(count, mean()) +
           log_poisson_probability(n() - count, n() - mean());
  };
  return log_weight(k) - log_weight(std::floor((n() + 1) * p));
}

// Rejecting the two stages together is fair because the second is thinned to pass with the same
// chance whatever its mean. Unthinned, a search always passes, and a hat with 1 / height.
std::int64_t attempt_mixture(const kernel::GammaMean& gamma,
                             const std::array<std::uint64_t, 4>& bits) {
  const Poisson law{attempt_gamma(gamma, scalar::normal(bits[0]), scalar::open_unit(bits[1]))};
  if (law.rate < 0) return rejected;
  const double u = scalar::open_unit(bits[2]);
  const double v = scalar::open_unit(bits[3]);
  if (law.is_searched()) return v < kernel::thinned_chance ? search(law, u) : rejected;
  const Hat hat = law.hat();
  const double thinned = v / (kernel::thinned_chance * Poisson::height(hat));
  return thinned < 1 ? hat.attempt(law, u, thinned) : rejected;
}

}  // namespace twistate::counts
