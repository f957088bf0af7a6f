// The uniforms on [0, 1) from which PyTorch's samplers start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/words.h"
#include "kernels/pytorch.h"

namespace twistate::pytorch {

template <class Real>
inline constexpr std::size_t words_per = sizeof(Real) / sizeof(std::uint32_t);

inline double draw_uniform(Engine& rng) noexcept {
  return static_cast<double>(static_cast<std::int64_t>(draw_64_bits(rng) << 11 >> 11)) * 0x1p-53;
}

// Sets out[i] = convert(uniform, i), each uniform being a Real.
template <class Real, class Out, class Convert>
void map_uniforms(Engine& rng, std::span<Out> out, const Convert& convert) {
  alignas(64) Real uniforms[chunk_words / words_per<Real>];
  draw_in_chunks<words_per<Real>>(
      rng, out.size(), [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
        kernel::low_bits_uniform(words, uniforms, count);
        for (std::size_t i = 0; i < count; ++i) {
          out[first + i] = static_cast<Out>(convert(uniforms[i], first + i));
        }
      });
}

}  // namespace twistate::pytorch
