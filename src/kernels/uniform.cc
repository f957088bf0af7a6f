#include "kernels/uniform.h"

#include <algorithm>

#include "base/unsigned128.h"
#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/uniform.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> unit_from_word(D d, const std::uint32_t* words) {
  const auto top_24 = hn::ShiftRight<8>(hn::LoadU(hn::RebindToUnsigned<D>(), words));
  const auto whole = hn::ConvertTo(d, hn::BitCast(hn::RebindToSigned<D>(), top_24));
  return hn::Mul(whole, hn::Set(d, 0x1p-24F));
}

// Each word's bits go into the mantissa of a power of two that gives them the right weight. Taking
// the two powers away again is exact.
template <class D>
HWY_INLINE hn::Vec<D> unit_from_pair(D d, const std::uint32_t* words) {
  const hn::RebindToUnsigned<D> du;
  const auto pair = load_word_pairs(du, words);
  const auto first = hn::BitCast(d, hn::And(pair, hn::Set(du, 0xffffffe0U)));
  const auto second = hn::BitCast(d, hn::ShiftRight<38>(pair));
  const auto high = hn::Sub(hn::Or(first, hn::Set(d, 0x1p20)), hn::Set(d, 0x1p20 + 0.5));
  return hn::Add(high, hn::Or(second, hn::Set(d, 0.5)));
}

template <class D>
HWY_INLINE hn::Vec<D> unit_from_word(D d, const std::uint64_t* words) {
  const hn::RebindToUnsigned<D> du;
  const auto word = hn::LoadU(du, words);
  const auto first = hn::BitCast(d, hn::ShiftRight<12>(word));
  const auto last_bit = hn::RebindMask(d, hn::TestBit(word, hn::Set(du, 1U << 11)));
  return hn::Sub(hn::Or(first, hn::Set(d, 1)),
                 hn::IfThenElse(last_bit, hn::Set(d, 1 - 0x1p-53), hn::Set(d, 1)));
}

template <class Word, class Real>
HWY_INLINE void uniform(const Word* HWY_RESTRICT words, Real* HWY_RESTRICT out, std::size_t count,
                        Real offset, Real scale, Real largest) {
  const auto unit = [words](auto d, std::size_t i) HWY_ATTR {
    if constexpr (sizeof(Real) == sizeof(Word)) {
      return unit_from_word(d, words + i);
    } else {
      return unit_from_pair(d, words + 2 * i);
    }
  };
  constexpr Real largest_unit = 1 - std::numeric_limits<Real>::epsilon() / 2;
  if (offset == 0 && scale == 1 && largest >= largest_unit) {
    for_each_vector<Real>(
        count, [&](auto d, std::size_t i) HWY_ATTR { hn::StoreU(unit(d, i), d, out + i); });
    return;
  }
  for_each_vector<Real>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto value = hn::Add(hn::Set(d, offset), hn::Mul(hn::Set(d, scale), unit(d, i)));
    hn::StoreU(hn::Min(value, hn::Set(d, largest)), d, out + i);
  });
}

void uniform_24_bits(const std::uint32_t* words, float* out, std::size_t count, float offset,
                     float scale, float largest) {
  uniform(words, out, count, offset, scale, largest);
}

void uniform_53_bits(const std::uint32_t* words, double* out, std::size_t count, double offset,
                     double scale, double largest) {
  uniform(words, out, count, offset, scale, largest);
}

void uniform_53_bits_wide(const std::uint64_t* words, double* out, std::size_t count, double offset,
                          double scale, double largest) {
  uniform(words, out, count, offset, scale, largest);
}

#if HWY_TARGET != HWY_SCALAR
// The high half of each lane's product.
template <class D>
HWY_INLINE hn::Vec<D> high_product(D d, hn::Vec<D> a, hn::Vec<D> b) {
  const auto odd = [&](hn::Vec<D> v) HWY_ATTR {
    return hn::BitCast(d, hn::ShiftRight<32>(hn::BitCast(hn::RepartitionToWide<D>(), v)));
  };
  return hn::OddEven(hn::BitCast(d, hn::MulEven(odd(a), odd(b))),
                     odd(hn::BitCast(d, hn::MulEven(a, b))));
}
#endif

