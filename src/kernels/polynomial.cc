#include "kernels/polynomial.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/polynomial.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "byte offsets stand in for shifts");

// Reduction settles this many limbs at a time, from the top down.
constexpr std::size_t run_limbs = 8;
using LimbTag = hn::CappedTag<std::uint64_t, run_limbs / 2>;
using Limbs = hn::Vec<LimbTag>;

template <int Shift>
HWY_INLINE Limbs open_gaps(Limbs bits, std::uint64_t keep) {
  return hn::And(hn::Or(bits, hn::ShiftLeft<Shift>(bits)), hn::Set(LimbTag(), keep));
}

// Squaring over GF(2) moves bit i to bit 2i.
HWY_INLINE void spread_bits(const std::uint64_t* polynomial, std::uint64_t* square) {
  const LimbTag d;
  std::uint32_t halves[2 * polynomial_limbs];
  std::memcpy(halves, polynomial, sizeof halves);
  for (std::size_t i = 0; i < 2 * polynomial_limbs; i += hn::Lanes(d)) {
    Limbs bits = hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint32_t, LimbTag>(), halves + i));
    bits = open_gaps<16>(bits, 0x0000ffff0000ffff);
    bits = open_gaps<8>(bits, 0x00ff00ff00ff00ff);
    bits = open_gaps<4>(bits, 0x0f0f0f0f0f0f0f0f);
    bits = open_gaps<2>(bits, 0x3333333333333333);
    hn::StoreU(open_gaps<1>(bits, 0x5555555555555555), d, square + i);
  }
}

HWY_INLINE Limbs load_limbs(const std::uint8_t* bytes) {
#if HWY_TARGET == HWY_SCALAR
  std::uint64_t limb;
  std::memcpy(&limb, bytes, sizeof limb);
  return hn::Set(LimbTag(), limb);
#else
  return hn::BitCast(LimbTag(), hn::LoadU(hn::Repartition<std::uint8_t, LimbTag>(), bytes));
#endif
}

// A bit at or above t^19937 is replaced by one bit for each lower term of the modulus. Those high
// bits are kept shifted by 0 to 7, which makes each term's share of a run a load at a byte offset.
void square_polynomial(std::uint64_t* polynomial, std::span<const std::uint16_t> exponents) {
  constexpr std::size_t end = 2 * polynomial_limbs;
  constexpr std::size_t lowest_high_run = polynomial_limbs - run_limbs;
  constexpr std::size_t row_start = lowest_high_run - run_limbs;
  constexpr std::size_t row_limbs = end + run_limbs - row_start;
  const LimbTag d;
  const std::size_t lanes = hn::Lanes(d);

  alignas(64) std::uint64_t square[end];
  spread_bits(polynomial, square);
  alignas(64) std::uint64_t high[8][row_limbs];
  for (auto& row : high) {
    std::fill_n(row, run_limbs, 0);
    std::fill_n(row + row_limbs - run_limbs, run_limbs, 0);
  }
  const auto* high_bytes = reinterpret_cast<const std::uint8_t*>(high);

  const auto gap = [&](std::size_t term) { return state_bits - exponents[term]; };
  std::size_t offsets[max_modulus_terms];
  for (std::size_t term = 0; term < exponents.size(); ++term) {
    offsets[term] = gap(term) % 8 * sizeof high[0] + gap(term) / 8 - 8 * row_start;
  }

  // Only the terms in [first, last) carry high bits into the current run.
  std::size_t first = exponents.size();
  std::size_t last = exponents.size();
  for (std::size_t run = end; run > 0;) {
    run -= run_limbs;
    while (first > 0 && 8 * run + gap(first - 1) / 8 < 8 * end) --first;
    while (last > first && 8 * run + gap(last - 1) / 8 < 8 * row_start) --last;
    for (std::size_t i = run; i < run + run_limbs; i += 2 * lanes) {
      Limbs lower = hn::Load(d, square + i);
      Limbs upper = hn::Load(d, square + i + lanes);
      for (std::size_t term = first; term < last; ++term) {
        const std::uint8_t* share = high_bytes + (offsets[term] + 8 * i);
        lower = hn::Xor(lower, load_limbs(share));
        upper = hn::Xor(upper, load_limbs(share + 8 * lanes));
      }
      hn::Store(lower, d, square + i);
      hn::Store(upper, d, square + i + lanes);
    }
    if (run < lowest_high_run) continue;

    std::uint64_t* unshifted = high[0] + (run - row_start);
    std::copy_n(square + run, run_limbs, unshifted);
    if (run == lowest_high_run) {
      std::fill_n(unshifted, run_limbs - 1, 0);
      unshifted[run_limbs - 1] &= ~std::uint64_t{0} << state_bits % 64;
      square[polynomial_limbs - 1] ^= unshifted[run_limbs - 1];
    }
    for (std::size_t i = 0; i < run_limbs; i += lanes) {
      Limbs own = hn::Load(d, unshifted + i);
      const Limbs above = hn::LoadU(d, unshifted + i + 1);
      for (int shift = 1; shift < 8; ++shift) {
        own = hn::ShiftRight<1>(own);
        hn::Store(hn::Or(own, hn::ShiftLeftSame(above, 64 - shift)), d,
                  high[shift] + (run - row_start) + i);
      }
    }
  }
  std::copy_n(square, polynomial_limbs, polynomial);
}

