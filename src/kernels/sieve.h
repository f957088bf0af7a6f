// Bounded integers by rejection, from whole words or from their halves and bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// With product = candidate * factor: keeps a candidate if `product & mask` is in lowest..highest,
// and gives offset + (product >> shift & mask). Masking and Lemire's method are both of this form.
struct Sieve {
  std::uint32_t factor;
  std::uint32_t mask;
  std::uint32_t lowest;
  std::uint32_t highest;
  int shift;
  std::uint32_t offset;

  [[nodiscard]] bool keeps(std::uint32_t candidate) const {
    return (candidate * factor & mask) - lowest <= highest - lowest;
  }
  [[nodiscard]] std::uint32_t value(std::uint32_t candidate) const {
    return offset + (candidate * factor >> shift & mask);
  }
};

// Cuts `word_count` words into candidates of the width of `out`, lowest bits first, and writes the
// values of those kept. Returns how many; `out` needs room for all. Whole words are only masked:
// for them `factor` must be 1, and `lowest` and `shift` 0.
std::size_t sift(const std::uint32_t* words, std::size_t word_count, const Sieve& sieve,
                 std::uint32_t* out);
std::size_t sift(const std::uint32_t* words, std::size_t word_count, const Sieve& sieve,
                 std::uint16_t* out);
std::size_t sift(const std::uint32_t* words, std::size_t word_count, const Sieve& sieve,
                 std::uint8_t* out);

}  // namespace twistate::kernel
