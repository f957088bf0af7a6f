// One attempt at a count in each lane, with parameters of its own. Included once per Highway
// target.
//
// An attempt gives the count as a double, or `rejected`. Lanes that are not `wanted` give rubbish.
// MulAdd, whose rounding depends on the target, is for estimates alone.
#if defined(TWISTATE_KERNELS_COUNTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_COUNTS_INL_H
#undef TWISTATE_KERNELS_COUNTS_INL_H
#else
#define TWISTATE_KERNELS_COUNTS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "kernels/compress-inl.h"
#include "kernels/counts.h"
#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

using Group = hn::CappedTag<double, largest_group>;
using OneLane = hn::CappedTag<double, 1>;

template <class D>
HWY_INLINE hn::Mask<D> every_lane(D d) {
  return hn::Eq(hn::Zero(d), hn::Zero(d));
}

template <class D>
HWY_INLINE hn::Mask<D> is_rejected(D d, hn::Vec<D> counts) {
  return hn::Lt(counts, hn::Zero(d));
}

template <class D>
HWY_INLINE hn::Vec<D> open_unit_at(D d, const std::uint64_t* bits) {
  return open_unit(d, hn::LoadU(hn::RebindToUnsigned<D>(), bits));
}

HWY_INLINE hn::Vec<OneLane> open_unit_of(std::uint64_t bits) {
  return open_unit(OneLane(), hn::Set(hn::RebindToUnsigned<OneLane>(), bits));
}

HWY_INLINE std::int64_t only_count(hn::Vec<OneLane> counts) {
  return static_cast<std::int64_t>(hn::GetLane(counts));
}

// The loop of keep_counts. `attempt(bits)` makes a whole group of attempts, so the last is padded.
template <std::size_t Draws, class Attempt>
HWY_INLINE std::size_t keep_attempts(const std::uint64_t* bits, std::size_t attempts,
                                     std::int64_t* out, const Attempt& attempt) {
  const Group d;
  const hn::RebindToSigned<Group> di;
  const std::size_t lanes = hn::Lanes(d);
  std::uint64_t padded[Draws * largest_group];
  std::size_t kept = 0;
  for (std::size_t i = 0; i < attempts; i += lanes) {
    const std::size_t left = attempts - i;
    const std::uint64_t* at = bits + Draws * i;
    if (HWY_UNLIKELY(left < lanes)) {
      for (std::size_t j = 0; j < Draws * lanes; ++j) padded[j] = at[std::min(j, Draws * left - 1)];
      at = padded;
    }
    const auto counts = hn::ConvertTo(di, attempt(at));
    const auto given = hn::Gt(counts, hn::Set(di, rejected));
    if (HWY_LIKELY(left >= lanes)) {
      kept += store_kept(di, counts, given, out + kept);
    } else {
      std::int64_t last[largest_group];
      const std::size_t count = store_kept(di, counts, hn::And(given, hn::FirstN(di, left)), last);
      std::copy_n(last, count, out + kept);
      kept += count;
    }
  }
  return kept;
}

template <class D>
HWY_INLINE double lane_of(D d, hn::Vec<D> values, std::size_t lane) {
  double lanes[hn::MaxLanes(D())];
  hn::StoreU(values, d, lanes);
  return lanes[lane];
}

// Replaces each doubtful lane of `counts` with `exact` of that lane of the inputs.
template <class D, class Exact, class... V>
HWY_NOINLINE hn::Vec<D> settle(D d, hn::Vec<D> counts, hn::Mask<D> doubtful, Exact exact,
                               V... inputs) {
  double lanes[hn::MaxLanes(D())];
  hn::StoreU(counts, d, lanes);
  while (!hn::AllFalse(d, doubtful)) {
    const auto lane = static_cast<std::size_t>(hn::FindFirstTrue(d, doubtful));
    lanes[lane] = exact(lane_of(d, inputs, lane)...);
    doubtful = hn::AndNot(hn::FirstN(d, lane + 1), doubtful);
  }
  return hn::LoadU(d, lanes);
}

