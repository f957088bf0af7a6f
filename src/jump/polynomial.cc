#include "jump/polynomial.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "jump/distance.h"
#include "jump/stepping.h"

namespace twistate {
namespace {

using kernel::polynomial_limbs;
using kernel::PolynomialBits;

bool has_term(const PolynomialBits& polynomial, std::size_t exponent) {
  return (polynomial[exponent / 64] >> exponent % 64 & 1) != 0;
}

// sum += addend * t^shift. Terms that do not fit are dropped.
void add_shifted(std::span<std::uint64_t> sum, std::span<const std::uint64_t> addend,
                 std::size_t shift) {
  sum = sum.subspan(shift / 64);
  const std::size_t limbs = std::min(sum.size(), addend.size());
  const int bits = static_cast<int>(shift % 64);
  const std::uint64_t wraps = (std::uint64_t{1} << bits) - 1;
  std::uint64_t carry = 0;
  for (std::size_t i = 0; i < limbs; ++i) {
    const std::uint64_t rotated = std::rotl(addend[i], bits);
    sum[i] ^= (rotated & ~wraps) | carry;
    carry = rotated & wraps;
  }
  if (limbs < sum.size()) sum[limbs] ^= carry;
}

void add(PolynomialBits& sum, const PolynomialBits& addend) {
  for (std::size_t i = 0; i < polynomial_limbs; ++i) sum[i] ^= addend[i];
}

void multiply_by_t(PolynomialBits& polynomial, const PolynomialBits& modulus) {
  for (std::size_t i = polynomial_limbs - 1; i > 0; --i) {
    polynomial[i] = polynomial[i] << 1 | polynomial[i - 1] >> 63;
  }
  polynomial[0] <<= 1;
  if (has_term(polynomial, state_bits)) add(polynomial, modulus);
}

void divide_by_t(PolynomialBits& polynomial, const PolynomialBits& modulus) {
  if (has_term(polynomial, 0)) add(polynomial, modulus);
  for (std::size_t i = 0; i + 1 < polynomial_limbs; ++i) {
    polynomial[i] = polynomial[i] >> 1 | polynomial[i + 1] << 63;
  }
  polynomial.back() >>= 1;
}

// The degree of a polynomial that is not zero, given a bound on it.
std::size_t degree_at_most(const PolynomialBits& polynomial, std::size_t bound) {
  std::size_t limb = bound / 64;
  while (polynomial[limb] == 0) --limb;
  return 64 * limb + 63 - static_cast<std::size_t>(std::countl_zero(polynomial[limb]));
}

}  // namespace

template <class Word>
Polynomial<Word> power_of_t(const Distance& exponent) {
  natural::Number steps = DistanceAccess::magnitude(exponent);
  natural::divide_by_period(steps);
  const bool backward = DistanceAccess::is_negative(exponent);

  // Going forward, the leading bits need no reduction and give a single term.
  std::size_t bit = natural::bit_count(steps);
  std::size_t leading = 0;
  for (; !backward && bit > 0 && 2 * leading + 1 < state_bits; --bit) {
    leading = 2 * leading + (natural::bit(steps, bit - 1) ? 1 : 0);
  }
  Polynomial<Word> result{};
  result[leading / 64] = std::uint64_t{1} << leading % 64;
  while (bit-- > 0) {
    result.square();
    if (natural::bit(steps, bit))
      (backward ? divide_by_t : multiply_by_t)(result, kernel::modulus<Word>);
  }
  return result;
}
TWISTATE_FOR_WORDS(power_of_t);

template <class Word>
Polynomial<Word> inverse(const Polynomial<Word>& polynomial) {
  // Euclid's algorithm. In each row, factor * polynomial = remainder.
  struct Row {
    PolynomialBits remainder;
    PolynomialBits factor;
    std::size_t degree;
  };
  Row rows[] = {{polynomial, {1}, degree_at_most(polynomial, state_bits)},
                {kernel::modulus<Word>, {}, state_bits}};
  Row* larger = &rows[0];
  Row* smaller = &rows[1];
  while (larger->degree > 0) {
    if (larger->degree < smaller->degree) std::swap(larger, smaller);
    const std::size_t shift = larger->degree - smaller->degree;
    const std::size_t factor_limbs = (state_bits - larger->degree) / 64 + 1;
    add_shifted(larger->remainder, {smaller->remainder.data(), smaller->degree / 64 + 1}, shift);
    add_shifted(larger->factor, {smaller->factor.data(), factor_limbs}, shift);
    larger->degree = degree_at_most(larger->remainder, larger->degree);
  }
  return {larger->factor};
}
TWISTATE_FOR_WORDS(inverse);

template <class Word>
BlockOf<Word> apply_to_window(const Polynomial<Word>& polynomial, BlockOf<Word> window) {
  window[0] = fitting_first_word(window);
  BlockOf<Word> result;
  kernel::apply_polynomial(polynomial.data(), window.data(), result.data());
  return result;
}
TWISTATE_FOR_WORDS(apply_to_window);

template <class Word>
Polynomial<Word> polynomial_of(const BlockOf<Word>& window) {
  // With s the top bits of the sequence, the sum of s[i] / t^(i + 1) is a fraction over the
  // modulus, and a step multiplies it by t. This is its numerator.
  BlockOf<Word> block = window;
  constexpr std::size_t length = Mt<Word>::block_words;
  constexpr std::size_t point = 64 * polynomial_limbs;
  PolynomialBits fraction{};
  for (std::size_t i = 0; i < state_bits; ++i) {
    if (i > 0 && i % length == 0) block = step_window(block, length);
    const std::size_t exponent = point - 1 - i;
    const std::uint64_t top = block[i % length] >> (Mt<Word>::word_bits - 1);
    fraction[exponent / 64] |= top << exponent % 64;
  }
  std::array<std::uint64_t, 2 * polynomial_limbs> product{};
  add_shifted(product, fraction, state_bits);
  for (const std::size_t exponent : kernel::lower_exponents<Word>) {
    add_shifted(product, fraction, exponent);
  }
  Polynomial<Word> numerator;
  std::copy(product.begin() + polynomial_limbs, product.end(), numerator.begin());
  return numerator;
}
TWISTATE_FOR_WORDS(polynomial_of);

}  // namespace twistate
