// Range checks and Bernoulli values with a parameter for each element, in floats or doubles.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// Whether every value is from `least` to `most`.
template <class Real>
bool all_within(const Real* values, std::size_t count, Real least, Real most);

// out[i] = 1 if the next word is below p[i] * 2^32, or for doubles the next pair below p[i] * 2^64.
template <class Real>
void words_below_each(const std::uint32_t* words, const Real* p, std::uint8_t* out,
                      std::size_t count);

}  // namespace twistate::kernel
