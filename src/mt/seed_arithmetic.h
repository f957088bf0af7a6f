// Steps of the seeding rules that the search for a seed undoes.
#pragma once

#include <cstdint>

namespace twistate {

// Of an odd number, under the word's multiplication. Each round doubles the bits that are right.
template <class Word>
constexpr Word inverse_of(Word odd) {
  Word inverse = odd;
  while (inverse * odd != 1) inverse *= 2 - inverse * odd;
  return inverse;
}

// SeedSequence's. It is its own inverse.
constexpr std::uint32_t fold_halves(std::uint32_t value) { return value ^ (value >> 16); }

// init_by_array stirs its key into the block of this seed.
inline constexpr std::uint32_t key_start_seed = 19650218;

// R's set.seed. It warms up for fifty rounds, and one for the slot that then takes the position.
inline constexpr std::uint32_t r_multiplier = 69069;
inline constexpr int r_warm_up_rounds = 51;
constexpr std::uint32_t r_scrambled(std::uint32_t value) { return r_multiplier * value + 1; }

}  // namespace twistate
