// The stages of the normal quantile. Included once per Highway target.
#if defined(TWISTATE_KERNELS_NORMAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_NORMAL_INL_H
#undef TWISTATE_KERNELS_NORMAL_INL_H
#else
#define TWISTATE_KERNELS_NORMAL_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

// The first stage: v = p (1 - p), and q = p - 1/2, times 4 for floats.
template <class D>
HWY_INLINE void read_probability(D d, const std::uint32_t* words, hn::Vec<D>& q, hn::Vec<D>& v) {
  hn::Vec<D> p;  // or 1 - p
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    p = open_unit(d, load_64_bits(hn::RebindToUnsigned<D>(), words));
    q = hn::Sub(p, hn::Set(d, 0.5));
  } else {
    // A float cannot hold 32 bits, so each is rounded from the integer that is small where it is.
    const hn::RebindToSigned<D> di;
    const auto word = hn::BitCast(di, hn::LoadU(hn::RebindToUnsigned<D>(), words));
    const auto centred = hn::ConvertTo(d, hn::Xor(word, hn::Set(di, INT32_MIN)));
    q = hn::Mul(hn::Add(centred, hn::Set(d, 0.5F)), hn::Set(d, 0x1p-30F));
    p = hn::Mul(hn::Abs(hn::ConvertTo(d, word)), hn::Set(d, 0x1p-32F));
  }
  v = hn::Mul(p, hn::Sub(hn::Set(d, 1), p));
}

template <class D>
HWY_INLINE hn::Mask<D> is_tail(D d, hn::Vec<D> v) {
  constexpr auto edge = hn::TFromD<D>{1} / (1 << Coefficients<hn::TFromD<D>>::tail_bits);
  return hn::Lt(v, hn::Set(d, edge * (1 - edge)));
}

// The second stage. 1/4 - v is q^2, without the rounding of q.
template <class D>
HWY_INLINE hn::Vec<D> centre_fraction(D d, hn::Vec<D> v) {
  using C = Coefficients<hn::TFromD<D>>;
  return hn::Div(hn::Mul(hn::Sub(hn::Set(d, 0.25F), v), polynomial(d, v, C::centre_top)),
                 polynomial(d, v, C::centre_bottom));
}

// The last stage. Floats have no accuracy to spare, so they keep most of the value in an exact
// term.
template <class D>
HWY_INLINE hn::Vec<D> centre_quantile(D d, hn::Vec<D> q, hn::Vec<D> fraction) {
  using Real = hn::TFromD<D>;
  const auto product = hn::Mul(q, hn::Add(hn::Set(d, Coefficients<Real>::centre_offset), fraction));
  return sizeof(Real) == 4 ? hn::Add(q, product) : product;
}

// sqrt(-2 ln t) for the smaller of p and 1 - p, with the sign of the quantile.
template <class D>
HWY_INLINE hn::Vec<D> tail_radius(D d, hn::Vec<D> p) {
  const auto log_t = log_of_normal(d, hn::Min(p, hn::Sub(hn::Set(d, 1), p)));
  return hn::CopySignToAbs(hn::Sqrt(hn::Mul(log_t, hn::Set(d, -2))), hn::Sub(p, hn::Set(d, 0.5)));
}

template <class D>
HWY_INLINE hn::Vec<D> tail_quantile(D d, hn::Vec<D> radius) {
  using C = Coefficients<double>;
  const auto s = hn::Abs(radius);
  const auto z = hn::Sub(s, hn::Set(d, C::tail_origin));
  const auto change =
      hn::Div(hn::Mul(z, polynomial(d, z, C::tail_top)), polynomial(d, z, C::tail_bottom));
  return hn::CopySignToAbs(hn::Sub(hn::Sub(s, hn::Set(d, C::tail_gap)), change), radius);
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
