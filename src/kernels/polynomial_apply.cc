// Applies a polynomial to the generator's sequence.
//
// A plane is one bit of every word. The lowest plane alone decides the others, so only it is
// multiplied, with carry-less multiplication and Karatsuba's method, and the words are rebuilt.
#include <algorithm>
#include <cstring>

#include "kernels/block.h"
#include "kernels/dispatch.h"
#include "kernels/polynomial.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/polynomial_apply.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Limb = std::uint64_t;

// The polynomial is padded to a length that halves five times.
constexpr std::size_t leaf_limbs = 10;
constexpr std::size_t padded_limbs = leaf_limbs << 5;
static_assert(polynomial_limbs <= padded_limbs);

// Enough of the plane for a polynomial to move state_bits + 1 bits of it.
template <class Word>
void take_lowest_plane(const Word* window, Limb* plane) {
  constexpr std::size_t length = Mt<Word>::block_words;
  constexpr std::size_t needed_blocks = 2 * state_bits / length + 1;
  constexpr std::size_t group_words = max_lanes<Word>;
  static_assert(group_words == 8 || group_words == 16, "a group gives one or two bytes");
  static_assert(needed_blocks * length <= 2 * padded_limbs * 64);
  const hn::CappedTag<Word, group_words> d;
  const hn::RebindToSigned<decltype(d)> signs;
  auto* out = reinterpret_cast<std::uint8_t*>(plane);
  alignas(64) Word block[padded_block_words<Word>];
  std::copy_n(window, length, block);
  for (std::size_t blocks = needed_blocks; blocks > 0; --blocks) {
    for (std::size_t group = 0; group < length; group += group_words, out += group_words / 8) {
      std::uint16_t bits = 0;
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < group_words; i += hn::Lanes(d)) {
        const auto lowest = hn::ShiftLeft<Mt<Word>::word_bits - 1>(hn::Load(d, block + group + i));
        std::uint8_t mask[8] = {};
        hn::StoreMaskBits(signs, hn::Lt(hn::BitCast(signs, lowest), hn::Zero(signs)), mask);
        bits |= static_cast<std::uint16_t>((mask[0] | mask[1] << 8) << i);
      }
      std::memcpy(out, &bits, group_words / 8);
    }
    if (blocks > 1) kernel::skip_blocks(block, 1);
  }
}

constexpr Limb swap_neighbours(Limb bits, int width, Limb lower) {
  return (bits & lower) << width | (bits >> width & lower);
}

constexpr Limb reverse_bits(Limb bits) {
  bits = swap_neighbours(__builtin_bswap64(bits), 4, 0x0f0f0f0f0f0f0f0f);
  return swap_neighbours(swap_neighbours(bits, 2, 0x3333333333333333), 1, 0x5555555555555555);
}

