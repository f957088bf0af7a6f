// The whole state of an MT19937 stream, as plain data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "twistate/export.h"

namespace twistate {

// Words in one block. A word is one 32-bit output.
inline constexpr std::size_t block_words = 624;

// Laid out as PyTorch's at::mt19937_data_pod, and equal to it field by field after the same draws.
struct State {
  std::uint64_t seed;  // where the stream came from; 0 when an imported format doesn't say
  std::int32_t left;   // 1 means "twist before the next draw"
  bool seeded;
  std::uint32_t next;  // index of the next word of `state`, unless `left` is 1
  std::array<std::uint32_t, block_words> state;
};

// Throws Error (invalid_state), naming the field, unless the state is seeded, has `left == 1` with
// `next <= 624` or `left + next == 625` with `left` in 2..625, and is not all zero.
TWISTATE_API void validate(const State& state);

// True if both give the same words from here on, whatever their seeds and block boundaries.
// An invalid state equals only one with the same fields.
TWISTATE_API bool operator==(const State& a, const State& b) noexcept;

}  // namespace twistate
