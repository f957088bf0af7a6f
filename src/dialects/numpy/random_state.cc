#include <algorithm>
#include <cmath>

#include "dialects/numpy/beta.h"
#include "dialects/numpy/choice.h"
#include "dialects/numpy/continuous.h"
#include "dialects/numpy/counts.h"
#include "dialects/numpy/dirichlet.h"
#include "dialects/numpy/gamma.h"
#include "dialects/numpy/integers.h"
#include "dialects/numpy/negative_binomial.h"
#include "dialects/numpy/polar.h"
#include "dialects/numpy/reals.h"
#include "dialects/snapshot.h"
#include "mt/seeding.h"
#include "twistate/numpy.h"
#include "variates/libm_batches.h"

namespace twistate::numpy {
namespace {

std::uint32_t checked_seed(AnyInteger seed) {
  require(seed.value >= 0 && seed.value <= Engine::max(),
          "the seed of a RandomState must be from 0 to 2^32 - 1, but is ", seed);
  return static_cast<std::uint32_t>(seed.value);
}

double exponential_from(double unit) { return -std::log(1 - unit); }

// What gamma.h and beta.h draw from.
struct Source {
  Engine& rng;
  std::optional<double>* spare_normal;
  static constexpr bool has_polar_normals = true;
  static constexpr bool has_uniform_seeds = true;

  [[gnu::always_inline]] double uniform() { return draw_real<double>(rng); }
  double normal() { return draw_polar_normal(rng, *spare_normal); }

  double exponential_seed() { return uniform(); }
  static double exponential_of(double seed) { return exponential_from(seed); }
  static void finish_exponentials(std::span<double> seeds) {
    for (double& seed : seeds) seed = 1 - seed;
    take_logs(seeds);
    for (double& log : seeds) log = -log;
  }
  static double seed_for(double exponential) { return -std::expm1(-exponential); }

  std::size_t normal_attempts(double lowest, std::span<double> normals, double* uniforms) {
    return *spare_normal ? 0 : draw_polar_attempts(rng, lowest, normals, uniforms);
  }
  std::size_t exponential_attempts(std::span<double> uniforms, double* seeds) {
    double both[2 * gamma_batch];
    fill_reals(rng, std::span(both, 2 * uniforms.size()));
    for (std::size_t i = 0; i < uniforms.size(); ++i) {
      uniforms[i] = both[2 * i];
      seeds[i] = both[2 * i + 1];
    }
    return uniforms.size();
  }

  void fill_exponentials(std::span<double> out, double scale) {
    const auto fill_logs = [&](std::span<double> piece) {
      fill_reals(rng, piece, 1, -1);
      take_logs(piece);
    };
    fill_mapped(rng, spare_normal, out, fill_logs, [scale](double log) { return scale * -log; });
  }

  static bool flips_coin(double, double) { return false; }
  static bool keeps(const JohnkPoint& point) { return point.x + point.y <= 1; }

