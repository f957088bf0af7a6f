// More functions of doubles, under the rules of math-inl.h. Included once per Highway target.
#if defined(TWISTATE_KERNELS_ELEMENTARY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_ELEMENTARY_INL_H
#undef TWISTATE_KERNELS_ELEMENTARY_INL_H
#else
#define TWISTATE_KERNELS_ELEMENTARY_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

// Stores at out + i `finish(tag, a, b, c)` of what `begin(tag, i, a, b, c)` made. `begin` runs two
// vectors ahead, so that the processor waits less. The last vector may overlap the one before, but
// begins before that is stored, so `begin` may read `out`.
template <class Real, class Begin, class Finish>
HWY_INLINE void in_two_stages(Real* out, std::size_t count, const Begin& begin,
                              const Finish& finish) {
  const hn::ScalableTag<Real> d;
  const std::size_t lanes = hn::Lanes(d);
  if (count < lanes) {
    const hn::CappedTag<Real, 1> one;
    for (std::size_t i = 0; i < count; ++i) {
      hn::Vec<decltype(one)> a, b, c;
      begin(one, i, a, b, c);
      hn::StoreU(finish(one, a, b, c), one, out + i);
    }
    return;
  }
  const std::size_t last = count - lanes;
  hn::Vec<decltype(d)> a, b, c, next_a, next_b, next_c;
  begin(d, 0, a, b, c);
  begin(d, std::min(lanes, last), next_a, next_b, next_c);
  for (std::size_t i = 0; i < last; i += lanes) {
    hn::Vec<decltype(d)> later_a, later_b, later_c;
    begin(d, std::min(i + 2 * lanes, last), later_a, later_b, later_c);
    hn::StoreU(finish(d, a, b, c), d, out + i);
    a = next_a, b = next_b, c = next_c;
    next_a = later_a, next_b = later_b, next_c = later_c;
  }
  hn::StoreU(finish(d, a, b, c), d, out + last);
}

// The standard exponential of a p from open_unit.
template <class D>
HWY_INLINE hn::Vec<D> exponential_of(D d, hn::Vec<D> p) {
  return hn::Neg(log_of_normal(d, hn::Sub(hn::Set(d, 1), p)));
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

// The first or second of each pair, from the vectors that `load(offset)` gives.
template <int Which, class D, class Load>
HWY_INLINE hn::Vec<D> one_of_each_pair([[maybe_unused]] D d, const Load& load) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > 1) {
    const auto low = load(0);
    const auto high = load(hn::Lanes(d));
    return Which == 0 ? hn::ConcatEven(d, high, low) : hn::ConcatOdd(d, high, low);
  }
#endif
  return load(Which);
}

// The probability of 64 bits, from two words a lane.
template <class D>
HWY_INLINE hn::Vec<D> load_probability(D d, const std::uint32_t* words) {
  return open_unit(d, load_64_bits(hn::RebindToUnsigned<D>(), words));
}

// The first or second probability of four words a lane.
template <int Which, class D>
HWY_INLINE hn::Vec<D> load_probability_of_two(D d, const std::uint32_t* words) {
  const hn::RebindToUnsigned<D> du;
  const auto load = [&](std::size_t i) HWY_ATTR { return load_64_bits(du, words + 2 * i); };
  return open_unit(d, one_of_each_pair<Which>(du, load));
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
