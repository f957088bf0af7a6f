// Estimates an attempt at a count in each lane. Included once per Highway target.
//
// Targets may round these differently, and so differ in which lanes are unsure, but never in a
// count. Each margin exceeds the worst rounding that it covers.
#if defined(TWISTATE_KERNELS_COUNTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_COUNTS_INL_H
#undef TWISTATE_KERNELS_COUNTS_INL_H
#else
#define TWISTATE_KERNELS_COUNTS_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <limits>
#include <numbers>

#include "kernels/counts.h"
#include "kernels/elementary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, 16>;
template <class D>
using Tops = hn::Vec<hn::Rebind<std::uint32_t, D>>;

// Lanes hold a count less a base, so that it fits. This stands for `rejected`.
inline constexpr std::int32_t no_offset = 1 << 30;

template <class D>
HWY_INLINE hn::Vec<D> all(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

template <class D>
HWY_INLINE hn::Vec<D> signed_value(D d, Tops<D> words) {
  const auto values = hn::BitCast(hn::Rebind<std::int32_t, D>(), words);
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    return hn::ConvertTo(d, values);
  } else {
    return hn::PromoteTo(d, values);
  }
}

// The top word of each draw.
template <class D, class Word>
HWY_INLINE hn::Vec<D> load_tops(D d, const Word* words) {
  constexpr bool top_is_first = sizeof(Word) == 4 || std::endian::native == std::endian::big;
  const auto* const halves = reinterpret_cast<const std::uint32_t*>(words);
  const auto load = [&](std::size_t i) HWY_ATTR { return hn::LoadU(d, halves + i); };
  return one_of_each_pair<(top_is_first ? 0 : 1)>(d, load);
}

// Within 2^-32 of the draw's uniform, before rounding.
template <class D>
HWY_INLINE hn::Vec<D> rough_uniform(D d, Tops<D> tops) {
  return hn::MulAdd(signed_value(d, hn::ShiftRight<1>(tops)), all(d, 0x1p-31), all(d, 0x1p-32));
}

template <class D>
HWY_INLINE void store_offsets(D, hn::Vec<D> offsets, std::int32_t* out) {
  const hn::Rebind<std::int32_t, D> di;
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    hn::StoreU(hn::ConvertTo(di, offsets), di, out);
  } else {
    hn::StoreU(hn::DemoteTo(di, offsets), di, out);
  }
}

// out[i] = base(d, i) + offsets[i], or `rejected`.
template <class Base>
HWY_INLINE void add_bases(const std::int32_t* offsets, std::size_t count, std::int64_t* out,
                          const Base& base) {
  for_each_vector<std::int64_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto offset =
        hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::int32_t, decltype(d)>(), offsets + i));
    hn::StoreU(hn::IfThenElse(hn::Eq(offset, hn::Set(d, no_offset)), hn::Set(d, rejected),
                              hn::Add(base(d, i), offset)),
               d, out + i);
  });
}

// Judges attempts by `judge(index, first tops, second tops, unsure)`, which gives their offsets.
template <class D, class Judge, class Base>
HWY_INLINE std::size_t judge_all(D d, const Attempts& attempts, const Judge& judge,
                                 const Base& base) {
  const hn::Rebind<std::uint32_t, D> words;
  const std::size_t count = attempts.count;
  std::int32_t offsets[Attempts::most + count_padding];
  std::size_t listed = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto first = hn::Zero(words);
    auto second = hn::Zero(words);
    hn::LoadInterleaved2(words, attempts.tops + 2 * i, first, second);
    auto unsure = hn::FirstN(d, 0);
    store_offsets(d, judge(i, first, second, unsure), offsets + i);
    while (HWY_UNLIKELY(!hn::AllFalse(d, unsure))) {
      const auto lane = static_cast<std::size_t>(hn::FindFirstTrue(d, unsure));
      if (i + lane >= count) break;
      attempts.unsure[listed++] = static_cast<std::uint16_t>(i + lane);
      unsure = hn::AndNot(hn::FirstN(d, lane + 1), unsure);
    }
  }
  add_bases(offsets, count, attempts.out, base);
  return listed;
}

// Horner's scheme.
template <class D, std::size_t Terms>
HWY_INLINE hn::Vec<D> rough_polynomial(D d, hn::Vec<D> x, const hn::TFromD<D> (&terms)[Terms]) {
  auto sum = hn::Set(d, terms[Terms - 1]);
  HWY_UNROLL(8)
  for (std::size_t i = 2; i <= Terms; ++i) sum = hn::MulAdd(sum, x, hn::Set(d, terms[Terms - i]));
  return sum;
}

