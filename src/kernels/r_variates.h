// Words to R's uniforms, and to the middle of its normals. Nothing is fused.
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

// out[i] = offset + scale * R's uniform of words[i].
void r_uniforms(const std::uint32_t* words, double* out, std::size_t count, double offset,
                double scale);

// out[i] = mean + sd * the quantile of the next two words, by as241_middle. The caller must replace
// the values that lie beyond its reach.
void r_middle_normals(const std::uint32_t* words, double* out, std::size_t count, double mean,
                      double sd);

// The quantiles themselves, for a scalar walk.
void r_middle_normals_ahead(const std::uint32_t* words, double* out, std::size_t count);

}  // namespace twistate::kernel
