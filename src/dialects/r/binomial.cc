#include "dialects/r/binomial.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "dialects/r/binomial_quantile.h"
#include "dialects/r/counts.h"
#include "dialects/r/variates.h"
#include "twistate/r.h"
#include "variates/attempts.h"

namespace twistate::r {
namespace {

template <class Count>
void fill_binomial(Engine& rng, std::span<Count> out, double size, double prob) {
  require(std::isfinite(size) && size >= 0 && size == std::floor(size),
          "rbinom: size must be a whole number, at least 0, not ", size);
  require(prob >= 0 && prob <= 1, "rbinom: prob must be from 0 to 1, not ", prob);
  require_room<Count>("rbinom: size", size);
  const Trials trials(size, prob);
  const auto uniform = [&rng] { return draw_uniform(rng); };
  const auto finish = [&](std::int64_t count) {
    return static_cast<Count>(trials.successes(static_cast<double>(count)));
  };
  const auto fill_singly = [&](const auto& method) {
    for (Count& value : out) value = finish(draw_count(method, uniform));
  };
  if (size == 0 || prob == 0) {
    std::fill(out.begin(), out.end(), 0);
  } else if (prob == 1) {
    std::fill(out.begin(), out.end(), static_cast<Count>(size));
  } else if (size >= least_quantile_size) {
    fill_counts(rng, out, [&] { return upper_binomial_quantile(uniform(), size, prob); });
  } else if (trials.n * trials.p < Inversion::mean_limit) {
    const Inversion inversion(trials);
    if (!repays_table(out.size(), trials.n * trials.p)) return fill_singly(inversion);
    fill_by_attempts<1>(rng, out, TabledInversion(inversion, out.size()), convert_uniforms, finish);
  } else {
    const Btpe<BtpeRules> btpe(static_cast<std::int64_t>(trials.n), trials.p);
    if (out.size() < many_counts) return fill_singly(btpe);
    fill_by_attempts<1>(rng, out, btpe, convert_uniforms, finish);
  }
}

}  // namespace

void Generator::rbinom(std::span<std::int64_t> out, double size, double prob) {
  fill_binomial(engine_, out, size, prob);
}

void Generator::rbinom(std::span<double> out, double size, double prob) {
  fill_binomial(engine_, out, size, prob);
}

std::int64_t Generator::rbinom(double size, double prob) {
  return one_value<std::int64_t>([&](auto out) { rbinom(out, size, prob); });
}

}  // namespace twistate::r
