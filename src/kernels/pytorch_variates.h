// PyTorch's conversions of words. They take a word's low bits, where others take the high ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// On [0, 1): the low 24 bits of one word, or the low 53 of two, the first being the high half.
void low_bits_uniform(const std::uint32_t* words, float* out, std::size_t count);
void low_bits_uniform(const std::uint32_t* words, double* out, std::size_t count);

// values[i] = values[i] * scale + offset, rounded once if `fuse` and otherwise twice.
void scale_and_shift(float* values, std::size_t count, float scale, float offset, bool fuse);
void scale_and_shift(double* values, std::size_t count, double scale, double offset, bool fuse);

// out[i] = offset + words[i] % range, for a range from 1 to 2^31.
void word_remainders(const std::uint32_t* words, std::int64_t* out, std::size_t count,
                     std::uint32_t range, std::int64_t offset);
void word_remainders(const std::uint32_t* words, std::int32_t* out, std::size_t count,
                     std::uint32_t range, std::int64_t offset);

// out[i] = words[i] % (range - i), for a range from `count` to 2^31.
void falling_remainders(const std::uint32_t* words, std::int32_t* out, std::size_t count,
                        std::uint32_t range);

// Multiplies sines[i] and cosines[i] by sqrt(-2 * logs[i]). CPython's gauss shares it.
template <class Real>
void scale_by_radius(const Real* logs, Real* sines, Real* cosines, std::size_t count);

// Normals in a group: 8 words give the radii and the next 8 the angles.
inline constexpr std::size_t normal_group = 16;

// The float32 Box-Muller transform of PyTorch's AVX2 build, from one word a value.
void float_normal_groups(const std::uint32_t* words, float* out, std::size_t groups, float mean,
                         float stddev);

}  // namespace twistate::kernel
