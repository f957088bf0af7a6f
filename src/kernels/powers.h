// The samplers that raise something to a power. Words stand for probabilities as in normal.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// values[i] = scale * e^values[i]. `is_moderate` promises that all are within 700 of 0.
void scaled_exp(double* values, std::size_t count, double scale, bool is_moderate);

// out[i] = factor * ln(-ln(1 - p)), from two words.
void log_of_exponential(const std::uint32_t* words, double* out, std::size_t count, double factor);

// Bailey's sqrt(degrees ((1 - p1)^(-2 / degrees) - 1)) cos(2 pi p2), from four words.
void student_t(const std::uint32_t* words, double* out, std::size_t count, double degrees);
double one_student_t(std::uint64_t first, std::uint64_t second, double degrees);

}  // namespace twistate::kernel
