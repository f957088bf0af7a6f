// The logarithm and exponential behind twistate's own samplers. Included once per Highway target.
//
// Only operations that IEEE 754 rounds exactly are used, and only exact products may be fused, so
// every target gives the same bits. Released values depend on the order of each operation here: do
// not rearrange them.
#if defined(TWISTATE_KERNELS_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_MATH_INL_H
#undef TWISTATE_KERNELS_MATH_INL_H
#else
#define TWISTATE_KERNELS_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <limits>
#include <numbers>

#include "kernels/coefficients.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

template <std::size_t Power, class V>
HWY_INLINE V power_of(V x) {
  if constexpr (Power == 1) {
    return x;
  } else {
    const V root = power_of<Power / 2>(x);
    return hn::Mul(root, root);
  }
}

// Estrin's scheme, whose chain of dependent operations is much shorter than Horner's.
template <std::size_t Terms, class D>
HWY_INLINE hn::Vec<D> estrin(D d, hn::Vec<D> x, const hn::TFromD<D>* coefficients) {
  if constexpr (Terms == 1) {
    return hn::Set(d, coefficients[0]);
  } else {
    constexpr std::size_t split = std::bit_floor(Terms - 1);
    return hn::Add(estrin<split>(d, x, coefficients),
                   hn::Mul(power_of<split>(x), estrin<Terms - split>(d, x, coefficients + split)));
  }
}

template <class D, std::size_t Terms>
HWY_INLINE hn::Vec<D> polynomial(D d, hn::Vec<D> x, const hn::TFromD<D> (&coefficients)[Terms]) {
  return estrin<Terms>(d, x, coefficients);
}

// Splits a positive, normal x into (1 + fraction) * 2^exponent, with 1 + fraction within a factor
// of sqrt(2) of 1.
template <class D>
HWY_INLINE void split_for_log(D d, hn::Vec<D> x, hn::Vec<D>& fraction, hn::Vec<D>& exponent) {
  using Real = hn::TFromD<D>;
  using Bits = hwy::MakeUnsigned<Real>;
  const hn::RebindToUnsigned<D> du;
  constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  constexpr auto one = std::bit_cast<Bits>(Real{1});
  constexpr auto root_half = std::bit_cast<Bits>(std::numbers::sqrt2_v<Real> / 2);
  constexpr auto unit_mantissa = static_cast<Real>(Bits{1} << mantissa_bits);

  const auto shifted = hn::Add(hn::BitCast(du, x), hn::Set(du, one - root_half));
  const auto mantissa = hn::And(shifted, hn::Set(du, (Bits{1} << mantissa_bits) - 1));
  fraction = hn::Sub(hn::BitCast(d, hn::Add(mantissa, hn::Set(du, root_half))), hn::Set(d, 1));
  const auto biased = hn::BitCast(d, hn::ShiftRight<mantissa_bits>(shifted));
  exponent = hn::Sub(hn::Or(biased, hn::Set(d, unit_mantissa)),
                     hn::Set(d, unit_mantissa + static_cast<Real>(one >> mantissa_bits)));
}

template <class D>
HWY_INLINE hn::Vec<D> log_ratio(D d, hn::Vec<D> f) {
  return hn::Div(f, hn::Add(f, hn::Set(d, 2)));
}

// ln((1 + f) * 2^exponent), by the series in s = f / (2 + f). Since 2 s = f - s f, the leading
// term is the exact f and only a correction is rounded.
template <class D>
HWY_INLINE hn::Vec<D> log_from_parts(D d, hn::Vec<D> f, hn::Vec<D> s, hn::Vec<D> exponent) {
  using C = Coefficients<hn::TFromD<D>>;
  const auto z = hn::Mul(s, s);
  const auto correction = hn::Mul(s, hn::Sub(f, hn::Mul(z, polynomial(d, z, C::log_series))));
  const auto small = hn::Sub(correction, hn::Mul(exponent, hn::Set(d, C::ln2_low)));
  return hn::MulAdd(exponent, hn::Set(d, C::ln2_high), hn::Sub(f, small));
}

