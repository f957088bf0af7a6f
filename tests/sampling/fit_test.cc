#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "sampling/fit.h"
#include "twistate/distributions.h"
#include "twistate/shuffle.h"

namespace twistate::test {
namespace {

TEST_CASE_TEMPLATE("the samplers of fixed cost fit their laws", T, float, double) {
  check_continuous<T>(
      "uniform", [](Engine& rng, auto out) { fill_uniform(rng, out, -2, 5); },
      [](double x, double nudge) { return (x + 2) / 7 / nudge; }, 1.005);
  check_continuous<T>(
      "normal", [](Engine& rng, auto out) { fill_normal(rng, out, 3, 2); },
      [](double x, double nudge) { return normal_cdf((x - 3) / 2 / nudge); }, 1.01);
  check_continuous<T>(
      "exponential", [](Engine& rng, auto out) { fill_exponential(rng, out, 4); },
      [](double x, double nudge) { return -std::expm1(-4 * nudge * x); });
  check_continuous<T>(
      "log_uniform", [](Engine& rng, auto out) { fill_log_uniform(rng, out, 0x1p-20F, 8); },
      [](double x, double nudge) { return (std::log2(x) + 20) / 23 / nudge; }, 1.005);
  check_discrete<std::uint8_t>(
      "bernoulli", 2, [](Engine& rng, auto out) { fill_bernoulli(rng, out, T{0.25}); },
      [](double k, double nudge) { return k == 1 ? 0.25 * nudge : 1 - 0.25 * nudge; }, 1.01);
}

TEST_CASE("gamma and beta fit their laws") {
  const auto gamma_of = [](double shape) {
    return [shape](Engine& rng, std::span<double> out) { fill_gamma(rng, out, shape, 2); };
  };
  check_continuous<double>(
      "gamma 0.5", gamma_of(0.5),
      [](double x, double nudge) { return std::erf(std::sqrt(x / 2 / nudge)); }, 1.03);
  check_continuous<double>("gamma 1", gamma_of(1),
                           [](double x, double nudge) { return -std::expm1(-x / 2 / nudge); });
  check_continuous<double>(
      "gamma 3", gamma_of(3),
      [](double x, double nudge) {
        const double y = x / 2 / nudge;
        return std::max(0.0, 1 - std::exp(-y) * (1 + y + y * y / 2));
      },
      1.01);
  check_continuous<double>("gamma 1e18", gamma_of(1e18), [](double x, double nudge) {
    return normal_cdf((x / 2 - 1e18) / 1e9 / nudge);
  });

  const auto beta_of = [](double a, double b) {
    return [a, b](Engine& rng, std::span<double> out) { fill_beta(rng, out, a, b); };
  };
  check_continuous<double>("beta 0.5 0.5", beta_of(0.5, 0.5), [](double x, double nudge) {
    return std::pow(std::asin(std::sqrt(x)) * 2 / std::numbers::pi, nudge);
  });
  check_continuous<double>("beta 0.02 1", beta_of(0.02, 1),
                           [](double x, double nudge) { return std::pow(x, 0.02 * nudge); });
  check_continuous<double>("beta 2 3", beta_of(2, 3), [](double x, double nudge) {
    return std::pow(x * x * (6 - 8 * x + 3 * x * x), nudge);
  });
  check_discrete<double>(
      "beta 1e-300 3e-300", 2, beta_of(1e-300, 3e-300),
      [](double k, double nudge) { return k == 1 ? 0.25 * nudge : 1 - 0.25 * nudge; });
}

TEST_CASE("poisson and binomial fit their laws") {
  for (const double mean : {0.7, 9.99, 10.0, 37.5, 1000.0}) {
    CAPTURE(mean);
    check_discrete<std::int64_t>(
        "poisson", 1500, [&](Engine& rng, auto out) { fill_poisson(rng, out, mean); },
        [&](double k, double nudge) {
          return std::exp(k * std::log(mean * nudge) - mean * nudge - std::lgamma(k + 1));
        },
        1 + 0.02 / std::sqrt(mean));
  }
  for (const auto& shape :
       {std::pair(5.0, 0.3), {20, 0.5}, {1000, 0.995}, {1000, 0.011}, {400, 0.7}}) {
    const double n = shape.first;
    const double p = shape.second;
    CAPTURE(n);
    CAPTURE(p);
    check_discrete<std::int64_t>(
        "binomial", static_cast<std::size_t>(n) + 1,
        [&](Engine& rng, auto out) { fill_binomial(rng, out, static_cast<std::int64_t>(n), p); },
        [&](double k, double nudge) {
          return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                          k * std::log(p * nudge) + (n - k) * std::log1p(-p * nudge));
        },
        1 + 0.02 * std::sqrt((1 - p) / (n * p)));
  }
  check_continuous<std::int64_t>(
      "poisson 4e15", [](Engine& rng, auto out) { fill_poisson(rng, out, 4e15); },
      [](double k, double nudge) { return normal_cdf((k - 4e15) / std::sqrt(4e15) / nudge); });
  check_continuous<std::int64_t>(
      "binomial 4e15",
      [](Engine& rng, auto out) { fill_binomial(rng, out, 4'000'000'000'000'000, 0.25); },
      [](double k, double nudge) { return normal_cdf((k - 1e15) / std::sqrt(7.5e14) / nudge); });
}

TEST_CASE("integers have no bias where a modulus or a plain multiplication would") {
  const Law thirds = [](double k, double nudge) {
    return k == 0 ? nudge / 3 : (1 - nudge / 3) / 2;
  };
  for (const int shift : {30, 62}) {
    for (const bool by_size : {false, true}) {
      check_discrete<std::uint64_t>(
          "integers", 3,
          [&](Engine& rng, auto out) {
            fill_integers(rng, out, 0, std::uint64_t{3} << shift);
            for (std::uint64_t& value : out) value = by_size ? value >> shift : value % 3;
          },
          thirds, 1.01);
    }
  }
}

TEST_CASE("choices, permutations and samples fit their laws") {
  const std::vector<double> weights = {3, 0, 1, 0.01, 5.99, 0};
  check_discrete<std::uint64_t>(
      "choice", 6, [&](Engine& rng, auto out) { fill_choice(rng, out, WeightTable(weights)); },
      [&](double k, double nudge) {
        return weights[static_cast<std::size_t>(k)] * (k == 0 ? nudge : 1) / (7 + 3 * nudge);
      });

  // Every ordered choice of `taken` of 4 items, as a number in base 4.
  for (const std::size_t taken : {2, 4}) {
    const auto is_distinct = [&](std::size_t code) {
      unsigned seen = 0;
      for (std::size_t i = 0; i < taken; ++i) seen |= 1U << (code >> 2 * i & 3);
      return std::popcount(seen) == static_cast<int>(taken);
    };
    check_discrete<std::uint64_t>(
        "orders", std::size_t{1} << 2 * taken,
        [&](Engine& rng, auto out) {
          std::vector<std::uint64_t> order(taken);
          for (std::uint64_t& code : out) {
            taken == 4 ? fill_permutation(rng, order) : fill_without_replacement(rng, order, 4);
            for (const std::uint64_t item : order) code = code * 4 + item;
          }
        },
        [&](double k, double nudge) {
          const auto code = static_cast<std::size_t>(k);
          return is_distinct(code) ? (code % 2 == 0 ? nudge : 2 - nudge) / (taken == 4 ? 24 : 12)
                                   : 0;
        },
        1.01);
  }
}

}  // namespace
}  // namespace twistate::test
