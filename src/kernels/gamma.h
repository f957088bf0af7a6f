// Marsaglia and Tsang's attempts at gammas, judged in lanes, and what is made of their values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace twistate::kernel {

// A place is 64 bits, and an attempt takes one for its normal and one for its uniform.
inline constexpr std::size_t most_gamma_places = 624 + 32;

// d = shape - 1/3 and c = 1 / sqrt(9 d). A shape below 1 has those of shape + 1, and its values
// are lowered by a power of a third uniform.
struct GammaShape {
  double shape;
  double d;
  double c;
};

// The full test accepts every attempt with (1 - u) min(1 + c x, 1) d > close_squeeze x^4, which is
// nearly all that it accepts. 1/108 bounds the remainder of its series; the rest covers rounding.
inline constexpr double close_squeeze = 1.02 / 108;

// Deals 64 bits each to `first` and `second`, `count` times.
void deal_pairs(const std::uint32_t* words, std::uint32_t* first, std::uint32_t* second,
                std::size_t count);

struct KeptGammas {
  std::size_t values;
  std::size_t places;
};

// Attempt i has normals[i], and a uniform from two of `words`. Each value takes an accepted attempt
// for each of one or two shapes in turn. Closes up their normals, as far as the first attempt that
// ends before it needs the uniform. Both arrays are read in whole eights of attempts.
KeptGammas keep_gammas(double* normals, const std::uint32_t* words, std::size_t count,
                       std::span<const GammaShape> shapes);

enum class GammaVerdict : std::int32_t { rejected, accepted, unsure = -1 };

// out[i] is the verdict on an attempt that starts at place i, from the top words alone. One that
// ends before it needs the uniform is unsure. It works on whole sixteens of places.
void screen_gammas(const std::uint32_t* words, std::size_t count, const GammaShape& shape,
                   GammaVerdict* out);

// Make values from the normals of accepted attempts, and two words each of `lowering` if any shape
// is below 1. A beta takes two attempts.
void finish_gammas(const double* normals, const std::uint32_t* lowering, GammaShape shape,
                   double scale, std::span<double> out);
void finish_betas(const double* normals, const std::uint32_t* lowering, GammaShape a, GammaShape b,
                  std::span<double> out);

// values[i] *= exp(exponents[i]).
void times_exp(double* values, const double* exponents, std::size_t count);

}  // namespace twistate::kernel
