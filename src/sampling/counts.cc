// Poisson and binomial: a search of the CDF for means below 10, and otherwise Hormann's transformed
// rejection (PTRS and BTRS, 1993). Probabilities use Loader's saddle-point form (2000), which keeps
// its accuracy where the usual difference of log-factorials has none left.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/fail.h"
#include "kernels/logarithm.h"
#include "sampling/variates.h"
#include "twistate/distributions.h"

namespace twistate {
namespace {

using kernel::portable_exp;
using kernel::portable_log;

constexpr double least_mean_for_rejection = 10;
constexpr double largest_count = 0x1p52;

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

// The first k whose CDF reaches a uniform; `ratio(k)` is P(k) / P(k - 1). If rounding leaves the
// uniform beyond the last probability, the search starts again.
template <class Ratio>
std::int64_t search_cdf(auto& rng, double chance_of_zero, const Ratio& ratio) {
  for (;;) {
    double rest = draw_open_uniform(rng);
    double chance = chance_of_zero;
    for (std::int64_t k = 0; chance > 0; ++k) {
      if (rest <= chance) return k;
      rest -= chance;
      chance *= ratio(static_cast<double>(k + 1));
    }
  }
}

struct Hat {
  double a = 0;
  double b = 0;
  double height = 0;
  double squeeze = 0;
  double mean = 0;
  double shift = 0;
  double largest = 0;

  // `log_chance(k)` is on the scale that `height` was chosen for.
  template <class LogChance>
  std::int64_t draw(auto& rng, const LogChance& log_chance) const {
    // Adding the mean's whole part last keeps the fraction that decides the rounding.
    const double whole = std::floor(mean);
    for (;;) {
      const double u = draw_open_uniform(rng) - 0.5;
      const double v = draw_open_uniform(rng);
      const double edge = 0.5 - std::abs(u);
      const double k = whole + std::floor((2 * a / edge + b) * u + (mean - whole + shift));
      if (k < 0 || k > largest) continue;
      if ((edge >= 0.07 && v <= squeeze) ||
          portable_log(v * height / (a / (edge * edge) + b)) <= log_chance(k)) {
        return static_cast<std::int64_t>(k);
      }
    }
  }
};

class Poisson {
 public:
  explicit Poisson(double mean) : mean_(mean) {
    require(mean >= 0 && mean <= largest_count, "poisson: 'mean' is ", mean,
            "; it must be from 0 to 2^52");
    if (mean < least_mean_for_rejection) {
      chance_of_zero_ = portable_exp(-mean);
      return;
    }
    // With the published constants the hat and the squeeze each miss by up to 0.6% at some means,
    // hence the two margins.
    const double b = 0.931 + 2.53 * std::sqrt(mean);
    hat_ = {.a = -0.059 + 0.02483 * b,
            .b = b,
            .height = 1.015 * (1.1239 + 1.1328 / (b - 3.4)),
            .squeeze = 0.97 * (0.9277 - 3.6224 / (b - 2)),
            .mean = mean,
            .shift = 0.43,
            .largest = 2 * largest_count};
  }

  std::int64_t operator()(auto& rng) const {
    if (mean_ < least_mean_for_rejection) {
      return search_cdf(rng, chance_of_zero_, [&](double k) { return mean_ / k; });
    }
    return hat_.draw(rng, [&](double k) { return log_poisson_probability(k, mean_); });
  }

 private:
  double mean_;
  double chance_of_zero_ = 0;
  Hat hat_;
};

// ln(1 - p). The quotient cancels the rounding of 1 - p.
double log_of_complement(double p) {
  const double rounded = 1 - p;
  return rounded == 1 ? -p : portable_log(rounded) * (p / (1 - rounded));
}

// Counts the rarer outcome, whose probability is p_.
class Binomial {
 public:
  Binomial(std::int64_t trials, double p)
      : n_(static_cast<double>(trials)), p_(std::min(p, 1 - p)), counts_failures_(p > 0.5) {
    require(n_ >= 0 && n_ <= largest_count, "binomial: 'trials' is ", trials,
            "; it must be from 0 to 2^52");
    require(p >= 0 && p <= 1, "binomial: 'p' is ", p, "; it must be from 0 to 1");
    if (n_ * p_ < least_mean_for_rejection) {
      chance_of_zero_ = portable_exp(n_ * log_of_complement(p_));
      return;
    }
    const double deviation = std::sqrt(n_ * p_ * (1 - p_));
    const double b = 1.15 + 2.53 * deviation;
    hat_ = {.a = -0.0873 + 0.0248 * b + 0.01 * p_,
            .b = b,
            .height = (2.83 + 5.1 / b) * deviation,
            .squeeze = 0.92 - 4.2 / b,
            .mean = n_ * p_,
            .shift = 0.5,
            .largest = n_};
    log_weight_of_mode_ = log_weight(std::floor((n_ + 1) * p_));
  }

  std::int64_t operator()(auto& rng) const {
    const double odds = p_ / (1 - p_);
    const std::int64_t rarer =
        n_ * p_ < least_mean_for_rejection
            ? search_cdf(rng, chance_of_zero_, [&](double k) { return odds * (n_ - k + 1) / k; })
            : hat_.draw(rng, [&](double k) { return log_weight(k) - log_weight_of_mode_; });
    return counts_failures_ ? static_cast<std::int64_t>(n_) - rarer : rarer;
  }

 private:
  // ln P(k), up to a constant: a binomial is two Poisson counts, given their sum.
  [[nodiscard]] double log_weight(double k) const {
    return log_poisson_probability(k, n_ * p_) + log_poisson_probability(n_ - k, n_ - n_ * p_);
  }

