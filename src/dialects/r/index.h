// R's uniform choice among n things.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "dialects/r/variates.h"
#include "twistate/engine.h"
#include "twistate/snapshot.h"

namespace twistate::r {

// R takes ceil(log2(n)) in doubles, where a logarithm a little above 49, 50 or 51 rounds down.
inline int index_bits(std::uint64_t n) {
  const auto bits = static_cast<int>(std::bit_width(n - 1));
  if (bits < 50) return bits;
  const double lower = bits - 1;
  const double excess = static_cast<double>(n) / static_cast<double>(std::bit_floor(n - 1)) - 1;
  return lower + excess * std::numbers::log2e > lower ? bits : bits - 1;
}

// An attempt of the Rejection kind joins the top halves of this many words, the first highest.
constexpr int words_per_attempt(int bits) { return bits / 16 + 1; }

// Up to this, the Rounding kind takes one word.
inline constexpr std::uint64_t largest_short_population = std::numeric_limits<std::int32_t>::max();

// From 0 to n - 1. As in R, the Rounding kind gives n itself once in 2^54 draws if n is 2^31 or
// more.
inline std::uint64_t draw_index(Engine& rng, SampleKind kind, std::uint64_t n) {
  if (kind == SampleKind::rounding) {
    const std::uint32_t word = rng();
    const bool is_long = n > largest_short_population;
    const double uniform = is_long ? fine_uniform_of<25>(word, rng()) : uniform_of(word);
    return static_cast<std::uint64_t>(static_cast<double>(n) * uniform);
  }
  const int bits = index_bits(n);
  for (;;) {
    std::uint64_t index = 0;
    for (int i = 0; i < words_per_attempt(bits); ++i) index = index << 16 | rng() >> 16;
    index &= (std::uint64_t{1} << bits) - 1;
    if (index < n) return index;
  }
}

}  // namespace twistate::r
