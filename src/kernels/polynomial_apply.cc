// Applies a polynomial to the generator's sequence.
//
// A plane is one bit of every word. The lowest plane alone decides the others, so only it is
// multiplied, with carry-less multiplication and Karatsuba's method, and the words are rebuilt.
#include <algorithm>
#include <cstring>

#include "kernels/block.h"
#include "kernels/dispatch.h"
#include "kernels/polynomial.h"
#include "mt/recurrence.h"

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

// Planes are read and written 16 words at a time.
constexpr std::size_t group_words = 16;
using WordTag = hn::CappedTag<std::uint32_t, group_words>;

void take_lowest_plane(const std::uint32_t* window, std::size_t blocks, Limb* plane) {
  const WordTag d;
  const hn::RebindToSigned<WordTag> signs;
  auto* out = reinterpret_cast<std::uint8_t*>(plane);
  alignas(64) std::uint32_t block[padded_block_words];
  std::copy_n(window, block_words, block);
  for (; blocks > 0; --blocks) {
    for (std::size_t group = 0; group < block_words; group += group_words, out += 2) {
      std::uint16_t bits = 0;
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < group_words; i += hn::Lanes(d)) {
        const auto lowest = hn::BitCast(signs, hn::ShiftLeft<31>(hn::Load(d, block + group + i)));
        std::uint8_t mask[8] = {};
        hn::StoreMaskBits(signs, hn::Lt(lowest, hn::Zero(signs)), mask);
        bits |= static_cast<std::uint16_t>((mask[0] | mask[1] << 8) << i);
      }
      std::memcpy(out, &bits, sizeof bits);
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

// add_products for the shortest length.
#if HWY_TARGET == HWY_SCALAR
void add_leaf_products(const Limb* factors, const Limb* limbs, Limb* sums) {
  // Four bits of each limb at a time, from a table of the factor's multiples in two halves.
  for (std::size_t i = 0; i < leaf_limbs; ++i) {
    Limb low[16] = {};
    Limb high[16] = {};
    for (std::size_t n = 1; n < 16; ++n) {
      low[n] = low[n / 2] << 1 ^ (n % 2 != 0 ? factors[i] : 0);
      high[n] = high[n / 2] << 1 | low[n / 2] >> 63;
    }
    for (std::size_t j = 0; j < leaf_limbs; ++j) {
      Limb product_low = 0;
      Limb product_high = 0;
      for (int shift = 60; shift >= 0; shift -= 4) {
        const Limb n = limbs[i + j] >> shift & 15;
        product_high = (product_high << 4 | product_low >> 60) ^ high[n];
        product_low = product_low << 4 ^ low[n];
      }
      sums[2 * j] ^= product_low;
      sums[2 * j + 1] ^= product_high;
    }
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
  const PlaneTag d;
  return hn::Or(hn::ShiftRight<Bit % 64>(hn::LoadU(d, plane + Bit / 64)),
                hn::ShiftLeft<64 - Bit % 64>(hn::LoadU(d, plane + Bit / 64 + 1)));
}

// The recurrence, read one plane at a time: bit k + 1 of x[i] is bit k of x[i + 623] ^ x[i + 396],
// plus bit 0 of x[i] where the twist matrix has bit k. The top bit belongs to x[i - 1] instead.
void rebuild_words(const Limb* lowest, std::uint32_t* words) {
  constexpr std::size_t window_limbs = block_words / 64 + 1;
  const PlaneTag d;
  alignas(64) Limb plane[padded_limbs];
  std::copy_n(lowest, padded_limbs, plane);
  Limb planes[32][window_limbs];
  for (std::size_t k = 0; k < 31; ++k) {
    std::copy_n(plane, window_limbs, planes[k]);
    const auto matrix_bit = hn::Set(d, Limb{0} - (twist_matrix >> k & 1));
    const std::size_t needed_bits = block_words + 1 + (30 - k) * (block_words - 1);
    for (std::size_t i = 0; 64 * i < needed_bits; i += hn::Lanes(d)) {
      hn::Store(hn::Xor3(load_from_bit<block_words - 1>(plane + i),
                         load_from_bit<middle_offset - 1>(plane + i),
                         hn::And(matrix_bit, hn::LoadU(d, lowest + i))),
                d, plane + i);
    }
  }
  for (std::size_t i = 0; i < window_limbs; ++i) planes[31][i] = plane[i] >> 1 | plane[i + 1] << 63;

  // Transposes 32 planes into 32 words at a time, by swapping ever smaller corners.
  constexpr std::size_t squares = 2 * window_limbs;
  std::uint32_t rows[32][squares];
  std::memcpy(rows, planes, sizeof rows);
  const hn::CappedTag<std::uint32_t, 4> d32;
  std::uint32_t lower = 0xffff;
  for (int width = 16; width > 0; width /= 2, lower ^= lower << width) {
    for (int row = 0; row < 32; row = (row + width + 1) & ~width) {
      for (std::size_t i = 0; i < squares; i += hn::Lanes(d32)) {
        const auto a = hn::LoadU(d32, rows[row] + i);
        const auto b = hn::LoadU(d32, rows[row + width] + i);
        const auto change = hn::And(hn::Xor(hn::ShiftRightSame(a, width), b), hn::Set(d32, lower));
        hn::StoreU(hn::Xor(a, hn::ShiftLeftSame(change, width)), d32, rows[row] + i);
        hn::StoreU(hn::Xor(b, change), d32, rows[row + width] + i);
      }
    }
  }
  for (std::size_t i = 0; i < block_words; ++i) words[i] = rows[i % 32][i / 32];
}

void apply_polynomial(const Limb* polynomial, const std::uint32_t* window, std::uint32_t* result) {
  alignas(64) Limb plane[2 * padded_limbs] = {};
  take_lowest_plane(window, 2 * state_bits / block_words + 1, plane);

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
  rebuild_words(plane, result);
}

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

HWY_EXPORT(apply_polynomial);

void apply_polynomial(const std::uint64_t* polynomial, const std::uint32_t* window,
                      std::uint32_t* result) {
  TWISTATE_DISPATCH(apply_polynomial)(polynomial, window, result);
}

}  // namespace twistate::kernel
#endif
