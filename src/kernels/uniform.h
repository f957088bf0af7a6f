// Words to uniform reals, bounded integers and coin flips.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace twistate::kernel {

// out[i] = min(offset + scale * u, largest), with u = (words[i] >> 8) / 2^24. Nothing is fused.
void uniform_24_bits(const std::uint32_t* words, float* out, std::size_t count, float offset = 0,
                     float scale = 1, float largest = std::numeric_limits<float>::infinity());

// The same with the reference 53-bit u, from two words a value.
void uniform_53_bits(const std::uint32_t* words, double* out, std::size_t count, double offset = 0,
                     double scale = 1, double largest = std::numeric_limits<double>::infinity());

// The same with u = (words[i] >> 11) / 2^53.
void uniform_53_bits(const std::uint64_t* words, double* out, std::size_t count, double offset,
                     double scale, double largest);

// Lemire's method: keeps each word whose product with `range` has a low half of at least 2^32 mod
// range, and appends offset + the high half to `out`, which needs room for `count`. Returns how
// many it kept. `range` must not be 0.
std::size_t scale_words(const std::uint32_t* words, std::uint32_t* out, std::size_t count,
                        std::uint32_t range, std::uint32_t offset);

// The same with 64-bit words and products. Such a range hardly ever rejects a word.
std::size_t scale_words(const std::uint64_t* words, std::uint32_t* out, std::size_t count,
                        std::uint32_t range, std::uint32_t offset);

// out[i] = Lemire's integer from first + i up to size - 1, for a shuffle. Stops before a word that
// the method might reject, and returns how many it wrote.
std::size_t partners(const std::uint32_t* words, std::uint32_t* out, std::size_t count,
                     std::uint32_t first, std::uint32_t size);

// 64-bit words as the other kernels take them: their high halves, or both halves, the high first.
void high_halves(const std::uint64_t* words, std::uint32_t* out, std::size_t count);
void both_halves(const std::uint64_t* words, std::uint32_t* out, std::size_t count);

// out[i] = offset + values[i], modulo 2^64.
void widen_words(const std::uint32_t* values, std::uint64_t* out, std::size_t count,
                 std::uint64_t offset);

// out[i] = 1 if the next word (or pair of words, the first high) is below `limit`, else 0.
void words_below(const std::uint32_t* words, std::uint8_t* out, std::size_t count,
                 std::uint32_t limit);
void pairs_below(const std::uint32_t* words, std::uint8_t* out, std::size_t count,
                 std::uint64_t limit);

}  // namespace twistate::kernel
