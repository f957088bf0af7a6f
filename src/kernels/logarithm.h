// The samplers and transforms that are built on the logarithm and the exponential.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// out[i] = scale * -ln(1 - p), with p made from one word or two as in kernels/normal.h.
void exponential(const std::uint32_t* words, float* out, std::size_t count, float scale);
void exponential(const std::uint32_t* words, double* out, std::size_t count, double scale);

// out[i] = factor * ln(scale * in[i] + shift). `out` may be `in`.
void scaled_log(const float* in, float* out, std::size_t count, float scale, float shift,
                float factor);
void scaled_log(const double* in, double* out, std::size_t count, double scale, double shift,
                double factor);

// out[i] = exp(log_low + log_width * p), kept within [low, largest]; in doubles for both types.
struct LogRange {
  double log_low;
  double log_width;
  double low;
  double largest;
};
void log_uniform(const std::uint32_t* words, float* out, std::size_t count, const LogRange& range);
void log_uniform(const std::uint32_t* words, double* out, std::size_t count, const LogRange& range);

}  // namespace twistate::kernel