std::size_t scale_words(const std::uint32_t* HWY_RESTRICT words, std::uint32_t* HWY_RESTRICT out,
                        std::size_t count, std::uint32_t range, std::uint32_t offset) {
  const std::uint32_t threshold = (0U - range) % range;
  std::size_t i = 0;
  std::size_t kept = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint32_t> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t whole = count - count % lanes;
  const auto factor = hn::Set(d, range);
  const auto scaled = [&](auto drawn) HWY_ATTR {
    return hn::Add(high_product(d, drawn, factor), hn::Set(d, offset));
  };
  // Small ranges seldom reject, so first assume that nothing is, and check once at the end.
  if (threshold < (1U << 19)) {
    auto lowest = hn::Set(d, ~0U);
    for (std::size_t j = 0; j < whole; j += lanes) {
      const auto drawn = hn::LoadU(d, words + j);
      lowest = hn::Min(lowest, hn::Mul(drawn, factor));
      hn::StoreU(scaled(drawn), d, out + j);
    }
    if (hn::AllFalse(d, hn::Lt(lowest, hn::Set(d, threshold)))) i = kept = whole;
  }
  for (; i < whole; i += lanes) {
    const auto drawn = hn::LoadU(d, words + i);
    const auto rejected = hn::Lt(hn::Mul(drawn, factor), hn::Set(d, threshold));
    kept += store_kept(d, scaled(drawn), hn::Not(rejected), out + kept);
  }
#endif
  for (; i < count; ++i) {
    const std::uint64_t product = std::uint64_t{words[i]} * range;
    out[kept] = offset + static_cast<std::uint32_t>(product >> 32);
    kept += static_cast<std::uint32_t>(product) >= threshold ? 1 : 0;
  }
  return kept;
}

std::size_t scale_wide_words(const std::uint64_t* HWY_RESTRICT words,
                             std::uint32_t* HWY_RESTRICT out, std::size_t count,
                             std::uint32_t range, std::uint32_t offset) {
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint32_t> d;
  const hn::RepartitionToWide<decltype(d)> wide;
  const std::size_t lanes = hn::Lanes(d);
  // The product's top 64 bits. A word can be rejected only if their low half is zero.
  const auto product = [&](std::size_t at) HWY_ATTR {
    const auto word = hn::LoadU(wide, words + at);
    const auto low = hn::MulEven(hn::BitCast(d, word), hn::Set(d, range));
    const auto high = hn::MulEven(hn::BitCast(d, hn::ShiftRight<32>(word)), hn::Set(d, range));
    return hn::BitCast(d, hn::Add(high, hn::ShiftRight<32>(low)));
  };
  for (; i + lanes <= count; i += lanes) {
    const auto first = product(i);
    const auto second = product(i + lanes / 2);
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Eq(hn::ConcatEven(d, second, first), hn::Zero(d)))))
      break;
    hn::StoreU(hn::Add(hn::ConcatOdd(d, second, first), hn::Set(d, offset)), d, out + i);
  }
#endif
  const std::uint64_t threshold = (0 - std::uint64_t{range}) % range;
  std::size_t kept = i;
  for (; i < count; ++i) {
    const Unsigned128 whole = Unsigned128{words[i]} * range;
    out[kept] = offset + static_cast<std::uint32_t>(whole >> 64);
    kept += static_cast<std::uint64_t>(whole) >= threshold ? 1 : 0;
  }
  return kept;
}

std::size_t partners(const std::uint32_t* HWY_RESTRICT words, std::uint32_t* HWY_RESTRICT out,
                     std::size_t count, std::uint32_t first, std::uint32_t size) {
  std::size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint32_t> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto steps = hn::Iota(d, 0);
  for (; i < count && count >= lanes; i += lanes) {
    const std::size_t at = std::min(i, count - lanes);  // the last may overlap the one before
    const auto drawn = hn::LoadU(d, words + at);
    const auto places = hn::Add(steps, hn::Set(d, static_cast<std::uint32_t>(first + at)));
    const auto ranges = hn::Sub(hn::Set(d, size), places);
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Lt(hn::Mul(drawn, ranges), ranges)))) break;
    hn::StoreU(hn::Add(places, high_product(d, drawn, ranges)), d, out + at);
  }
#endif
  for (; i < count; ++i) {
    const auto place = static_cast<std::uint32_t>(first + i);
    const std::uint64_t product = std::uint64_t{words[i]} * (size - place);
    if (static_cast<std::uint32_t>(product) < size - place) break;
    out[i] = place + static_cast<std::uint32_t>(product >> 32);
  }
  return std::min(i, count);
}

void high_halves(const std::uint64_t* HWY_RESTRICT words, std::uint32_t* HWY_RESTRICT out,
                 std::size_t count) {
  for_each_vector<std::uint64_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::uint32_t, decltype(d)> narrow;
    hn::StoreU(hn::TruncateTo(narrow, hn::ShiftRight<32>(hn::LoadU(d, words + i))), narrow,
               out + i);
  });
}

