// Gamma by Marsaglia and Tsang's method, and beta as a ratio of gammas.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "kernels/logarithm.h"
#include "kernels/normal.h"
#include "sampling/variates.h"
#include "twistate/distributions.h"
#include "variates/marsaglia_tsang.h"

namespace twistate {
namespace {

using kernel::portable_exp;
using kernel::portable_log;

double checked_positive(const char* name, double value) {
  require(value > 0 && value <= 1e300, name, " is ", value,
          "; it must be positive and at most 1e300");
  return value;
}

// A value of `main * exp(log_uniform / shape)`, kept in parts because the product can underflow.
struct GammaParts {
  double main;
  double log_uniform;  // 0 for shapes of 1 or more
};

class StandardGamma {
 public:
  explicit StandardGamma(double shape)
      : boosted_(shape < 1),
        d_((boosted_ ? shape + 1 : shape) - 1.0 / 3),
        c_(1 / std::sqrt(9 * d_)) {}

  [[gnu::always_inline]] GammaParts operator()(auto& rng) const {
    const double main = d_ * marsaglia_tsang(
                                 c_, [&] { return kernel::standard_normal(draw_64_bits(rng)); },
                                 [&] { return draw_open_uniform(rng); },
                                 [this](double u, double x, double cube) {
                                   return portable_log(u) < log_acceptance(x, c_ * x, cube);
                                 });
    return {main, boosted_ ? portable_log(draw_open_uniform(rng)) : 0};
  }

 private:
  // x^2 / 2 + d (1 - cube + ln cube). Its terms cancel for large shapes, so they use its series.
  [[nodiscard]] double log_acceptance(double x, double y, double cube) const {
    if (std::abs(y) > 0x1p-10) return 0.5 * x * x + d_ * (1 - cube + portable_log(cube));
    return -(x * x) * (y * y) / 3 * (1.0 / 4 - y * (1.0 / 5 - y / 6));
  }

  bool boosted_;
  double d_;
  double c_;
};

class Gamma {
 public:
  Gamma(double shape, double scale)
      : shape_(checked_positive("gamma: 'shape'", shape)),
        scale_(checked_positive("gamma: 'scale'", scale)),
        standard_(shape) {
    require(std::isfinite((2 * shape + 100) * scale), "gamma: 'shape' (", shape, ") and 'scale' (",
            scale, ") are so large that values could overflow");
  }

  double operator()(auto& rng) const {
    const GammaParts parts = standard_(rng);
    const double value = scale_ * parts.main;
    return shape_ < 1 ? value * portable_exp(parts.log_uniform / shape_) : value;
  }

 private:
  double shape_;
  double scale_;
  StandardGamma standard_;
};

class Beta {
 public:
  Beta(double a, double b)
      : a_(checked_positive("beta: 'a'", a)),
        b_(checked_positive("beta: 'b'", b)),
        first_(a),
        second_(b) {}

  double operator()(auto& rng) const {
    GammaParts x = first_(rng);
    GammaParts y = second_(rng);
    const double least = std::min(a_, b_);
    if (least < 1) {
      // Only the ratio of the two factors matters. In this order, tiny shapes give no NaN.
      const double lead = (x.log_uniform * (least / a_) - y.log_uniform * (least / b_)) / least;
      (lead < 0 ? x : y).main *= portable_exp(-std::abs(lead));
    }
    return x.main / (x.main + y.main);
  }

 private:
  double a_;
  double b_;
  StandardGamma first_;
  StandardGamma second_;
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_GAMMAS(Rng)                                                       \
  double gamma(Rng& rng, double shape, double scale) {                                    \
    return draw_once<Gamma>(rng, shape, scale);                                           \
  }                                                                                       \
  void fill_gamma(Rng& rng, std::span<double> out, double shape, double scale, Threads) { \
    fill_one_by_one<Gamma>(rng, out, shape, scale);                                       \
  }                                                                                       \
  double beta(Rng& rng, double a, double b) { return draw_once<Beta>(rng, a, b); }        \
  void fill_beta(Rng& rng, std::span<double> out, double a, double b, Threads) {          \
    fill_one_by_one<Beta>(rng, out, a, b);                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_GAMMAS(Engine)
TWISTATE_DEFINE_GAMMAS(Engine64)

}  // namespace twistate
