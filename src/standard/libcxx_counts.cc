// libc++'s counts. The Poisson is algorithm PD of Ahrens and Dieter (1982), with their constants,
// and the binomial is Kemp's search outwards from the mode (1986).
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "base/fail.h"
#include "standard/counting.h"
#include "standard/flushing.h"
#include "standard/uniforms.h"
#include "twistate/detail/standard/counts.h"

namespace twistate::detail::standard {
namespace {

constexpr Library library = Library::libcxx;
constexpr double normal_peak = 0.3989423;
constexpr std::uint64_t most_trials = std::uint64_t{1} << 62;

[[gnu::always_inline]] inline double uniform(Source source) {
  return canonical<library, double>(source);
}

// factor * exp(exponent)
struct Probability {
  double factor;
  double exponent;
};

Probability poisson_probability(double mean, double count) {
  constexpr double factorials[] = {1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880};
  if (count < 10) return {std::pow(mean, count) / factorials[static_cast<int>(count)], -mean};
  double stirling = 0.08333333 / count;
  stirling -= 4.8 * stirling * stirling * stirling;
  const double v = (mean - count) / count;
  const double factor = normal_peak / std::sqrt(count);
  if (std::abs(v) > 0.25) return {factor, count * std::log(1 + v) - (mean - count) - stirling};
  double series = 0.1250060;
  for (const double term :
       {-0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5}) {
    series = series * v + term;
  }
  return {factor, count * v * v * series - stirling};
}

// The chance that the truncated normal gives that count.
Probability normal_probability(const LibcxxPoisson& law, double count) {
  const double b1 = 0.04166667 / law.mean;
  const double b2 = 0.3 * b1 * b1;
  const double c3 = 0.1428571 * b1 * b2;
  const double c2 = b2 - 15 * c3;
  const double c1 = b1 - 6 * b2 + 45 * c3;
  const double c0 = 1 - b1 + 3 * b2 - 15 * c3;
  const double z = (0.5 - (law.mean - count)) / law.deviation;
  const double square = z * z;
  return {normal_peak / law.deviation * (((c3 * square + c2) * square + c1) * square + c0),
          -0.5 * square};
}

// What the normal leaves over, from a double exponential.
double poisson_remainder(Source source, const LibcxxPoisson& law) {
  for (;;) {
    const double e = unit_exponential<library, double>(source);
    const double u = uniform(source);
    const double signed_u = u + (u - 1);
    const double z = 1.8 + (signed_u < 0 ? -e : e);
    if (z <= -0.6744) continue;
    const double count = round_down(law.mean + law.deviation * z);
    const Probability exact = poisson_probability(law.mean, count);
    const Probability normal = normal_probability(law, count);
    const double level = 0.1069 / law.mean * std::abs(signed_u);
    const auto accepts = [=] {
      return level <= exact.factor * std::exp(exact.exponent + e) -
                          normal.factor * std::exp(normal.exponent + e);
    };
    if (carefully_unless(is_normal(level), accepts)) return count;
  }
}

double poisson_by_rejection(Source source, const LibcxxPoisson& law) {
  const double x = law.mean + law.deviation * draw_pair<library, double>(source).first;
  if (x > 0) {
    const double count = round_down(x);
    if (count >= law.bound) return count;
    const double shortfall = law.mean - count;
    const double u = uniform(source);
    if (6 * law.mean * law.mean * u >= shortfall * shortfall * shortfall) return count;
    const Probability exact = poisson_probability(law.mean, count);
    const Probability normal = normal_probability(law, count);
    if (normal.factor - u * normal.factor <=
        exact.factor * std::exp(exact.exponent - normal.exponent)) {
      return count;
    }
  }
  return poisson_remainder(source, law);
}

// If rounding leaves some of `u` after the last count, libc++ gives 0.
std::int64_t search_outwards(const LibcxxBinomial& law, double u, std::int64_t trials,
                             std::uint64_t type_max) {
  // libc++ steps upwards in the result type. Past the end of an unsigned one it gives 0, which is
  // kept; past the end of a signed one it hangs or gives a negative count, which is not.
  const std::uint64_t top = is_signed(type_max) ? UINT64_MAX : type_max;
  const auto real = [](std::int64_t whole) { return static_cast<double>(whole); };
  double lower_chance = law.mode_probability;
  double upper_chance = law.mode_probability;
  for (std::int64_t lower = law.mode, upper = law.mode;;) {
    const bool can_fall = lower > 0;
    if (can_fall) {
      lower_chance *= real(lower) / (law.odds * real(trials - lower + 1));
      --lower;
      u -= lower_chance;
      if (u < 0) return lower;
    }
    if (static_cast<std::uint64_t>(upper) == top) return 0;
    const bool can_rise = ++upper <= trials;
    if (can_rise) {
      upper_chance *= real(trials - upper + 1) * law.odds / real(upper);
      u -= upper_chance;
      if (u < 0) return upper;
    }
    // libc++ walks on to both ends when nothing is left to subtract, to the same result.
    constexpr double nothing = 0x1p-900;
    if (!(can_fall && lower_chance > nothing) && !(can_rise && upper_chance > nothing)) return 0;
  }
}

}  // namespace

void LibcxxPoisson::prepare() {
  if (std::isinf(mean)) mean = std::numeric_limits<double>::max();
  if (mean < least_mean_to_reject) {
    bound = std::exp(-mean);
  } else {
    bound = round_down(mean - 1.1484);
    deviation = std::sqrt(mean);
  }
}

std::uint64_t LibcxxPoisson::draw(Source source, Hidden&, std::uint64_t type_max) const {
  if (mean < least_mean_to_reject) {
    return with_generator(source,
                          [this](auto& rng) { return poisson_by_products<library>(rng, bound); });
  }
  require(!std::isnan(mean), "a Poisson mean is NaN");
  const double count = poisson_by_rejection(source, *this);
  return count < static_cast<double>(type_max) ? static_cast<std::uint64_t>(count) : type_max;
}

void LibcxxBinomial::prepare(std::uint64_t trials, std::uint64_t type_max) {
  carefully_unless(is_moderate(p), [=, this] {
    mode = -1;
    if (!(p > 0 && p < 1) || trials == 0 || trials > std::min(type_max, most_trials)) return;
    // libc++'s t + 1 wraps.
    const std::uint64_t outcomes = trials == UINT32_MAX && trials == type_max ? 0 : trials + 1;
    mode = static_cast<std::int64_t>(static_cast<double>(outcomes) * p);
    const auto successes = static_cast<double>(mode);
    const auto failures = static_cast<double>(static_cast<std::int64_t>(trials) - mode);
    mode_probability =
        std::exp(log_factorial(static_cast<double>(trials)) - log_factorial(successes) -
                 log_factorial(failures) + successes * std::log(p) + failures * std::log(1 - p));
    odds = p / (1 - p);
  });
}

std::uint64_t LibcxxBinomial::draw(Source source, Hidden&, std::uint64_t trials,
                                   std::uint64_t type_max) const {
  if (mode < 0) {
    if (trials == 0 || size_bits(p) == 0) return 0;
    if (p == 1) return trials;
    fail(ErrorCode::invalid_argument,
         "binomial_distribution: t must be from 0 to 2^62 and p from 0 to 1; t is ",
         trials > type_max ? concat(static_cast<std::int64_t>(trials)) : concat(trials),
         " and p is ", p);
  }
  const double u = uniform(source) - mode_probability;
  if (u < 0) return mode;
  return carefully_unless(is_moderate(p), [=, this] {
    return search_outwards(*this, u, static_cast<std::int64_t>(trials), type_max);
  });
}

std::uint64_t libcxx_negative_binomial(Source source, double k, double p, std::uint64_t type_max) {
  // Few trials are made one by one, but not for types of one byte, which the failures could
  // overflow.
  if (k <= 21 * p && type_max > UINT8_MAX) {
    std::uint64_t trials = 0;
    const auto wanted = static_cast<std::uint64_t>(std::max(k, 0.0));
    for (std::uint64_t successes = 0; successes < wanted; ++trials)
      successes += uniform(source) < p;
    return trials - wanted;
  }
  require(k >= 0 && !std::isnan(p), "a geometric or negative binomial distribution has k = ", k,
          " and p = ", p, "; k must not be negative, nor p NaN");
  LibcxxPoisson poisson{LibcxxGammas<double>::gamma(source, k, (1 - p) / p)};
  poisson.prepare();
  NothingHidden nothing;
  return poisson.draw(source, nothing, type_max);
}

}  // namespace twistate::detail::standard
