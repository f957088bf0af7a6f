// The two engines: MT19937 (Matsumoto and Nishimura, 1998) and MT19937-64 (Nishimura, 2000).
// Code that serves both is a template over the type of a word, or of a state.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "twistate/state.h"

namespace twistate {

// The bits of a state that matter, in both engines. The period is 2^state_bits - 1.
inline constexpr std::size_t state_bits = 19937;

// Tempering XORs a word with a shifted and masked copy of itself: right, left, left, then right.
struct TemperingStep {
  int shift;
  std::uint64_t mask = ~std::uint64_t{0};
};

template <class Word>
struct Parameters;

template <>
struct Parameters<std::uint32_t> {
  using State = twistate::State;
  static constexpr std::size_t block_words = twistate::block_words;
  static constexpr std::size_t middle_offset = 397;
  static constexpr std::uint32_t twist_matrix = 0x9908b0df;
  static constexpr std::uint32_t seed_multiplier = 1812433253;
  static constexpr std::uint32_t key_multipliers[] = {1664525, 1566083941};
  static constexpr TemperingStep tempering[] = {{11}, {7, 0x9d2c5680}, {15, 0xefc60000}, {18}};
};

template <>
struct Parameters<std::uint64_t> {
  using State = State64;
  static constexpr std::size_t block_words = block_words64;
  static constexpr std::size_t middle_offset = 156;
  static constexpr std::uint64_t twist_matrix = 0xb5026f5aa96619e9;
  static constexpr std::uint64_t seed_multiplier = 6364136223846793005;
  static constexpr std::uint64_t key_multipliers[] = {3935559000370003845, 2862933555777941757};
  static constexpr TemperingStep tempering[] = {
      {29, 0x5555555555555555}, {17, 0x71d67fffeda60000}, {37, 0xfff7eee000000000}, {43}};
};

template <class Word>
struct Mt : Parameters<Word> {
  static constexpr std::size_t word_bits = 8 * sizeof(Word);
  // These bits of a window's first word affect no later word.
  static constexpr std::size_t lower_bits = word_bits * Mt::block_words - state_bits;
  static constexpr Word upper_mask = ~Word{0} << lower_bits;
  static constexpr Word top_bit = Word{1} << (word_bits - 1);

  static_assert(0 < lower_bits && lower_bits < word_bits);
  static_assert(1 < Mt::middle_offset && Mt::middle_offset < Mt::block_words);
  static_assert((Mt::twist_matrix & top_bit) != 0, "going back needs this bit");
};

template <class Word>
using BlockOf = std::array<Word, Parameters<Word>::block_words>;
template <class Word>
using StateOf = typename Parameters<Word>::State;
template <class AnyState>
using WordOf = typename decltype(AnyState::state)::value_type;

// For code that only MT19937 needs.
using Block = BlockOf<std::uint32_t>;
inline constexpr std::size_t middle_offset = Mt<std::uint32_t>::middle_offset;
inline constexpr std::uint32_t top_bit = Mt<std::uint32_t>::top_bit;

}  // namespace twistate

// Compiles a function template for both engines.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_FOR_TYPES(function, A, B)    \
  template decltype(function<A>) function<A>; \
  template decltype(function<B>) function<B>
// NOLINTEND(bugprone-macro-parentheses)
#define TWISTATE_FOR_WORDS(function) TWISTATE_FOR_TYPES(function, std::uint32_t, std::uint64_t)
#define TWISTATE_FOR_STATES(function) TWISTATE_FOR_TYPES(function, State, State64)
