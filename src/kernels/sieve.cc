#include "kernels/sieve.h"

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sieve.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/compress-inl.h"
#include "kernels/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

std::size_t sift_words(const std::uint32_t* words, std::size_t word_count, Sieve sieve,
                       std::uint32_t* out) {
  std::size_t kept = 0;
  for_each_vector<std::uint32_t>(word_count, [&](auto d, std::size_t i) HWY_ATTR {
    const auto masked = hn::And(hn::LoadU(d, words + i), hn::Set(d, sieve.mask));
    const auto keep = hn::Eq(hn::Min(masked, hn::Set(d, sieve.highest)), masked);
    kept += store_kept(d, hn::Add(masked, hn::Set(d, sieve.offset)), keep, out + kept);
  });
  return kept;
}

template <class Slice>
HWY_INLINE std::size_t sift_slices(const std::uint32_t* words, std::size_t word_count, Sieve sieve,
                                   Slice* out) {
  std::size_t kept = 0;
  for_each_vector<std::uint32_t>(
      word_count * (4 / sizeof(Slice)), [&](auto d, std::size_t i) HWY_ATTR {
        const hn::Rebind<Slice, decltype(d)> narrow;
        const auto slices = hn::LoadU(narrow, reinterpret_cast<const Slice*>(words) + i);
        const auto product = hn::Mul(hn::PromoteTo(d, slices), hn::Set(d, sieve.factor));
        const auto mask = hn::Set(d, sieve.mask);
        const auto excess = hn::Sub(hn::And(product, mask), hn::Set(d, sieve.lowest));
        const auto keep = hn::Eq(hn::Min(excess, hn::Set(d, sieve.highest - sieve.lowest)), excess);
        const auto value = hn::Add(hn::And(hn::ShiftRightSame(product, sieve.shift), mask),
                                   hn::Set(d, sieve.offset));
        hn::StoreU(hn::TruncateTo(narrow, compress(d, value, keep)), narrow, out + kept);
        kept += hn::CountTrue(d, keep);
      });
  return kept;
}

std::size_t sift_halves(const std::uint32_t* words, std::size_t word_count, Sieve sieve,
                        std::uint16_t* out) {
  return sift_slices(words, word_count, sieve, out);
}

std::size_t sift_bytes(const std::uint32_t* words, std::size_t word_count, Sieve sieve,
                       std::uint8_t* out) {
  return sift_slices(words, word_count, sieve, out);
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(sift_words);
HWY_EXPORT(sift_halves);
HWY_EXPORT(sift_bytes);

std::size_t sift(const std::uint32_t* words, std::size_t word_count, const Sieve& sieve,
                 std::uint32_t* out) {
  return TWISTATE_DISPATCH(sift_words)(words, word_count, sieve, out);
}

std::size_t sift(const std::uint32_t* words, std::size_t word_count, const Sieve& sieve,
                 std::uint16_t* out) {
  return TWISTATE_DISPATCH(sift_halves)(words, word_count, sieve, out);
}

std::size_t sift(const std::uint32_t* words, std::size_t word_count, const Sieve& sieve,
                 std::uint8_t* out) {
  return TWISTATE_DISPATCH(sift_bytes)(words, word_count, sieve, out);
}

}  // namespace twistate::kernel
#endif