// add_products for the shortest length. Targets with higher numbers are older: these have no
// carry-less multiplication, and Highway's stand-in for it is slow.
#if HWY_TARGET >= (HWY_ARCH_X86 ? HWY_SSSE3 : HWY_EMU128)
void add_leaf_products(const Limb* factors, const Limb* limbs, Limb* sums) {
  // Four bits of every factor at a time, from a table of the limbs' multiples in two halves.
  const hn::CappedTag<Limb, 2> d;
  alignas(16) Limb low[16][2 * leaf_limbs];
  alignas(16) Limb high[16][2 * leaf_limbs];
  for (std::size_t j = 0; j < 2 * leaf_limbs; j += hn::Lanes(d)) {
    hn::Store(hn::Zero(d), d, low[0] + j);
    hn::Store(hn::Zero(d), d, high[0] + j);
    const auto limb = hn::LoadU(d, limbs + j);
    HWY_UNROLL(8)
    for (std::size_t n = 0; n < 16; n += 2) {
      const auto half = hn::Load(d, low[n / 2] + j);
      const auto carry = hn::ShiftLeft<1>(hn::Load(d, high[n / 2] + j)) | hn::ShiftRight<63>(half);
      hn::Store(hn::ShiftLeft<1>(half), d, low[n] + j);
      hn::Store(hn::ShiftLeft<1>(half) ^ limb, d, low[n + 1] + j);
      hn::Store(carry, d, high[n] + j);
      hn::Store(carry, d, high[n + 1] + j);
    }
  }
  Limb sum_low[leaf_limbs] = {};
  Limb sum_high[leaf_limbs] = {};
  for (int shift = 60; shift >= 0; shift -= 4) {
    HWY_UNROLL(10)
    for (std::size_t j = 0; j < leaf_limbs; ++j) {
      sum_high[j] = sum_high[j] << 4 | sum_low[j] >> 60;
      sum_low[j] <<= 4;
    }
    for (std::size_t i = 0; i < leaf_limbs; ++i) {
      const Limb n = factors[i] >> shift & 15;
      HWY_UNROLL(10)
      for (std::size_t j = 0; j < leaf_limbs; j += hn::Lanes(d)) {
        hn::StoreU(hn::LoadU(d, sum_low + j) ^ hn::LoadU(d, low[n] + i + j), d, sum_low + j);
        hn::StoreU(hn::LoadU(d, sum_high + j) ^ hn::LoadU(d, high[n] + i + j), d, sum_high + j);
      }
    }
  }
  for (std::size_t j = 0; j < leaf_limbs; ++j) {
    sums[2 * j] ^= sum_low[j];
    sums[2 * j + 1] ^= sum_high[j];
  }
}
#else
void add_leaf_products(const Limb* factors, const Limb* limbs, Limb* sums) {
  const hn::FixedTag<Limb, 2> d;
  for (std::size_t j = 0; j < leaf_limbs; ++j) {
    auto sum = hn::LoadU(d, sums + 2 * j);
    HWY_UNROLL(5)
    for (std::size_t i = 0; i < leaf_limbs; i += 2) {
      const auto a = hn::LoadU(d, factors + i);
      const auto b = hn::LoadU(d, limbs + i + j);
      sum = hn::Xor(sum, hn::Xor(hn::CLMulLower(a, b), hn::CLMulUpper(a, b)));
    }
    hn::StoreU(sum, d, sums + 2 * j);
  }
}
#endif

// `count` must be even.
HWY_INLINE void add_limbs(const Limb* a, const Limb* b, std::size_t count, Limb* sum) {
  const hn::CappedTag<Limb, 2> d;
  HWY_UNROLL(5)
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::StoreU(hn::Xor(hn::LoadU(d, a + i), hn::LoadU(d, b + i)), d, sum + i);
  }
}

// Adds factors[i] * limbs[i + j] to the 128-bit sum j, for all i and j below Length. Both halves
// of the sums share one product, so three of half the length do the work of four.
template <std::size_t Length>
void add_products(const Limb* factors, const Limb* limbs, Limb* sums) {
  if constexpr (Length == leaf_limbs) {
    add_leaf_products(factors, limbs, sums);
  } else {
    constexpr std::size_t half = Length / 2;
    alignas(64) Limb factor_sums[half];
    alignas(64) Limb limb_sums[3 * half];
    add_limbs(factors, factors + half, half, factor_sums);
    add_limbs(limbs, limbs + half, 3 * half, limb_sums);

    // Adding the lower sums to the upper ones before and after gives them the shared product too.
    Limb* upper = sums + Length;
    add_limbs(upper, sums, Length, upper);
    add_products<half>(factor_sums, limbs + half, sums);
    add_limbs(upper, sums, Length, upper);
    add_products<half>(factors, limb_sums, sums);
    add_products<half>(factors + half, limb_sums + half, upper);
  }
}

using PlaneTag = hn::CappedTag<Limb, 4>;

template <std::size_t Bit>
HWY_INLINE hn::Vec<PlaneTag> load_from_bit(const Limb* plane) {
  static_assert(Bit % 64 != 0);
  const PlaneTag d;
  return hn::Or(hn::ShiftRight<Bit % 64>(hn::LoadU(d, plane + Bit / 64)),
                hn::ShiftLeft<64 - Bit % 64>(hn::LoadU(d, plane + Bit / 64 + 1)));
}

