#include "kernels/canonical.h"

#include <limits>
#include <type_traits>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/canonical.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// The nearest real to k. Without an instruction for that, each half is exact in the mantissa of a
// power of two, so that only their sum is rounded.
template <class D>
HWY_INLINE hn::Vec<D> nearest(D d, hn::Vec<hn::RebindToUnsigned<D>> k) {
#if HWY_TARGET == HWY_AVX3
  return hn::ConvertTo(d, k);
#else
  using Real = hn::TFromD<D>;
  constexpr int half = 4 * sizeof(Real);
  constexpr auto whole_unit = 1 / std::numeric_limits<Real>::epsilon();
  constexpr auto half_unit = whole_unit * static_cast<Real>(std::uint64_t{1} << half);
  const hn::RebindToUnsigned<D> du;
  const auto high = hn::Or(hn::BitCast(d, hn::ShiftRight<half>(k)), hn::Set(d, half_unit));
  const auto low = hn::OrAnd(hn::BitCast(du, hn::Set(d, whole_unit)), k,
                             hn::Set(du, (std::uint64_t{1} << half) - 1));
  return hn::Add(hn::Sub(high, hn::Set(d, half_unit + whole_unit)), hn::BitCast(d, low));
#endif
}

// The number that value i is made from, as a real.
template <class D, class Word>
HWY_INLINE hn::Vec<D> number_at(D d, const Word* words, std::size_t i) {
  if constexpr (sizeof(Word) == sizeof(hn::TFromD<D>)) {
    return nearest(d, hn::LoadU(hn::RebindToUnsigned<D>(), words + i));
  } else if constexpr (sizeof(Word) == 4) {
    return nearest(d, load_word_pairs(hn::RebindToUnsigned<D>(), words + 2 * i));
  } else {
    // Bits that a double would round away are gathered into one, so that only the float rounds.
    const hn::Rebind<std::uint64_t, D> du;
    const auto word = hn::LoadU(du, words + i);
    const auto lost = hn::Set(du, 0x7ffU);
    const auto gathered = hn::AndNot(lost, hn::Or(word, hn::Add(hn::And(word, lost), lost)));
    const auto fits = hn::Eq(hn::ShiftRight<53>(word), hn::Zero(du));
    return hn::DemoteTo(d, nearest(hn::Rebind<double, D>(), hn::IfThenElse(fits, word, gathered)));
  }
}

template <class Word, class Real>
HWY_INLINE void canonical(const Word* HWY_RESTRICT words, Real* HWY_RESTRICT out, std::size_t count,
                          Interval<Real> interval) {
  using Widest = std::conditional_t<sizeof(Word) == 8, double, Real>;
  constexpr Real unit = sizeof(Widest) == 8 ? 0x1p-64 : 0x1p-32;
  const Real largest = interval.largest / unit;
  const auto convert = [&](const auto& scaled) HWY_ATTR {
    for_each_vector<Widest>(count, [&](auto widest, std::size_t i) HWY_ATTR {
      const hn::Rebind<Real, decltype(widest)> d;
      const auto number = hn::Min(number_at(d, words, i), hn::Set(d, largest));
      hn::StoreU(hn::Add(scaled(d, number), hn::Set(d, interval.offset)), d, out + i);
    });
  };
  // One multiplication does for two, unless the scale is so small that this rounds it.
  if (const Real factor = interval.scale * unit; factor / unit == interval.scale) {
    convert([=](auto d, auto number) HWY_ATTR { return hn::Mul(number, hn::Set(d, factor)); });
  } else {
    convert([=](auto d, auto number) HWY_ATTR {
      return hn::Mul(hn::Mul(number, hn::Set(d, unit)), hn::Set(d, interval.scale));
    });
  }
}

template <class Word>
void canonical_floats(const Word* words, float* out, std::size_t count, Interval<float> interval) {
  canonical(words, out, count, interval);
}

template <class Word>
void canonical_doubles(const Word* words, double* out, std::size_t count,
                       Interval<double> interval) {
  canonical(words, out, count, interval);
}

template <class Word>
void canonical_below(const Word* HWY_RESTRICT words, std::uint8_t* HWY_RESTRICT out,
                     std::size_t count, double largest, double chance) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto number = hn::Min(number_at(d, words, i), hn::Set(d, largest * 0x1p64));
    store_flags(du, hn::RebindMask(du, hn::Lt(number, hn::Set(d, chance * 0x1p64))), out + i);
  });
}

TWISTATE_NAME_FOR_WORDS(canonical_floats);
TWISTATE_NAME_FOR_WORDS(canonical_doubles);
TWISTATE_NAME_FOR_WORDS(canonical_below);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_WORDS(void, canonical_floats,
                          (const Word* words, float* out, std::size_t count,
                           Interval<float> interval),
                          words, out, count, interval);
TWISTATE_EXPORT_FOR_WORDS(void, canonical_doubles,
                          (const Word* words, double* out, std::size_t count,
                           Interval<double> interval),
                          words, out, count, interval);
TWISTATE_EXPORT_FOR_WORDS(void, canonical_below,
                          (const Word* words, std::uint8_t* out, std::size_t count, double largest,
                           double chance),
                          words, out, count, largest, chance);

}  // namespace twistate::kernel
#endif
