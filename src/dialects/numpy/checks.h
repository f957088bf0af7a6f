// NumPy's rules for parameters. Most of them let NaN through, and it then comes out as the value.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "base/fail.h"
#include "base/natural.h"

namespace twistate::numpy {

// NumPy looks at the sign bit, and so refuses -0.0 too.
inline void require_non_negative(const char* name, double value) {
  require(!std::signbit(value) || std::isnan(value), name, " must not be negative, but is ", value);
}

inline void require_positive(const char* name, double value) {
  require(value > 0 || std::isnan(value), name, " must be positive, but is ", value);
}

inline void require_probability(double p) {
  require(p >= 0 && p <= 1, "p must be from 0 to 1, but is ", p);
}

inline void require_possible_success(double p) {
  require(p > 0 && p <= 1, "p must be above 0 and at most 1, but is ", p);
}

// `length` is that of the list `name`.
inline void require_whole_rows(std::size_t values, const char* name, std::size_t length) {
  require(length == 0 ? values == 0 : values % length == 0, "out must hold whole rows, but has ",
          values, " elements where ", name, " has ", length);
}

// Kahan's sum. Its rounding decides which probabilities are close enough to 1.
inline double compensated_sum(std::span<const double> terms) {
  double sum = 0;
  double excess = 0;
  for (const double term : terms) {
    const double adjusted = term - excess;
    const double next = sum + adjusted;
    excess = (next - sum) - adjusted;
    sum = next;
  }
  return sum;
}

}  // namespace twistate::numpy