// The recurrence, read one plane at a time: bit k + 1 of x[i] is bit k of x[i + block_words - 1] ^
// x[i + middle_offset - 1], plus bit 0 of x[i] where the twist matrix has bit k. An upper bit
// belongs to x[i - 1] instead, so its plane is Late by one place.
template <class Word, std::size_t Late>
HWY_INLINE void find_next_plane(const Limb* lowest, std::size_t k, Limb* plane) {
  using P = Mt<Word>;
  const PlaneTag d;
  const auto matrix_bit = hn::Set(d, Limb{0} - (P::twist_matrix >> k & 1));
  const std::size_t needed_bits = state_bits + 1 - (k + 1) * (P::block_words - 1);
  for (std::size_t i = 0; 64 * i < needed_bits; i += hn::Lanes(d)) {
    hn::Store(hn::Xor3(load_from_bit<P::block_words - 1 + Late>(plane + i),
                       load_from_bit<P::middle_offset - 1 + Late>(plane + i),
                       hn::And(matrix_bit, hn::LoadU(d, lowest + i))),
              d, plane + i);
  }
}

template <class Word>
void rebuild_words(const Limb* lowest, Word* words) {
  constexpr int width = Mt<Word>::word_bits;
  constexpr std::size_t window_limbs = (Mt<Word>::block_words / 128 + 1) * 2;  // whole vectors
  static_assert(polynomial_limbs + hn::MaxLanes(PlaneTag()) + 1 <= padded_limbs);
  alignas(64) Limb plane[padded_limbs];
  std::copy_n(lowest, padded_limbs, plane);
  Limb planes[width][window_limbs];
  for (std::size_t k = 0; k < Mt<Word>::lower_bits; ++k) {
    std::copy_n(plane, window_limbs, planes[k]);
    find_next_plane<Word, 0>(lowest, k, plane);
  }
  for (std::size_t k = Mt<Word>::lower_bits; k < width; ++k) {
    for (std::size_t i = 0; i < window_limbs; ++i)
      planes[k][i] = plane[i] >> 1 | plane[i + 1] << 63;
    if (k + 1 < width) find_next_plane<Word, 1>(lowest, k, plane);
  }

  // Transposes the planes into as many words at a time, by swapping ever smaller corners.
  constexpr std::size_t squares = 64 * window_limbs / width;
  Word rows[width][squares];
  std::memcpy(rows, planes, sizeof rows);
  const hn::CappedTag<Word, 128 / width> d;
  Word lower = ~Word{0} >> width / 2;
  for (int side = width / 2; side > 0; side /= 2, lower ^= lower << side) {
    for (int row = 0; row < width; row = (row + side + 1) & ~side) {
      for (std::size_t i = 0; i < squares; i += hn::Lanes(d)) {
        const auto a = hn::LoadU(d, rows[row] + i);
        const auto b = hn::LoadU(d, rows[row + side] + i);
        const auto change = hn::And(hn::Xor(hn::ShiftRightSame(a, side), b), hn::Set(d, lower));
        hn::StoreU(hn::Xor(a, hn::ShiftLeftSame(change, side)), d, rows[row] + i);
        hn::StoreU(hn::Xor(b, change), d, rows[row + side] + i);
      }
    }
  }
  for (std::size_t i = 0; i < Mt<Word>::block_words; ++i) words[i] = rows[i % width][i / width];
}

// Moves the first half of `plane` by the polynomial. The same for both engines.
void multiply_plane(const Limb* polynomial, Limb* plane) {
  // With the factors' bits reversed, bit j of the new plane is bit j + 63 of the sums laid over
  // each other, 64 bits apart.
  alignas(64) Limb factors[padded_limbs] = {};
  std::transform(polynomial, polynomial + polynomial_limbs, factors, reverse_bits);
  alignas(64) Limb sums[2 * padded_limbs + 2] = {};
  add_products<padded_limbs>(factors, plane, sums);
  Limb previous = sums[0];
  for (std::size_t i = 0; i < padded_limbs; ++i) {
    const Limb next = sums[2 * i + 1] ^ sums[2 * i + 2];
    plane[i] = previous >> 63 | next << 1;
    previous = next;
  }
}

template <class Word>
void apply_polynomial(const Limb* polynomial, const Word* window, Word* result) {
  alignas(64) Limb plane[2 * padded_limbs] = {};
  take_lowest_plane(window, plane);
  multiply_plane(polynomial, plane);
  rebuild_words(plane, result);
}

TWISTATE_NAME_FOR_WORDS(apply_polynomial);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_WORDS(void, apply_polynomial,
                          (const std::uint64_t* polynomial, const Word* window, Word* result),
                          polynomial, window, result);

}  // namespace twistate::kernel
#endif
