// Squaring modulo a sparse polynomial.
#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/dispatch.h"
#include "kernels/polynomial.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/polynomial_square.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace twistate::kernel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "byte offsets stand in for shifts");

using LimbTag = hn::CappedTag<std::uint64_t, 4>;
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

// How far a term of the modulus lies below the highest.
template <class Word>
constexpr std::size_t gap(std::size_t term) {
  return state_bits - lower_exponents<Word>[term];
}

// Where each term's share of limb 0 would be, in bytes, among rows that begin at limb RowStart.
template <class Word, std::size_t RowStart, std::size_t RowBytes>
constexpr auto share_offsets = [] {
  std::array<std::size_t, lower_exponents<Word>.size()> offsets{};
  for (std::size_t term = 0; term < offsets.size(); ++term) {
    offsets[term] = gap<Word>(term) % 8 * RowBytes + gap<Word>(term) / 8 - 8 * RowStart;
  }
  return offsets;
}();

// A bit at or above t^state_bits is replaced by one bit for each lower term of the modulus. Those
// high bits are kept shifted by 0 to 7, which makes each term's share a load at a byte offset.
template <class Word>
void square_polynomial(std::uint64_t* polynomial) {
  constexpr std::size_t terms = lower_exponents<Word>.size();
  // Reduction settles this many limbs at a time, from the top down.
  constexpr std::size_t run_limbs = gap<Word>(terms - 1) >= 512 ? 8 : 4;
  static_assert(gap<Word>(terms - 1) >= 64 * run_limbs, "no bit may land in the run that it left");
  static_assert(polynomial_limbs % run_limbs == 0);
  constexpr std::size_t end = 2 * polynomial_limbs;
  constexpr std::size_t lowest_high_run = polynomial_limbs - run_limbs;
  constexpr std::size_t row_start = lowest_high_run - run_limbs;
  constexpr std::size_t row_limbs = end + run_limbs - row_start;
  const LimbTag d;
  const std::size_t lanes = hn::Lanes(d);
  const bool in_pairs = run_limbs >= 2 * lanes;

  alignas(64) std::uint64_t square[end];
  spread_bits(polynomial, square);
  alignas(64) std::uint64_t high[8][row_limbs];
  for (auto& row : high) {
    std::fill_n(row, run_limbs, 0);
    std::fill_n(row + row_limbs - run_limbs, run_limbs, 0);
  }
  const auto* high_bytes = reinterpret_cast<const std::uint8_t*>(high);

  constexpr const auto& offsets = share_offsets<Word, row_start, sizeof high[0]>;

  // Only the terms in [first, last) carry high bits into the current run.
  std::size_t first = terms;
  std::size_t last = terms;
  for (std::size_t run = end; run > 0;) {
    run -= run_limbs;
    while (first > 0 && 8 * run + gap<Word>(first - 1) / 8 < 8 * end) --first;
    while (last > first && 8 * run + gap<Word>(last - 1) / 8 < 8 * row_start) --last;
    for (std::size_t i = run; i < run + run_limbs; i += 2 * lanes) {
      Limbs lower = hn::Load(d, square + i);
      Limbs upper = in_pairs ? hn::Load(d, square + i + lanes) : lower;
      for (std::size_t term = first; term < last; ++term) {
        const std::uint8_t* share = high_bytes + (offsets[term] + 8 * i);
        lower = hn::Xor(lower, load_limbs(share));
        if (in_pairs) upper = hn::Xor(upper, load_limbs(share + 8 * lanes));
      }
      hn::Store(lower, d, square + i);
      if (in_pairs) hn::Store(upper, d, square + i + lanes);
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

TWISTATE_NAME_FOR_WORDS(square_polynomial);

}  // namespace
}  // namespace twistate::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace twistate::kernel {

TWISTATE_EXPORT_FOR_WORDS(void, square_polynomial, (std::uint64_t * polynomial), polynomial);

}  // namespace twistate::kernel
#endif
