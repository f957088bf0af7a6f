// A count by inversion: a walk up the masses until they reach a uniform.
#pragma once

#include <cstdint>
#include <functional>

namespace twistate {

// `next(mass, k)` is P(k + 1), given P(k). The walk starts again unless `goes_on(mass, k)`.
template <class Within = std::less_equal<>, class Uniform, class Next, class GoesOn>
[[gnu::always_inline]] inline std::int64_t invert_masses(const Uniform& uniform,
                                                         double mass_at_zero, const Next& next,
                                                         const GoesOn& goes_on) {
  for (;;) {
    double rest = uniform();
    double mass = mass_at_zero;
    for (std::int64_t k = 0; goes_on(mass, k); ++k) {
      if (Within()(rest, mass)) return k;
      rest -= mass;
      mass = next(mass, k);
    }
  }
}

}  // namespace twistate
