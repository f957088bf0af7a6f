#include <algorithm>
#include <cmath>
#include <utility>

#include "base/progress.h"
#include "dialects/numpy/beta.h"
#include "dialects/numpy/choice.h"
#include "dialects/numpy/continuous.h"
#include "dialects/numpy/counts.h"
#include "dialects/numpy/dirichlet.h"
#include "dialects/numpy/gamma.h"
#include "dialects/numpy/integers.h"
#include "dialects/numpy/negative_binomial.h"
#include "dialects/numpy/reals.h"
#include "dialects/numpy/seeding.h"
#include "dialects/numpy/ziggurat.h"
#include "dialects/snapshot.h"
#include "twistate/numpy.h"
#include "variates/libm_batches.h"

namespace twistate::numpy {
namespace {

// What gamma.h and beta.h draw from.
template <class Real>
struct Source {
  Engine& rng;
  static constexpr std::optional<double>* spare_normal = nullptr;
  static constexpr bool has_polar_normals = false;
  static constexpr bool has_uniform_seeds = false;

  [[gnu::always_inline]] Real uniform() { return draw_real<Real>(rng); }
  [[gnu::always_inline]] Real normal() { return Ziggurat<Real>::draw_normal(rng); }

  [[gnu::always_inline]] Real exponential_seed() { return Ziggurat<Real>::draw_exponential(rng); }
  static Real exponential_of(Real seed) { return seed; }
  static void finish_exponentials(std::span<Real> /*seeds*/) {}
  static Real seed_for(Real exponential) { return exponential; }

  std::size_t normal_attempts(Real lowest, std::span<Real> normals, Real* uniforms) {
    return Ziggurat<Real>::draw_normal_attempts(rng, lowest, normals, uniforms);
  }
  std::size_t exponential_attempts(std::span<Real> uniforms, Real* seeds) {
    return Ziggurat<Real>::draw_exponential_attempts(rng, uniforms, seeds);
  }

  void fill_exponentials(std::span<Real> out, Real scale) {
    fill_mapped(
        rng, nullptr, out, [&](auto piece) { Ziggurat<Real>::fill_exponentials(rng, piece); },
        [=](Real x) { return scale * x; });
  }

  static bool flips_coin(double a, double b) { return a < 3e-103 && b < 3e-103; }
  static bool keeps(const JohnkPoint& point) {
    return point.x + point.y <= 1 && point.u + point.v > 0;
  }

  static double beta_of(const JohnkPoint& point, double a, double b) {
    if (point.x > 0 && point.y > 0) return point.x / (point.x + point.y);
    return beta_at(std::log(point.u) / a - std::log(point.v) / b);
  }