void both_halves(const std::uint64_t* HWY_RESTRICT words, std::uint32_t* HWY_RESTRICT out,
                 std::size_t count) {
  for_each_vector<std::uint64_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
#if HWY_TARGET == HWY_SCALAR
    const std::uint64_t word = hn::GetLane(hn::LoadU(d, words + i));
    out[2 * i] = static_cast<std::uint32_t>(word >> 32);
    out[2 * i + 1] = static_cast<std::uint32_t>(word);
#else
    const hn::Repartition<std::uint32_t, decltype(d)> halves;
    hn::StoreU(hn::Reverse2(halves, hn::BitCast(halves, hn::LoadU(d, words + i))), halves, out + 2 * i);
#endif
  });
}

void widen_words(const std::uint32_t* HWY_RESTRICT values, std::uint64_t* HWY_RESTRICT out,
                 std::size_t count, std::uint64_t offset) {
  for_each_vector<std::uint64_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto narrow = hn::LoadU(hn::Rebind<std::uint32_t, decltype(d)>(), values + i);
    hn::StoreU(hn::Add(hn::PromoteTo(d, narrow), hn::Set(d, offset)), d, out + i);
  });
}

void words_below(const std::uint32_t* HWY_RESTRICT words, std::uint8_t* HWY_RESTRICT out,
                 std::size_t count, std::uint32_t limit) {
  for_each_vector<std::uint32_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
    store_flags(d, hn::Lt(hn::LoadU(d, words + i), hn::Set(d, limit)), out + i);
  });
}

void pairs_below(const std::uint32_t* HWY_RESTRICT words, std::uint8_t* HWY_RESTRICT out,
                 std::size_t count, std::uint64_t limit) {
  for_each_vector<std::uint64_t>(count, [&](auto d, std::size_t i) HWY_ATTR {
    store_flags(d, hn::Lt(load_64_bits(d, words + 2 * i), hn::Set(d, limit)), out + i);
  });
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(uniform_24_bits);
HWY_EXPORT(uniform_53_bits);
HWY_EXPORT(uniform_53_bits_wide);
HWY_EXPORT(scale_words);
HWY_EXPORT(scale_wide_words);
HWY_EXPORT(partners);
HWY_EXPORT(high_halves);
HWY_EXPORT(both_halves);
HWY_EXPORT(widen_words);
HWY_EXPORT(words_below);
HWY_EXPORT(pairs_below);

void uniform_24_bits(const std::uint32_t* words, float* out, std::size_t count, float offset,
                     float scale, float largest) {
  TWISTATE_DISPATCH(uniform_24_bits)(words, out, count, offset, scale, largest);
}

void uniform_53_bits(const std::uint32_t* words, double* out, std::size_t count, double offset,
                     double scale, double largest) {
  TWISTATE_DISPATCH(uniform_53_bits)(words, out, count, offset, scale, largest);
}

void uniform_53_bits(const std::uint64_t* words, double* out, std::size_t count, double offset,
                     double scale, double largest) {
  TWISTATE_DISPATCH(uniform_53_bits_wide)(words, out, count, offset, scale, largest);
}

std::size_t scale_words(const std::uint32_t* words, std::uint32_t* out, std::size_t count,
                        std::uint32_t range, std::uint32_t offset) {
  return TWISTATE_DISPATCH(scale_words)(words, out, count, range, offset);
}

std::size_t scale_words(const std::uint64_t* words, std::uint32_t* out, std::size_t count,
                        std::uint32_t range, std::uint32_t offset) {
  return TWISTATE_DISPATCH(scale_wide_words)(words, out, count, range, offset);
}

std::size_t partners(const std::uint32_t* words, std::uint32_t* out, std::size_t count,
                     std::uint32_t first, std::uint32_t size) {
  return TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), partners)(words, out, count, first, size);
}

void high_halves(const std::uint64_t* words, std::uint32_t* out, std::size_t count) {
  TWISTATE_DISPATCH_TO(slot_for(count), high_halves)(words, out, count);
}

void both_halves(const std::uint64_t* words, std::uint32_t* out, std::size_t count) {
  TWISTATE_DISPATCH_TO(slot_for(count), both_halves)(words, out, count);
}

void widen_words(const std::uint32_t* values, std::uint64_t* out, std::size_t count,
                 std::uint64_t offset) {
  TWISTATE_DISPATCH(widen_words)(values, out, count, offset);
}

void words_below(const std::uint32_t* words, std::uint8_t* out, std::size_t count,
                 std::uint32_t limit) {
  TWISTATE_DISPATCH(words_below)(words, out, count, limit);
}

void pairs_below(const std::uint32_t* words, std::uint8_t* out, std::size_t count,
                 std::uint64_t limit) {
  TWISTATE_DISPATCH(pairs_below)(words, out, count, limit);
}

}  // namespace twistate::kernel
#endif
