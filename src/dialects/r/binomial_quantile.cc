#include "dialects/r/binomial_quantile.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "dialects/r/variates.h"

namespace twistate::r {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

// Counts this close to 0 or to the size are summed. Further in, the expansion is exact enough.
constexpr double most_summed = 100;

// P(X <= count).
double sum_of_masses(double count, double size, double prob) {
  double mass = std::exp(size * std::log1p(-prob));
  double sum = mass;
  for (int i = 0; i < count && mass > 0; ++i) {
    mass *= (size - i) * prob / ((i + 1) * (1 - prob));
    sum += mass;
  }
  return sum;
}

// x - log(1 + x), without the cancellation near 0.
double log_shortfall(double x) {
  if (std::abs(x) > 0.25) return x - std::log1p(std::max(x, -1.0));
  const double ratio = x / (2 + x);
  double series = 0;
  for (int power = 23; power >= 3; power -= 2) series = (series + 1.0 / power) * ratio * ratio;
  return ratio * (x - 2 * series);
}

// The beta(a, b) distribution function where it is `score` deviations of a normal from its middle,
// by Temme's uniform expansion.
//
// With c = a / (a + b), put the beta variable at c + c (1 - c) s, and let v be its score over
// sqrt(a b / (a + b)). Then s s' = v (1 + (1 - 2c) s - c (1 - c) s^2), which gives s / v as a power
// series in v. The density of the score is the normal one times v / s, integrated here by terms.
double beta_distribution(double a, double b, double score) {
  constexpr std::size_t most_terms = 24;
  const double center = a / (a + b);
  const std::size_t terms = center * b > 1e6 ? 8 : most_terms;

  using Series = std::array<double, most_terms>;
  Series quotient{1};  // s / v
  Series square{1};    // its square
  Series weight{1};    // its reciprocal
  for (std::size_t k = 1; k < terms; ++k) {
    const double forcing =
        (1 - 2 * center) * quotient[k - 1] - (k > 1 ? center * (1 - center) * square[k - 2] : 0);
    square[k] = 2 * forcing / static_cast<double>(k + 2);
    double cross = 0;
    for (std::size_t j = 1; j < k; ++j) cross += quotient[j] * quotient[k - j];
    quotient[k] = (square[k] - cross) / 2;
    for (std::size_t j = 1; j <= k; ++j) weight[k] -= quotient[j] * weight[k - j];
  }

  // Moments of the normal, below the score and in all. Each follows from the one two before it.
  double edge = std::exp(-0.5 * score * score) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  std::array<double, 2> partial{0.5 * std::erfc(-score / std::numbers::sqrt2), -edge};
  std::array<double, 2> whole{1, 0};
  const double unit = 1 / std::sqrt(center * b);
  double power = 1;
  double below = 0;
  double total = 0;
  for (std::size_t k = 0; k < terms; ++k, power *= unit) {
    below += weight[k] * power * partial[k % 2];
    total += weight[k] * power * whole[k % 2];
    edge *= score;
    partial[k % 2] = static_cast<double>(k + 1) * partial[k % 2] - edge;
    whole[k % 2] *= static_cast<double>(k + 1);
  }
  return below / total;
}

// Walks towards the quantile in steps of one size. R's stopping rules decide where very large
// counts land, so these are the same.
class QuantileSearch {
 public:
  // The quantile is known to lie within `doubt` of `start`.
  QuantileSearch(double target, double size, double prob, double start, double doubt)
      : target_(target),
        size_(size),
        prob_(prob),
        start_(start),
        doubt_(doubt),
        is_past_(passes(start)) {}

  double walk(double step) {
    if (is_past_) {
      while (count_ > 0 && passes(count_ - step)) count_ = std::max(0.0, count_ - step);
    } else {
      // Reaching the size does not count as passing, so R then stays there for good.
      while (!is_past_ && count_ < size_) {
        count_ = std::min(count_ + step, size_);
        is_past_ = count_ < size_ && passes(count_);
      }
    }
    return count_;
  }

 private:
  [[nodiscard]] bool passes(double count) const {
    if (std::abs(count - start_) > doubt_) return count > start_;
    return upper_binomial_tail(count, size_, prob_) < target_;
  }

  double target_;
  double size_;
  double prob_;
  double start_;
  double doubt_;
  double count_ = start_;
  bool is_past_;
};

}  // namespace

double upper_binomial_tail(double count, double size, double prob) {
  if (count < 0) return 1;
  if (count >= size) return 0;
  const double a = count + 1;
  const double b = size - count;
  if (a <= most_summed) return 1 - sum_of_masses(count, size, prob);
  if (b <= most_summed) return sum_of_masses(b - 1, size, 1 - prob);

  // Rounded as in DiDonato and Morris (ACM TOMS 18(3), 1992), which R uses. At these sizes the
  // rounding can move the quantile.
  const double above_mean = a > b ? (a + b) * (0.5 - prob + 0.5) - b : a - (a + b) * prob;
  const double deviations =
      std::sqrt(2 * (a * log_shortfall(-above_mean / a) + b * log_shortfall(above_mean / b)));
  if (deviations > 9) return above_mean > 0 ? 0 : 1;
  return beta_distribution(a, b, std::copysign(deviations, -above_mean));
}

double upper_binomial_quantile(double tail, double size, double prob) {
  // A Cornish-Fisher guess.
  const double mean = size * prob;
  const double deviation = std::sqrt(mean * (1 - prob));
  const double skewness = (1 - prob - prob) / deviation;
  const double score = -normal_quantile(tail);
  const double guess = mean + deviation * (score + skewness * (score * score - 1) / 6);
  const double start = std::max(0.0, std::min(std::nearbyint(guess), size));

  // In a wide distribution the guess errs by half a count, and by less than |score|^3 / deviation.
  // The rest allows for the rounding of the tail, and of the counts.
  const double doubt = deviation > 300
                           ? 2 + deviation * 1e-13 / std::min(tail, 1 - tail) + mean * 0x1p-47
                           : std::numeric_limits<double>::infinity();
  QuantileSearch search(tail * (1 + 8 * epsilon), size, prob, start, doubt);
  double step = start < 4096 ? 1 : std::floor(start / 64);
  for (;;) {
    const double count = search.walk(step);
    if (step == 1) return count;
    step = std::max(1.0, std::floor(step / 8));
    if (step <= count * 1e-15) return count;
  }
}

}  // namespace twistate::r
