// libstdc++'s counts. The Poisson and the binomial are the rejection methods of Devroye,
// Non-Uniform Random Variate Generation (1986), chapter X, with half normals beside the mode and
// exponential tails. The order of every operation is libstdc++'s.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/fail.h"
#include "standard/counting.h"
#include "standard/flushing.h"
#include "standard/uniforms.h"
#include "twistate/detail/standard/counts.h"

namespace twistate::detail::standard {
namespace {

constexpr Library library = Library::libstdcxx;
constexpr double quarter_pi = std::numbers::pi / 4;
constexpr double half_normal_area = 1.2533141373155003;  // sqrt(pi / 2)
constexpr double least_mode_to_reject = 8;

[[gnu::always_inline]] inline double uniform(Source source) {
  return canonical<library, double>(source);
}

[[gnu::always_inline]] inline double exponential(Source source) {
  return unit_exponential<library, double>(source);
}

// Whether `test` holds of the exponential of the uniform u. The test must hold of anything larger
// if it holds at all, so that a lower bound can settle most cases without the logarithm.
template <class Test>
[[gnu::always_inline]] inline bool exponential_passes(double u, const Test& test) {
  const double rest = 1 - u;
  return test(0.999 * (1 - rest)) || test(-std::log(rest));
}

// Beyond the table a log-factorial is costly, and a bound on a ratio of factorials settles most
// tests. The margin is far more than lgamma's rounding can move the test that it stands in for.
bool is_surely_below(double level, double lower_bound, double log_factorials) {
  return level + log_factorials * 0x1p-44 < lower_bound;
}

// At most log(n! n^k / (n + k)!), and at most log(n! / (n^k (n - k)!)).
double bound_upwards(double n, double k) { return -k * (k + 1) / (2 * n); }
double bound_downwards(double n, double k) { return -k * (k - 1) / (2 * (n - k + 1)); }

// Counts that the result type cannot hold are drawn again.
double least_too_large(std::uint64_t type_max) { return static_cast<double>(type_max) + 1; }

// std::round for numbers from 1 up.
double nearest_whole(double x) { return x < 0x1p52 ? round_down(x + 0.5) : x; }

// A count's distance from the mode, and what the test of acceptance needs of its bound.
struct Proposal {
  double offset;
  double log_bound;
};

std::uint64_t poisson_by_rejection(Source source, const LibstdcxxPoisson& law, Spare<double>& spare,
                                   std::uint64_t type_max) {
  const double too_large = least_too_large(type_max);
  if (!(law.mean - 5 * law.left_scale < too_large)) {
    fail(ErrorCode::invalid_argument, "a Poisson mean of ", law.mean,
         " is too large for a result type that ends at ", +type_max);
  }
  // In order: both half normals, the offsets -1, 0 and 1, and the tail.
  constexpr double log_area_at_one = 1.0 / 78;
  constexpr double area_at_one = 1.0129030479320018;
  const double left_end = law.left_scale * half_normal_area;
  const double right_end = law.right_area + left_end;
  const double minus_one_end = right_end + 1;
  const double zero_end = minus_one_end + 1;
  const double one_end = zero_end + area_at_one;
  for (;;) {
    const double place = (law.tail_area + one_end) * uniform(source);
    const double height = uniform(source);
    Proposal proposal{};
    if (place <= right_end) {
      const double z = std::abs(unscaled_normal<library>(source, spare));
      if (place <= left_end) {
        proposal = {round_down(-z * law.left_scale - 1), -z * z / 2};
        if (proposal.offset < -law.mode) continue;
      } else {
        const double y = 1 + z * law.right_scale;
        proposal = {round_up(y), y * (2 - y) * law.inverse_width};
        if (proposal.offset > law.reach) continue;
      }
    } else if (place <= zero_end) {
      proposal = {place <= minus_one_end ? -1.0 : 0.0, 0};
    } else if (place <= one_end) {
      proposal = {1, log_area_at_one};
    } else {
      const double y =
          law.reach + exponential(source) * (2 * (2 * law.mode + law.reach)) / law.reach;
      proposal = {round_up(y), -law.reach * law.inverse_width * (1 + y / 2)};
    }
    const double count = proposal.offset + law.mode;
    if (count >= too_large) continue;
    if (const double k = proposal.offset; count >= tabled_factorials) {
      const double bound =
          k >= 0 ? bound_upwards(law.mode, k) : bound_downwards(law.mode, -k) + k / law.mode;
      if (is_surely_below(proposal.log_bound - height, bound, law.log_mode_factorial)) {
        return static_cast<std::uint64_t>(count);
      }
    }
    const double ceiling = law.log_mode_factorial - log_factorial(count);
    const auto is_low = [&](double e) {
      return !(proposal.log_bound - e - proposal.offset * law.bound > ceiling);
    };
    if (exponential_passes(height, is_low)) return static_cast<std::uint64_t>(count);
  }
}

// libstdc++ multiplies the trials in their own type, where 32 * t wraps from 2^26 on. A product of
// zero would make it hang, so that alone is not kept.
double wrapped_product(std::uint64_t factor, std::uint64_t trials, std::uint64_t type_max) {
  const std::uint64_t product = factor * trials;
  if (type_max == INT32_MAX) return static_cast<std::int32_t>(product);
  if (type_max == UINT32_MAX) return static_cast<std::uint32_t>(product);
  if (type_max == UINT64_MAX) return static_cast<double>(product);
  return static_cast<double>(static_cast<std::int64_t>(product));
}

// How many of the trials' exponential waiting times end within `time`.
std::uint64_t binomial_by_waiting(Source source, std::uint64_t trials, double time) {
  double clock = 0;
  for (std::uint64_t left = trials; left != 0; --left) {
    double next = 0;
    const auto ends_late = [&](double e) {
      next = clock + e / static_cast<double>(left);
      return !(next <= time);
    };
    if (exponential_passes(uniform(source), ends_late)) return trials - left;
    clock = next;
  }
  return trials;
}

// A binomial whose mean is exactly the mode.
std::uint64_t binomial_by_rejection(Source source, const LibstdcxxBinomial& law,
                                    Spare<double>& spare, double trials, std::uint64_t type_max) {
  for (;;) {
    const double place = law.areas[3] * uniform(source);
    const bool in_body = place <= law.areas[1];
    const bool on_right = place <= law.areas[in_body ? 0 : 2];
    const LibstdcxxBinomial::Side& side = on_right ? law.right : law.left;
    double distance = 0;
    double drop = 0;  // the logarithm of the bound is lift - drop
    double lift = 0;
    if (in_body) {
      const double z = std::abs(unscaled_normal<library>(source, spare));
      distance = side.scale * z;
      if (distance >= side.reach) continue;
      drop = z * z / 2;
      lift = on_right ? law.right_lift : 0;
    } else {
      const double width = 2 * (side.scale * side.scale);
      distance = side.reach + width * exponential(source) / side.reach;
      drop = on_right ? -side.reach * (1 / (trials - law.mode) - distance / width)
                      : side.reach * distance / width;
    }
    const double height = uniform(source);
    const double offset = round_down(on_right ? distance : -distance);
    if (offset < -law.mode || offset > trials - law.mode) continue;
    const double count = law.mode + offset;
    if (count >= least_too_large(type_max)) continue;
    if (const double k = std::abs(offset); trials >= tabled_factorials) {
      const double growing = on_right ? law.mode : trials - law.mode;
      const double bound = bound_upwards(growing, k) + bound_downwards(trials - growing, k);
      if (is_surely_below(lift - drop - height, bound, law.log_mode_factorials)) {
        return static_cast<std::uint64_t>(count);
      }
    }
    const double log_factorials = log_factorial(count) + log_factorial(trials - count);
    const double ceiling = law.log_mode_factorials - log_factorials + offset * law.log_odds;
    const auto is_low = [=](double e) { return !(-e - drop + lift > ceiling); };
    if (exponential_passes(height, is_low)) return static_cast<std::uint64_t>(count);
  }
}

}  // namespace

void LibstdcxxPoisson::prepare() {
  if (!(mean >= least_mean_to_reject)) {
    bound = std::exp(-mean);
    return;
  }
  bound = std::log(mean);
  mode = round_down(mean);
  log_mode_factorial = log_factorial(mode);
  left_scale = std::sqrt(mode);
  const double ideal_reach = std::sqrt(2 * mode * std::log(32 * mode / quarter_pi));
  reach = nearest_whole(std::min(mode, ideal_reach));
  const double width = 2 * mode + reach;
  right_scale = std::sqrt(width / 2);
  inverse_width = 1 / width;
  right_area = std::sqrt(quarter_pi * width) * std::exp(inverse_width);
  tail_area = 2 * width * std::exp(-reach * inverse_width * (1 + reach / 2)) / reach;
}

std::uint64_t LibstdcxxPoisson::draw(Source source, Spare<double>& spare,
                                     std::uint64_t type_max) const {
  if (mean >= least_mean_to_reject) return poisson_by_rejection(source, *this, spare, type_max);
  return with_generator(source,
                        [this](auto& rng) { return poisson_by_products<library>(rng, bound); });
}

void LibstdcxxBinomial::prepare(std::uint64_t trials, std::uint64_t type_max) {
  const double rarer = p <= 0.5 ? p : 1 - p;
  const auto t = static_cast<double>(trials);
  if (!(t * rarer >= least_mode_to_reject)) {
    mode = right_lift = log_mode_factorials = log_odds = 0;
    right = left = {};
    std::ranges::fill(areas, 0);
    waiting_time = -std::log(1 - rarer);
    return;
  }
  mode = round_down(t * rarer);
  const double success = mode / t;
  const double failure = 1 - success;
  const double variance = mode * failure;
  const auto reach_for = [variance](double ratio) {
    return nearest_whole(std::max(1.0, std::sqrt(variance * std::log(ratio))));
  };
  right.reach = reach_for(32 * mode / (81 * quarter_pi * failure));
  left.reach = reach_for(wrapped_product(32, trials, type_max) * failure / (quarter_pi * success));
  const double wrapped = wrapped_product(4, trials, type_max);
  right.scale = std::sqrt(variance) * (1 + right.reach / (4 * mode));
  left.scale =
      std::sqrt(variance) * (1 + left.reach / ((wrapped == 0 ? 4 * t : wrapped) * failure));
  right_lift = 2 * right.reach / mode;

  const auto tail_area = [](const Side& side, double factor) {
    const double square = side.scale * side.scale;
    return factor * 2 * square / side.reach * std::exp(-side.reach * side.reach / (2 * square));
  };
  areas[0] = std::exp(right_lift) * right.scale * half_normal_area;
  areas[1] = areas[0] + left.scale * half_normal_area;
  areas[2] = areas[1] + tail_area(right, std::exp(right.reach / (t * failure)));
  areas[3] = areas[2] + tail_area(left, 1);
  log_mode_factorials = log_factorial(mode) + log_factorial(t - mode);
  log_odds = std::log(success / failure);
  waiting_time = -std::log(1 - (rarer - success) / failure);
}

std::uint64_t LibstdcxxBinomial::draw(Source source, Spare<double>& spare, std::uint64_t trials,
                                      std::uint64_t type_max) const {
  if (trials > type_max) {
    fail(ErrorCode::invalid_argument, "binomial_distribution: t is ",
         static_cast<std::int64_t>(trials), ", and must not be negative");
  }
  std::uint64_t count = 0;
  if (mode != 0) {
    count = binomial_by_rejection(source, *this, spare, static_cast<double>(trials), type_max);
  }
  count += binomial_by_waiting(source, trials - count, waiting_time);
  return p <= 0.5 ? count : trials - count;
}

GammaConstants<double> negative_binomial_gamma(double k, double p) {
  return {k, unflushed([=] { return (1 - p) / p; })};
}

std::uint64_t libstdcxx_negative_binomial(Source source, const GammaConstants<double>& gamma,
                                          Spare<double>& spare, std::uint64_t type_max) {
  require(!std::isinf(gamma.beta), "negative_binomial_distribution: p must be above 0");
  LibstdcxxPoisson poisson{LibstdcxxGammas<double>::gamma(source, gamma, spare)};
  poisson.prepare();
  Spare<double> dropped;
  return poisson.draw(source, dropped, type_max);
}

void LibstdcxxGeometric::prepare(std::uint64_t type_max) {
  log_failure = std::log(1 - p);
  // The product is about minus the chance that an attempt gives a count that fits.
  too_large = log_failure * least_too_large(type_max) < -0x1p-24 ? least_too_large(type_max) : 0;
}

std::uint64_t LibstdcxxGeometric::draw(Source source, std::uint64_t type_max) const {
  if (too_large == 0) {
    fail(ErrorCode::invalid_argument, "geometric_distribution: p is ", p,
         ", which is above 1, or too small for a result type that ends at ", +type_max);
  }
  for (;;) {
    const double count = -exponential(source) / log_failure;
    if (count < too_large) return static_cast<std::uint64_t>(count);
  }
}

}  // namespace twistate::detail::standard
