// The laws of geometric, negative binomial and multinomial counts.
#include <cmath>
#include <numeric>

#include "sampling/fit.h"
#include "twistate/distributions.h"
#include "twistate/progress.h"

namespace twistate::test {
namespace {

using Counts = std::vector<std::int64_t>;
using Out = std::span<std::int64_t>;

double log_factorial(double k) { return std::lgamma(k + 1); }

TEST_CASE("geometric fits its law") {
  for (const double p : {0.999, 0.5, 0.125, 0.01}) {
    CAPTURE(p);
    const double q = 1 - p;
    // The wrong law has a greater mean.
    check_discrete<std::int64_t>(
        "geometric", 4000, [&](Engine& rng, Out out) { fill_geometric(rng, out, p); },
        [&](double k, double nudge) {
          const double odds = nudge * q / p;
          return std::pow(odds / (1 + odds), k) / (1 + odds);
        },
        p > 0.9 ? 1.25 : 1.02);
  }
  for (const double p : {1e-7, 0x1p-57}) {
    check_continuous<std::int64_t>(
        "rare geometric", [&](Engine& rng, Out out) { fill_geometric(rng, out, p); },
        [&](double k, double nudge) { return -std::expm1((k + 0.5) * std::log1p(-p * nudge)); });
  }
}

TEST_CASE("negative binomial fits its law") {
  struct Case {
    double successes, p, nudge;
  };
  // Searches, then mixtures whose Poisson means are small, on both sides of 10, and large.
  for (const Case& law : {Case{3, 0.3, 1.01},
                          {0.2, 0.0625, 1.02},
                          {47, 0.5, 1.002},
                          {1e9, 1 - 1e-8, 1.005},
                          {1e-3, 0.05, 1.2},
                          {0.5, 0.05, 1.02},
                          {0.999, 0.06, 1.02},
                          {1.001, 0.06, 1.02},
                          {2.5, 0.02, 1.02},
                          {49, 0.5, 1.002},
                          {1e9, 1 - 1e-7, 1.002}}) {
    CAPTURE(law.successes);
    CAPTURE(law.p);
    check_discrete<std::int64_t>(
        "negative binomial", 2000,
        [&](Engine& rng, Out out) { fill_negative_binomial(rng, out, law.successes, law.p); },
        [&](double k, double nudge) {
          const double r = law.successes * nudge;
          return std::exp(std::lgamma(k + r) - std::lgamma(r) - log_factorial(k) +
                          r * std::log(law.p) + k * std::log1p(-law.p));
        },
        law.nudge);
  }
  check_continuous<std::int64_t>(
      "as a gamma", [](Engine& rng, Out out) { fill_negative_binomial(rng, out, 2, 3e-14); },
      [](double k, double nudge) {
        return 1 - (1 + k * 3e-14 * nudge) * std::exp(-k * 3e-14 * nudge);
      });
  check_continuous<std::int64_t>(
      "as a squared normal",
      [](Engine& rng, Out out) { fill_negative_binomial(rng, out, 0.5, 3e-14); },
      [](double k, double nudge) { return std::erf(std::sqrt(k * 3e-14 * nudge)); });
  check_continuous<std::int64_t>(
      "as a normal", [](Engine& rng, Out out) { fill_negative_binomial(rng, out, 2e15, 0.5); },
      [](double k, double nudge) { return normal_cdf((k - 2e15) / std::sqrt(4e15) * nudge); });
}

// Fills `out` with `cell(row)` of as many rows.
auto cells_of_rows(std::int64_t trials, const std::vector<double>& weights, const auto& cell) {
  return [=](Engine& rng, Out out) {
    Counts rows(1000 * weights.size());
    for (std::size_t i = 0; i < out.size(); ++i) {
      if (i % 1000 == 0) fill_multinomial(rng, rows, trials, weights);
      out[i] = cell(&rows[i % 1000 * weights.size()]);
    }
  };
}

TEST_CASE("multinomial fits its joint law") {
  for (const std::int64_t trials : {5, 60}) {
    const auto n = static_cast<double>(trials);
    check_discrete<std::int64_t>(
        "three categories and an impossible one", static_cast<std::size_t>((n + 1) * (n + 1)),
        cells_of_rows(trials, {2, 0, 5, 3},
                      [&](const std::int64_t* row) { return row[0] * (trials + 1) + row[3]; }),
        [&](double cell, double nudge) {
          const double first = std::floor(cell / (n + 1));
          const double last = cell - first * (n + 1);
          const double middle = n - first - last;
          if (middle < 0) return 0.0;
          return std::exp(log_factorial(n) - log_factorial(first) - log_factorial(middle) -
                          log_factorial(last)) *
                 std::pow(0.2 * nudge, first) * std::pow(0.7 - 0.2 * nudge, middle) *
                 std::pow(0.3, last);
        });
  }
  check_discrete<std::int64_t>(
      "a weight below the other's last digit", 30,
      cells_of_rows(std::int64_t{1} << 52, {1e308, 1e308 * 0x1p-54},
                    [](const std::int64_t* row) { return row[1]; }),
      [](double k, double nudge) {
        return std::exp(k * std::log(0.25 * nudge) - 0.25 * nudge - log_factorial(k));
      });
}

TEST_CASE("a multinomial of the most trials is normal, down to the levels that are drawn at once") {
  // Neighbours covary, but their differences are independent in the limit.
  check_continuous<std::int64_t>(
      "differences of neighbours",
      [](Engine& rng, Out out) {
        Counts rows(2 * out.size());
        fill_multinomial(rng, rows, std::int64_t{1} << 52, std::vector(200, 1.0));
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = rows[2 * i] - rows[2 * i + 1];
      },
      [](double k, double nudge) { return normal_cdf(k / std::sqrt(0x1p52 / 100) / nudge); }, 1.01);
}

TEST_CASE("each of many categories gets its share") {
  std::vector<double> weights(777);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = std::pow(i % 10, 3) * 0x1p-1070;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const std::int64_t trials : {1000, 20'000}) {
    Engine rng(13);
    Counts rows(1000 * weights.size());
    fill_multinomial(rng, rows, trials, weights);
    std::vector<double> seen(weights.size()), right(weights.size()), wrong(weights.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
      seen[i % seen.size()] += static_cast<double>(rows[i]);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      right[i] = weights[i] / total;
      wrong[i] = right[i] * (i % 20 < 10 ? 1.02 : 0.98);
      if (weights[i] == 0) CHECK(seen[i] == 0);
    }
    CHECK(misfit(seen, right) < 4);
    CHECK(misfit(seen, wrong) > 6);
  }
}

TEST_CASE_TEMPLATE("multinomial rows add up, however a fill is split", Rng, Engine, Engine64) {
  for (const std::size_t size : {1, 2, 7, 100}) {
    std::vector<double> weights(size);
    std::iota(weights.begin(), weights.end(), 1);
    for (const std::int64_t trials : Counts{0, 1, 12, 13, 1188, 1189, std::int64_t{1} << 52}) {
      Rng reference(14);
      Counts expected(20 * size, -1);
      for (std::size_t first = 0; first < expected.size(); first += size) {
        const Out row = Out(expected).subspan(first, size);
        fill_multinomial(reference, row, trials, weights);
        CHECK(std::accumulate(row.begin(), row.end(), std::int64_t{0}) == trials);
        CHECK(std::ranges::min(row) >= 0);
      }
      on_every_kernel([&] {
        Rng rng(14);
        Counts rows(expected.size(), -1);
        fill_multinomial(rng, rows, trials, weights);
        CHECK(rows == expected);
        CHECK(same_fields(rng.snapshot(), reference.snapshot()));
      });
    }
  }
}

TEST_CASE("a long multinomial fill can be stopped, however few its trials") {
  struct Stop {};
  const std::vector<double> weights(1000, 1);
  Counts rows(300 * weights.size());
  const ProgressWatcher watcher([](const ProgressReport&) { throw Stop(); },
                                std::chrono::milliseconds(0));
  for (const std::int64_t trials : {0, 1, 5000, 20'000}) {
    CAPTURE(trials);
    Engine rng(15);
    CHECK_THROWS_AS(fill_multinomial(rng, rows, trials, weights), Stop);
    CHECK(rng == Engine(15));
  }
}

TEST_CASE("the least and greatest draws pass over weights of zero") {
  Engine rng = scripted_engine({0, 0, ~0U, ~0U});
  Counts row(5);
  fill_multinomial(rng, row, 2, std::vector<double>{0, 0.1, 0.7, 0.2, 0});
  CHECK(row == Counts{0, 1, 0, 1, 0});
}

TEST_CASE("certain success has no failures, and one success is geometric") {
  Engine rng = scripted_engine({~0U, ~0U, ~0U, ~0U});
  CHECK(geometric(rng, 1) == 0);
  CHECK(negative_binomial(rng, 1e300, 1) == 0);
  Engine again = rng;
  CHECK(negative_binomial(rng, 1, 1e-6) == geometric(again, 1e-6));
}

}  // namespace
}  // namespace twistate::test
