// Loops and arithmetic that every conversion kernel shares. Included once per Highway target.
#if defined(TWISTATE_KERNELS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TWISTATE_KERNELS_LANES_INL_H
#undef TWISTATE_KERNELS_LANES_INL_H
#else
#define TWISTATE_KERNELS_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Calls `step(tag, index)` over `count` lanes of T: whole vectors, then the rest one lane at a
// time through the same code, so a value never depends on where it falls in the array.
template <class T, class Step>
HWY_INLINE void for_each_vector(std::size_t count, const Step& step) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  const std::size_t whole = count - count % lanes;
  HWY_UNROLL(4)
  for (; i < whole; i += lanes) step(d, i);
  for (; i < count; ++i) step(hn::CappedTag<T, 1>(), i);
}

// Loads two words into each 64-bit lane, the first as the low half.
template <class D64>
HWY_INLINE hn::Vec<D64> load_word_pairs(D64 d, const std::uint32_t* words) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, std::uint64_t{words[1]} << 32 | words[0]);
#else
  return hn::BitCast(d, hn::LoadU(hn::Repartition<std::uint32_t, D64>(), words));
#endif
}

// Loads two words into each 64-bit lane, the first as the high half.
template <class D64>
HWY_INLINE hn::Vec<D64> load_64_bits(D64 d, const std::uint32_t* words) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, std::uint64_t{words[0]} << 32 | words[1]);
#else
  const hn::Repartition<std::uint32_t, D64> d32;
  return hn::BitCast(d, hn::Reverse2(d32, hn::LoadU(d32, words)));
#endif
}

template <class D>
HWY_INLINE void store_flags(D d, hn::Mask<D> flags, std::uint8_t* out) {
  const hn::Rebind<std::uint8_t, D> bytes;
#if HWY_TARGET == HWY_AVX3  // a mask is the same bits for lanes of any width, so this is free
  std::uint8_t bits[8];
  hn::StoreMaskBits(d, flags, bits);
  hn::StoreU(hn::IfThenElseZero(hn::LoadMaskBits(bytes, bits), hn::Set(bytes, 1U)), bytes, out);
#else
  hn::StoreU(hn::TruncateTo(bytes, hn::IfThenElseZero(flags, hn::Set(d, 1U))), bytes, out);
#endif
}

}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
