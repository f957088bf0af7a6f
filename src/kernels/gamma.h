// Marsaglia and Tsang's attempts at gammas, judged in lanes, and what is made of their values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace twistate::kernel {

inline constexpr std::size_t most_gamma_attempts = 624;

// d = shape - 1/3 and c = 1 / sqrt(9 d), for a shape of 1 or more.
struct GammaShape {
  double d;
  double c;
};

// The full test accepts every attempt with (1 - u) min(1 + c x, 1) d > close_squeeze x^4, which is
// nearly all that it accepts. 1/108 bounds the remainder of its series; the rest covers rounding.
inline constexpr double close_squeeze = 1.02 / 108;

// Deals 64 bits each to `first` and `second`, `count` times.
void deal_pairs(const std::uint32_t* words, std::uint32_t* first, std::uint32_t* second,
                std::size_t count);

// Attempt i has normals[i], and a uniform from two of `words`. out[s][i] is its value for
// shapes[s]: 0 if it is rejected, and negative if it ends before it needs the uniform. Each array
// must have room for 8 more.
void judge_gammas(const double* normals, const std::uint32_t* words, std::size_t count,
                  std::span<const GammaShape> shapes, double* const* out);

// Sets first[i] = a[i], or with `b`, first[i] = a[2 i] and second[i] = b[2 i], for as long as those
// are positive. Returns how many; it may stop sooner, and may write up to `most`.
std::size_t copy_accepted(const double* a, const double* b, std::size_t most, double* first,
                          double* second);

// values[i] *= scale.
void scale_gammas(double* values, std::size_t count, double scale);

// values[i] = scale * values[i] * uniforms[i]^(1 / shape).
void lower_gammas(double* values, const double* uniforms, std::size_t count, double shape,
                  double scale);

// x[i] = x[i] / (x[i] + y[i]).
void gamma_ratios(double* x, const double* y, std::size_t count);

// The same with x[i] times x_uniforms[i]^(1 / a) and y[i] times y_uniforms[i]^(1 / b).
void lowered_gamma_ratios(double* x, const double* y, const double* x_uniforms,
                          const double* y_uniforms, std::size_t count, double a, double b);

// values[i] *= exp(exponents[i]).
void times_exp(double* values, const double* exponents, std::size_t count);

}  // namespace twistate::kernel
