// Marsaglia's polar method for a pair of normals.
#pragma once

#include <cmath>
#include <utility>

namespace twistate {

// In the order of the two uniforms, which are on [0, 1).
template <class Uniform>
auto polar_pair(const Uniform& uniform) {
  for (;;) {
    const auto x = 2 * uniform() - 1;
    const auto y = 2 * uniform() - 1;
    const auto s = x * x + y * y;
    if (s == 0 || s >= 1) continue;
    const auto factor = std::sqrt(-2 * std::log(s) / s);
    return std::pair(factor * x, factor * y);
  }
}

}  // namespace twistate
