// More functions of doubles, under the rules of math-inl.h. Included once per Highway target.
#if defined(TWISTATE_KERNELS_ELEMENTARY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_ELEMENTARY_INL_H
#undef TWISTATE_KERNELS_ELEMENTARY_INL_H
#else
#define TWISTATE_KERNELS_ELEMENTARY_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

// e^x as (1 + excess) * power, for x within 700 of 0. The steps are those of exp_of.
template <class D>
HWY_INLINE void split_exp(D d, hn::Vec<D> x, hn::Vec<D>& excess, hn::Vec<D>& power) {
  using C = Coefficients<double>;
  const auto rounder = hn::Set(d, 0x1.8p52 + 1023);
  const auto rounded = hn::Add(hn::Mul(x, hn::Set(d, std::numbers::log2e)), rounder);
  const auto k = hn::Sub(rounded, rounder);
  const auto r =
      hn::Sub(hn::Sub(x, hn::Mul(k, hn::Set(d, C::ln2_high))), hn::Mul(k, hn::Set(d, C::ln2_low)));
  excess = hn::Add(r, hn::Mul(hn::Mul(r, r), polynomial(d, r, C::exp_series)));
  power = hn::BitCast(d, hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<D>(), rounded)));
}

// The bits of exp_of, for x within 700 of 0.
template <class D>
HWY_INLINE hn::Vec<D> exp_of_moderate(D d, hn::Vec<D> x) {
  hn::Vec<D> excess, power;
  split_exp(d, x, excess, power);
  return hn::Mul(hn::Add(hn::Set(d, 1), excess), power);
}

// e^x - 1, for x within 700 of 0.
template <class D>
HWY_INLINE hn::Vec<D> exp_minus_one(D d, hn::Vec<D> x) {
  hn::Vec<D> excess, power;
  split_exp(d, x, excess, power);
  return hn::Add(hn::Mul(excess, power), hn::Sub(power, hn::Set(d, 1)));
}

// ln(1 - p), for a p from open_unit.
template <class D>
HWY_INLINE hn::Vec<D> log_of_rest(D d, hn::Vec<D> p) {
  return log_of_normal(d, hn::Sub(hn::Set(d, 1), p));
}

// The cosine and sine of 2 pi p.
template <class D>
HWY_INLINE void on_circle(D d, hn::Vec<D> p, hn::Vec<D>& cosine, hn::Vec<D>& sine) {
  using C = Coefficients<double>;
  const hn::RebindToUnsigned<D> du;
  const auto rounder = hn::Set(d, 0x1.8p52);
  const auto quarters = hn::Mul(p, hn::Set(d, 4));
  const auto rounded = hn::Add(quarters, rounder);
  const auto r = hn::Sub(quarters, hn::Sub(rounded, rounder));
  const auto z = hn::Mul(r, r);
  const auto s = hn::Add(r, hn::Mul(r, polynomial(d, z, C::sine_series)));
  const auto c = hn::Add(hn::Set(d, 1), hn::Mul(z, polynomial(d, z, C::cosine_series)));

  const auto whole = hn::BitCast(du, rounded);
  const auto is_odd = hn::RebindMask(d, hn::TestBit(whole, hn::Set(du, 1)));
  const auto half_turn = hn::And(hn::BitCast(d, hn::ShiftLeft<62>(whole)), hn::SignBit(d));
  cosine = hn::Xor(hn::IfThenElse(is_odd, hn::Neg(s), c), half_turn);
  sine = hn::Xor(hn::IfThenElse(is_odd, c, s), half_turn);
}

// The probability of 64 bits, from two words a lane.
template <class D>
HWY_INLINE hn::Vec<D> load_probability(D d, const std::uint32_t* words) {
  return open_unit(d, load_64_bits(hn::RebindToUnsigned<D>(), words));
}

// The first or second probability of four words a lane.
template <int Which, class D>
HWY_INLINE hn::Vec<D> load_probability_of_two(D d, const std::uint32_t* words) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > 1) {
    const hn::RebindToUnsigned<D> du;
    const auto low = load_64_bits(du, words);
    const auto high = load_64_bits(du, words + 2 * hn::Lanes(d));
    return open_unit(d, Which == 0 ? hn::ConcatEven(du, high, low) : hn::ConcatOdd(du, high, low));
  }
#endif
  return load_probability(d, words + std::size_t{2} * Which);
}

// Replaces each value by `change(tag, value)`. Long formulas are split into several such passes,
// since the processor overlaps the turns of a short loop better.
template <class Change>
HWY_INLINE void change_each(double* values, std::size_t count, const Change& change) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(change(d, hn::LoadU(d, values + i)), d, values + i);
  });
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
