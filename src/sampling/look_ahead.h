// Standard variates for the library's own single draws, taken from those worked out ahead.
#pragma once

#include "twistate/detail/single_draws.h"

namespace twistate {

// The logarithm to base 2 of an exponential. No inline sampler needs it.
inline constexpr detail::StandardLaw log2_exponential{14};

template <class T = double>
[[gnu::always_inline]] inline T standard_normal(auto& rng) {
  return detail::standard_variate<detail::StandardLaw::normal, T>(rng);
}

[[gnu::always_inline]] inline double standard_exponential(auto& rng) {
  return detail::standard_variate<detail::StandardLaw::exponential, double>(rng);
}

[[gnu::always_inline]] inline double standard_log2_exponential(auto& rng) {
  return detail::standard_variate<log2_exponential, double>(rng);
}

}  // namespace twistate
