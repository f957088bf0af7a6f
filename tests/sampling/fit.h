// Seeded chi-square tests. Each sampler must fit its own law and must not fit a slightly different
// one, which shows that the test has the power to catch a small error.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "support/support.h"

namespace twistate::test {

inline constexpr std::size_t samples = 1'000'000;

// The chi-square statistic in standard deviations above its mean. Thin cells join their neighbours.
inline double misfit(const std::vector<double>& counts, const std::vector<double>& chances) {
  double total = 0;
  for (const double count : counts) total += count;
  double statistic = 0, cells = 0, seen = 0, expected = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    seen += counts[i];
    expected += chances[i] * total;
    if (expected < 20 && i + 1 < counts.size()) continue;
    statistic += (seen - expected) * (seen - expected) / std::max(expected, 1.0);
    cells += 1;
    seen = expected = 0;
  }
  return (statistic - (cells - 1)) / std::sqrt(2 * (cells - 1));
}

using Law = std::function<double(double x, double nudge)>;

// `cdf(x, 1)` is the right law and `cdf(x, nudge)` a slightly wrong one.
template <class T, class Fill>
void check_continuous(const char* name, const Fill& fill, const Law& cdf, double nudge = 1.02) {
  INFO(std::string(name));
  Engine rng(11);
  std::vector<T> values(samples);
  fill(rng, std::span(values));
  const auto misfit_at = [&](double factor) {
    std::vector<double> counts(64);
    for (const T x : values) counts[std::min(63, static_cast<int>(cdf(x, factor) * 64))] += 1;
    return misfit(counts, std::vector<double>(64, 1.0 / 64));
  };
  CHECK(misfit_at(1) < 4);
  CHECK(misfit_at(nudge) > 6);
}

// The same for a law on 0..cells-1 with probabilities `pmf(k, nudge)`.
template <class T, class Fill>
void check_discrete(const char* name, std::size_t cells, const Fill& fill, const Law& pmf,
                    double nudge = 1.02) {
  INFO(std::string(name));
  Engine rng(12);
  std::vector<T> values(samples);
  fill(rng, std::span(values));
  std::vector<double> counts(cells);
  for (const T k : values) counts.at(static_cast<std::size_t>(k)) += 1;
  const auto misfit_at = [&](double factor) {
    std::vector<double> chances(cells);
    for (std::size_t k = 0; k < cells; ++k) chances[k] = pmf(static_cast<double>(k), factor);
    return misfit(counts, chances);
  };
  CHECK(misfit_at(1) < 4);
  CHECK(misfit_at(nudge) > 6);
}

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

}  // namespace twistate::test
