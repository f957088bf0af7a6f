// The vector steps of a Box-Muller transform that must equal one done with the C library.
#pragma once

#include <cstddef>

namespace twistate::kernel {

// Each result of these two is either NaN or within 0.45 ulp of the true value, and so the only
// double that a libm with errors up to 0.55 ulp can return. About one in eight is NaN; on a kernel
// without fused multiply-add, all are. Angles are in [0, 2 pi], and values in [2^-53, 1].
void certain_log(const double* values, double* logs, std::size_t count);
void certain_sincos(const double* angles, double* sines, double* cosines, std::size_t count);

// Multiplies sines[i] and cosines[i] by sqrt(-2 * logs[i]).
void scale_by_radius(const double* logs, double* sines, double* cosines, std::size_t count);

}  // namespace twistate::kernel
