// The truncated normal, by rejection from the proposals of Robert, "Simulation of truncated normal
// variables" (1995). More than two attempts in five succeed, whatever the range.
#include "kernels/truncated_normal.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "kernels/elementwise.h"
#include "kernels/normal.h"
#include "sampling/look_ahead.h"
#include "sampling/rows.h"
#include "sampling/scalar_math.h"
#include "twistate/sampling/continuous.h"

namespace twistate {
namespace {

using detail::StandardLaw;
using kernel::Truncation;
using Proposal = Truncation::Proposal;

// Around the mean, a range of this many deviations is drawn from the normal itself.
constexpr double wide_span = 1.5;

// For a range that is `gap` from the mean, at least half a deviation.
[[gnu::always_inline]] inline Truncation tail_law(double low, double high, double mean,
                                                  double stddev, double gap) {
  // Any rate from gap / stddev up gives the right law. This one, 1 / step, is near the best and
  // quick to find. `lag` is gap / stddev less the rate.
  const double step = stddev / std::max(0.75 * stddev + 0.875 * gap, gap);
  const double lag = std::min(gap / stddev / 8 - 0.75, 0.0);
  const double edge = low > mean ? low : high;
  const double outward = low > mean ? stddev : -stddev;
  return {Proposal::exponential, edge, outward * step, low, high, step, lag};
}

// Returns `use(law)`. Each proposal has a call of its own, in which the compiler knows it.
[[gnu::always_inline]] inline auto with_law(double low, double high, double mean, double stddev,
                                            const auto& use) {
  const double gap = std::max(low - mean, mean - high);  // negative if the range holds the mean
  const double span = high - low;
  if (gap < 0 && span >= wide_span * stddev)
    return use({Proposal::normal, mean, stddev, low, high});
  const bool is_upward = low - mean >= mean - high;
  const double outward = is_upward ? stddev : -stddev;
  const bool is_near = 2 * gap < stddev;
  if (is_near && gap >= 0 && span >= 0.75 * stddev) {
    return use({Proposal::half_normal, mean, outward, low, high});
  }
  // The others measure from the nearer bound, so that no digit is lost however far the mean is.
  const double edge = is_upward ? low : high;
  const double start = gap / stddev;
  const double width = span / stddev;
  // `start` may be infinite, so it is kept out of products.
  if (is_near || width * (gap + stddev / 2) < stddev) {
    return use({Proposal::uniform, edge, std::copysign(span, outward), low, high, width,
                std::min(start, 0.0), 2 * (width * std::max(gap, 0.0) / stddev)});
  }
  return use(tail_law(low, high, mean, stddev, gap));
}

// Proposes an x, and says whether it passes the test of its misfit.
[[gnu::always_inline]] inline bool propose(auto& rng, const Truncation& law, double& x) {
  if (law.proposal == Proposal::normal || law.proposal == Proposal::half_normal) {
    x = standard_normal(rng);
    if (law.proposal == Proposal::half_normal) x = std::abs(x);
    return true;
  }
  x = law.proposal == Proposal::uniform ? scalar::open_unit(draw_64_bits(rng))
                                        : standard_exponential(rng);
  const double y = law.slope * x + law.shift;
  if (law.proposal == Proposal::exponential) return 2 * standard_exponential(rng) > y * y;
  const double misfit = y * y + law.tilt * x;
  // An exponential is at least its p, which mostly spares the logarithm.
  const std::uint64_t bits = draw_64_bits(rng);
  return 2 * scalar::open_unit(bits) > misfit || 2 * scalar::exponential(bits) > misfit;
}

[[gnu::always_inline]] inline double draw(auto& rng, const Truncation& law) {
  for (;;) {
    double x = 0;
    if (!propose(rng, law, x)) continue;
    const double value = law.origin + law.unit * x;
    if (value >= law.low && value <= law.high) [[likely]] {
      return value;
    }
  }
}

Truncation checked_law(double low, double high, double mean, double stddev) {
  require(low < high, "truncated_normal: 'low' (", low, ") must be below 'high' (", high, ")");
  require(std::isfinite(mean), "truncated_normal: 'mean' is ", mean, "; it must be finite");
  require(stddev > 0 && std::isfinite(stddev), "truncated_normal: 'stddev' is ", stddev,
          "; it must be positive and finite");
  const double mode = std::clamp(mean, low, high);
  require(std::isfinite(std::max(std::abs(mode), std::abs(mode - mean)) + 32 * stddev),
          "truncated_normal: with a 'mean' of ", mean, ", a 'stddev' of ", stddev,
          " and bounds of ", low, " and ", high, ", values could overflow");
  return with_law(low, high, mean, stddev, [](const Truncation& law) { return law; });
}

// Valid, and such that no subnormal number can count.
[[gnu::always_inline]] inline bool is_ordinary(double low, double high, double mean,
                                               double stddev) {
  const auto is_tiny = [](double x) {
    return (std::bit_cast<std::uint64_t>(x) << 1) - 1 < std::bit_cast<std::uint64_t>(0x1p-200) << 1;
  };
  return low < high && detail::is_ordinary(stddev) && std::abs(mean) < 0x1p200 && !is_tiny(mean) &&
         !is_tiny(low) && !is_tiny(high);
}

// `keep(words, values, attempts, law)` works as kernel::keep_truncated does.
template <std::size_t Draws, class Rng>
void fill_by_attempts(Rng& rng, std::span<double> out, const Truncation& law, const auto& keep) {
  draw_until_full<Draws * words_for<double, Rng>>(
      rng, out.size(), [&](auto words, std::size_t attempts, std::size_t done) {
        return with_narrow_words<double>(words, Draws * attempts, [&](const std::uint32_t* narrow) {
          return keep(narrow, &out[done], attempts, law);
        });
      });
}

// So many of the lowest 64-bit draws are sure to give a normal below `low`. The margins dwarf the
// errors of erfc and of our quantile, so no value depends on the C library.
std::uint64_t draws_below(double low, double mean, double stddev) {
  const double x = (low - mean) / stddev - 0x1p-20;
  const bool is_sure = x > -6 && mean + stddev * x < low;
  if (!is_sure) return 0;
  return static_cast<std::uint64_t>((std::erfc(-x / std::numbers::sqrt2) / 2 - 0x1p-32) * 0x1p64);
}

// A normal rises with its draw, so nearly all that would fail can be dropped before the quantile.
void fill_by_normals(auto& rng, std::span<double> out, const Truncation& law) {
  const std::uint64_t below = draws_below(law.low, law.origin, law.unit);
  const std::uint64_t above = draws_below(-law.high, -law.origin, law.unit);
  if (below + above < UINT64_MAX / 32)
    return fill_by_attempts<1>(rng, out, law, kernel::keep_truncated);
  fill_by_attempts<1>(
      rng, out, law,
      [&](const std::uint32_t* words, double* values, std::size_t attempts, const Truncation&) {
        alignas(64) std::uint32_t likely[chunk_words];
        const std::size_t count = kernel::keep_pairs(words, likely, attempts, below, ~above);
        kernel::normal(likely, values, count, law.origin, law.unit);
        if (kernel::all_within(values, count, law.low, law.high)) return count;
        return kernel::keep_truncated(likely, values, count, law);
      });
}

[[gnu::noinline]] void fill_in_lanes(auto& rng, std::span<double> out, double low, double high,
                                     double mean, double stddev) {
  with_subnormals([&] {
    const Truncation law = checked_law(low, high, mean, stddev);
    if (law.proposal == Proposal::normal && out.size() >= 512) {
      fill_by_normals(rng, out, law);
    } else if (law.proposal == Proposal::normal || law.proposal == Proposal::half_normal) {
      fill_by_attempts<1>(rng, out, law, kernel::keep_truncated);
    } else {
      fill_by_attempts<2>(rng, out, law, kernel::keep_truncated);
    }
  });
}

[[gnu::noinline]] double draw_unusual(auto& rng, double low, double high, double mean,
                                      double stddev) {
  return with_subnormals([&] { return draw(rng, checked_law(low, high, mean, stddev)); });
}

[[gnu::noinline]] double draw_any(auto& rng, double low, double high, double mean, double stddev) {
  if (is_ordinary(low, high, mean, stddev)) [[likely]] {
    return with_law(
        low, high, mean, stddev, [&](const Truncation& law) __attribute__((always_inline)) {
          return draw(rng, law);
        });
  }
  return draw_unusual(rng, low, high, mean, stddev);
}

// Tries the attempts whose variates wait in the engine, after half the checks. Attempts are
// independent, so draw_any can take over at any of them. It does where a value meets a bound: only
// there can a subnormal number count.
template <StandardLaw Law, class Rng>
[[gnu::always_inline]] inline double draw_waiting(Rng& rng, const Truncation& law, double mean,
                                                  double stddev) {
  constexpr std::size_t draws = Law == StandardLaw::normal ? 1 : 2;
  for (auto x = waiting_variates<Law>(rng); x.size() >= draws; x = x.subspan(draws)) {
    const double value = law.origin + law.unit * x[0];
    const double margin = std::min(value - law.low, law.high - value);
    const double y = law.slope * x[0] + law.shift;
    const bool succeeds = margin > 0 && (draws == 1 || 2 * x[1] > y * y);
    if (!succeeds && margin == 0) break;
    EngineAccess::consume(rng, draws * words_for<double, Rng>);
    if (succeeds) [[likely]] {
      return value;
    }
  }
  return draw_any(rng, law.low, law.high, mean, stddev);
}

[[gnu::noinline]] double draw_off_centre(auto& rng, double low, double high, double mean,
                                         double stddev) {
  const double gap = std::max(low - mean, mean - high);
  if (detail::is_ordinary(stddev) && 2 * gap >= stddev && gap < 0x1p200 && high - low >= stddev) {
    return draw_waiting<StandardLaw::exponential>(rng, tail_law(low, high, mean, stddev, gap), mean,
                                                  stddev);
  }
  return draw_any(rng, low, high, mean, stddev);
}

[[gnu::always_inline]] inline double draw_truncated(auto& rng, double low, double high, double mean,
                                                    double stddev) {
  if (low < mean && mean < high && detail::is_ordinary(stddev) &&
      high - low >= wide_span * stddev && std::abs(mean) < 0x1p200) {
    return draw_waiting<StandardLaw::normal>(rng, {Proposal::normal, mean, stddev, low, high}, mean,
                                             stddev);
  }
  return draw_off_centre(rng, low, high, mean, stddev);
}

void fill_truncated(auto& rng, std::span<double> out, double low, double high, double mean,
                    double stddev) {
  if (out.size() >= 64 || !is_ordinary(low, high, mean, stddev))
    return fill_in_lanes(rng, out, low, high, mean, stddev);
  with_law(
      low, high, mean, stddev, [&](const Truncation& law) __attribute__((always_inline)) {
        for (double& value : out) value = draw(rng, law);
      });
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
