// Unbiased integers by Lemire's multiply-and-reject method (ACM TOMACS 29(1), 2019).
//
// An attempt takes one word if `largest` fits in it and two otherwise; `largest == 0` takes none.
// NumPy's Generator.integers draws the same way from MT19937.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "base/unsigned128.h"
#include "engine/words.h"
#include "twistate/engine.h"

namespace twistate {

// Uniform below `range`, from any source of 32 or 64 bits.
template <class Word, class Bits>
[[gnu::always_inline]] inline Word lemire_below(Word range, const Bits& bits) {
  using Product = std::conditional_t<sizeof(Word) == 4, std::uint64_t, Unsigned128>;
  for (;;) {
    const Product product = Product{bits()} * range;
    const auto low = static_cast<Word>(product);
    if (low >= range || low >= (Word{0} - range) % range)
      return static_cast<Word>(product >> 8 * sizeof(Word));
  }
}

std::uint64_t draw_up_to_wide(Engine& rng, std::uint64_t largest) noexcept;

// Uniform on 0..largest.
inline std::uint64_t draw_up_to(Engine& rng, std::uint64_t largest) noexcept {
  if (largest == 0) return 0;
  if (largest >= Engine::max()) return draw_up_to_wide(rng, largest);
  return lemire_below(static_cast<std::uint32_t>(largest + 1), [&rng] { return rng(); });
}

inline std::uint64_t draw_up_to(Engine64& rng, std::uint64_t largest) noexcept {
  if (largest == 0) return 0;
  return largest == Engine64::max() ? rng() : lemire_below(largest + 1, [&rng] { return rng(); });
}

// Sets each value to offset + draw_up_to(rng, largest), wrapping around.
template <class Rng>
void fill_up_to(Rng& rng, std::span<std::uint32_t> out, std::uint32_t offset,
                std::uint32_t largest);
template <class Rng>
void fill_up_to(Rng& rng, std::span<std::uint64_t> out, std::uint64_t offset,
                std::uint64_t largest);

}  // namespace twistate
