#include "jump/polynomial.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "jump/distance.h"
#include "jump/stepping.h"

namespace twistate {
namespace {

using kernel::polynomial_limbs;
using kernel::state_bits;

bool has_term(const Polynomial& polynomial, std::size_t exponent) {
  return (polynomial[exponent / 64] >> exponent % 64 & 1) != 0;
}

void add_term(Polynomial& polynomial, std::size_t exponent) {
  polynomial[exponent / 64] ^= std::uint64_t{1} << exponent % 64;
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

struct Modulus {
  Polynomial whole{1};
  std::vector<std::uint16_t> lower_exponents;

  // The recurrence ties each bit of a word to the next through v = t^623 + t^396 and one bit of the
  // twist matrix. Going through all 32 is Horner's rule in v; the top bit comes from a word
  // earlier.
  Modulus() {
    for (std::size_t bit = 0; bit < 32; ++bit) {
      const std::size_t earlier = bit == 31 ? 1 : 0;
      Polynomial next{twist_matrix >> bit & 1};
      add_shifted(next, whole, block_words - 1 + earlier);
      add_shifted(next, whole, middle_offset - 1 + earlier);
      whole = next;
    }
    for (std::size_t exponent = 0; exponent < state_bits; ++exponent) {
      if (has_term(whole, exponent))
        lower_exponents.push_back(static_cast<std::uint16_t>(exponent));
    }
  }
};

const Modulus& modulus() {
  static const Modulus instance;
  return instance;
}

void add_modulus(Polynomial& polynomial) {
  const Polynomial& whole = modulus().whole;
  for (std::size_t i = 0; i < polynomial_limbs; ++i) polynomial[i] ^= whole[i];
}

void multiply_by_t(Polynomial& polynomial) {
  for (std::size_t i = polynomial_limbs - 1; i > 0; --i) {
    polynomial[i] = polynomial[i] << 1 | polynomial[i - 1] >> 63;
  }
  polynomial[0] <<= 1;
  if (has_term(polynomial, state_bits)) add_modulus(polynomial);
}

void divide_by_t(Polynomial& polynomial) {
  if (has_term(polynomial, 0)) add_modulus(polynomial);
  for (std::size_t i = 0; i + 1 < polynomial_limbs; ++i) {
    polynomial[i] = polynomial[i] >> 1 | polynomial[i + 1] << 63;
  }
  polynomial.back() >>= 1;
}

// The degree of a polynomial that is not zero, given a bound on it.
std::size_t degree_at_most(const Polynomial& polynomial, std::size_t bound) {
  std::size_t limb = bound / 64;
  while (polynomial[limb] == 0) --limb;
  return 64 * limb + 63 - static_cast<std::size_t>(std::countl_zero(polynomial[limb]));
}

Block fitted(Block window) {
  window[0] = fitting_first_word(window);
  return window;
}

}  // namespace

Polynomial power_of_t(const Distance& exponent) {
  natural::Number steps = DistanceAccess::magnitude(exponent);
  natural::divide_by_period(steps);
  const bool backward = DistanceAccess::is_negative(exponent);

  // Going forward, the leading bits need no reduction and give a single term.
  std::size_t bit = natural::bit_count(steps);
  std::size_t leading = 0;
  for (; !backward && bit > 0 && 2 * leading + 1 < state_bits; --bit) {
    leading = 2 * leading + (natural::bit(steps, bit - 1) ? 1 : 0);
  }
  Polynomial result{};
  add_term(result, leading);
  while (bit-- > 0) {
    square(result);
    if (natural::bit(steps, bit)) (backward ? divide_by_t : multiply_by_t)(result);
  }
  return result;
}

void square(Polynomial& polynomial) {
  kernel::square_polynomial(polynomial.data(), modulus().lower_exponents);
}

Polynomial inverse(const Polynomial& polynomial) {
  // Euclid's algorithm. In each row, factor * polynomial = remainder.
  struct Row {
    Polynomial remainder;
    Polynomial factor;
    std::size_t degree;
  };
  Row rows[] = {{polynomial, {1}, degree_at_most(polynomial, state_bits)},
                {modulus().whole, {}, state_bits}};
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
  return larger->factor;
}

Block apply_to_window(const Polynomial& polynomial, const Block& window) {
  Block result;
  kernel::apply_polynomial(polynomial.data(), fitted(window).data(), result.data());
  return result;
}

Polynomial polynomial_of(const Block& window) {
  // With s the top bits of the sequence, the sum of s[i] / t^(i + 1) is a fraction over the
  // modulus, and a step multiplies it by t. This is its numerator.
  Block block = window;
  constexpr std::size_t point = 64 * polynomial_limbs;
  Polynomial fraction{};
  for (std::size_t i = 0; i < state_bits; ++i) {
    if (i > 0 && i % block_words == 0) block = step_window(block, block_words);
    const std::size_t exponent = point - 1 - i;
    fraction[exponent / 64] |= std::uint64_t{block[i % block_words] >> 31} << exponent % 64;
  }
  std::array<std::uint64_t, 2 * polynomial_limbs> product{};
  add_shifted(product, fraction, state_bits);
  for (const std::size_t exponent : modulus().lower_exponents) {
    add_shifted(product, fraction, exponent);
  }
  Polynomial numerator;
  std::copy(product.begin() + polynomial_limbs, product.end(), numerator.begin());
  return numerator;
}

}  // namespace twistate
