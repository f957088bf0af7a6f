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
#include "variates/btpe_band.h"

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

  // Makes room to remember work for the likely numbers of trials, if `draws` of them repay that.
  void expect(std::size_t draws, double mean_trials, double deviation) {
    const double least = std::max(mean_trials - 3 * deviation, 0.0);
    const double most = mean_trials + 3 * deviation + 1;
    if (draws < 64 || most > 0x1p62) return;
    first_ = static_cast<std::int64_t>(least);
    const auto width = static_cast<std::size_t>(most - least) + 1;
    if (rarer_ * least <= Inversion::largest_mean && width <= draws / 16) guides_.resize(width);
    if (rarer_ * most > Inversion::largest_mean) {
      band_bits_ = std::bit_width(width / std::min<std::size_t>(draws / 16, 128));
      if (band_bits_ == 0 || draws >= 256) bands_.resize((width >> band_bits_) + 1);
    }
  }

  [[gnu::always_inline]] std::int64_t draw(Engine& rng, std::int64_t n) {
    if (!frozen && (n == 0 || (rarer_ == 0 && !mirrored_))) return 0;
    const std::int64_t count =
        rarer_ * real(n) <= Inversion::largest_mean ? invert(rng, n) : reject(rng, n);
    return mirrored_ ? n - count : count;
  }

 private:
  static constexpr bool frozen = Rules == BinomialRules::frozen;

  // For each bin of the uniform, 1 more than the count that it is known to give, or else 0.
  static constexpr int bins = 256;
  using Guide = std::array<std::uint8_t, bins>;

  [[gnu::always_inline]] std::int64_t reject(Engine& rng, std::int64_t n) {
    const auto uniform = [&rng] { return draw_real<double>(rng); };
    const std::size_t index = static_cast<std::size_t>(n - first_) >> band_bits_;
    if (index >= bands_.size()) return draw_count(Btpe<BtpeRules<frozen>>(n, rarer_), uniform);
    auto& band = bands_[index];
    if (!band) [[unlikely]] {
      const std::int64_t start = first_ + static_cast<std::int64_t>(index << band_bits_);
      band.emplace(start, start + (std::int64_t{1} << band_bits_) - 1, rarer_);
    }
    for (;;) {
      const double uniforms[] = {uniform(), uniform()};
      if (const std::int64_t count = band->attempt(n, uniforms); count >= 0) return count;
    }
  }

  // Walks without dividing. That rounds differently, but by far less than the margin.
  [[gnu::always_inline]] std::int64_t invert(Engine& rng, std::int64_t n) {
    constexpr double margin = 1e-12;
    const double u = draw_real<double>(rng);
    const auto index = static_cast<std::size_t>(n - first_);
    std::uint8_t* const guide = index < guides_.size() ? guides_[index].data() : nullptr;
    const int bin = static_cast<int>(u * bins);
    if (guide != nullptr && guide[bin] != 0) return guide[bin] - 1;
    const auto steps = static_cast<std::size_t>(safe_count(rarer_ * real(n)));
    double left = real(n);
    double mass = std::exp(left * log_of_rest_);
    double beyond = u - mass;
    std::size_t count = 0;
    for (; beyond > margin && count < steps; ++count) {
      mass *= left-- * odds_ * reciprocals[count];
      beyond -= mass;
    }
    if (beyond >= -margin) return invert_exactly(rng, n, u);
    if (guide != nullptr) {
      const int from = count == 0 ? 0 : static_cast<int>((u - beyond - mass + margin) * bins) + 1;
      const int to = std::min(static_cast<int>((u - beyond - margin) * bins), bins);
      if (from <= bin && bin < to) std::fill(guide + from, guide + to, count + 1);
    }
    return static_cast<std::int64_t>(count);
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
  std::int64_t first_ = 0;  // the trials of the first guide and band
  std::vector<Guide> guides_;
  unsigned band_bits_ = 0;
  std::vector<std::optional<BtpeBand<BtpeRules<frozen>>>> bands_;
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
  // This keeps all the tables within some 16 MB.
  const std::size_t draws = std::min<std::size_t>(out.size(), 1 << 19) / pvals.size();
  double remaining = 1;
  for (std::size_t i = 0; i + 1 < pvals.size(); ++i) {
    const double mean = real(trials) * remaining;
    categories.emplace_back(pvals[i] / remaining)
        .expect(draws, mean, std::sqrt(mean * (1 - remaining)));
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
