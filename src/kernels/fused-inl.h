// Arithmetic for the kernels that reproduce a peer's last bits. Included once per Highway target.
#if defined(TWISTATE_KERNELS_FUSED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_FUSED_INL_H
#undef TWISTATE_KERNELS_FUSED_INL_H
#else
#define TWISTATE_KERNELS_FUSED_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstddef>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

// Multiply-add with one rounding. Highway's MulAdd rounds twice where the hardware cannot fuse.
#if HWY_NATIVE_FMA
template <class D>
HWY_INLINE hn::Vec<D> fused(D, hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> addend) {
  return hn::MulAdd(a, b, addend);
}
#else
template <class D>
HWY_NOINLINE hn::Vec<D> fused(D d, hn::Vec<D> a, hn::Vec<D> b, hn::Vec<D> addend) {
  hn::TFromD<D> lanes[3][hn::MaxLanes(D())];
  hn::StoreU(a, d, lanes[0]);
  hn::StoreU(b, d, lanes[1]);
  hn::StoreU(addend, d, lanes[2]);
  for (std::size_t i = 0; i < hn::Lanes(d); ++i) {
    lanes[2][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  }
  return hn::LoadU(d, lanes[2]);
}
#endif

// Horner's scheme in fused steps. The highest power's coefficient comes first.
template <class D, class... Rest>
HWY_INLINE hn::Vec<D> fused_horner(D d, hn::Vec<D> x, hn::TFromD<D> highest, Rest... rest) {
  auto sum = hn::Set(d, highest);
  ((sum = fused(d, sum, x, hn::Set(d, rest))), ...);
  return sum;
}

// Turns the sine and cosine of x into those of x + quadrants * pi/2.
template <class D>
HWY_INLINE void rotate_quadrants(D d, hn::Vec<hn::RebindToUnsigned<D>> quadrants, hn::Vec<D>& sine,
                                 hn::Vec<D>& cosine) {
  const hn::RebindToUnsigned<D> du;
  const auto one = hn::Set(du, 1);
  const auto negate_in_lower_half = [&](hn::Vec<D> value, auto quadrant) HWY_ATTR {
    const auto flag = hn::ShiftLeft<8 * sizeof(hn::TFromD<D>) - 2>(quadrant);
    return hn::Xor(value, hn::And(hn::BitCast(d, flag), hn::SignBit(d)));
  };
  const auto swap = hn::RebindMask(d, hn::TestBit(quadrants, one));
  const auto new_sine = negate_in_lower_half(hn::IfThenElse(swap, cosine, sine), quadrants);
  cosine = negate_in_lower_half(hn::IfThenElse(swap, sine, cosine), hn::Add(quadrants, one));
  sine = new_sine;
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
