// The whole state of an MT19937 or MT19937-64 stream, as plain data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "twistate/export.h"

namespace twistate {

// Words in one block. A word is one output: 32 bits of MT19937, or 64 of MT19937-64.
inline constexpr std::size_t block_words = 624;
inline constexpr std::size_t block_words64 = 312;

// Laid out as PyTorch's at::mt19937_data_pod, and equal to it field by field after the same draws.
struct TWISTATE_API State {
  std::uint64_t seed;  // where the stream came from; 0 when an imported format doesn't say
  std::int32_t left;   // 1 means "twist before the next draw"
  bool seeded;
  std::uint32_t next;  // index of the next word of `state`, unless `left` is 1
  std::array<std::uint32_t, block_words> state;
};

struct TWISTATE_API State64 {
  std::uint64_t seed;
  std::int32_t left;
  bool seeded;
  std::uint32_t next;
  std::array<std::uint64_t, block_words64> state;
};

// Throws Error (invalid_state), naming the field, unless the state is seeded, is not all zero and,
// with n words in a block, has `left == 1` with `next <= n` or `left + next == n + 1`.
TWISTATE_API void validate(const State& state);
TWISTATE_API void validate(const State64& state);

// True if both give the same words from here on, whatever their seeds and block boundaries.
// An invalid state equals only one with the same fields.
TWISTATE_API bool operator==(const State& a, const State& b) noexcept;
TWISTATE_API bool operator==(const State64& a, const State64& b) noexcept;
#if !TWISTATE_CXX20
inline bool operator!=(const State& a, const State& b) noexcept { return !(a == b); }
inline bool operator!=(const State64& a, const State64& b) noexcept { return !(a == b); }
#endif

}  // namespace twistate
