// Words to normal values by the inverse CDF.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// out[i] = mean + stddev * quantile((word + 1/2) / 2^32).
void normal(const std::uint32_t* words, float* out, std::size_t count, float mean, float stddev);

// out[i] = mean + stddev * quantile((k + 1/2) / 2^52), where k is the top 52 bits of two words.
void normal(const std::uint32_t* words, double* out, std::size_t count, double mean, double stddev);

// The same with a mean and a deviation for each value. They must not overlap `out`.
template <class Real>
void normal_each(const std::uint32_t* words, Real* out, std::size_t count, const Real* means,
                 const Real* stddevs);

}  // namespace twistate::kernel