  // For when x or y underflows.
  static double beta_at(double log_odds) {
    if (log_odds < log_of_nothing) return 0;
    if (std::abs(log_odds) > 40) return log_odds > 0 ? 1 : std::exp(log_odds);  // log1p rounds away
    return log_odds > 0 ? std::exp(-std::log1p(std::exp(-log_odds)))
                        : std::exp(log_odds - std::log1p(std::exp(log_odds)));
  }
};

template <class Real>
void fill_exponentials(Engine& rng, std::span<Real> out, ExponentialMethod method) {
  if (method == ExponentialMethod::zig) {
    Ziggurat<Real>::fill_exponentials(rng, out);
    return;
  }
  // NumPy takes the logarithm in double for float32 as well.
  const auto convert = [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
    alignas(64) double units[chunk_words / words_for<Real>];
    if constexpr (words_for<Real> == 2) {
      convert_reals(words, units, count);
    } else {
      kernel::uniform_24_bits(words, out.data() + first, count);
      std::copy_n(out.data() + first, count, units);
    }
    scaled_logs_of_rest(units, -1, out.subspan(first, count));
  };
  if (out.size() >= few_values) return draw_in_chunks<words_for<Real>>(rng, out.size(), convert);
  for (Real& value : out) {
    value = static_cast<Real>(-std::log1p(-static_cast<double>(twistate::uniform<Real>(rng))));
  }
}

}  // namespace

Generator::Generator(SeedSequence seed_seq)
    : engine_(state_from_sequence(seed_seq)), seed_seq_(std::move(seed_seq)) {}

Snapshot Generator::snapshot() const {
  return {.state = engine_.snapshot(), .dialect = Dialect::numpy_generator};
}

void Generator::restore(const Snapshot& snapshot) {
  require_adoptable(snapshot, Dialect::numpy_generator);
  engine_.restore(snapshot.state);
}

std::vector<Generator> Generator::spawn(AnyInteger n_children) {
  if (!seed_seq_) {
    fail(ErrorCode::unsupported,
         "cannot spawn: a generator made from a snapshot or by jumped() has no seed sequence; make "
         "it from its SeedSequence, then restore the snapshot");
  }
  SeedSequence parent = *seed_seq_;
  std::vector<SeedSequence> sequences = parent.spawn(n_children);
  std::vector<Generator> children;
  children.reserve(sequences.size());
  for (SeedSequence& sequence : sequences) {
    report_progress("spawning", children.size(), sequences.size());
    children.emplace_back(std::move(sequence));
  }
  seed_seq_ = std::move(parent);
  return children;
}

void Generator::random(std::span<double> out) { fill_reals(engine_, out); }

void Generator::random(std::span<float> out) { fill_reals(engine_, out); }

void Generator::uniform(std::span<double> out, double low, double high) {
  const double width = width_between(low, high);
  require_non_negative("high - low", width);
  fill_reals(engine_, out, low, width);
}

double Generator::uniform(double low, double high) {
  return one_value<double>([&](auto out) { uniform(out, low, high); });
}

void Generator::standard_normal(std::span<double> out) {
  Ziggurat<double>::fill_normals(engine_, out);
}

void Generator::standard_normal(std::span<float> out) {
  Ziggurat<float>::fill_normals(engine_, out);
}

void Generator::normal(std::span<double> out, double loc, double scale) {
  require_non_negative("scale", scale);
  fill_mapped(
      engine_, nullptr, out, [&](auto piece) { standard_normal(piece); },
      [=](double z) { return loc + scale * z; });
}

double Generator::normal(double loc, double scale) {
  require_non_negative("scale", scale);
  return loc + scale * Ziggurat<double>::draw_normal(engine_);
}

void Generator::lognormal(std::span<double> out, double mean, double sigma) {
  require_non_negative("sigma", sigma);
  fill_mapped(
      engine_, nullptr, out, [&](auto piece) { standard_normal(piece); },
      [=, exp = libm_exp()](double z) { return exp(mean + sigma * z); });
}

double Generator::lognormal(double mean, double sigma) {
  return one_value<double>([&](auto out) { lognormal(out, mean, sigma); });
}

void Generator::integers(IntegerSpan out, AnyInteger low, AnyInteger high, bool endpoint) {
  fill_integers(engine_, out, low, high, endpoint, Rejection::lemire);
}

void Generator::permutation(std::span<std::int64_t> out) { fill_permutation(engine_, out); }

void Generator::choice(std::span<std::int64_t> out, AnyInteger a, bool replace, Probabilities p,
                       bool shuffle) {
  check_choice(out.size(), a, replace, p);
  if (p) {
    choose_weighted(engine_, out, *p, replace);
  } else if (replace) {
    integers(out, a);
  } else {
    choose_distinct(engine_, out, static_cast<std::int64_t>(a.value), shuffle);
  }
}

std::int64_t Generator::choice(AnyInteger a, bool replace, Probabilities p) {
  return one_value<std::int64_t>([&](auto out) { choice(out, a, replace, p); });
}

void Generator::standard_exponential(std::span<double> out, ExponentialMethod method) {
  fill_exponentials(engine_, out, method);
}

void Generator::standard_exponential(std::span<float> out, ExponentialMethod method) {
  fill_exponentials(engine_, out, method);
}

void Generator::exponential(std::span<double> out, double scale) {
  require_non_negative("scale", scale);
  Source<double>{engine_}.fill_exponentials(out, scale);
}

double Generator::exponential(double scale) {
  require_non_negative("scale", scale);
  return scale * Ziggurat<double>::draw_exponential(engine_);
}

void Generator::standard_gamma(std::span<double> out, double shape) { gamma(out, shape); }

void Generator::standard_gamma(std::span<float> out, double shape) {
  fill_gammas(Source<float>{engine_}, out, static_cast<float>(shape), 1.0F);
}

void Generator::gamma(std::span<double> out, double shape, double scale) {
  fill_gammas(Source<double>{engine_}, out, shape, scale);
}

double Generator::gamma(double shape, double scale) {
  return draw_gamma(Source<double>{engine_}, shape, scale);
}

void Generator::beta(std::span<double> out, double a, double b) {
  fill_betas(Source<double>{engine_}, out, a, b);
}

double Generator::beta(double a, double b) {
  return one_value<double>([&](auto out) { beta(out, a, b); });
}

void Generator::poisson(std::span<std::int64_t> out, double lam) {
  fill_poissons(engine_, out, lam);
}

std::int64_t Generator::poisson(double lam) {
  return one_value<std::int64_t>([&](auto out) { poisson(out, lam); });
}

void Generator::binomial(std::span<std::int64_t> out, AnyInteger n, double p) {
  fill_binomials(engine_, out, n, p, BinomialRules::corrected);
}

std::int64_t Generator::binomial(AnyInteger n, double p) {
  return one_value<std::int64_t>([&](auto out) { binomial(out, n, p); });
}

void Generator::chisquare(std::span<double> out, double df) {
  require_positive("df", df);
  gamma(out, df / 2, 2);
}

double Generator::chisquare(double df) {
  require_positive("df", df);
  return gamma(df / 2, 2);
}

void Generator::standard_t(std::span<double> out, double df) {
  fill_students(Source<double>{engine_}, out, df);
}

double Generator::standard_t(double df) {
  return one_value<double>([&](auto out) { standard_t(out, df); });
}

void Generator::weibull(std::span<double> out, double a) {
  fill_weibulls(Source<double>{engine_}, out, a);
}

double Generator::weibull(double a) {
  return one_value<double>([&](auto out) { weibull(out, a); });
}

void Generator::laplace(std::span<double> out, double loc, double scale) {
  fill_laplaces(engine_, out, loc, scale);
}

double Generator::laplace(double loc, double scale) {
  return one_value<double>([&](auto out) { laplace(out, loc, scale); });
}

void Generator::triangular(std::span<double> out, double left, double mode, double right) {
  fill_triangulars(engine_, out, left, mode, right);
}

double Generator::triangular(double left, double mode, double right) {
  return one_value<double>([&](auto out) { triangular(out, left, mode, right); });
}

void Generator::geometric(std::span<std::int64_t> out, double p) {
  fill_geometrics(engine_, out, p);
}

std::int64_t Generator::geometric(double p) {
  return one_value<std::int64_t>([&](auto out) { geometric(out, p); });
}

void Generator::negative_binomial(std::span<std::int64_t> out, double n, double p) {
  require(n > 0, "n must be positive, but is ", n);
  require_possible_success(p);
  require(!((1 - p) / p * (n + 10 * std::sqrt(n)) > largest_lam()),
          "the counts might not fit in 64 bits: n is too large or p too small, with n ", n,
          " and p ", p);
  fill_negative_binomials(Source<double>{engine_}, out, n, p);
}

std::int64_t Generator::negative_binomial(double n, double p) {
  return one_value<std::int64_t>([&](auto out) { negative_binomial(out, n, p); });
}

void Generator::multinomial(std::span<std::int64_t> out, AnyInteger n,
                            std::span<const double> pvals) {
  fill_multinomials(engine_, out, n, pvals, BinomialRules::corrected);
}

void Generator::dirichlet(std::span<double> out, std::span<const double> alpha) {
  require_whole_rows(out.size(), "alpha", alpha.size());
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    require(!(alpha[i] < 0), "alpha[", i, "] must not be negative, but is ", alpha[i]);
  }
  if (out.empty()) return;
  const Source<double> source{engine_};
  std::ranges::all_of(alpha, [](double each) { return each < 0.1; })
      ? fill_broken_sticks(source, out, alpha)
      : fill_gamma_shares(source, out, alpha);
}

}  // namespace twistate::numpy
