// The uniforms on [0, 1) from which PyTorch's samplers start.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "dialects/pytorch/dtypes.h"
#include "engine/words.h"
#include "kernels/elementwise.h"
#include "kernels/pytorch_variates.h"

namespace twistate::pytorch {

// Below this many values, single draws beat a call into a kernel.
inline constexpr std::size_t few_values = 8;

template <class Real>
Real draw_uniform(Engine& rng) noexcept {
  constexpr std::uint64_t steps = std::uint64_t{1} << std::numeric_limits<Real>::digits;
  return static_cast<Real>(draw_bits<Real>(rng) % steps) / steps;
}

// A quick first check that many values are all from 0 to `largest`. False proves nothing.
template <class Real>
bool surely_up_to(std::span<const Real> values, Real largest) {
  return values.size() >= 32 && kernel::all_within<Real>(values.data(), values.size(), 0, largest);
}

// Calls `use(const Real* uniforms, std::size_t first, std::size_t count)` on each chunk.
template <class Real, class Use>
void draw_uniforms(Engine& rng, std::size_t total, const Use& use) {
  alignas(64) Real uniforms[chunk_words / words_for<Real>];
  draw_in_chunks<words_for<Real>>(
      rng, total, [&](const std::uint32_t* words, std::size_t first, std::size_t count) {
        kernel::low_bits_uniform(words, uniforms, count);
        use(uniforms, first, count);
      });
}

// Sets out[i] = convert(uniform, i), each uniform being a Real.
template <class Real, class Out, class Convert>
void map_uniforms(Engine& rng, std::span<Out> out, const Convert& convert) {
  if (out.size() < few_values) {
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = narrowed<Out>(convert(draw_uniform<Real>(rng), i));
    return;
  }
  draw_uniforms<Real>(rng, out.size(),
                      [=](const Real* uniforms, std::size_t first, std::size_t count) {
                        for (std::size_t i = 0; i < count; ++i) {
                          out[first + i] = narrowed<Out>(convert(uniforms[i], first + i));
                        }
                      });
}

}  // namespace twistate::pytorch