// 624 words are a whole number of groups of 13 vectors, for every lane count up to 16.
using WordTag = hn::CappedTag<std::uint32_t, 16>;
constexpr std::size_t group_vectors = 13;

// The polynomial is cut into patterns of this many bits that begin with a one. A table holds the
// sequence already multiplied by each pattern, for one stretch of the polynomial at a time.
constexpr std::size_t pattern_bits = 4;
constexpr std::size_t patterns = std::size_t{1} << (pattern_bits - 1);
constexpr std::size_t stretch_bits = 1248;
constexpr std::size_t row_words = stretch_bits + block_words;

// XORs table[offset...] into `window` for every offset, with the sums held in registers.
template <std::size_t... Index, class... Sums>
HWY_INLINE void add_group(std::index_sequence<Index...>, const std::uint32_t* table,
                          std::span<const std::uint32_t> offsets, std::uint32_t* window,
                          Sums... sums) {
  const WordTag d;
  const std::size_t lanes = hn::Lanes(d);
  for (const std::uint32_t offset : offsets) {
    const std::uint32_t* words = table + offset;
    ((sums = hn::Xor(sums, hn::LoadU(d, words + Index * lanes))), ...);
  }
  (hn::StoreU(sums, d, window + Index * lanes), ...);
}

template <std::size_t... Index>
HWY_INLINE void add_windows(std::index_sequence<Index...> group, const std::uint32_t* table,
                            std::span<const std::uint32_t> offsets, std::uint32_t* window) {
  const WordTag d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t i = 0; i < block_words; i += group_vectors * lanes) {
    add_group(group, table + i, offsets, window + i, hn::LoadU(d, window + i + Index * lanes)...);
  }
}

// Row r belongs to the pattern 2r + 1.
HWY_INLINE void fill_table(const std::uint32_t* sequence, std::uint32_t* table) {
  const WordTag d;
  for (std::size_t i = 0; i < row_words; i += hn::Lanes(d)) {
    const auto word = [&](std::size_t shift)
                          HWY_ATTR { return hn::LoadU(d, sequence + i + shift); };
    const auto store_pair = [&](std::size_t row, hn::Vec<WordTag> words) HWY_ATTR {
      hn::Store(words, d, table + row * row_words + i);
      hn::Store(hn::Xor(words, word(1)), d, table + (row + 1) * row_words + i);
    };
    static_assert(patterns == 8);
    store_pair(0, word(0));
    store_pair(2, hn::Xor(word(0), word(2)));
    store_pair(4, hn::Xor(word(0), word(3)));
    store_pair(6, hn::Xor3(word(0), word(2), word(3)));
  }
}

void apply_polynomial(const std::uint64_t* polynomial, const std::uint32_t* sequence,
                      std::uint32_t* window) {
  std::uint8_t bytes[(polynomial_limbs + 2) * 8] = {};
  std::memcpy(bytes, polynomial, polynomial_limbs * 8);
  const auto bits_from = [&](std::size_t bit) {
    std::uint64_t bits;
    std::memcpy(&bits, bytes + bit / 8, sizeof bits);
    return bits >> bit % 8;
  };

  alignas(64) std::uint32_t table[patterns * row_words];
  std::uint32_t offsets[stretch_bits / pattern_bits];
  std::fill_n(window, block_words, 0);
  for (std::size_t start = 0, bit = 0; start < state_bits; start += stretch_bits) {
    std::size_t count = 0;
    while (bit < start + stretch_bits) {
      const std::uint64_t bits = bits_from(bit);
      const auto zeros = static_cast<std::size_t>(std::countr_zero(bits | std::uint64_t{1} << 48));
      bit += zeros;
      if (zeros == 48 || bit >= start + stretch_bits) continue;
      const std::size_t row = (bits >> (zeros + 1)) % patterns;
      offsets[count++] = static_cast<std::uint32_t>(row * row_words + bit - start);
      bit += pattern_bits;
    }
    fill_table(sequence + start, table);
    add_windows(std::make_index_sequence<group_vectors>(), table, {offsets, count}, window);
  }
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(square_polynomial);
HWY_EXPORT(apply_polynomial);

void square_polynomial(std::uint64_t* polynomial, std::span<const std::uint16_t> exponents) {
  TWISTATE_DISPATCH(square_polynomial)(polynomial, exponents);
}

void apply_polynomial(const std::uint64_t* polynomial, const std::uint32_t* sequence,
                      std::uint32_t* window) {
  TWISTATE_DISPATCH(apply_polynomial)(polynomial, sequence, window);
}

}  // namespace twistate::kernel
#endif
