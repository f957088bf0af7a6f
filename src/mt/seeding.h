// The seeding rules that several ecosystems share.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "mt/recurrence.h"
#include "twistate/state.h"

namespace twistate {

template <class Word>
constexpr Word fold_top_bits(Word word) {
  return word ^ (word >> (Mt<Word>::word_bits - 2));
}

// A block that twists before its first draw, with the cursor that PyTorch gives a seeded one.
template <class Word = std::uint32_t>
StateOf<Word> fresh_state(const BlockOf<Word>& block, std::uint64_t seed) noexcept;

// The reference init_genrand on as many bits of `seed` as a word holds. It is recorded whole.
template <class Word = std::uint32_t>
StateOf<Word> state_from_seed(std::uint64_t seed) noexcept;

// The reference init_by_array. `seed` is only recorded. Throws if the key is empty.
template <class Word = std::uint32_t>
StateOf<Word> state_from_key(std::span<const std::type_identity_t<Word>> key,
                             std::uint64_t seed = 0);

// The standard's rule for what a seed sequence generated. `seed` is only recorded.
template <class Word>
StateOf<Word> state_from_sequence(const Block& generated, std::uint64_t seed = 0) noexcept;

std::uint64_t seed_from_os();

}  // namespace twistate
