// Uniform reals, and the loops that the other real-valued samplers share.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "dialects/numpy/checks.h"
#include "engine/words.h"
#include "kernels/uniform.h"
#include "twistate/distributions.h"
#include "variates/pieces.h"

namespace twistate::numpy {

// Below this many values, single draws beat a call into a kernel.
inline constexpr std::size_t few_values = 8;

inline double width_between(double low, double high) {
  require(std::isfinite(high - low), "high - low must be finite, but low is ", low, " and high is ",
          high);
  return high - low;
}

inline void fill_reals(Engine& rng, std::span<double> out, double low = 0, double width = 1) {
  if (out.size() < few_values) {
    for (double& value : out) value = low + width * twistate::uniform<double>(rng);
    return;
  }
  draw_in_chunks<2>(rng, out.size(), [&](auto words, std::size_t first, std::size_t count) {
    kernel::uniform_53_bits(words, out.data() + first, count, low, width);
  });
}

inline void fill_reals(Engine& rng, std::span<float> out) {
  if (out.size() < few_values) {
    for (float& value : out) value = twistate::uniform<float>(rng);
    return;
  }
  draw_in_chunks<1>(rng, out.size(), [&](auto words, std::size_t first, std::size_t count) {
    kernel::uniform_24_bits(words, out.data() + first, count);
  });
}

// The uniform of two words, the first as the low half.
inline double real_of(std::uint64_t pair) {
  return static_cast<double>(static_cast<std::int64_t>((pair & 0xffffffe0) << 21 | pair >> 38)) *
         0x1p-53;
}

// twistate::uniform, for the loops that cannot afford a call.
template <class Real>
[[gnu::always_inline]] inline Real draw_real(Engine& rng) {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return twistate::uniform<float>(rng);
  } else {
    return real_of(EngineAccess::low_then_high(rng));
  }
}

// The uniforms of words already drawn.
inline void convert_reals(const std::uint32_t* words, double* out, std::size_t count) {
  kernel::uniform_53_bits(words, out, count);
}

// Calls `fill` on pieces of `out` that stay in cache, and passes each value through `map`.
template <class Real, class Fill, class Map>
void fill_mapped(Engine& rng, std::optional<double>* spare, std::span<Real> out, const Fill& fill,
                 const Map& map) {
  const auto fill_and_map = [&](std::span<Real> piece) {
    fill(piece);
    for (Real& value : piece) value = map(value);
  };
  in_pieces<2048>(rng, out, fill_and_map, spare);
}

}  // namespace twistate::numpy
