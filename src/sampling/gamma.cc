// Gamma, chi-squared, and beta as a ratio of gammas.
#include "sampling/gamma.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "sampling/gamma_walk.h"
#include "twistate/sampling/gamma.h"
#include "variates/subnormals.h"

namespace twistate {
namespace {

double checked_positive(const char* name, double value) {
  require(value > 0 && value <= 1e300, name, " is ", value,
          "; it must be positive and at most 1e300");
  return value;
}

// With these no step meets a subnormal number, so the processor's mode does not matter.
bool is_moderate_shape(double shape) { return shape >= 0.125 && shape <= 0x1p40; }

class Gamma {
 public:
  Gamma(double shape, double scale)
      : shape_(checked_positive("gamma: 'shape'", shape)),
        scale_(checked_positive("gamma: 'scale'", scale)),
        standard_(shape) {
    require(std::isfinite((2 * shape + 100) * scale), "gamma: 'shape' (", shape, ") and 'scale' (",
            scale, ") are so large that values could overflow");
  }

  static bool is_moderate(double shape, double scale) {
    return is_moderate_shape(shape) && scale >= 0x1p-40;
  }

  [[gnu::always_inline]] double operator()(auto& source) const {
    const GammaParts parts = standard_(source);
    const double value = scale_ * parts.main;
    return shape_ < 1 ? value * scalar::exp(scalar::log_of_normal(parts.uniform) / shape_) : value;
  }

  void fill(auto& rng, std::span<double> out) const {
    GammaWalk<1> walk({shape_});
    const auto finish = [&](std::span<double> values) {
      kernel::finish_gammas(walk.normals, walk.lowering, walk.shapes[0], scale_, values);
    };
    walk.fill(rng, out, finish, *this);
  }

 private:
  double shape_;
  double scale_;
  StandardGamma standard_;
};

struct ChiSquared : Gamma {
  explicit ChiSquared(double degrees) : Gamma(checked(degrees) / 2, 2) {}

  static bool is_moderate(double degrees) { return is_moderate_shape(degrees / 2); }

  static double checked(double degrees) {
    require(degrees >= 1e-300 && degrees <= 1e300, "chi_squared: 'degrees' is ", degrees,
            "; it must be from 1e-300 to 1e300");
    return degrees;
  }
};

class Beta {
 public:
  Beta(double a, double b)
      : a_(checked_positive("beta: 'a'", a)),
        b_(checked_positive("beta: 'b'", b)),
        first_(a),
        second_(b) {}

  static bool is_moderate(double a, double b) {
    return is_moderate_shape(a) && is_moderate_shape(b);
  }

  double operator()(auto& source) const {
    GammaParts x = first_(source);
    GammaParts y = second_(source);
    const double least = std::min(a_, b_);
    if (least < 1) {
      // Only the ratio of the two factors matters. In this order, tiny shapes give no NaN.
      const double lead = (scalar::log_of_normal(x.uniform) * (least / a_) -
                           scalar::log_of_normal(y.uniform) * (least / b_)) /
                          least;
      const double factors[] = {1, scalar::exp(-std::abs(lead)), 1};
      x.main *= factors[lead < 0 ? 1 : 0];
      y.main *= factors[lead < 0 ? 2 : 1];
    }
    return x.main / (x.main + y.main);
  }

  void fill(auto& rng, std::span<double> out) const {
    GammaWalk<2> walk({a_, b_});
    const auto finish = [&](std::span<double> values) {
      kernel::finish_betas(walk.normals, walk.lowering, walk.shapes[0], walk.shapes[1], values);
    };
    walk.fill(rng, out, finish, *this);
  }

 private:
  double a_;
  double b_;
  StandardGamma first_;
  StandardGamma second_;
};

template <class Sampler>
double draw(auto& rng, auto... parameters) {
  if (Sampler::is_moderate(parameters...)) [[likely]] {
    return Sampler(parameters...)(rng);
  }
  return with_subnormals([=, &rng] { return Sampler(parameters...)(rng); });
}

template <class Sampler>
void fill(auto& rng, std::span<double> out, auto... parameters) {
  if (out.size() < 16 && Sampler::is_moderate(parameters...)) {
    const Sampler sampler(parameters...);
    for (double& value : out) value = sampler(rng);
  } else {
    with_subnormals([&] { Sampler(parameters...).fill(rng, out); });
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_GAMMAS(Rng)                                                                \
  double gamma(Rng& rng, double shape, double scale) { return draw<Gamma>(rng, shape, scale); }    \
  void fill_gamma(Rng& rng, std::span<double> out, double shape, double scale, Threads) {          \
    fill<Gamma>(rng, out, shape, scale);                                                           \
  }                                                                                                \
  double by_name::chi_squared(Rng& rng, double degrees) { return draw<ChiSquared>(rng, degrees); } \
  void by_name::fill_chi_squared(Rng& rng, std::span<double> out, double degrees, Threads) {       \
    fill<ChiSquared>(rng, out, degrees);                                                           \
  }                                                                                                \
  double beta(Rng& rng, double a, double b) { return draw<Beta>(rng, a, b); }                      \
  void fill_beta(Rng& rng, std::span<double> out, double a, double b, Threads) {                   \
    fill<Beta>(rng, out, a, b);                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_GAMMAS(Engine)
TWISTATE_DEFINE_GAMMAS(Engine64)

}  // namespace twistate
