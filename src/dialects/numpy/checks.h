// NumPy's rules for parameters. Most of them let NaN through, and it then comes out as the value.
#pragma once

#include <cmath>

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

}  // namespace twistate::numpy