  static double beta_of(const JohnkPoint& point, double a, double b) {
    if (point.x + point.y > 0) return point.x / (point.x + point.y);
    const double log_x = std::log(point.u) / a;
    const double log_y = std::log(point.v) / b;
    const double top = std::max(log_x, log_y);
    return std::exp(log_x - top - std::log(std::exp(log_x - top) + std::exp(log_y - top)));
  }
};

}  // namespace

RandomState::RandomState(AnyInteger seed) : engine_(checked_seed(seed)) {}

RandomState RandomState::from_key(std::span<const std::uint32_t> key) {
  return RandomState(Snapshot{.state = state_from_key(key)});
}

void RandomState::seed(AnyInteger seed) {
  engine_.seed(checked_seed(seed));
  spare_normal_.reset();
}

Snapshot RandomState::snapshot() const {
  return {.state = engine_.snapshot(), .dialect = Dialect::numpy, .spare_normal = spare_normal_};
}

void RandomState::restore(const Snapshot& snapshot) {
  require_adoptable(snapshot, Dialect::numpy);
  engine_.restore(snapshot.state);
  spare_normal_ = snapshot.spare_normal;
}

void RandomState::random(std::span<double> out) { fill_reals(engine_, out); }

double RandomState::random() { return twistate::uniform<double>(engine_); }

void RandomState::uniform(std::span<double> out, double low, double high) {
  fill_reals(engine_, out, low, width_between(low, high));
}

double RandomState::uniform(double low, double high) {
  return one_value<double>([&](auto out) { uniform(out, low, high); });
}

void RandomState::standard_normal(std::span<double> out) {
  fill_polar_normals(engine_, spare_normal_, out);
}

double RandomState::standard_normal() { return draw_polar_normal(engine_, spare_normal_); }

void RandomState::normal(std::span<double> out, double loc, double scale) {
  require_non_negative("scale", scale);
  fill_polar_normals(engine_, spare_normal_, out, loc, scale);
}

double RandomState::normal(double loc, double scale) {
  require_non_negative("scale", scale);
  return loc + scale * standard_normal();
}

void RandomState::lognormal(std::span<double> out, double mean, double sigma) {
  require_non_negative("sigma", sigma);
  fill_mapped(
      engine_, &spare_normal_, out, [&](auto piece) { standard_normal(piece); },
      [=, exp = libm_exp()](double z) { return exp(mean + sigma * z); });
}

double RandomState::lognormal(double mean, double sigma) {
  return one_value<double>([&](auto out) { lognormal(out, mean, sigma); });
}

void RandomState::randint(IntegerSpan out, AnyInteger low, AnyInteger high) {
  fill_integers(engine_, out, low, high, false, Rejection::masked);
}

void RandomState::permutation(std::span<std::int64_t> out) { fill_permutation(engine_, out); }

void RandomState::choice(std::span<std::int64_t> out, AnyInteger a, bool replace, Probabilities p) {
  check_choice(out.size(), a, replace, p);
  if (p) {
    choose_weighted(engine_, out, *p, replace);
  } else if (replace) {
    randint(out, a);
  } else {
    choose_by_permutation(engine_, out, static_cast<std::int64_t>(a.value));
  }
}

std::int64_t RandomState::choice(AnyInteger a, bool replace, Probabilities p) {
  return one_value<std::int64_t>([&](auto out) { choice(out, a, replace, p); });
}

void RandomState::standard_exponential(std::span<double> out) { exponential(out); }

double RandomState::standard_exponential() { return exponential_from(random()); }

void RandomState::exponential(std::span<double> out, double scale) {
  require_non_negative("scale", scale);
  if (out.size() >= few_values)
    return Source{engine_, &spare_normal_}.fill_exponentials(out, scale);
  for (double& value : out) value = scale * exponential_from(draw_real<double>(engine_));
}

double RandomState::exponential(double scale) {
  require_non_negative("scale", scale);
  return scale * standard_exponential();
}

void RandomState::standard_gamma(std::span<double> out, double shape) { gamma(out, shape); }

double RandomState::standard_gamma(double shape) { return gamma(shape); }

void RandomState::gamma(std::span<double> out, double shape, double scale) {
  fill_gammas(Source{engine_, &spare_normal_}, out, shape, scale);
}

double RandomState::gamma(double shape, double scale) {
  return draw_gamma(Source{engine_, &spare_normal_}, shape, scale);
}

void RandomState::beta(std::span<double> out, double a, double b) {
  fill_betas(Source{engine_, &spare_normal_}, out, a, b);
}

double RandomState::beta(double a, double b) {
  return one_value<double>([&](auto out) { beta(out, a, b); });
}

void RandomState::poisson(std::span<std::int64_t> out, double lam) {
  fill_poissons(engine_, out, lam);
}

std::int64_t RandomState::poisson(double lam) {
  return one_value<std::int64_t>([&](auto out) { poisson(out, lam); });
}

void RandomState::binomial(std::span<std::int64_t> out, AnyInteger n, double p) {
  fill_binomials(engine_, out, n, p, BinomialRules::frozen);
}

std::int64_t RandomState::binomial(AnyInteger n, double p) {
  return one_value<std::int64_t>([&](auto out) { binomial(out, n, p); });
}

void RandomState::chisquare(std::span<double> out, double df) {
  require_positive("df", df);
  gamma(out, df / 2, 2);
}

double RandomState::chisquare(double df) {
  require_positive("df", df);
  return gamma(df / 2, 2);
}

void RandomState::standard_t(std::span<double> out, double df) {
  fill_students(Source{engine_, &spare_normal_}, out, df);
}

double RandomState::standard_t(double df) {
  return one_value<double>([&](auto out) { standard_t(out, df); });
}

void RandomState::weibull(std::span<double> out, double a) {
  fill_weibulls(Source{engine_, &spare_normal_}, out, a);
}

double RandomState::weibull(double a) {
  return one_value<double>([&](auto out) { weibull(out, a); });
}

void RandomState::laplace(std::span<double> out, double loc, double scale) {
  fill_laplaces(engine_, out, loc, scale);
}

double RandomState::laplace(double loc, double scale) {
  return one_value<double>([&](auto out) { laplace(out, loc, scale); });
}

void RandomState::triangular(std::span<double> out, double left, double mode, double right) {
  fill_triangulars(engine_, out, left, mode, right);
}

double RandomState::triangular(double left, double mode, double right) {
  return one_value<double>([&](auto out) { triangular(out, left, mode, right); });
}

void RandomState::geometric(std::span<std::int64_t> out, double p) {
  fill_frozen_geometrics(engine_, out, p);
}

std::int64_t RandomState::geometric(double p) {
  return one_value<std::int64_t>([&](auto out) { geometric(out, p); });
}

void RandomState::negative_binomial(std::span<std::int64_t> out, double n, double p) {
  require_positive("n", n);
  require_probability(p);
  fill_negative_binomials(Source{engine_, &spare_normal_}, out, n, p);
}

std::int64_t RandomState::negative_binomial(double n, double p) {
  return one_value<std::int64_t>([&](auto out) { negative_binomial(out, n, p); });
}

void RandomState::multinomial(std::span<std::int64_t> out, AnyInteger n,
                              std::span<const double> pvals) {
  fill_multinomials(engine_, out, n, pvals, BinomialRules::frozen);
}

void RandomState::dirichlet(std::span<double> out, std::span<const double> alpha) {
  require_whole_rows(out.size(), "alpha", alpha.size());
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    require(!(alpha[i] <= 0), "alpha[", i, "] must be positive, but is ", alpha[i]);
  }
  if (!out.empty()) fill_gamma_shares(Source{engine_, &spare_normal_}, out, alpha);
}

}  // namespace twistate::numpy