// Law::search, for a law with P(0) = exp(-depth) and P(k) / P(k - 1) = a + b / k. The terms are
// summed as multiples of P(0), so that they need not wait for the exponential.
template <class Law, class D, class V, class... Parameters>
HWY_INLINE V search_lanes(D d, hn::Mask<D> wanted, V u, V depth, V a, V b,
                          Parameters... parameters) {
  static constexpr auto reciprocals = [] {
    std::array<double, 256> table{};
    for (std::size_t k = 0; k < table.size(); ++k) table[k] = 1 / static_cast<double>(k + 1);
    return table;
  }();
  const V one = hn::Set(d, 1);
  const V total = exp_of(d, depth);
  const V target = hn::Mul(u, total);
  const V margin = hn::Mul(total, hn::Set(d, 0x1p-22));
  V term = one;
  V sum = hn::Zero(d);
  V counts = hn::Zero(d);
  V closest = total;
  V rest = target;
  for (std::size_t k = 0; k < reciprocals.size(); k += 4) {
    HWY_UNROLL(4)
    for (std::size_t step = 0; step < 4; ++step) {
      sum = hn::Add(sum, term);
      rest = hn::Sub(target, sum);
      counts = hn::Add(counts, hn::IfThenElseZero(hn::Gt(target, sum), one));
      closest = hn::Min(closest, hn::Abs(rest));
      term = hn::Mul(term, hn::MulAdd(b, hn::Set(d, reciprocals[k + step]), a));
    }
    if (hn::AllTrue(d, hn::Le(rest, margin))) break;
  }
  const auto doubtful = hn::And(wanted, hn::Or(hn::Le(closest, margin), hn::Gt(rest, margin)));
  if (HWY_LIKELY(hn::AllFalse(d, doubtful))) return counts;
  const auto exact = [](double uniform, auto... own) { return Law{own...}.search(uniform); };
  return settle(d, counts, doubtful, exact, u, parameters...);
}

// ln x to within 7.3e-5.
template <class D>
HWY_INLINE hn::Vec<D> rough_log(D d, hn::Vec<D> x) {
  hn::Vec<D> f, exponent;
  split_for_log(d, x, f, exponent);
  const auto low = hn::MulAdd(f, hn::Set(d, -0.50247), hn::Set(d, 0.99935));
  const auto high = hn::MulAdd(f, hn::Set(d, -0.22849), hn::Set(d, 0.35872));
  return hn::MulAdd(f, hn::MulAdd(hn::Mul(f, f), high, low),
                    hn::Mul(exponent, hn::Set(d, std::numbers::ln2)));
}

// Adds to `estimate` the logarithm of sqrt(2 pi mean) times the Poisson chance of k, given
// offset = k + 1/2 - mean, and adds a bound on the error to `error`. With h = k + 1/2, that is
// 1 / (24 h) - (h ln(h / mean) - offset), here as series in w = offset / (h + mean). The bound
// holds for means from 10 and w up to 0.8, beyond which chances are too small for any attempt to
// hit.
template <class D, class V>
HWY_INLINE void add_log_chance(D d, V offset, V mean, V& estimate, V& error) {
  const V one = hn::Set(d, 1);
  const V r = hn::Div(one, hn::MulAdd(hn::Set(d, 2), mean, offset));
  const V w = hn::Mul(offset, r);
  const V w2 = hn::Mul(w, w);
  const V odd =
      hn::MulAdd(w2, hn::MulAdd(w2, hn::Set(d, 1.0 / 7), hn::Set(d, 1.0 / 5)), hn::Set(d, 1.0 / 3));
  const V deviance = hn::Mul(hn::Mul(offset, w), hn::MulAdd(hn::Add(w, w2), odd, one));
  const V stirling = hn::NegMulAdd(w, hn::Set(d, 1.0 / 12), hn::Set(d, 1.0 / 12));
  estimate = hn::Sub(hn::MulAdd(r, stirling, estimate), deviance);
  const V share = hn::MulAdd(hn::Mul(w2, w2), hn::Mul(w2, hn::Set(d, 0.3)), hn::Set(d, 0.001));
  error = hn::MulAdd(deviance, share, error);
}

// Hormann's transformed rejection (PTRS and BTRS, 1993). It holds references because SVE's vectors
// cannot be members.
template <class V>
struct Hat {
  const V& a;
  const V& b;
  const V& height;
  const V& squeeze;
  const V& mean;
  const V& shift;
  const V& largest;
  const V& estimated_height;  // `height`, on the scale of the estimate
};

