#include "dialects/numpy/binomial.h"

#include <algorithm>

#include "dialects/numpy/reals.h"
#include "variates/attempts.h"

namespace twistate::numpy {

void fill_binomials(Engine& rng, std::span<std::int64_t> out, AnyInteger n, double p,
                    BinomialRules rules) {
  const std::int64_t trials = checked_trials(n);
  require_probability(p);
  const bool mirrored = p > 0.5;
  const double rarer = mirrored ? 1 - p : p;
  const auto uniform = [&rng] { return draw_real<double>(rng); };
  const auto finish = [=](std::int64_t count) { return mirrored ? trials - count : count; };
  const auto fill_singly = [&](const auto& method) {
    for (std::int64_t& value : Watched(rng, out)) value = finish(draw_count(method, uniform));
  };
  const auto fill = [&](const auto& btpe) {
    if (out.size() < many_counts || !btpe.has_judge()) return fill_singly(btpe);
    fill_by_attempts<2>(rng, out, btpe, convert_reals, finish);
  };
  if (rules == BinomialRules::corrected && (trials == 0 || p == 0)) {
    std::fill(out.begin(), out.end(), 0);  // RandomState draws even for these
  } else if (rarer * real(trials) <= Inversion::largest_mean) {
    const Inversion inversion(trials, rarer, rules);
    if (!repays_table(out.size(), rarer * real(trials))) return fill_singly(inversion);
    fill_by_attempts<2>(rng, out, TabledInversion(inversion, out.size()), convert_reals, finish);
  } else if (rules == BinomialRules::frozen) {
    fill(Btpe<BtpeRules<true>>(trials, rarer));
  } else {
    fill(Btpe<BtpeRules<false>>(trials, rarer));
  }
}

}  // namespace twistate::numpy
