// Passes over arrays that spare the C library a call, or a branch that it would mispredict.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace twistate::kernel {

template <class Real>
using LaneIndex = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

// Lists each i with low <= values[i] < high, and returns how many. `indices` needs room for
// `count`.
template <class Real>
std::size_t indices_between(const Real* values, std::size_t count, Real low, Real high,
                            LaneIndex<Real>* indices);

// out[i] = scale * ln(1 - units[i]) as a float, where every logarithm within 100 ulp of a double
// gives that same float, and otherwise NaN. Returns whether there is a NaN. Units are multiples of
// 2^-53 below 1.
bool narrow_logs_of_rest(const double* units, std::size_t count, double scale, float* out);

}  // namespace twistate::kernel
