// rpois, by Ahrens and Dieter's algorithm PD (ACM TOMS 8(2), 1982).
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "dialects/r/counts.h"
#include "dialects/r/variates.h"
#include "twistate/r.h"

namespace twistate::r {
namespace {

// Inversion, for a mean below 10. The table grows as needed, which keeps single draws cheap.
class SmallMean {
 public:
  explicit SmallMean(double mean) : mean_(mean), last_mass_(std::exp(-mean)) {
    cumulative_[0] = last_mass_;
  }

  double draw(Engine& rng) {
    for (;;) {
      const double uniform = draw_uniform(rng);
      for (std::size_t count = 0; count < cumulative_.size(); ++count) {
        if (count == known_) extend();
        if (uniform <= cumulative_[count]) return static_cast<double>(count);
      }
    }
  }

 private:
  void extend() {
    last_mass_ = last_mass_ * mean_ / static_cast<double>(known_);
    cumulative_[known_] = cumulative_[known_ - 1] + last_mass_;
    ++known_;
  }

  double mean_;
  double last_mass_;
  std::size_t known_ = 1;
  std::array<double, 36> cumulative_{};
};

// Rounds a normal down. If that is rejected, draws from the excess of the Poisson masses over the
// rounded normal's, under a Laplace hat.
class LargeMean {
 public:
  explicit LargeMean(double mean)
      : mean_(mean), deviation_(std::sqrt(mean)), always_kept_from_(std::floor(mean - 1.1484)) {}

  double draw(Engine& rng) const {
    const double count = std::floor(mean_ + deviation_ * draw_normal(rng));
    if (count >= always_kept_from_) return count;
    return count >= 0 && keeps(count, draw_uniform(rng)) ? count : draw_excess(rng);
  }

 private:
  // factor * exp(exponent), kept apart against underflow.
  struct Mass {
    double factor;
    double exponent;
  };

  static constexpr double inverse_root_2_pi = 0.3989422804014327;

  [[nodiscard]] Mass poisson_mass(double count) const {
    if (count < 10) {
      double factorial = 1;
      for (int i = 2; i <= count; ++i) factorial *= i;
      return {std::pow(mean_, count) / factorial, -mean_};
    }
    constexpr std::array log_fit{0.125006,  -0.1384794, 0.1421878, -0.1661269,
                                 0.2000118, -0.2500068, 0.3333333, -0.5};
    const double shortfall = mean_ - count;
    const double relative = shortfall / count;
    const double exponent = std::abs(relative) <= 0.25
                                ? count * relative * relative * polynomial(log_fit, relative)
                                : count * std::log(1 + relative) - shortfall;
    const double leading = 1.0 / 12 / count;
    const double stirling = leading - 4.8 * leading * leading * leading;
    return {inverse_root_2_pi / std::sqrt(count), exponent - stirling};
  }

  // The normal's integral from count to count + 1, by a series of Hermite polynomials.
  [[nodiscard]] Mass normal_mass(double count) const {
    const double first = 1.0 / 24 / mean_;
    const double second = 0.3 * first * first;
    const double third = 1.0 / 7 * first * second;
    const std::array series{third, second - 15 * third, first - 6 * second + 45 * third,
                            1 - first + 3 * second - 15 * third};
    const double score = (0.5 - (mean_ - count)) / deviation_;
    const double square = score * score;
    return {inverse_root_2_pi / deviation_ * polynomial(series, square), -0.5 * square};
  }

  [[nodiscard]] bool keeps(double count, double uniform) const {
    const double shortfall = mean_ - count;
    if (6 * mean_ * mean_ * uniform >= shortfall * shortfall * shortfall) return true;
    const Mass wanted = poisson_mass(count);
    const Mass drawn = normal_mass(count);
    return drawn.factor - uniform * drawn.factor <=
           wanted.factor * std::exp(wanted.exponent - drawn.exponent);
  }

  double draw_excess(Engine& rng) const {
    const double hat_height = 0.1069 / mean_;
    for (;;) {
      const double distance = draw_exponential(rng);
      const double side = 2 * draw_uniform(rng) - 1;
      const double score = 1.8 + std::copysign(distance, side);
      if (score <= -0.6744) continue;
      const double count = std::floor(mean_ + deviation_ * score);
      const auto over_hat = [distance](const Mass& mass) {
        return mass.factor * std::exp(mass.exponent + distance);
      };
      const double excess = over_hat(poisson_mass(count)) - over_hat(normal_mass(count));
      if (hat_height * std::abs(side) <= excess) return count;
    }
  }

  double mean_;
  double deviation_;
  double always_kept_from_;
};

template <class Count>
void fill_poisson(Engine& rng, std::span<Count> out, double lambda) {
  require(std::isfinite(lambda) && lambda >= 0, "rpois: lambda must be finite and at least 0, not ",
          lambda);
  require_room<Count>("rpois: lambda", lambda);
  if (lambda == 0) {
    std::fill(out.begin(), out.end(), 0);
  } else if (lambda < 10) {
    fill_counts(rng, out, SmallMean(lambda));
  } else {
    fill_counts(rng, out, LargeMean(lambda));
  }
}

}  // namespace

void Generator::rpois(std::span<std::int64_t> out, double lambda) {
  fill_poisson(engine_, out, lambda);
}

void Generator::rpois(std::span<double> out, double lambda) { fill_poisson(engine_, out, lambda); }

std::int64_t Generator::rpois(double lambda) {
  return one_value<std::int64_t>([&](auto out) { rpois(out, lambda); });
}

}  // namespace twistate::r