// `add_estimate(k, estimate, error)` stands in for Law::log_chance.
template <class Law, class D, class V, class Estimate, class... Parameters>
HWY_INLINE V attempt_under(D d, const Hat<V>& hat, hn::Mask<D> wanted, V uniform, V v,
                           const Estimate& add_estimate, Parameters... parameters) {
  const V u = hn::Sub(uniform, hn::Set(d, 0.5));
  const V edge = hn::Sub(hn::Set(d, 0.5), hn::Abs(u));
  // Adding the mean's whole part last keeps the fraction that decides the rounding.
  const V whole = hn::Floor(hat.mean);
  const V spread = hn::Mul(hn::Add(hn::Div(hn::Add(hat.a, hat.a), edge), hat.b), u);
  const V proposed =
      hn::Add(whole, hn::Floor(hn::Add(spread, hn::Add(hn::Sub(hat.mean, whole), hat.shift))));
  const V k = hn::Min(hn::Max(proposed, hn::Zero(d)), hat.largest);
  const V none = hn::Set(d, rejected);
  const V candidate = hn::IfThenElse(hn::Eq(k, proposed), k, none);
  const auto squeezed = hn::And(hn::Ge(edge, hn::Set(d, 0.07)), hn::Le(v, hat.squeeze));
  if (hn::MaxLanes(d) == 1 && hn::AllTrue(d, squeezed)) return candidate;

  V estimate = hn::Zero(d);
  V error = hn::Set(d, 3e-4);
  add_estimate(k, estimate, error);
  const V edge2 = hn::Mul(edge, edge);
  const V level =
      hn::Div(hn::Mul(hn::Mul(v, hat.estimated_height), edge2), hn::MulAdd(hat.b, edge2, hat.a));
  const V excess = hn::Sub(rough_log(d, level), estimate);
  const V counts = hn::IfThenElse(hn::Or(squeezed, hn::Lt(excess, error)), candidate, none);
  const auto close = hn::AndNot(squeezed, hn::And(wanted, hn::Le(hn::Abs(excess), error)));
  if (HWY_LIKELY(hn::AllFalse(d, close))) return counts;

  const V exact_level = hn::Div(hn::Mul(v, hat.height), hn::Add(hn::Div(hat.a, edge2), hat.b));
  const auto exact = [](double count, double log_level, auto... own) {
    return count >= 0 && log_level <= Law{own...}.log_chance(count) ? count : rejected;
  };
  return settle(d, counts, close, exact, candidate, log_of_normal(d, exact_level), parameters...);
}

// For each law, `search` is an attempt where `is_searched`. Elsewhere `with_hat` calls
// `use(attempt, height)`, and `attempt(wanted, u, v)` is one.
struct PoissonLanes {
  template <class D, class V>
  static HWY_INLINE hn::Mask<D> is_searched(D d, V mean) {
    return hn::Lt(mean, hn::Set(d, least_mean_for_rejection));
  }

  template <class D, class V>
  static HWY_INLINE V search(D d, hn::Mask<D> wanted, V u, V any_mean) {
    const V mean = hn::IfThenElseZero(wanted, any_mean);
    return search_lanes<Poisson>(d, wanted, u, mean, hn::Zero(d), mean, mean);
  }

  template <class D, class Use, class V>
  static HWY_INLINE auto with_hat(D d, const Use& use, V any_mean) {
    const auto set = [&](double value) HWY_ATTR { return hn::Set(d, value); };
    const V mean = hn::Max(any_mean, set(least_mean_for_rejection));
    const V deviation = hn::Sqrt(mean);
    const V b = hn::Add(set(0.931), hn::Mul(set(2.53), deviation));
    const V a = hn::Add(set(-0.059), hn::Mul(set(0.02483), b));
    // With the published constants the hat and the squeeze each miss by up to 0.6% at some means,
    // hence the two margins.
    const V height =
        hn::Mul(set(1.015), hn::Add(set(1.1239), hn::Div(set(1.1328), hn::Sub(b, set(3.4)))));
    const V squeeze =
        hn::Mul(set(0.97), hn::Sub(set(0.9277), hn::Div(set(3.6224), hn::Sub(b, set(2)))));
    const V shift = set(0.43);
    const V largest = set(2 * largest_count);
    constexpr double root_two_pi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
    const V estimated_height = hn::Mul(height, hn::Mul(deviation, set(root_two_pi)));
    const Hat<V> hat{a, b, height, squeeze, mean, shift, largest, estimated_height};
    const V centre = hn::Sub(mean, set(0.5));
    const auto add_estimate = [&](V k, V& estimate, V& error) HWY_ATTR {
      add_log_chance(d, hn::Sub(k, centre), mean, estimate, error);
    };
    const auto attempt = [&](hn::Mask<D> wanted, V u, V v) HWY_ATTR {
      return attempt_under<Poisson>(d, hat, wanted, u, v, add_estimate, mean);
    };
    return use(attempt, height);
  }
};

