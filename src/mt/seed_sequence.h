// NumPy's SeedSequence hash, which seeds keyed streams and the numpy-generator dialect.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "twistate/state.h"

namespace twistate {

using EntropyPool = std::array<std::uint32_t, 4>;

// SeedSequence(entropy, spawn_key=spawn_key).pool, with both arguments given as limbs.
EntropyPool mix_entropy(std::span<const std::uint32_t> entropy,
                        std::span<const std::uint32_t> spawn_key) noexcept;

// SeedSequence.generate_state(words.size()).
void expand_pool(const EntropyPool& pool, std::span<std::uint32_t> words) noexcept;

// The one entropy of four limbs whose pool expands to `words`. Reads words 4 to 7.
EntropyPool entropy_behind(std::span<const std::uint32_t> words) noexcept;

// The state of NumPy's MT19937(SeedSequence), which starts at position 623. `seed` is only
// recorded.
State state_from_pool(const EntropyPool& pool, std::uint64_t seed) noexcept;

}  // namespace twistate