// Searches the CDF of a law with P(0) = exp(-depth) and P(k) / P(k - 1) = a + b / k, for a mean
// below 10. Chances are summed as multiples of P(0), so that they need not wait for the
// exponential.
template <class D, class V>
HWY_INLINE V search_lanes(D d, Tops<D> tops, V depth, V a, V b, hn::Mask<D>& unsure) {
  const hn::RebindToUnsigned<D> du;
  static constexpr float exp_series[] = {1, 1, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720};
  const V rounder = all(d, 0x1p23 + 127);
  const V rounded = hn::MulAdd(depth, all(d, std::numbers::log2e), rounder);
  const V reduced = hn::NegMulAdd(hn::Sub(rounded, rounder), all(d, std::numbers::ln2), depth);
  const V total = hn::Mul(rough_polynomial(d, reduced, exp_series),
                          hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(du, rounded))));
  const V u = rough_uniform(d, tops);
  const V low = hn::Mul(hn::Sub(u, all(d, 0x1p-15)), total);
  const V high = hn::Mul(hn::Add(u, all(d, 0x1p-15)), total);
  V term = all(d, 1);
  V sum = term;
  auto below_low = hn::Zero(du);
  auto below_high = hn::Zero(du);
  const auto sign_of = [&](V x) HWY_ATTR { return hn::ShiftRight<31>(hn::BitCast(du, x)); };
  for (std::size_t k = 0; k < 64; k += 4) {
    HWY_UNROLL(4)
    for (std::size_t step = 0; step < 4; ++step) {
      below_low = hn::Add(below_low, sign_of(hn::Sub(sum, low)));
      below_high = hn::Add(below_high, sign_of(hn::Sub(sum, high)));
      const V ratio = hn::MulAdd(b, hn::Set(d, reciprocals<float>[k + step]), a);
      term = hn::MulAdd(term, ratio, all(d, 1e-15));  // never subnormal, which is slow
      sum = hn::Add(sum, term);
    }
    if (hn::AllTrue(d, hn::Ge(sum, low))) break;
  }
  unsure = hn::Or(hn::Le(sum, high), hn::Not(hn::RebindMask(d, hn::Eq(below_low, below_high))));
  return signed_value(d, below_low);
}

// Adds to `estimate` the logarithm of sqrt(2 pi mean) times the Poisson chance of k, given
// offset = k + 1/2 - mean, and adds a bound on the error to `error`. With h = k + 1/2, that is
// 1 / (24 h) - (h ln(h / mean) - offset), here as series in w = offset / (h + mean). The bound
// holds for means from 10 and w up to 0.8, beyond which chances are too small for any attempt to
// hit.
template <class D, class V>
HWY_INLINE void add_log_chance(D d, V offset, V mean, V& estimate, V& error) {
  const V one = all(d, 1);
  const V r = hn::Div(one, hn::Add(hn::Add(mean, mean), offset));
  const V w = hn::Mul(offset, r);
  const V w2 = hn::MulAdd(w, w, all(d, 1e-10));  // so that no power is subnormal, and slow
  const V odd = hn::MulAdd(w2, hn::MulAdd(w2, all(d, 1.0 / 7), all(d, 1.0 / 5)), all(d, 1.0 / 3));
  const V deviance = hn::Mul(hn::Mul(offset, w), hn::MulAdd(hn::Add(w, w2), odd, one));
  const V stirling = hn::NegMulAdd(w, all(d, 1.0 / 12), all(d, 1.0 / 12));
  estimate = hn::Sub(hn::MulAdd(r, stirling, estimate), deviance);
  const V share = hn::MulAdd(hn::Mul(w2, w2), hn::Mul(w2, all(d, 0.3)), all(d, 0.001));
  error = hn::MulAdd(deviance, share, error);
}

// It holds references because SVE's vectors cannot be members.
template <class V>
struct Hat {
  const V& a;
  const V& b;
  const V& height;  // on the scale of the estimate
  const V& squeeze;
  const V& shift;  // with the mean's fraction
  const V& least;  // the range of offsets
  const V& most;
};

