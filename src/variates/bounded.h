// Unbiased integers by Lemire's method.
//
// An attempt takes one word if `largest` fits in it and two otherwise; `largest == 0` takes none.
// NumPy's Generator.integers draws the same way from MT19937.
#pragma once

#include <cstdint>
#include <span>

#include "engine/words.h"
#include "twistate/detail/lemire.h"
#include "twistate/engine.h"

namespace twistate {

using detail::lemire_up_to;

std::uint64_t draw_up_to_wide(Engine& rng, std::uint64_t largest) noexcept;

// Uniform on 0..largest.
inline std::uint64_t draw_up_to(Engine& rng, std::uint64_t largest) noexcept {
  if (largest == 0) return 0;
  if (largest > Engine::max()) return draw_up_to_wide(rng, largest);
  return lemire_up_to(static_cast<std::uint32_t>(largest), rng);
}

inline std::uint64_t draw_up_to(Engine64& rng, std::uint64_t largest) noexcept {
  return largest == 0 ? 0 : lemire_up_to(largest, rng);
}

// Sets each value to offset + draw_up_to(rng, largest), wrapping around.
template <class Rng>
void fill_up_to(Rng& rng, std::span<std::uint32_t> out, std::uint32_t offset,
                std::uint32_t largest);
template <class Rng>
void fill_up_to(Rng& rng, std::span<std::uint64_t> out, std::uint64_t offset,
                std::uint64_t largest);

}  // namespace twistate
