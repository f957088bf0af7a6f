// Each category but the last takes a binomial share of the trials that are left.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include "dialects/numpy/binomial.h"
#include "dialects/numpy/reals.h"
#include "variates/attempts.h"

namespace twistate::numpy {
namespace {

// Inversion never starts again before this count, for a given mean.
constexpr int safe_count(double mean) { return 9 + static_cast<int>(2 * mean); }

// 1/1, 1/2, 1/3...
constexpr auto reciprocals = [] {
  std::array<double, safe_count(Inversion::largest_mean)> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 / static_cast<double>(i + 1);
  return values;
}();

// Binomials with one p, and any number of trials.
template <BinomialRules Rules>
class Category {
 public:
  // Rounding can take `p` above 1, which draws as 1 does.
  explicit Category(double p) : mirrored_(p > 0.5), rarer_(mirrored_ ? std::max(1 - p, 0.0) : p) {}

  // Makes room to keep BTPE's set-ups, if `draws` of them often have the same number of trials.
  void expect(std::size_t draws, double mean_trials, double deviation) {
    const auto room = std::bit_ceil(static_cast<std::size_t>(1 + 4 * deviation));
    const bool is_used = rarer_ * (mean_trials + 2 * deviation) > Inversion::largest_mean;
    if (is_used && room <= std::min<std::size_t>(draws / 8, 2048)) set_ups_.resize(room);
  }

  [[gnu::always_inline]] std::int64_t draw(Engine& rng, std::int64_t n) {
    if (!frozen && (n == 0 || (rarer_ == 0 && !mirrored_))) return 0;
    const std::int64_t count =
        rarer_ * real(n) <= Inversion::largest_mean ? invert(rng, n) : reject(rng, n);
    return mirrored_ ? n - count : count;
  }

 private:
  static constexpr bool frozen = Rules == BinomialRules::frozen;

  using Method = Btpe<BtpeRules<frozen>>;

  [[gnu::always_inline]] std::int64_t reject(Engine& rng, std::int64_t n) {
    const auto uniform = [&rng] { return draw_real<double>(rng); };
    if (set_ups_.empty()) return draw_count(Method(n, rarer_), uniform);
    std::optional<Method>& kept = set_ups_[static_cast<std::size_t>(n) & (set_ups_.size() - 1)];
    if (!kept || kept->trials() != n) kept.emplace(n, rarer_);
    return draw_count(*kept, uniform);
  }

  // Walks without dividing. That rounds differently, but by far less than the margin.
  [[gnu::always_inline]] std::int64_t invert(Engine& rng, std::int64_t n) const {
    constexpr double margin = 1e-12;
    const double u = draw_real<double>(rng);
    const auto steps = static_cast<std::size_t>(safe_count(rarer_ * real(n)));
    double left = real(n);
    double mass = std::exp(left * log_of_rest_);
    double beyond = u - mass;
    std::size_t count = 0;
    for (; beyond > margin && count < steps; ++count) {
      mass *= left-- * odds_ * reciprocals[count];
      beyond -= mass;
    }
    return beyond < -margin ? static_cast<std::int64_t>(count) : invert_exactly(rng, n, u);
  }

  [[gnu::noinline]] std::int64_t invert_exactly(Engine& rng, std::int64_t n, double u) const {
    const Inversion inversion(n, rarer_, Rules);
    const std::int64_t count = inversion.attempt(&u);
    return count >= 0 ? count : draw_count(inversion, [&rng] { return draw_real<double>(rng); });
  }

  bool mirrored_;
  double rarer_;
  double odds_ = rarer_ / (1 - rarer_);
  double log_of_rest_ = Inversion::log_of_rest(rarer_, Rules);
  std::vector<std::optional<Method>> set_ups_;  // by the low bits of their trials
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
  std::vector<Category<Rules>> categories;
  categories.reserve(pvals.size() - 1);
  const std::size_t rows = out.size() / pvals.size();
  double remaining = 1;
  for (std::size_t i = 0; i + 1 < pvals.size(); ++i) {
    const double mean = real(trials) * remaining;
    categories.emplace_back(pvals[i] / remaining)
        .expect(rows, mean, std::sqrt(mean * (1 - remaining)));
    remaining -= pvals[i];
    if (remaining <= 0) break;  // this category takes every trial that is left
  }
  const Stoppable stoppable(rng, out.size());
  for (std::size_t done = 0; done < out.size(); done += pvals.size()) {
    stoppable.reached(done);
    const std::span<std::int64_t> row = out.subspan(done, pvals.size());
    auto count = row.begin();
    std::int64_t left = trials;
    for (Category<Rules>& category : categories) {
      left -= * count++ = category.draw(rng, left);
      if (left == 0) break;
    }
    std::fill(count, row.end() - 1, 0);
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
