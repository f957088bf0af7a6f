// getrandbits and _randbelow, on which all of CPython's integer samplers rest.
#pragma once

#include <bit>
#include <cstdint>

#include "twistate/engine.h"

namespace twistate::cpython {

// `count` is from 1 to 64. The first word is the low half, and the last keeps its top bits.
inline std::uint64_t draw_bits(Engine& rng, int count) noexcept {
  if (count <= 32) return rng() >> (32 - count);
  const std::uint64_t low = rng();
  return std::uint64_t{rng() >> (64 - count)} << 32 | low;
}

// CPython draws as many bits as `bound` has, not `bound - 1`, so even a bound of 1 uses words.
inline std::uint64_t draw_below(Engine& rng, std::uint64_t bound) noexcept {
  const auto count = static_cast<int>(std::bit_width(bound));
  for (;;) {
    if (const std::uint64_t value = draw_bits(rng, count); value < bound) return value;
  }
}

}  // namespace twistate::cpython
