// Standard variates for the library's own single draws, taken from those worked out ahead.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "twistate/detail/single_draws.h"

namespace twistate {

// The logarithm to base 2 of an exponential. No inline sampler needs it.
inline constexpr detail::StandardLaw log2_exponential{14};

template <class T = double>
[[gnu::always_inline]] inline T standard_normal(auto& rng) {
  return detail::standard_variate<detail::StandardLaw::normal, T>(rng);
}

// The standard variates that wait for the engine's next words, which may be none.
template <detail::StandardLaw Law, class T = double>
[[gnu::always_inline]] inline std::span<const T> waiting_variates(auto& rng) {
  const std::size_t index = detail::index_ahead<Law, T>(rng);
  const std::size_t count = detail::EngineAccess::ahead(rng).count;
  if (index >= count) return {};
  return {detail::EngineAccess::values_ahead<T>(rng) + index, count - index};
}

// Shorter fills are quicker from the normals that wait: a kernel's tails take long to start, and
// these share that with the calls that follow.
inline constexpr std::size_t few_normals = 56;

// Valid, and such that no subnormal number can count.
template <class T>
[[gnu::always_inline]] inline bool is_ordinary_normal(T mean, T stddev) {
  return detail::is_ordinary(stddev) && std::abs(mean) < T{0x1p120};
}

// Calls `use(i, z)` for `count` standard normals, moving the engine once for all that wait in it.
template <class T, class Rng>
[[gnu::always_inline]] inline void for_standard_normals(Rng& rng, std::size_t count,
                                                        const auto& use) {
  for (std::size_t done = 0; done < count;) {
    const std::span<const T> waiting = waiting_variates<detail::StandardLaw::normal, T>(rng);
    const std::size_t taken = std::min(waiting.size(), count - done);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < taken; ++i) use(done + i, waiting[i]);
    detail::EngineAccess::consume(rng, taken * detail::words_for<T, Rng>);
    done += taken;
    if (done < count) use(done++, standard_normal<T>(rng));
  }
}

[[gnu::always_inline]] inline double standard_exponential(auto& rng) {
  return detail::standard_variate<detail::StandardLaw::exponential, double>(rng);
}

[[gnu::always_inline]] inline double standard_log2_exponential(auto& rng) {
  return detail::standard_variate<log2_exponential, double>(rng);
}

}  // namespace twistate