// Gives offsets from the mean's whole part. `add_estimate(offset, estimate, error)` stands in for
// the logarithm of their chance.
template <class D, class V, class Estimate>
HWY_INLINE V attempt_under(D d, const Hat<V>& hat, Tops<D> tops, V v, const Estimate& add_estimate,
                           hn::Mask<D>& unsure) {
  // Each is rounded from the integer that is small where it is.
  const auto centred = hn::Xor(tops, hn::Set(hn::Rebind<std::uint32_t, D>(), 1U << 31));
  const V u = hn::Mul(signed_value(d, centred), all(d, 0x1p-32));
  const V edge = hn::MulAdd(hn::Abs(signed_value(d, tops)), all(d, 0x1p-32), all(d, 0x1p-40));
  const V r = hn::Div(all(d, 1), edge);
  const V x = hn::MulAdd(hn::MulAdd(hn::Add(hat.a, hat.a), r, hat.b), u, hat.shift);
  const V slope = hn::MulAdd(hn::Mul(hat.a, r), r, hat.b);
  const V proposed = hn::Floor(x);
  // How far x may be off, by rounding and for want of the draw's low word.
  constexpr double rounding = 12 * std::numeric_limits<hn::TFromD<D>>::epsilon();
  const V blur = hn::MulAdd(hn::Abs(x), all(d, rounding),
                            hn::MulAdd(slope, all(d, 0x1p-31), all(d, 2 * rounding)));
  const V from_middle = hn::Abs(hn::Sub(hn::Sub(x, proposed), all(d, 0.5)));
  unsure = hn::Or(hn::Ge(hn::Add(from_middle, blur), all(d, 0.5)), hn::Lt(v, all(d, 0x1p-16)));
  const V offset = hn::Min(hn::Max(proposed, hat.least), hat.most);

  V f, exponent;
  split_for_log(d, hn::Div(slope, hn::Mul(v, hat.height)), f, exponent);
  V room = hn::MulAdd(f, rough_polynomial(d, f, rough_log<hn::TFromD<D>>),
                      hn::Mul(exponent, all(d, std::numbers::ln2)));
  V error = all(d, least_log_error);
  add_estimate(offset, room, error);
  const auto passes = hn::Gt(room, error);
  // The squeeze should lie under the law, but it is the definition even where it does not.
  const auto squeezed =
      hn::And(hn::Gt(edge, all(d, 0.0699)), hn::Lt(v, hn::Add(hat.squeeze, all(d, 1e-5))));
  unsure = hn::Or(unsure, hn::AndNot(passes, hn::Or(squeezed, hn::Gt(room, hn::Neg(error)))));
  return hn::IfThenElse(hn::And(passes, hn::Eq(offset, proposed)), offset, all(d, no_offset));
}

// Each law has `search`, and `with_hat`, which calls `use(attempt, height)`. There
// `attempt(tops, v, unsure)` gives offsets. Parameters are those of CountBatch. Lanes whose mean
// calls for the other method give rubbish.
template <class D>
HWY_INLINE hn::Mask<D> is_searched(D d, hn::Vec<D> whole) {
  return hn::Lt(whole, all(d, least_mean_for_rejection));
}

struct PoissonLanes {
  template <class D, class V>
  static HWY_INLINE V search(D d, Tops<D> tops, hn::Mask<D>& unsure, V whole, V fraction) {
    const V mean = hn::IfThenElseZero(is_searched(d, whole), hn::Add(whole, fraction));
    return search_lanes(d, tops, mean, hn::Zero(d), mean, unsure);
  }

  template <class D, class Use, class V>
  static HWY_INLINE auto with_hat(D d, const Use& use, V whole, V fraction) {
    const V mean = hn::Max(hn::Add(whole, fraction), all(d, least_mean_for_rejection));
    const V deviation = hn::Sqrt(mean);
    const V b = hn::MulAdd(all(d, 2.53), deviation, all(d, 0.931));
    const V a = hn::MulAdd(all(d, 0.02483 * 2.53), deviation, all(d, 0.02483 * 0.931 - 0.059));
    const V height =
        hn::Add(all(d, 1.015 * 1.1239), hn::Div(all(d, 1.015 * 1.1328), hn::Sub(b, all(d, 3.4))));
    const V squeeze =
        hn::Sub(all(d, 0.97 * 0.9277), hn::Div(all(d, 0.97 * 3.6224), hn::Sub(b, all(d, 2))));
    const V scaled_height = hn::Mul(height, hn::Mul(deviation, all(d, root_two_pi)));
    const V shift = hn::Add(fraction, all(d, 0.43));
    const V least = hn::Neg(whole);
    const V most = all(d, no_offset);
    const Hat<V> hat{a, b, scaled_height, squeeze, shift, least, most};
    const V centre = hn::Sub(fraction, all(d, 0.5));
    const auto add_estimate = [&](V offset, V& estimate, V& error) HWY_ATTR {
      add_log_chance(d, hn::Sub(offset, centre), mean, estimate, error);
    };
    const auto attempt = [&](Tops<D> tops, V v, hn::Mask<D>& unsure) HWY_ATTR {
      return attempt_under(d, hat, tops, v, add_estimate, unsure);
    };
    return use(attempt, height);
  }
};

