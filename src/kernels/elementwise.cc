#include "kernels/elementwise.h"

#include <limits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elementwise.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

template <class Real>
bool all_within(const Real* values, std::size_t count, Real least, Real most) {
  std::size_t good = 0;
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    good += hn::CountTrue(d, hn::And(hn::Ge(x, hn::Set(d, least)), hn::Le(x, hn::Set(d, most))));
  });
  return good == count;
}

template <class Real>
void shift_and_scale(const Real* z, const Real* means, const Real* stddevs, Real* out,
                     std::size_t count) {
  for_each_vector<Real>(count, [=](auto d, std::size_t i) HWY_ATTR {
    const auto offset = hn::Mul(hn::LoadU(d, stddevs + i), hn::LoadU(d, z + i));
    hn::StoreU(hn::Add(hn::LoadU(d, means + i), offset), d, out + i);
  });
}

// A Real holds half of the bits exactly. Taking the high half from p is exact too wherever the
// difference is small enough for the low half to decide.
template <class Real>
void words_below_each(const std::uint32_t* HWY_RESTRICT words, const Real* HWY_RESTRICT p,
                      std::uint8_t* HWY_RESTRICT out, std::size_t count) {
  using Bits = hwy::MakeUnsigned<Real>;
  constexpr int half = 4 * sizeof(Real);
  constexpr Real step = Real{1} / (Bits{1} << half);
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto times = [&](auto whole, Real unit) HWY_ATTR {
      const auto carrier = hn::Set(d, unit / std::numeric_limits<Real>::epsilon());
      return hn::Sub(hn::Or(hn::BitCast(d, whole), carrier), carrier);
    };
    hn::Vec<decltype(du)> bits;
    if constexpr (sizeof(Real) == 4) {
      bits = hn::LoadU(du, words + i);
    } else {
      bits = load_64_bits(du, words + 2 * i);
    }
    const auto high = times(hn::ShiftRight<half>(bits), step);
    const auto low = times(hn::And(bits, hn::Set(du, (Bits{1} << half) - 1)), step * step);
    store_flags(du, hn::RebindMask(du, hn::Lt(low, hn::Sub(hn::LoadU(d, p + i), high))), out + i);
  });
}

TWISTATE_NAME_FOR_REALS(all_within);
TWISTATE_NAME_FOR_REALS(shift_and_scale);
TWISTATE_NAME_FOR_REALS(words_below_each);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_REALS(bool, all_within,
                          (const Real* values, std::size_t count, Real least, Real most), values,
                          count, least, most);

TWISTATE_EXPORT_FOR_REALS(void, shift_and_scale,
                          (const Real* z, const Real* means, const Real* stddevs, Real* out,
                           std::size_t count),
                          z, means, stddevs, out, count);

TWISTATE_EXPORT_FOR_REALS(void, words_below_each,
                          (const std::uint32_t* words, const Real* p, std::uint8_t* out,
                           std::size_t count),
                          words, p, out, count);

}  // namespace twistate::kernel
#endif