  double n_;
  double p_;
  bool counts_failures_;
  double chance_of_zero_ = 0;
  double log_weight_of_mode_ = 0;
  Hat hat_;
};

class Geometric {
 public:
  explicit Geometric(double p) {
    require(p >= 0x1p-57 && p <= 1, "geometric: 'p' is ", p, "; it must be from 2^-57 to 1");
    scale_ = 1 / log_of_complement(p);
  }
  std::int64_t operator()(auto& rng) const {
    return static_cast<std::int64_t>(portable_log(1 - draw_open_uniform(rng)) * scale_);
  }

 private:
  double scale_;
};

class NegativeBinomial {
 public:
  NegativeBinomial(double successes, double p) : successes_(successes), odds_((1 - p) / p) {
    require(successes > 0 && successes <= 1e300, "negative_binomial: 'successes' is ", successes,
            "; it must be positive and at most 1e300");
    require(p > 0 && p <= 1, "negative_binomial: 'p' is ", p, "; it must be above 0 and at most 1");
    require((2 * successes + 100) * odds_ <= largest_count, "negative_binomial: 'successes' (",
            successes, ") and 'p' (", p, ") could give values above 2^52");
  }
  std::int64_t operator()(auto& rng) const { return poisson(rng, odds_ * gamma(rng, successes_)); }

 private:
  double successes_;
  double odds_;
};

template <class Sampler, class... Parameter>
void fill_each(auto& rng, std::span<std::int64_t> out, std::span<const Parameter>... parameters) {
  require(((parameters.size() == out.size()) && ...), "each element needs its own parameters");
  with_subnormals([&] {
    for (std::size_t i = 0; i < out.size(); ++i) static_cast<void>(Sampler(parameters[i]...));
    std::size_t i = 0;
    for (std::int64_t& value : Watched(rng, out)) {
      value = Sampler(parameters[i]...)(rng);
      ++i;
    }
  });
}

void multinomial_rows(auto& rng, std::span<std::int64_t> out, std::int64_t trials,
                      std::span<const double> weights) {
  require(!weights.empty(), "multinomial: 'weights' is empty");
  require(trials >= 0 && trials <= std::int64_t{1} << 52, "multinomial: 'trials' is ", trials,
          "; it must be from 0 to 2^52");
  require(out.size() % weights.size() == 0, "multinomial: 'out' has ", out.size(),
          " elements; it must hold whole rows of ", weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    require(weights[i] >= 0 && std::isfinite(weights[i]), "multinomial: 'weights'[", i, "] is ",
            weights[i], "; it must be finite and not negative");
  }
  const double heaviest = *std::max_element(weights.begin(), weights.end());
  require(heaviest > 0, "multinomial: 'weights' are all zero");
  std::vector<double> shares(weights.size());
  double rest = 0;
  for (std::size_t i = weights.size(); i-- > 0;) {
    rest += weights[i] / heaviest;
    shares[i] = rest > 0 ? weights[i] / heaviest / rest : 0;
  }
  std::size_t i = 0;
  std::int64_t left = 0;
  for (std::int64_t& value : Watched(rng, out)) {
    if (i == 0) left = trials;
    value = binomial(rng, left, shares[i]);
    left -= value;
    i = (i + 1) % shares.size();
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_COUNTS(Rng)                                                               \
  std::int64_t poisson(Rng& rng, double mean) { return draw_once<Poisson>(rng, mean); }           \
  void fill_poisson(Rng& rng, std::span<std::int64_t> out, double mean, Threads) {                \
    fill_one_by_one<Poisson>(rng, out, mean);                                                     \
  }                                                                                               \
  std::int64_t binomial(Rng& rng, std::int64_t trials, double p) {                                \
    return draw_once<Binomial>(rng, trials, p);                                                   \
  }                                                                                               \
  void fill_binomial(Rng& rng, std::span<std::int64_t> out, std::int64_t trials, double p,        \
                     Threads) {                                                                   \
    fill_one_by_one<Binomial>(rng, out, trials, p);                                               \
  }                                                                                               \
  void fill_poisson(Rng& rng, std::span<std::int64_t> out, std::span<const double> means,         \
                    Threads) {                                                                    \
    fill_each<Poisson>(rng, out, means);                                                          \
  }                                                                                               \
  void fill_binomial(Rng& rng, std::span<std::int64_t> out, std::span<const std::int64_t> trials, \
                     std::span<const double> p, Threads) {                                        \
    fill_each<Binomial>(rng, out, trials, p);                                                     \
  }                                                                                               \
  std::int64_t geometric(Rng& rng, double p) { return draw_once<Geometric>(rng, p); }             \
  void fill_geometric(Rng& rng, std::span<std::int64_t> out, double p, Threads) {                 \
    fill_one_by_one<Geometric>(rng, out, p);                                                      \
  }                                                                                               \
  std::int64_t negative_binomial(Rng& rng, double successes, double p) {                          \
    return draw_once<NegativeBinomial>(rng, successes, p);                                        \
  }                                                                                               \
  void fill_negative_binomial(Rng& rng, std::span<std::int64_t> out, double successes, double p,  \
                              Threads) {                                                          \
    fill_one_by_one<NegativeBinomial>(rng, out, successes, p);                                    \
  }                                                                                               \
  void fill_multinomial(Rng& rng, std::span<std::int64_t> out, std::int64_t trials,               \
                        std::span<const double> weights, Threads) {                               \
    with_subnormals([&] { multinomial_rows(rng, out, trials, weights); });                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_COUNTS(Engine)
TWISTATE_DEFINE_COUNTS(Engine64)

}  // namespace twistate
