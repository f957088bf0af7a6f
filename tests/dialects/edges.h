// Random attempts seldom come near enough to an edge to find a margin that is too small.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace twistate::test {

// Moves one of the two uniforms towards `other`, closing in on a change of the real verdict, and
// counts the steps at which `rough(uniforms)` differs from it.
template <class Real, class Rough>
int differences_at_edge(const Real& real, const Rough& rough, std::array<double, 2> uniforms,
                        std::size_t moved, double other) {
  const std::int64_t first = real.attempt(uniforms.data());
  double same = uniforms[moved];
  int differences = 0;
  for (int step = 0; step < 40; ++step) {
    uniforms[moved] = (same + other) / 2;
    const std::int64_t verdict = real.attempt(uniforms.data());
    differences += rough(uniforms.data()) == verdict ? 0 : 1;
    (verdict == first ? same : other) = uniforms[moved];
  }
  return differences;
}

}  // namespace twistate::test
