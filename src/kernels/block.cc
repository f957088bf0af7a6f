#include "kernels/block.h"

#include <hwy/cache_control.h>

#include "kernels/dispatch.h"
#include "mt/recurrence.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/block.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// 624 divides by every lane count up to 16.
using Tag = hn::CappedTag<std::uint32_t, 16>;
using Words = hn::Vec<Tag>;

HWY_INLINE Words matrix_where_odd(Words words) {
#if HWY_TARGET == HWY_AVX2
  // One shuffle instead of three operations. Highway has no look-up within 128-bit blocks by lane.
  const __m256 table = _mm256_castsi256_ps(
      _mm256_set1_epi64x(static_cast<std::int64_t>(std::uint64_t{twist_matrix} << 32)));
  return Words{_mm256_castps_si256(_mm256_permutevar_ps(table, words.raw))};
#else
  const Tag d;
  return hn::IfThenElseZero(hn::TestBit(words, hn::Set(d, 1U)), hn::Set(d, twist_matrix));
#endif
}

HWY_INLINE Words twist(const std::uint32_t* oldest, const std::uint32_t* middle) {
  const Tag d;
  const Words second = hn::LoadU(d, oldest + 1);
  const Words spliced =
      hn::OrAnd(hn::AndNot(hn::Set(d, top_bit), second), hn::Set(d, top_bit), hn::LoadU(d, oldest));
  return hn::Xor3(hn::LoadU(d, middle), matrix_where_odd(second), hn::ShiftRight<1>(spliced));
}

HWY_INLINE Words temper(Words y) {
  const Tag d;
  y = hn::Xor(y, hn::ShiftRight<11>(y));
  y = hn::Xor(y, hn::And(hn::ShiftLeft<7>(y), hn::Set(d, temper_mask_b)));
  y = hn::Xor(y, hn::And(hn::ShiftLeft<15>(y), hn::Set(d, temper_mask_c)));
  return hn::Xor(y, hn::ShiftRight<18>(y));
}

// Twists in place. `emit(index, vector)` sees each new vector while the old words from `index` on
// are still there. The first vector is repeated after the block, so the loads that would wrap
// around need no scalar edge.
template <class Emit>
HWY_INLINE void twist_block(std::uint32_t* block, const Emit& emit) {
  const Tag d;
  const std::size_t lanes = hn::Lanes(d);
  const auto step = [&](std::size_t i, std::size_t middle) HWY_ATTR {
    const Words fresh = twist(block + i, block + middle);
    emit(i, fresh);
    hn::StoreU(fresh, d, block + i);
    return fresh;
  };
  hn::StoreU(step(0, middle_offset), d, block + block_words);
  std::size_t i = lanes;
  HWY_UNROLL(7)
  for (; i + middle_offset < block_words; i += lanes) step(i, i + middle_offset);
  HWY_UNROLL(7)
  for (; i < block_words; i += lanes) step(i, i + middle_offset - block_words);
}

void temper_block(const std::uint32_t* HWY_RESTRICT block, std::uint32_t* HWY_RESTRICT words) {
  const Tag d;
  for (std::size_t i = 0; i < block_words; i += hn::Lanes(d)) {
    hn::StoreU(temper(hn::LoadU(d, block + i)), d, words + i);
  }
}

HWY_INLINE void generate_block(std::uint32_t* HWY_RESTRICT block,
                               std::uint32_t* HWY_RESTRICT words) {
  twist_block(block, [words](std::size_t i, Words fresh)
                         HWY_ATTR { hn::StoreU(temper(fresh), Tag(), words + i); });
}

// Writes past the cache, which saves reading each line before it is overwritten. Such stores must
// be aligned, so each pass tempers the block that it replaces, from the first aligned word on.
void stream_blocks(std::uint32_t* HWY_RESTRICT block, std::uint32_t* HWY_RESTRICT words,
                   std::size_t blocks) {
  const Tag d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t skew = (0 - reinterpret_cast<std::uintptr_t>(words) / sizeof *words) % lanes;
  generate_block(block, words);
  for (; blocks > 1; --blocks, words += block_words) {
    // Looks up a later page's address early; a streaming store would wait for it.
    if (blocks > 8) __builtin_prefetch(words + 8 * block_words, 0, 0);
    twist_block(block, [&](std::size_t i, Words) HWY_ATTR {
      hn::Stream(temper(hn::LoadU(d, block + i + skew)), d, words + i + skew);
    });
  }
  hwy::FlushStream();
  temper_block(block, words);
}

void generate_blocks(std::uint32_t* HWY_RESTRICT block, std::uint32_t* HWY_RESTRICT words,
                     std::size_t blocks) {
  constexpr std::size_t beyond_cache = (std::size_t{32} << 20) / (block_words * sizeof *words);
  if (blocks > beyond_cache) return stream_blocks(block, words, blocks);
  for (; blocks > 0; --blocks, words += block_words) generate_block(block, words);
}

void skip_blocks(std::uint32_t* block, std::size_t blocks) {
  for (; blocks > 0; --blocks) twist_block(block, [](std::size_t, Words) HWY_ATTR {});
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(generate_blocks);
HWY_EXPORT(skip_blocks);
HWY_EXPORT(temper_block);

void generate_blocks(std::uint32_t* block, std::uint32_t* words, std::size_t blocks) {
  TWISTATE_DISPATCH(generate_blocks)(block, words, blocks);
}

void skip_blocks(std::uint32_t* block, std::size_t blocks) {
  TWISTATE_DISPATCH(skip_blocks)(block, blocks);
}

void temper_block(const std::uint32_t* block, std::uint32_t* words) {
  TWISTATE_DISPATCH(temper_block)(block, words);
}

}  // namespace twistate::kernel
#endif
