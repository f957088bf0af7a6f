// Polynomials over GF(2) on plain arrays: squaring them, and applying them to a sequence of words.
#pragma once

#include <bit>

#include "mt/parameters.h"

namespace twistate::kernel {

// A polynomial of degree up to state_bits, with the coefficient of t^i in bit i.
inline constexpr std::size_t polynomial_limbs = state_bits / 64 + 1;
using PolynomialBits = std::array<std::uint64_t, polynomial_limbs>;

// The characteristic polynomial. The recurrence ties each bit of a word to the next through one bit
// of the twist matrix and v = t^(block_words - 1) + t^(middle_offset - 1), times t for an upper
// bit. So this is a sum of powers of v, and v^n has a term for each subset of the bits of n.
template <class Word>
[[gnu::visibility("hidden")]] inline constexpr PolynomialBits modulus = [] {
  using P = Mt<Word>;
  PolynomialBits sum{};
  for (std::size_t n = 0; n <= P::word_bits; ++n) {
    if (n < P::word_bits && (P::twist_matrix << n & P::top_bit) == 0) continue;
    const std::size_t upper = n + P::lower_bits < P::word_bits ? n : P::word_bits - P::lower_bits;
    for (std::size_t k = 0; k <= n; ++k) {
      const std::size_t power = k * (P::block_words - 1) + (n - k) * (P::middle_offset - 1) + upper;
      if ((k & n) == k) sum[power / 64] ^= std::uint64_t{1} << power % 64;
    }
  }
  return sum;
}();

// The powers of t in it, in ascending order, without the highest.
template <class Word>
[[gnu::visibility("hidden")]] inline constexpr auto lower_exponents = [] {
  static_assert(modulus<Word>.back() >> state_bits % 64 == 1);
  constexpr std::size_t terms = [] {
    int count = 0;
    for (const std::uint64_t limb : modulus<Word>) count += std::popcount(limb);
    return count;
  }();
  std::array<std::uint16_t, terms - 1> exponents{};
  for (std::size_t limb = 0, found = 0; limb < polynomial_limbs; ++limb) {
    for (auto rest = modulus<Word>[limb]; rest != 0 && found < terms - 1; rest &= rest - 1) {
      exponents[found++] = static_cast<std::uint16_t>(64 * limb + std::countr_zero(rest));
    }
  }
  return exponents;
}();

// Squares `polynomial` modulo modulus<Word>.
template <class Word>
void square_polynomial(std::uint64_t* polynomial);

// With x the untempered sequence that begins with `window`, sets word j of the window `result` to
// the XOR of x[i + j] over the polynomial's terms t^i. All of `window` must fit the recurrence.
template <class Word>
void apply_polynomial(const std::uint64_t* polynomial, const Word* window, Word* result);

}  // namespace twistate::kernel
