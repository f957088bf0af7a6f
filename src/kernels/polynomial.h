// Polynomials over GF(2) on plain arrays: squaring them, and applying them to a sequence of words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "twistate/state.h"

namespace twistate::kernel {

// The bits of a state that matter, and the degree of the characteristic polynomial.
inline constexpr std::size_t state_bits = 19937;

// A polynomial of lower degree is this many limbs, with the coefficient of t^i in bit i.
inline constexpr std::size_t polynomial_limbs = state_bits / 64 + 1;

inline constexpr std::size_t max_modulus_terms = 134;

// Squares `polynomial` modulo t^19937 plus the powers of t in `exponents`. These must ascend,
// number at most max_modulus_terms, and stay at least 576 below 19937.
void square_polynomial(std::uint64_t* polynomial, std::span<const std::uint16_t> exponents);

// The words that apply_polynomial may read.
inline constexpr std::size_t applied_sequence_words = 34 * block_words;

// Sets window[j], for j below 624, to the XOR of sequence[i + j] over the polynomial's terms t^i.
void apply_polynomial(const std::uint64_t* polynomial, const std::uint32_t* sequence,
                      std::uint32_t* window);

}  // namespace twistate::kernel
