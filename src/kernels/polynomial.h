// Polynomials over GF(2) on plain arrays: squaring them, and applying them to a sequence of words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace twistate::kernel {

// The bits of a state that matter, and the degree of the characteristic polynomial.
inline constexpr std::size_t state_bits = 19937;

// A polynomial of lower degree is this many limbs, with the coefficient of t^i in bit i.
inline constexpr std::size_t polynomial_limbs = state_bits / 64 + 1;

inline constexpr std::size_t max_modulus_terms = 134;

// Squares `polynomial` modulo t^19937 plus the powers of t in `exponents`. These must ascend,
// number at most max_modulus_terms, and stay at least 576 below 19937.
void square_polynomial(std::uint64_t* polynomial, std::span<const std::uint16_t> exponents);

// With x the untempered sequence that begins with `window`, sets result[j], for j below 624, to the
// XOR of x[i + j] over the polynomial's terms t^i. All of `window` must fit the recurrence.
void apply_polynomial(const std::uint64_t* polynomial, const std::uint32_t* window,
                      std::uint32_t* result);

}  // namespace twistate::kernel
