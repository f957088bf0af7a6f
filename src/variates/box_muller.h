// The Box-Muller transform in doubles, with the bits that the C library gives PyTorch and CPython.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

namespace twistate {

inline constexpr double two_pi = 2 * std::numbers::pi;

// How the peer's compiled code gets a sine and a cosine. In glibc the two ways can differ in the
// last bit.
enum class TrigCalls { sincos, sin_and_cos };

struct SineCosine {
  double sine;
  double cosine;
};

SineCosine libm_sine_cosine(double angle, TrigCalls calls) noexcept;

// One pair of normals, from a uniform on [0, 1) and the logarithm of another.
inline SineCosine box_muller_pair(double angular, double log_radial, TrigCalls calls) noexcept {
  const double radius = std::sqrt(-2 * log_radial);
  const auto [sine, cosine] = libm_sine_cosine(two_pi * angular, calls);
  return {radius * sine, radius * cosine};
}

// Room for transforming many pairs at once.
struct BoxMullerBatch {
  static constexpr std::size_t capacity = 256;

  // Takes two uniforms on [0, 1).
  void set(std::size_t pair, double radial, double angular) noexcept {
    radials[pair] = 1 - radial;
    angles[pair] = two_pi * angular;
  }

  // Fills `sines` and `cosines` with the normals of the first `pairs` pairs.
  void transform(std::size_t pairs, TrigCalls calls) noexcept;

  alignas(64) double radials[capacity];
  double angles[capacity];
  double sines[capacity];
  double cosines[capacity];
};

}  // namespace twistate
