#include "kernels/canonical.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/canonical.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

// k / 2^64. Each half is exact in the mantissa of a power of two, so only their sum is rounded.
template <class D>
HWY_INLINE hn::Vec<D> fraction_of(D d, hn::Vec<hn::RebindToUnsigned<D>> k) {
  const hn::RebindToUnsigned<D> du;
  const auto high = hn::Or(hn::BitCast(d, hn::ShiftRight<32>(k)), hn::Set(d, 0x1p20));
  const auto low = hn::OrAnd(hn::BitCast(du, hn::Set(d, 0x1p-12)), k, hn::Set(du, 0xffffffffU));
  return hn::Add(hn::Sub(high, hn::Set(d, 0x1p20 + 0x1p-12)), hn::BitCast(d, low));
}

template <class D, class Word>
HWY_INLINE hn::Vec<D> canonical_double(D d, const Word* words, std::size_t i, double largest) {
  const hn::RebindToUnsigned<D> du;
  if constexpr (sizeof(Word) == 4) {
    return hn::Min(fraction_of(d, load_word_pairs(du, words + 2 * i)), hn::Set(d, largest));
  } else {
    return hn::Min(fraction_of(d, hn::LoadU(du, words + i)), hn::Set(d, largest));
  }
}

template <class D>
HWY_INLINE hn::Vec<D> placed(D d, hn::Vec<D> u, const Interval<hn::TFromD<D>>& interval) {
  return hn::Add(hn::Mul(u, hn::Set(d, interval.scale)), hn::Set(d, interval.offset));
}

template <class Word>
void canonical_doubles(const Word* HWY_RESTRICT words, double* HWY_RESTRICT out, std::size_t count,
                       Interval<double> interval) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(placed(d, canonical_double(d, words, i, interval.largest), interval), d, out + i);
  });
}

template <class D>
HWY_INLINE auto canonical_float(D d, const std::uint32_t* words) {
  const hn::RebindToUnsigned<D> du;
  const auto word = hn::LoadU(du, words);
  const auto high = hn::Or(hn::BitCast(d, hn::ShiftRight<16>(word)), hn::Set(d, 0x1p7F));
  const auto low = hn::OrAnd(hn::BitCast(du, hn::Set(d, 0x1p-9F)), word, hn::Set(du, 0xffffU));
  return hn::Add(hn::Sub(high, hn::Set(d, 0x1p7F + 0x1p-9F)), hn::BitCast(d, low));
}

// Bits that a double would round away are first gathered into one, so that only the float rounds.
template <class D>
HWY_INLINE auto canonical_float(D d, const std::uint64_t* words) {
  const hn::Rebind<std::uint64_t, D> du;
  const auto word = hn::LoadU(du, words);
  const auto lost = hn::Set(du, 0x7ffU);
  const auto gathered = hn::AndNot(lost, hn::Or(word, hn::Add(hn::And(word, lost), lost)));
  const auto fits = hn::Eq(hn::ShiftRight<53>(word), hn::Zero(du));
  return hn::DemoteTo(d,
                      fraction_of(hn::Rebind<double, D>(), hn::IfThenElse(fits, word, gathered)));
}

template <class Word>
void canonical_floats(const Word* HWY_RESTRICT words, float* HWY_RESTRICT out, std::size_t count,
                      Interval<float> interval) {
  for_each_vector<Word>(count, [&](auto du, std::size_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(du)> d;
    const auto u = hn::Min(canonical_float(d, words + i), hn::Set(d, interval.largest));
    hn::StoreU(placed(d, u, interval), d, out + i);
  });
}

template <class Word>
void canonical_below(const Word* HWY_RESTRICT words, std::uint8_t* HWY_RESTRICT out,
                     std::size_t count, double largest, double chance) {
  for_each_vector<double>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    const auto below = hn::Lt(canonical_double(d, words, i, largest), hn::Set(d, chance));
    store_flags(du, hn::RebindMask(du, below), out + i);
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
