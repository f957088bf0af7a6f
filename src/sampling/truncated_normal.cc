// The truncated normal, by rejection from the proposals of Robert, "Simulation of truncated normal
// variables" (1995). More than two attempts in five succeed, whatever the range.
#include "kernels/truncated_normal.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "sampling/rows.h"
#include "sampling/scalar_math.h"
#include "twistate/sampling/continuous.h"

namespace twistate {
namespace {

using kernel::Truncation;
using Proposal = Truncation::Proposal;

[[gnu::always_inline]] inline Truncation truncation(double low, double high, double mean,
                                                    double stddev) {
  // In deviations. `start` is how far the range lies from the mean, and negative if it holds it.
  const double a = (low - mean) / stddev;
  const double b = (high - mean) / stddev;
  const double start = std::max(a, -b);
  const double width = (high - low) / stddev;
  if (start < 0 && width >= 1.5) return {Proposal::normal, mean, stddev, low, high, a, b, 0, 0, 0};
  const double outward = a >= -b ? 1 : -1;
  if (start >= 0 && start < 0.5 && width >= 0.75) {
    return {
        Proposal::half_normal, mean, outward * stddev, low, high, start, std::max(-a, b), 0, 0, 0};
  }
  // The others measure from the nearer bound, so that no digit is lost however far the mean is.
  const double edge = a >= -b ? low : high;
  if (start < 0.5 || width * (start + 0.5) < 1) {
    const double inside = std::min(start, 0.0);
    return {Proposal::uniform, edge,          outward * (high - low), low, high, 0, 1,
            width * width / 2, width * start, inside * inside / 2};
  }
  // The best mean for the exponential. Its reciprocal exceeds `start` by that mean.
  const double step = start > 0x1p30 ? 1 / start : 2 / (start + std::sqrt(start * start + 4));
  const double square = step * step / 2;
  return {Proposal::exponential,
          edge,
          outward * stddev * step,
          low,
          high,
          0,
          width * (start + step),
          square,
          -2 * square,
          square};
}

[[gnu::always_inline]] inline double draw(auto& rng, const Truncation& law) {
  double x = 0;
  if (law.proposal == Proposal::normal || law.proposal == Proposal::half_normal) {
    do {
      x = scalar::normal(draw_64_bits(rng));
      if (law.proposal == Proposal::half_normal) x = std::abs(x);
    } while (x < law.least || x > law.most);
  } else {
    for (;;) {
      const std::uint64_t bits = draw_64_bits(rng);
      const double p = scalar::open_unit(draw_64_bits(rng));
      x = law.proposal == Proposal::uniform ? scalar::open_unit(bits) : scalar::exponential(bits);
      const double misfit = (law.square * x + law.linear) * x + law.constant;
      if (x <= law.most && (p < 1 - misfit || p < scalar::exp(-misfit))) break;
    }
  }
  return std::clamp(law.origin + law.unit * x, law.low, law.high);
}

void check(double low, double high, double mean, double stddev) {
  require(low < high, "truncated_normal: 'low' (", low, ") must be below 'high' (", high, ")");
  require(std::isfinite(mean), "truncated_normal: 'mean' is ", mean, "; it must be finite");
  require(stddev > 0 && std::isfinite(stddev), "truncated_normal: 'stddev' is ", stddev,
          "; it must be positive and finite");
  const double mode = std::clamp(mean, low, high);
  require(std::isfinite(std::max(std::abs(mode), std::abs(mode - mean)) + 30 * stddev),
          "truncated_normal: with a 'mean' of ", mean, ", a 'stddev' of ", stddev,
          " and bounds of ", low, " and ", high, ", values could overflow");
}

// Valid, and such that no step meets a subnormal number.
[[gnu::always_inline]] inline bool is_ordinary(double low, double high, double mean,
                                               double stddev) {
  return low < high && stddev > 0 && is_moderate(stddev) && is_moderate(mean) &&
         (is_moderate(low) || std::isinf(low)) && (is_moderate(high) || std::isinf(high));
}

template <std::size_t Draws, class Rng>
void fill_by_attempts(Rng& rng, std::span<double> out, const Truncation& law) {
  const auto keep = [&](auto words, std::size_t attempts, std::size_t done) {
    return with_narrow_words<double>(words, Draws * attempts, [&](const std::uint32_t* narrow) {
      return kernel::keep_truncated(narrow, &out[done], attempts, law);
    });
  };
  draw_until_full<Draws * words_for<double, Rng>>(rng, out.size(), keep);
}

[[gnu::noinline]] void fill_in_lanes(auto& rng, std::span<double> out, double low, double high,
                                     double mean, double stddev) {
  with_subnormals([&] {
    check(low, high, mean, stddev);
    const Truncation law = truncation(low, high, mean, stddev);
    if (law.proposal == Proposal::normal || law.proposal == Proposal::half_normal) {
      fill_by_attempts<1>(rng, out, law);
    } else {
      fill_by_attempts<2>(rng, out, law);
    }
  });
}

void fill_truncated(auto& rng, std::span<double> out, double low, double high, double mean,
                    double stddev) {
  if (out.size() < 32 && is_ordinary(low, high, mean, stddev)) {
    const Truncation law = truncation(low, high, mean, stddev);
    for (double& value : out) value = draw(rng, law);
  } else {
    fill_in_lanes(rng, out, low, high, mean, stddev);
  }
}

double draw_truncated(auto& rng, double low, double high, double mean, double stddev) {
  if (is_ordinary(low, high, mean, stddev)) [[likely]] {
    return draw(rng, truncation(low, high, mean, stddev));
  }
  return one_value<double>([&](auto out) { fill_in_lanes(rng, out, low, high, mean, stddev); });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_TRUNCATED(Rng)                                                          \
  double by_name::truncated_normal(Rng& rng, double low, double high, double mean,              \
                                   double stddev) {                                             \
    return draw_truncated(rng, low, high, mean, stddev);                                        \
  }                                                                                             \
  void by_name::fill_truncated_normal(Rng& rng, std::span<double> out, double low, double high, \
                                      double mean, double stddev, Threads) {                    \
    fill_truncated(rng, out, low, high, mean, stddev);                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_TRUNCATED(Engine)
TWISTATE_DEFINE_TRUNCATED(Engine64)

}  // namespace twistate
