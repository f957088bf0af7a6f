// rbeta, by Cheng's algorithms BB and BC (Communications of the ACM 21(4), 1978).
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.h"
#include "dialects/r/variates.h"
#include "engine/words.h"
#include "twistate/r.h"
#include "variates/libm_batches.h"

namespace twistate::r {
namespace {

constexpr double log_4 = 1.3862944;

// An attempt is two uniforms. The first, u, makes a logistic variate, and from it a weight to set
// against the other shape. The second makes the height under the hat.
struct Attempt {
  double height;
  double logistic;
  double weight;
};

// What the two algorithms share.
struct Shapes {
  Shapes(double shape1, double shape2, bool weighs_first)
      : weighed(weighs_first ? shape1 : shape2),
        other(weighs_first ? shape2 : shape1),
        sum(shape1 + shape2),
        weighs_first(weighs_first) {}

  // `power` is e^logistic. A NaN, which extreme shapes make, also gives the largest double.
  [[nodiscard]] double weight(double power) const {
    return std::min(std::numeric_limits<double>::max(), weighed * power);
  }
  [[nodiscard]] double ratio(double weight) const { return sum / (other + weight); }
  [[nodiscard]] double value(double weight) const {
    return (weighs_first ? weight : other) / (other + weight);
  }

  double weighed;
  double other;
  double sum;
  bool weighs_first;
};

// BB, for two shapes above 1. It weighs the smaller.
struct BothAboveOne : Shapes {
  BothAboveOne(double shape1, double shape2) : Shapes(shape1, shape2, shape1 <= shape2) {}

  static double height(double u, double second) { return u * u * second; }
  static bool is_hopeless(double /*u*/, double /*second*/) { return false; }

  [[nodiscard]] bool is_sure(double /*u*/, const Attempt& a) const {
    return lower_bound(a) + 2.609438 >= 5 * a.height;
  }
  // Written so that a NaN passes.
  [[nodiscard]] bool passes(const Attempt& a, double log_height, double log_ratio) const {
    return either(lower_bound(a) > log_height, !(line(a) + sum * log_ratio < log_height));
  }

  [[nodiscard]] double line(const Attempt& a) const { return slope * a.logistic - log_4; }
  [[nodiscard]] double lower_bound(const Attempt& a) const { return weighed + line(a) - a.weight; }

  double spread = std::sqrt((sum - 2) / (2 * weighed * other - sum));
  double slope = weighed + 1 / spread;
};

// BC, for the rest. It weighs the larger.
struct OneAtMostOne : Shapes {
  OneAtMostOne(double shape1, double shape2) : Shapes(shape1, shape2, shape1 > shape2) {}

  // The two orders round differently.
  static double height(double u, double second) {
    const double orders[] = {u * (u * second), u * u * second};
    return orders[u < 0.5 ? 0 : 1];
  }
  [[nodiscard]] bool is_hopeless(double u, double second) const {
    const double z = height(u, second);
    const bool halves[] = {0.25 * second + z - u * second >= lower_limit,
                           both(z > 0.25, z >= upper_limit)};
    return halves[u < 0.5 ? 0 : 1];
  }

  static bool is_sure(double u, const Attempt& a) { return both(u >= 0.5, a.height <= 0.25); }
  [[nodiscard]] bool passes(const Attempt& a, double log_height, double log_ratio) const {
    return sum * (log_ratio + a.logistic) - log_4 >= log_height;
  }

