// The inverse of erf, rounded correctly, and what PyTorch's trunc_normal_ then does with it.
#pragma once

#include <cstddef>

namespace twistate::kernel {

// The inverse and then its slope at one point, each as the sum of two doubles.
struct ErfNode {
  double high[2], low[2];
};

// The nodes lie where 1 - erf(x) has only this many bits after its first, from 1 down to 2^-53.
inline constexpr int erf_node_bits = 6;
inline constexpr std::size_t erf_nodes = (53 << erf_node_bits) + 1;

template <class Real>
struct InverseErf {
  const ErfNode* nodes;
  // Within `margin` ulp of a tie, it is rounded towards `tie_breaker(value)`.
  double margin;
  Real (*tie_breaker)(Real);
  Real scale, offset, least, most;
};

// values[i] = min(max(erfinv(values[i]) * scale + offset, least), most), for values from -1 to 1.
// Each step is rounded, and a NaN that arises stays.
template <class Real>
void clamped_inverse_erf(Real* values, std::size_t count, const InverseErf<Real>& how);

}  // namespace twistate::kernel
