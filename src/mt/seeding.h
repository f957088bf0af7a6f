// The seeding rules that several ecosystems share.
#pragma once

#include <cstdint>
#include <span>

#include "mt/recurrence.h"
#include "twistate/state.h"

namespace twistate {

// A block that twists before its first draw, with the cursor that PyTorch gives a seeded one.
template <class Word = std::uint32_t>
StateOf<Word> fresh_state(const BlockOf<Word>& block, std::uint64_t seed) noexcept;

// The reference init_genrand on as many bits of `seed` as a word holds. It is recorded whole.
template <class Word = std::uint32_t>
StateOf<Word> state_from_seed(std::uint64_t seed) noexcept;

// The reference init_by_array. `seed` is only recorded. Throws if the key is empty.
State state_from_key(std::span<const std::uint32_t> key, std::uint64_t seed = 0);

std::uint64_t seed_from_os();

}  // namespace twistate