  double spread = 1 / other;
  double gap = 1 + weighed - other;
  double lower_limit = gap * (0.0138889 + 0.0416667 * other) / (weighed * spread - 0.777778);
  double upper_limit = 0.25 + (0.5 + 0.25 / gap) * other;
};

template <class Method>
double draw_beta(Engine& rng, const Method& method) {
  for (;;) {
    const double u = draw_uniform(rng);
    const double second = draw_uniform(rng);
    if (method.is_hopeless(u, second)) continue;
    const double logistic = method.spread * std::log(u / (1 - u));
    const Attempt a{method.height(u, second), logistic, method.weight(std::exp(logistic))};
    if (method.is_sure(u, a) ||
        method.passes(a, std::log(a.height), std::log(method.ratio(a.weight)))) {
      return method.value(a.weight);
    }
  }
}

constexpr std::size_t batch = 256;

// The same for up to `batch` attempts, a step at a time and with no branch on a verdict. Returns
// how many values it wrote.
template <class Method>
std::size_t keep_betas(const std::uint32_t* words, std::size_t attempts, const Method method,
                       double* out) {
  double uniforms[2 * batch];
  convert_uniforms(words, uniforms, 2 * attempts);
  double firsts[batch];
  double heights[batch];
  double log_odds[batch];
  std::size_t count = 0;
  for (std::size_t i = 0; i < attempts; ++i) {
    const double u = firsts[count] = uniforms[2 * i];
    heights[count] = method.height(u, uniforms[2 * i + 1]);
    log_odds[count] = u / (1 - u);
    count += method.is_hopeless(u, uniforms[2 * i + 1]) ? 0 : 1;
  }
  take_logs(std::span(log_odds, count));

  const auto exp = libm_exp();
  double weights[batch];
  for (std::size_t i = 0; i < count; ++i) weights[i] = exp(method.spread * log_odds[i]);
  const auto attempt = [&](std::size_t i) {
    return Attempt{heights[i], method.spread * log_odds[i], weights[i]};
  };
  bool keeps[batch];
  std::size_t open[batch];
  std::size_t opened = 0;
  for (std::size_t i = 0; i < count; ++i) {
    weights[i] = method.weight(weights[i]);
    keeps[i] = method.is_sure(firsts[i], attempt(i));
    open[opened] = i;
    opened += keeps[i] ? 0 : 1;
  }

  double ratios[batch];
  double logs[2 * batch];
  for (std::size_t j = 0; j < opened; ++j) {
    ratios[j] = method.ratio(weights[open[j]]);
    logs[2 * j] = heights[open[j]];
    logs[2 * j + 1] = std::isnormal(ratios[j]) ? ratios[j] : 2;
  }
  take_logs(std::span(logs, 2 * opened));
  for (std::size_t j = 0; j < opened; ++j) {
    const double log_ratio = std::isnormal(ratios[j]) ? logs[2 * j + 1] : std::log(ratios[j]);
    keeps[open[j]] = method.passes(attempt(open[j]), logs[2 * j], log_ratio);
  }

  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    out[kept] = method.value(weights[i]);
    kept += keeps[i] ? 1 : 0;
  }
  return kept;
}

template <class Method>
void fill_beta(Engine& rng, std::span<double> out, const Method& method) {
  const Stoppable stoppable(rng, out.size());
  std::size_t done = 0;
  for (; out.size() - done >= 16; stoppable.reached(done)) {
    // Every value needs at least one attempt, so no word is drawn too many.
    const std::size_t attempts = std::min(batch, out.size() - done);
    std::uint32_t words[2 * batch];
    rng.fill(words, 2 * attempts);
    done += keep_betas(words, attempts, method, &out[done]);
  }
  for (double& value : out.subspan(done)) value = draw_beta(rng, method);
}

}  // namespace

void Generator::rbeta(std::span<double> out, double shape1, double shape2) {
  require(shape1 >= 0, "rbeta: shape1 must be at least 0, not ", shape1);
  require(shape2 >= 0, "rbeta: shape2 must be at least 0, not ", shape2);
  const auto [smaller, larger] = std::minmax(shape1, shape2);
  if (larger == 0) {
    draw_in_chunks<1>(engine_, out.size(), [&](auto words, std::size_t first, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) out[first + i] = words[i] >> 31;
    });
  } else if (smaller == 0 || std::isinf(larger)) {
    std::fill(out.begin(), out.end(), shape1 == shape2 ? 0.5 : shape1 > shape2 ? 1 : 0);
  } else if (smaller > 1) {
    fill_beta(engine_, out, BothAboveOne(shape1, shape2));
  } else {
    fill_beta(engine_, out, OneAtMostOne(shape1, shape2));
  }
}

double Generator::rbeta(double shape1, double shape2) {
  return one_value<double>([&](auto out) { rbeta(out, shape1, shape2); });
}

}  // namespace twistate::r
