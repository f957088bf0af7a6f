// Words to the uniforms of the standard's generate_canonical, which rounds where ours truncate.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// u * scale + offset, for a u of at most `largest`. Nothing is fused.
template <class Real>
struct Interval {
  Real largest;
  Real offset = 0;
  Real scale = 1;
};

// u is the nearest float to word / 2^bits.
template <class Word>
void canonical_floats(const Word* words, float* out, std::size_t count, Interval<float> interval);

// u is the nearest double to k / 2^64, where k is a word or two, the first as the low half.
template <class Word>
void canonical_doubles(const Word* words, double* out, std::size_t count,
                       Interval<double> interval);

// out[i] = 1 if such a double u is below `chance`, else 0.
template <class Word>
void canonical_below(const Word* words, std::uint8_t* out, std::size_t count, double largest,
                     double chance);

}  // namespace twistate::kernel
