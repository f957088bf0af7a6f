// The uniforms on [0, 1) from which PyTorch's samplers start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "engine/words.h"
#include "kernels/pytorch_variates.h"

namespace twistate::pytorch {

template <class Real>
Real draw_uniform(Engine& rng) noexcept {
  constexpr std::uint64_t steps = std::uint64_t{1} << std::numeric_limits<Real>::digits;
  return static_cast<Real>(draw_bits<Real>(rng) % steps) / steps;
}

// Sets out[i] = convert(uniform, i), each uniform being a Real.
template <class Real, class Out, class Convert>
void map_uniforms(Engine& rng, std::span<Out> out, const Convert& convert) {
  alignas(64) Real uniforms[chunk_words / words_for<Real>];
  draw_in_chunks<words_for<Real>>(
      rng, out.size(), [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
        kernel::low_bits_uniform(words, uniforms, count);
        for (std::size_t i = 0; i < count; ++i) {
          out[first + i] = static_cast<Out>(convert(uniforms[i], first + i));
        }
      });
}

}  // namespace twistate::pytorch
