// A state's position, and views of its stream that do not depend on block boundaries.
// Every function that takes a State expects a valid one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "mt/recurrence.h"
#include "twistate/state.h"

namespace twistate {

// The index of the next word to temper, 0..624, as NumPy's `pos`. 624 means "twist first".
constexpr std::size_t position_of(const State& state) {
  return block_words + 1 - static_cast<std::size_t>(state.left);
}

// The state with that block and position; `position` must be at most 624. Does not validate.
State state_at(const Block& block, std::size_t position, std::uint64_t seed = 0) noexcept;

// The next 624 untempered words. Two states hold one stream exactly when these are equal.
Block upcoming_words(const State& state) noexcept;

// The 624 untempered words before the next one: the standard's text form, and the block of the
// same stream at position 624. Empty for a state at position 0 that nothing precedes.
std::optional<Block> preceding_words(const State& state) noexcept;

// Whether the recurrence can have produced these 624 consecutive words. It ties the low 31 bits of
// the first word to the last, so seeded blocks fail this and twisted ones pass.
bool follows_recurrence(const Block& words) noexcept;

// Whether the 19,937 bits that decide all later blocks are zero.
bool is_all_zero(const Block& block) noexcept;

}  // namespace twistate
