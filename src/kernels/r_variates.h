// Words to R's uniforms, and to its normals. Nothing is fused.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// R's uniform is word / 2^32, with this in place of 0.
inline constexpr double r_smallest_uniform = 0x1.00000000fffffp-33;

// Two polynomials, highest power first.
struct RationalFunction {
  std::array<double, 8> numerator;
  std::array<double, 8> denominator;
};

// Wichura's AS 241 (Applied Statistics 37(3), 1988): the normal quantile of 0.5 + q is
// q * f(0.425^2 - q^2) while |q| is at most 0.425.
inline constexpr double as241_reach = 0.425;
inline constexpr double as241_reach_squared = 0.180625;
inline constexpr RationalFunction as241_middle{
    {2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987, 13731.69376550946,
     1971.5909503065513, 133.14166789178438, 3.3871328727963665},
    {5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
     5394.196021424751, 687.1870074920579, 42.31333070160091, 1}};

// Beyond that its size is f(depth - 1.6), while the depth, sqrt(-ln(0.5 - |q|)), is at most 5.
inline constexpr RationalFunction as241_near_tail{
    {0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
     3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835},
    {1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1}};

// out[i] = offset + scale * R's uniform of words[i].
void r_uniforms(const std::uint32_t* words, double* out, std::size_t count, double offset,
                double scale);

// Normal i is made of words[i * step] and the next word. `step` is 1 or 2.
struct RNormals {
  const std::uint32_t* words;
  std::size_t step;
  std::size_t count;
  double mean;
  double sd;
};

// out[i] = mean + sd * the quantile by as241_middle. Lists those that lie beyond its reach, which
// the caller must replace, and returns how many. A share is 0.5 - |q|, kept above 0. Each array
// needs room for `count`.
std::size_t r_middle_normals(const RNormals& normals, double* out, std::uint64_t* places,
                             double* shares);

// Replaces the logarithms of such shares by the sizes that as241_near_tail gives.
void r_near_tails(double* logs, std::size_t count);

}  // namespace twistate::kernel
