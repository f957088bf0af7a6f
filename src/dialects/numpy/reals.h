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

// Calls `fill` on pieces of `out` that stay in cache, and passes each value through `map`.
template <class Real, class Fill, class Map>
void fill_mapped(Engine& rng, std::optional<double>* spare, std::span<Real> out, const Fill& fill,
                 const Map& map) {
  const std::size_t total = out.size();
  const Stoppable stoppable(rng, total, spare);
  while (!out.empty()) {
    stoppable.reached(total - out.size());
    const std::span<Real> piece = out.first(std::min<std::size_t>(out.size(), 8192));
    fill(piece);
    for (Real& value : piece) value = map(value);
    out = out.subspan(piece.size());
  }
}

}  // namespace twistate::numpy
