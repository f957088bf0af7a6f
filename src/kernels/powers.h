// The samplers that raise something to a power. They work in base 2, which takes half the
// operations of math-inl.h at a small cost in accuracy. Words stand for probabilities as in
// normal.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twistate::kernel {

// Whether exponents may be below -1000. They must always be below 1024.
enum class Underflow : bool { impossible, possible };

// values[i] = scale * 2^values[i].
void scaled_exp2(double* values, std::size_t count, double scale, Underflow underflow);

// values[i] = factor * log2(values[i]), for positive, normal values.
void scaled_log2(double* values, std::size_t count, double factor);

// Bailey's sqrt(degrees (e^(2 E / degrees) - 1)) cos(2 pi p), from four words: those of an
// exponential E, then those of p.
void student_t(const std::uint32_t* words, double* out, std::size_t count, double degrees);
double one_student_t(double exponential, std::uint64_t bits, double degrees);

}  // namespace twistate::kernel