struct BinomialLanes {
  template <class D, class V>
  static HWY_INLINE V rarer(D d, V p) {
    return hn::Min(p, hn::Sub(hn::Set(d, 1), p));
  }

  template <class D, class V>
  static HWY_INLINE V successes(D d, V rarer_counts, V trials, V p) {
    const auto flip = hn::AndNot(is_rejected(d, rarer_counts), hn::Gt(p, hn::Set(d, 0.5)));
    return hn::IfThenElse(flip, hn::Sub(trials, rarer_counts), rarer_counts);
  }

  template <class D, class V>
  static HWY_INLINE hn::Mask<D> is_searched(D d, V trials, V p) {
    return PoissonLanes::is_searched(d, hn::Mul(trials, rarer(d, p)));
  }

  template <class D, class V>
  static HWY_INLINE V search(D d, hn::Mask<D> wanted, V u, V n, V any_p) {
    const V p = hn::IfThenElseZero(wanted, rarer(d, any_p));
    const V odds = hn::Div(p, hn::Sub(hn::Set(d, 1), p));
    // For p up to 1/2 the series is beyond its range, but leaves this within 1e-8.
    const V depth = hn::Mul(hn::Neg(n), log_from_parts(d, hn::Neg(p), hn::Zero(d)));
    const V counts =
        search_lanes<Binomial>(d, wanted, u, depth, hn::Neg(odds), hn::MulAdd(odds, n, odds), n, p);
    return successes(d, counts, n, any_p);
  }

  template <class D, class Use, class V>
  static HWY_INLINE auto with_hat(D d, const Use& use, V any_trials, V any_p) {
    const auto set = [&](double value) HWY_ATTR { return hn::Set(d, value); };
    const auto idle = is_searched(d, any_trials, any_p);
    const V n = hn::IfThenElse(idle, set(100), any_trials);
    const V p = hn::IfThenElse(idle, set(0.5), rarer(d, any_p));
    const V q = hn::Sub(set(1), p);
    const V mean = hn::Mul(n, p);
    const V deviation = hn::Sqrt(hn::Mul(mean, q));
    const V b = hn::Add(set(1.15), hn::Mul(set(2.53), deviation));
    const V a = hn::Add(hn::Add(set(-0.0873), hn::Mul(set(0.0248), b)), hn::Mul(set(0.01), p));
    const V height = hn::Mul(hn::Add(set(2.83), hn::Div(set(5.1), b)), deviation);
    const V squeeze = hn::Sub(set(0.92), hn::Div(set(4.2), b));
    const V half = set(0.5);
    const Hat<V> hat{a, b, height, squeeze, mean, half, n, height};

    // Two Poisson counts with means (n + 1) p and (n + 1) q, whose offsets are then opposite.
    const V first_mean = hn::Mul(hn::Add(n, set(1)), p);
    const V second_mean = hn::MulAdd(n, q, q);
    const V centre = hn::Sub(first_mean, half);
    const V mode_offset = hn::Sub(hn::Floor(first_mean), centre);
    const V at_mode = hn::Div(hn::NegMulAdd(hn::Mul(half, mode_offset), mode_offset, set(1.0 / 24)),
                              hn::Mul(first_mean, q));
    const auto add_estimate = [&](V k, V& estimate, V& error) HWY_ATTR {
      estimate = hn::Sub(estimate, at_mode);
      add_log_chance(d, hn::Sub(k, centre), first_mean, estimate, error);
      add_log_chance(d, hn::Sub(centre, k), second_mean, estimate, error);
    };
    const auto attempt = [&](hn::Mask<D> wanted, V u, V v) HWY_ATTR {
      return successes(d, attempt_under<Binomial>(d, hat, wanted, u, v, add_estimate, n, p), n,
                       any_p);
    };
    return use(attempt, height);
  }
};

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
