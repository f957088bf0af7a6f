// Results that the C library is certain to give, worked out in extra precision.
//
// Each is within 0.45 ulp of the true value, and so the only double that a libm with errors up to
// 0.55 ulp can return. About one in eight stays uncertain; on a kernel without fused multiply-add,
// all do.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

inline constexpr std::size_t most_certain = 512;

// Of at most that many values, these replace those whose result is certain. They list the others in
// `left`, which needs room for `count`, and return how many.
//
// For positive, normal values.
std::size_t certain_log(double* values, std::size_t count, std::uint64_t* left);
std::size_t certain_log_amid_scalar_code(double* values, std::size_t count, std::uint64_t* left);
// For those and an exponent that is not negative, or for 0 and one of at least 1. The error grows
// with the exponent, so above 100 or so fewer are certain.
std::size_t certain_pow(double* values, std::size_t count, double exponent, std::uint64_t* left);

// For angles in [0, 2 pi]. An uncertain result is NaN.
void certain_sincos(const double* angles, double* sines, double* cosines, std::size_t count);

}  // namespace twistate::kernel
