// The parameters that our samplers and their peers share. sampler_peers.py has the same.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "cases.h"

namespace twistate::bench {

inline constexpr std::size_t single_draws = 4096;
inline constexpr std::size_t categories = 8;  // of a multinomial, a Dirichlet and a covariance

// `typical` times factors from 0.75 to 1.25, each far from the one before.
template <class T = double>
std::vector<T> around(double typical, std::size_t count = in_cache) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double fraction = std::fmod(static_cast<double>(i) * 0.618034, 1);
    values[i] = static_cast<T>(typical * (0.75 + fraction / 2));
  }
  return values;
}

// Times `draw(rng, v)`, where v is near 1 and changes at every call.
template <class T, class Rng>
void add_changing(const std::string& work_and_who, auto draw, std::size_t count = single_draws) {
  add<T>(work_and_who, count, Rng(), [draw, factors = around(1, count)](Rng& rng, auto out) {
    auto own = draw;
    const double* const v = factors.data();
    T* __restrict values = out.data();
    for (std::size_t i = 0; i < out.size(); ++i) values[i] = static_cast<T>(own(rng, v[i]));
  });
}

}  // namespace twistate::bench
