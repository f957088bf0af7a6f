// Attempts at a truncated normal value. Words stand for probabilities as in normal.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// An attempt proposes an x, and fails unless the value origin + unit * x is from `low` to `high`.
struct Truncation {
  enum class Proposal {
    normal,       // from two words
    half_normal,  // its size
    uniform,      // from four words: x, then an exponential whose double must exceed misfit(x)
    exponential,  // the same
  };
  Proposal proposal;
  double origin, unit, low, high;
  double slope = 0, shift = 0, tilt = 0;  // misfit(x) = (slope x + shift)^2 + tilt x
};

// Writes the values of the attempts that succeed and returns how many. `out` needs room for all.
std::size_t keep_truncated(const std::uint32_t* words, double* out, std::size_t attempts,
                           const Truncation& law);

// Copies the pairs of words, the first high, that are from `least` to `most`, and returns how many.
// `out` needs room for all.
std::size_t keep_pairs(const std::uint32_t* words, std::uint32_t* out, std::size_t pairs,
                       std::uint64_t least, std::uint64_t most);

}  // namespace twistate::kernel
