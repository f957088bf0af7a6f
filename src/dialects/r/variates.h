// R's standard uniform, normal and exponential, on which its other samplers stand.
//
// Throughout this folder, the order of operations and the digits of constants are part of R's
// results. Some of the constants are short, and must not be made more accurate.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/r_variates.h"
#include "twistate/engine.h"

namespace twistate::r {

// Unlike || and &&, these take no branch.
inline bool either(bool a, bool b) { return (int{a} | int{b}) != 0; }
inline bool both(bool a, bool b) { return (int{a} & int{b}) != 0; }

// Coefficients come highest power first.
template <std::size_t Terms>
double polynomial(const std::array<double, Terms>& coefficients, double x) {
  double sum = coefficients[0];
#pragma GCC unroll 8
  for (std::size_t i = 1; i < Terms; ++i) sum = sum * x + coefficients[i];
  return sum;
}

// Strictly between 0 and 1.
inline double uniform_of(std::uint32_t word) {
  return std::max(word * 0x1p-32, kernel::r_smallest_uniform);
}

template <class Words>
[[gnu::always_inline]] inline double draw_uniform(Words& rng) {
  return uniform_of(rng());
}

// The uniforms of words already drawn.
inline void convert_uniforms(const std::uint32_t* words, double* out, std::size_t count) {
  kernel::r_uniforms(words, out, count, 0, 1);
}

// The top `Bits` bits of `first`, continued by `second`. The very largest pairs round to 1.
template <int Bits>
double fine_uniform_of(std::uint32_t first, std::uint32_t second) {
  return ((first >> (32 - Bits)) + uniform_of(second)) / (1 << Bits);
}

// For p in (0, 1].
double normal_quantile(double p);

double normal_of(std::uint32_t first, std::uint32_t second);

// For at most chunk_words / 2 of them.
void convert_normals(const kernel::RNormals& normals, double* out);

double draw_normal(Engine& rng);
void fill_normals(Engine& rng, std::span<double> out, double mean, double sd);

class NormalsAhead;
double draw_exponential(Engine& rng);
double draw_exponential(NormalsAhead& rng);

}  // namespace twistate::r
