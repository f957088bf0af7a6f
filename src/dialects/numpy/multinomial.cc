// Each category but the last takes a binomial share of the trials that are left.
#include <algorithm>
#include <vector>

#include "dialects/numpy/binomial.h"
#include "dialects/numpy/reals.h"
#include "variates/changing_binomial.h"

namespace twistate::numpy {
namespace {

template <BinomialRules Which>
struct Peer {
  using Rules = BtpeRules<Which == BinomialRules::frozen>;
  static constexpr double power_error = 0;

  [[gnu::always_inline]] static double uniform(Engine& rng) { return draw_real<double>(rng); }
  static bool is_inverted(double mean) { return mean <= Inversion::largest_mean; }
  static Inversion inversion(std::int64_t n, double p) { return {n, p, Which}; }
  static double log_of_rest(double p) { return Inversion::log_of_rest(p, Which); }
};

// With two categories, the first counts are a fill of binomials.
void fill_pairs(Engine& rng, std::span<std::int64_t> out, std::int64_t trials, double p,
                BinomialRules rules) {
  const std::span<std::int64_t> firsts = out.last(out.size() / 2);
  fill_binomials(rng, firsts, trials, p, rules);
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    out[2 * i] = firsts[i];
    out[2 * i + 1] = trials - out[2 * i];
  }
}

template <BinomialRules Rules>
void fill_rows(Engine& rng, std::span<std::int64_t> out, std::int64_t trials,
               std::span<const double> pvals) {
  std::vector<ChangingBinomial<Peer<Rules>>> categories;
  categories.reserve(pvals.size() - 1);
  double remaining = 1;
  for (std::size_t i = 0; i + 1 < pvals.size(); ++i) {
    categories.emplace_back(pvals[i] / remaining)
        .expect(out.size() / pvals.size(), pvals.size(), real(trials), remaining);
    remaining -= pvals[i];
    if (remaining <= 0) break;  // this category takes every trial that is left
  }
  const Stoppable stoppable(rng, out.size());
  for (std::size_t done = 0; done < out.size(); done += pvals.size()) {
    stoppable.reached(done);
    const std::span<std::int64_t> row = out.subspan(done, pvals.size());
    std::int64_t left = trials;
    std::size_t i = 0;
    while (i < categories.size()) {
      const bool draws =
          Rules == BinomialRules::frozen || (left != 0 && categories[i].can_succeed());
      left -= row[i] = draws ? categories[i].draw(rng, left) : 0;
      ++i;
      if (left == 0) break;
    }
    for (; i + 1 < row.size(); ++i) row[i] = 0;
    row.back() = left;
  }
}

}  // namespace

void fill_multinomials(Engine& rng, std::span<std::int64_t> out, AnyInteger n,
                       std::span<const double> pvals, BinomialRules rules) {
  const std::int64_t trials = checked_trials(n);
  require(rules == BinomialRules::frozen || !pvals.empty(), "pvals must not be empty");
  require_whole_rows(out.size(), "pvals", pvals.size());
  if (pvals.empty()) return;
  for (std::size_t i = 0; i < pvals.size(); ++i) {
    require(pvals[i] >= 0 && pvals[i] <= 1, "pvals[", i, "] must be from 0 to 1, but is ",
            pvals[i]);
  }
  const double sum = compensated_sum(pvals.first(pvals.size() - 1));
  require(sum <= 1 + 1e-12, "all of pvals but the last must sum to at most 1, but sum to ", sum);
  if (pvals.size() == 2) return fill_pairs(rng, out, trials, pvals[0], rules);
  rules == BinomialRules::frozen ? fill_rows<BinomialRules::frozen>(rng, out, trials, pvals)
                                 : fill_rows<BinomialRules::corrected>(rng, out, trials, pvals);
}

}  // namespace twistate::numpy
