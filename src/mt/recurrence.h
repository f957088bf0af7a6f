// MT19937's constants and its recurrence, one word at a time (Matsumoto and Nishimura, 1998).
//
// With x the untempered sequence: x[i + 624] = next_word(x[i], x[i + 1], x[i + 397]).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "twistate/state.h"

namespace twistate {

using Block = std::array<std::uint32_t, block_words>;

inline constexpr std::size_t middle_offset = 397;
inline constexpr std::uint32_t twist_matrix = 0x9908b0df;
inline constexpr std::uint32_t top_bit = 0x80000000;
inline constexpr std::uint32_t temper_mask_b = 0x9d2c5680;
inline constexpr std::uint32_t temper_mask_c = 0xefc60000;

constexpr std::uint32_t splice(std::uint32_t top_from, std::uint32_t rest_from) {
  return (top_from & top_bit) | (rest_from & ~top_bit);
}

constexpr std::uint32_t next_word(std::uint32_t oldest, std::uint32_t second,
                                  std::uint32_t middle) {
  return middle ^ (splice(oldest, second) >> 1) ^ ((0U - (second & 1)) & twist_matrix);
}

// Recovers splice(x[i], x[i + 1]) from x[i + 624] and x[i + 397].
constexpr std::uint32_t spliced_ancestors(std::uint32_t word, std::uint32_t middle) {
  const std::uint32_t twisted = word ^ middle;
  return (twisted & top_bit) != 0 ? ((twisted ^ twist_matrix) << 1) | 1 : twisted << 1;
}

// The window's first word with the low 31 bits that the recurrence would have given it. They
// affect no later word, so seeding rules leave anything there.
constexpr std::uint32_t fitting_first_word(const Block& window) {
  return splice(window[0], spliced_ancestors(window.back(), window[middle_offset - 1]));
}

}  // namespace twistate
