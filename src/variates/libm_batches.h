// The C library's functions over arrays, for values that must have its last bit.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>

#include "kernels/screening.h"

namespace twistate {

// glibc keeps the errors of log, pow, sin and cos within 0.55 ulp, which lets kernels/certain.h
// predict most results. Other libraries are always called.
#ifdef __GLIBC__
inline constexpr bool libm_is_predictable = true;
#else
inline constexpr bool libm_is_predictable = false;
#endif

// Hides a function's address from the compiler. A loop then calls it directly, and not through the
// linker's stub, which adds a tenth to the time of a logarithm.
template <class Function>
Function* without_stub(Function* function) {
  Function* const volatile hidden = function;
  return hidden;
}

inline auto libm_exp() { return without_stub<double(double)>(std::exp); }

// Calls `use(i)` for each of `values`, which lie within the cuts, one range after another. That
// makes the C library's branches on them predictable.
template <class Real, class Use>
void for_each_by_range(std::span<const Real> values, std::initializer_list<Real> cuts,
                       const Use& use) {
  constexpr std::size_t batch = 1280;
  kernel::LaneIndex<Real> indices[batch];
  for (std::size_t first = 0; first < values.size(); first += batch) {
    const std::size_t count = std::min(batch, values.size() - first);
    for (const Real* cut = cuts.begin(); cut + 1 != cuts.end(); ++cut) {
      const std::size_t found =
          kernel::indices_between(&values[first], count, cut[0], cut[1], indices);
      for (const std::size_t i : std::span(indices, found)) use(first + i);
    }
  }
}

// Replaces positive, normal values by their logarithms.
void take_logs(std::span<double> values);
void take_logs(std::span<float> values);
void take_logs_amid_scalar_code(std::span<double> values);  // see kernels/dispatch.h

// Replaces such values by their powers. The exponent is not negative, and for a zero at least 1.
void take_powers(std::span<double> values, double exponent);
void take_powers(std::span<float> values, float exponent);

// out[i] = scale * log1p(-units[i]), worked out in doubles. The units are multiples of 2^-53 on
// [0, 1), and do not overlap `out`.
void scaled_logs_of_rest(const double* units, double scale, std::span<double> out);
void scaled_logs_of_rest(const double* units, double scale, std::span<float> out);

}  // namespace twistate