// Its offsets are negated where the rarer outcome is failure.
struct BinomialLanes {
  template <class D, class V>
  static HWY_INLINE V orient(D d, V offsets, V signed_p) {
    const V flipped = hn::Xor(offsets, hn::And(signed_p, hn::SignBit(d)));
    return hn::IfThenElse(hn::Eq(offsets, all(d, no_offset)), offsets, flipped);
  }

  template <class D, class V>
  static HWY_INLINE V search(D d, Tops<D> tops, hn::Mask<D>& unsure, V whole, V, V n, V signed_p) {
    const V p = hn::IfThenElseZero(is_searched(d, whole), hn::Abs(signed_p));
    const V odds = hn::Div(p, hn::Sub(all(d, 1), p));
    const V s = hn::Div(p, hn::Sub(all(d, 2), p));
    const V depth = hn::Mul(hn::Mul(n, s), rough_polynomial(d, hn::Mul(s, s), twice_atanh<float>));
    return orient(d, search_lanes(d, tops, depth, hn::Neg(odds), hn::MulAdd(odds, n, odds), unsure),
                  signed_p);
  }

  template <class D, class Use, class V>
  static HWY_INLINE auto with_hat(D d, const Use& use, V whole, V fraction, V n, V signed_p) {
    const V p = hn::Abs(signed_p);
    const V q = hn::Sub(all(d, 1), p);
    const V mean = hn::Max(hn::Add(whole, fraction), all(d, least_mean_for_rejection));
    const V deviation = hn::Sqrt(hn::Mul(mean, q));
    const V b = hn::MulAdd(all(d, 2.53), deviation, all(d, 1.15));
    const V a = hn::MulAdd(all(d, 0.0248 * 2.53), deviation,
                           hn::MulAdd(all(d, 0.01), p, all(d, 0.0248 * 1.15 - 0.0873)));
    const V over_b = hn::Div(all(d, 1), b);
    const V height = hn::Mul(hn::MulAdd(all(d, 5.1), over_b, all(d, 2.83)), deviation);
    const V squeeze = hn::NegMulAdd(all(d, 4.2), over_b, all(d, 0.92));
    const V shift = hn::Add(fraction, all(d, 0.5));
    const V least = hn::Neg(whole);
    const V most = hn::Min(hn::Sub(n, whole), all(d, no_offset));
    const Hat<V> hat{a, b, height, squeeze, shift, least, most};

    // Two Poisson counts with means (n + 1) p and (n + 1) q, whose offsets are then opposite.
    const V first = hn::Add(mean, p);
    const V second = hn::Max(hn::MulAdd(n, q, q), first);
    const V centre = hn::Sub(hn::Add(fraction, p), all(d, 0.5));
    const V mode_offset = hn::Sub(hn::Floor(hn::Add(fraction, p)), centre);
    const V below_mode =
        hn::Div(hn::MulAdd(hn::Mul(all(d, 0.5), mode_offset), mode_offset, all(d, -1.0 / 24)),
                hn::Mul(first, q));
    const auto add_estimate = [&](V offset, V& estimate, V& error) HWY_ATTR {
      estimate = hn::Add(estimate, below_mode);
      add_log_chance(d, hn::Sub(offset, centre), first, estimate, error);
      add_log_chance(d, hn::Sub(centre, offset), second, estimate, error);
    };
    const auto attempt = [&](Tops<D> tops, V v, hn::Mask<D>& unsure) HWY_ATTR {
      return orient(d, attempt_under(d, hat, tops, v, add_estimate, unsure), signed_p);
    };
    return use(attempt, height);
  }
};

// A whole number from 0 to 2^52 as an integer, in fewer steps than ConvertTo takes on AVX2.
template <class D>
HWY_INLINE hn::Vec<hn::RebindToSigned<D>> whole_to_integer(D d, hn::Vec<D> whole) {
  const hn::RebindToSigned<D> di;
  const auto unit = hn::Set(d, 0x1p52);
  return hn::Sub(hn::BitCast(di, hn::Add(whole, unit)), hn::BitCast(di, unit));
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