// ln x for a positive, normal x.
template <class D>
HWY_INLINE hn::Vec<D> log_of_normal(D d, hn::Vec<D> x) {
  hn::Vec<D> fraction;
  hn::Vec<D> exponent;
  split_for_log(d, x, fraction, exponent);
  return log_from_parts(d, fraction, log_ratio(d, fraction), exponent);
}

// ln x for zero, subnormals and infinity too. Negative numbers and NaN give rubbish.
template <class D>
HWY_INLINE hn::Vec<D> log_of_any(D d, hn::Vec<D> x) {
  using Limits = std::numeric_limits<hn::TFromD<D>>;
  const auto infinity = hn::Set(d, Limits::infinity());
  if (HWY_LIKELY(
          hn::AllTrue(d, hn::And(hn::Ge(x, hn::Set(d, Limits::min())), hn::Lt(x, infinity))))) {
    return log_of_normal(d, x);
  }
  const auto subnormal = hn::Lt(x, hn::Set(d, Limits::min()));
  hn::Vec<D> fraction;
  hn::Vec<D> exponent;
  split_for_log(d, hn::IfThenElse(subnormal, hn::Mul(x, hn::Set(d, 0x1p60F)), x), fraction,
                exponent);
  exponent = hn::Sub(exponent, hn::IfThenElseZero(subnormal, hn::Set(d, 60)));
  auto result = log_from_parts(d, fraction, log_ratio(d, fraction), exponent);
  result = hn::IfThenElse(hn::Eq(x, infinity), infinity, result);
  return hn::IfThenElse(hn::Eq(x, hn::Zero(d)), hn::Neg(infinity), result);
}

// Splits e^x, for a double of size 800 at most, into e^r and two powers of two. One alone may not
// fit in a double.
template <class D>
HWY_INLINE void split_for_exp(D d, hn::Vec<D> x, hn::Vec<D>& r, hn::Vec<D>& first,
                              hn::Vec<D>& second) {
  using C = Coefficients<double>;
  const hn::RebindToUnsigned<D> du;
  // Adding this rounds to a whole number, and leaves it, with the exponent bias, in the low bits.
  const auto rounder = hn::Set(d, 0x1.8p52 + 1023);
  const auto rounded = hn::Add(hn::Mul(x, hn::Set(d, std::numbers::log2e)), rounder);
  const auto k = hn::Sub(rounded, rounder);
  r = hn::Sub(hn::NegMulAdd(k, hn::Set(d, C::ln2_high), x), hn::Mul(k, hn::Set(d, C::ln2_low)));
  const auto both = hn::Add(hn::BitCast(du, rounded), hn::Set(du, 1023));
  const auto half = hn::ShiftLeft<52>(hn::ShiftRight<1>(both));
  first = hn::BitCast(d, half);
  second = hn::BitCast(d, hn::Sub(hn::ShiftLeft<52>(both), half));
}

template <class D>
HWY_INLINE hn::Vec<D> exp_from_parts(D d, hn::Vec<D> r, hn::Vec<D> first, hn::Vec<D> second) {
  const auto curve = hn::Mul(hn::Mul(r, r), polynomial(d, r, Coefficients<double>::exp_series));
  return hn::Mul(hn::Mul(hn::Add(hn::Set(d, 1), hn::Add(r, curve)), first), second);
}

// e^x in doubles, for any x but NaN.
template <class D>
HWY_INLINE hn::Vec<D> exp_of(D d, hn::Vec<D> x) {
  hn::Vec<D> r, first, second;
  split_for_exp(d, hn::Min(hn::Max(x, hn::Set(d, -800)), hn::Set(d, 800)), r, first, second);
  return exp_from_parts(d, r, first, second);
}

// (k + 1/2) / 2^52, where k is the top 52 bits of each lane. Exact, and never 0 or 1.
template <class D>
HWY_INLINE hn::Vec<D> open_unit(D d, hn::Vec<hn::RebindToUnsigned<D>> bits) {
  const auto one_to_two = hn::Or(hn::BitCast(d, hn::ShiftRight<12>(bits)), hn::Set(d, 1));
  return hn::Sub(one_to_two, hn::Set(d, 1 - 0x1p-53));
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
