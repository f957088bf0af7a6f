#include "kernels/block.h"

#include <hwy/cache_control.h>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/block.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Word>
using Tag = hn::CappedTag<Word, max_lanes<Word>>;
template <class Word>
using Words = hn::Vec<Tag<Word>>;

template <class Word>
HWY_INLINE Words<Word> matrix_where_odd(Words<Word> words) {
  constexpr Word matrix = Mt<Word>::twist_matrix;
  const Tag<Word> d;
#if HWY_TARGET == HWY_AVX2
  // One shuffle instead of three operations. Highway has no look-up within 128-bit blocks by lane.
  if constexpr (sizeof(Word) == 4) {
    const __m256 table = _mm256_castsi256_ps(
        _mm256_set1_epi64x(static_cast<std::int64_t>(std::uint64_t{matrix} << 32)));
    return Words<Word>{_mm256_castps_si256(_mm256_permutevar_ps(table, words.raw))};
  } else {
    const __m256d table = _mm256_castsi256_pd(hn::OddEven(hn::Set(d, matrix), hn::Zero(d)).raw);
    // This shuffle goes by each lane's second bit.
    return Words<Word>{_mm256_castpd_si256(_mm256_permutevar_pd(table, hn::Add(words, words).raw))};
  }
#elif HWY_TARGET == HWY_AVX3
  const auto table = hn::OddEven(hn::Set(d, matrix), hn::Zero(d)).raw;
  return Words<Word>{sizeof(Word) == 4 ? _mm512_maskz_permutexvar_epi32(0xffff, words.raw, table)
                                       : _mm512_maskz_permutexvar_epi64(0xff, words.raw, table)};
#endif
  return hn::IfThenElseZero(hn::TestBit(words, hn::Set(d, Word{1})), hn::Set(d, matrix));
}

template <class Word>
HWY_INLINE Words<Word> twist(const Word* oldest, const Word* middle) {
  const Tag<Word> d;
  const auto upper = hn::Set(d, Mt<Word>::upper_mask);
  const auto second = hn::LoadU(d, oldest + 1);
#if HWY_TARGET == HWY_AVX3  // one operation, bit by bit; other targets may go by a lane's top bit
  const auto spliced = hn::IfVecThenElse(upper, hn::LoadU(d, oldest), second);
#else
  const auto spliced = hn::OrAnd(hn::AndNot(upper, second), upper, hn::LoadU(d, oldest));
#endif
  return hn::Xor3(hn::LoadU(d, middle), matrix_where_odd<Word>(second), hn::ShiftRight<1>(spliced));
}

// The compiler drops a mask of all ones.
template <class Word>
HWY_INLINE Words<Word> temper(Words<Word> y) {
  constexpr auto& steps = Mt<Word>::tempering;
  const Tag<Word> d;
  y = hn::Xor(y, hn::And(hn::ShiftRight<steps[0].shift>(y), hn::Set(d, Word(steps[0].mask))));
  y = hn::Xor(y, hn::And(hn::ShiftLeft<steps[1].shift>(y), hn::Set(d, Word(steps[1].mask))));
  y = hn::Xor(y, hn::And(hn::ShiftLeft<steps[2].shift>(y), hn::Set(d, Word(steps[2].mask))));
  return hn::Xor(y, hn::And(hn::ShiftRight<steps[3].shift>(y), hn::Set(d, Word(steps[3].mask))));
}

// Twists in place. `emit(index, vector)` sees each new vector while the old words from `index` on
// are still there. The first vector is repeated after the block, so the loads that would wrap
// around need no scalar edge.
template <class Word, class Emit>
HWY_INLINE void twist_block(Word* block, const Emit& emit) {
  constexpr std::size_t length = Mt<Word>::block_words;
  constexpr std::size_t offset = Mt<Word>::middle_offset;
  static_assert(length % max_lanes<Word> == 0, "vectors must fill a block");
  static_assert(offset + max_lanes<Word> <= length, "a vector must not depend on itself");
  const Tag<Word> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto step = [&](std::size_t i, std::size_t middle) HWY_ATTR {
    const Words<Word> fresh = twist(block + i, block + middle);
    emit(i, fresh);
    hn::StoreU(fresh, d, block + i);
    return fresh;
  };
  hn::StoreU(step(0, offset), d, block + length);
  std::size_t i = lanes;
  HWY_UNROLL(7)
  for (; i + offset < length; i += lanes) step(i, i + offset);
  HWY_UNROLL(7)
  for (; i < length; i += lanes) step(i, i + offset - length);
}

