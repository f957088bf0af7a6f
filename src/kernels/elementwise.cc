#include "kernels/elementwise.h"

#include <algorithm>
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
  const hn::ScalableTag<Real> d;
  const std::size_t lanes = hn::Lanes(d);
  if (count < lanes) {
    return std::all_of(values, values + count, [=](Real x) { return x >= least && x <= most; });
  }
  const auto is_within = [&](std::size_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    return hn::And(hn::Ge(x, hn::Set(d, least)), hn::Le(x, hn::Set(d, most)));
  };
  // The cache sets the pace, so only the vectors at the ends may straddle its lines.
  auto good = hn::And(is_within(0), is_within(count - lanes));
  std::size_t i = lanes - reinterpret_cast<std::uintptr_t>(values) / sizeof(Real) % lanes;
  HWY_UNROLL(4)
  for (; i < count - lanes; i += lanes) good = hn::And(good, is_within(i));
  return hn::AllTrue(d, good);
}

// Compares the top 30 bits of each draw and its p, in lanes half as wide as a double's. Returns how
// many flags that settles: those in whole vectors, or none if any is too close to call.
HWY_INLINE std::size_t tops_below_each([[maybe_unused]] const std::uint32_t* HWY_RESTRICT words,
                                       [[maybe_unused]] const double* HWY_RESTRICT p,
                                       [[maybe_unused]] std::uint8_t* HWY_RESTRICT out,
                                       [[maybe_unused]] std::size_t count) {
#if HWY_TARGET == HWY_SCALAR
  return 0;
#else
  const hn::ScalableTag<std::uint32_t> d;
  const hn::Repartition<double, decltype(d)> wide;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t whole = count - count % lanes;
  // The sum's low word is p * 2^30, rounded.
  const auto rounded = [&](std::size_t i) HWY_ATTR {
    return hn::BitCast(d, hn::Add(hn::LoadU(wide, p + i), hn::Set(wide, 0x1p22)));
  };
  auto closest = hn::Set(d, ~0U);
  for (std::size_t i = 0; i < whole; i += lanes) {
    const auto tops =
        hn::ConcatEven(d, hn::LoadU(d, words + 2 * i + lanes), hn::LoadU(d, words + 2 * i));
    const auto excess =
        hn::Sub(hn::ShiftRight<2>(tops), hn::ConcatEven(d, rounded(i + lanes / 2), rounded(i)));
    closest = hn::Min(closest, hn::Add(excess, hn::Set(d, 1U)));
    hn::StoreU(hn::TruncateTo(bytes, hn::ShiftRight<31>(excess)), bytes, out + i);
  }
  return hn::AllFalse(d, hn::Lt(closest, hn::Set(d, 2U))) ? whole : 0;
#endif
}

// A Real holds half of the bits exactly. Taking the high half from p is exact too wherever the
// difference is small enough for the low half to decide.
template <class Real>
void words_below_each(const std::uint32_t* HWY_RESTRICT words, const Real* HWY_RESTRICT p,
                      std::uint8_t* HWY_RESTRICT out, std::size_t count) {
  using Bits = hwy::MakeUnsigned<Real>;
  constexpr int half = 4 * sizeof(Real);
  constexpr Real step = Real{1} / (Bits{1} << half);
  std::size_t settled = 0;
  if constexpr (sizeof(Real) == 8) settled = tops_below_each(words, p, out, count);
  for_each_vector<Real>(count - settled, [&](auto d, std::size_t offset) HWY_ATTR {
    const std::size_t i = settled + offset;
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
TWISTATE_NAME_FOR_REALS(words_below_each);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_REALS(bool, all_within,
                          (const Real* values, std::size_t count, Real least, Real most), values,
                          count, least, most);

TWISTATE_EXPORT_FOR_REALS(void, words_below_each,
                          (const std::uint32_t* words, const Real* p, std::uint8_t* out,
                           std::size_t count),
                          words, p, out, count);

}  // namespace twistate::kernel
#endif
