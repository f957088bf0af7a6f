// Not for use outside twistate: the bits that a float and a double take from either engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "twistate/detail/engine_access.h"

namespace twistate::detail {

// Two words as one number, the first drawn being the high half.
inline std::uint64_t draw_64_bits(Engine& rng) noexcept {
  const std::uint64_t pair = EngineAccess::low_then_high(rng);
  return pair << 32 | pair >> 32;
}
inline std::uint64_t draw_64_bits(Engine64& rng) noexcept { return rng(); }

// A float takes one word, and a double two, or one of 64 bits.
template <class T, class Rng = Engine>
inline constexpr std::size_t words_for = (sizeof(T) - 1) / sizeof(typename Rng::result_type) + 1;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// A float takes the high half of a 64-bit word.
template <class T, class Rng>
BitsOf<T> draw_bits(Rng& rng) noexcept {
  return static_cast<BitsOf<T>>(sizeof(T) == 4 ? rng() >> (Rng::word_size - 32)
                                               : detail::draw_64_bits(rng));
}

}  // namespace twistate::detail
