// Gamma for a shape of 1 or more: Marsaglia and Tsang, ACM TOMS 26(3), 2000.
#pragma once

namespace twistate {

// The variate divided by d = shape - 1/3, given spread = 1 / sqrt(9 d). `accepts(u, z, cube)` is
// the test ln u < z^2 / 2 + d (1 - cube + ln cube), which everyone rounds in their own way.
template <class Real, class Normal, class Uniform, class Accepts>
[[gnu::always_inline]] inline Real marsaglia_tsang(Real spread, const Normal& normal,
                                                   const Uniform& uniform, const Accepts& accepts) {
  for (;;) {
    const Real z = normal();
    const Real root = 1 + spread * z;
    if (root <= 0) continue;
    const Real cube = root * root * root;
    const Real u = uniform();
    if (u < 1 - static_cast<Real>(0.0331) * (z * z) * (z * z) || accepts(u, z, cube)) return cube;
  }
}

}  // namespace twistate
