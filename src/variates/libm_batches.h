// The C library's functions over arrays, for values that must have its last bit.
#pragma once

#include <cmath>
#include <span>

namespace twistate {

// Hides a function's address from the compiler. A loop then calls it directly, and not through the
// linker's stub, which adds a tenth to the time of a logarithm.
template <class Function>
Function* without_stub(Function* function) {
  Function* const volatile hidden = function;
  return hidden;
}

inline auto libm_exp() { return without_stub<double(double)>(std::exp); }

template <class Real = double>
auto libm_log() {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return without_stub<float(float)>(::logf);
  } else {
    return without_stub<double(double)>(std::log);
  }
}

template <class Real>
auto libm_pow() {
  if constexpr (sizeof(Real) == sizeof(float)) {
    return without_stub<float(float, float)>(::powf);
  } else {
    return without_stub<double(double, double)>(std::pow);
  }
}

// out[i] = scale * log1p(-units[i]), worked out in doubles. The units are multiples of 2^-53 on
// [0, 1), and do not overlap `out`.
void scaled_logs_of_rest(const double* units, double scale, std::span<double> out);
void scaled_logs_of_rest(const double* units, double scale, std::span<float> out);

}  // namespace twistate