template <class Word>
void temper_block(const Word* HWY_RESTRICT block, Word* HWY_RESTRICT words) {
  const Tag<Word> d;
  for (std::size_t i = 0; i < Mt<Word>::block_words; i += hn::Lanes(d)) {
    hn::StoreU(temper<Word>(hn::LoadU(d, block + i)), d, words + i);
  }
}

template <class Word>
HWY_INLINE void generate_block(Word* HWY_RESTRICT block, Word* HWY_RESTRICT words) {
  twist_block(block, [words](std::size_t i, Words<Word> fresh)
                         HWY_ATTR { hn::StoreU(temper<Word>(fresh), Tag<Word>(), words + i); });
}

// Writes past the cache, which saves reading each line before it is overwritten. Such stores must
// be aligned, so each pass tempers the block that it replaces, from the first aligned word on.
template <class Word>
void stream_blocks(Word* HWY_RESTRICT block, Word* HWY_RESTRICT words, std::size_t blocks) {
  const Tag<Word> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t skew = (0 - reinterpret_cast<std::uintptr_t>(words) / sizeof *words) % lanes;
  generate_block(block, words);
  for (; blocks > 1; --blocks, words += Mt<Word>::block_words) {
    // Looks up a later page's address early; a streaming store would wait for it.
    if (blocks > 8) __builtin_prefetch(words + 8 * Mt<Word>::block_words, 0, 0);
    twist_block(block, [&](std::size_t i, Words<Word>) HWY_ATTR {
      hn::Stream(temper<Word>(hn::LoadU(d, block + i + skew)), d, words + i + skew);
    });
  }
  hwy::FlushStream();
  temper_block(block, words);
}

template <class Word>
void generate_blocks(Word* HWY_RESTRICT block, Word* HWY_RESTRICT words, std::size_t blocks) {
  constexpr std::size_t beyond_cache =
      (std::size_t{32} << 20) / (Mt<Word>::block_words * sizeof *words);
  if (blocks > beyond_cache) return stream_blocks(block, words, blocks);
  for (; blocks > 0; --blocks, words += Mt<Word>::block_words) generate_block(block, words);
}

template <class Word>
void skip_blocks(Word* block, std::size_t blocks) {
  for (; blocks > 0; --blocks) twist_block(block, [](std::size_t, Words<Word>) HWY_ATTR {});
}

template <class Word>
bool has_word_from(const Word* block, Word threshold) {
  constexpr std::size_t third = Mt<Word>::block_words / 3;
  static_assert(Mt<Word>::block_words % (3 * max_lanes<Word>) == 0);
  const Tag<Word> d;
  auto largest = hn::Zero(d);
  for (std::size_t i = 0; i < third; i += hn::Lanes(d)) {
    const auto pair = hn::Max(hn::LoadU(d, block + i), hn::LoadU(d, block + third + i));
    largest = hn::Max(largest, hn::Max(pair, hn::LoadU(d, block + 2 * third + i)));
  }
  return !hn::AllTrue(d, hn::Lt(largest, hn::Set(d, threshold)));
}

TWISTATE_NAME_FOR_WORDS(generate_blocks);
TWISTATE_NAME_FOR_WORDS(skip_blocks);
TWISTATE_NAME_FOR_WORDS(temper_block);
TWISTATE_NAME_FOR_WORDS(has_word_from);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_WORDS(void, generate_blocks, (Word * block, Word* words, std::size_t blocks),
                          block, words, blocks);

template <class Word>
void generate_lone_block(Word* block, Word* words) {
  if constexpr (sizeof(Word) == 4) {
    TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), generate_blocks_32)(block, words, 1);
  } else {
    TWISTATE_DISPATCH_TO(slot_amid_scalar_code(), generate_blocks_64)(block, words, 1);
  }
}
TWISTATE_FOR_WORDS(generate_lone_block);

TWISTATE_EXPORT_FOR_WORDS(void, skip_blocks, (Word * block, std::size_t blocks), block, blocks);
TWISTATE_EXPORT_FOR_WORDS(void, temper_block, (const Word* block, Word* words), block, words);
TWISTATE_EXPORT_FOR_WORDS(bool, has_word_from, (const Word* block, Word threshold), block,
                          threshold);

}  // namespace twistate::kernel
#endif
