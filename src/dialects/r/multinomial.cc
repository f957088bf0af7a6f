// rmultinom: each category takes a binomial share of the trials that are left.
#include <cmath>
#include <vector>

#include "base/fail.h"
#include "dialects/r/binomial.h"
#include "dialects/r/binomial_quantile.h"
#include "dialects/r/variates.h"
#include "dialects/r/weighted_sample.h"
#include "engine/words.h"
#include "twistate/r.h"
#include "variates/changing_binomial.h"

namespace twistate::r {
namespace {

struct Peer {
  using Rules = BtpeRules;
  static constexpr double power_error = 1e-15;  // of a power by squaring

  [[gnu::always_inline]] static double uniform(Engine& rng) { return draw_uniform(rng); }
  static bool is_inverted(double mean) { return mean < Inversion::mean_limit; }
  static Inversion inversion(std::int64_t n, double p) {
    return Inversion(Trials(static_cast<double>(n), p));
  }
  static double log_of_rest(double p) { return std::log(1 - p); }
};

struct Category {
  explicit Category(double chance) : chance(chance), binomial(chance) {}

  [[gnu::always_inline]] std::int64_t draw(Engine& rng, std::int64_t size) {
    if (chance == 0) return 0;
    if (chance >= 1) return size;
    if (size < least_quantile_size) return binomial.draw(rng, size);
    return static_cast<std::int64_t>(
        upper_binomial_quantile(draw_uniform(rng), static_cast<double>(size), chance));
  }

  double chance;  // its share of those that are left
  ChangingBinomial<Peer> binomial;
};

// All but the last, which takes what is left. R sums the shares in long doubles.
std::vector<Category> categories_of(std::span<const double> prob, double size, std::size_t draws) {
  const double total = checked_total("rmultinom", prob, 1);
  require(std::isfinite(total), "rmultinom: prob must have a finite sum");
  long double left = 0;
  for (const double weight : prob) left += weight / total;

  std::vector<Category> categories;
  categories.reserve(prob.size() - 1);
  for (const double weight : prob.first(prob.size() - 1)) {
    const double share = weight / total;
    categories.emplace_back(share == 0 ? 0 : static_cast<double>(share / left))
        .binomial.expect(draws, prob.size(), size, static_cast<double>(left));
    left -= share;
  }
  return categories;
}

}  // namespace

void Generator::rmultinom(std::span<std::int64_t> out, double size, std::span<const double> prob) {
  require(size > -1 && size < 0x1p31, "rmultinom: size must be from 0 to 2^31 - 1, not ", size);
  require(!prob.empty(), "rmultinom: prob must not be empty");
  const std::size_t width = prob.size();
  require(out.size() % width == 0, "rmultinom: 'out' has ", out.size(),
          " elements, which is no multiple of prob's ", width);
  detail::require_apart("rmultinom", out, "prob", prob);
  std::vector<Category> categories = categories_of(prob, std::trunc(size), out.size() / width);

  const Stoppable stoppable(engine_, out.size());
  for (std::size_t done = 0; done < out.size(); done += width) {
    stoppable.reached(done);
    const std::span counts = out.subspan(done, width);
    auto left = static_cast<std::int64_t>(size);
    std::size_t i = 0;
    for (; i + 1 < width && left > 0; ++i) left -= counts[i] = categories[i].draw(engine_, left);
    for (; i + 1 < width; ++i) counts[i] = 0;
    counts.back() = left;
  }
}

}  // namespace twistate::r
