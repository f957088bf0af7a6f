// The elementwise logarithm of Caffe's Log layer, with the same bits on every machine.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/log_transform.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <span>

#include "twistate/export.h"

namespace twistate {

// Caffe's LogParameter: y = log_base(scale * x + shift).
struct LogOptions {
  double base = -1;  // -1 means e; any other base must be positive, finite and not 1
  double scale = 1;
  double shift = 0;

  bool operator==(const LogOptions&) const = default;
};

// Throws Error, naming the field, unless the options are usable.
TWISTATE_API void validate(const LogOptions& options);

// `in` and `out` must have one size, and either be the same array or not overlap. The arithmetic is
// in the arrays' type. As in Caffe, an argument of zero gives an infinity and a negative one NaN.
TWISTATE_API void log_transform(std::span<const float> in, std::span<float> out,
                                const LogOptions& options = {});
TWISTATE_API void log_transform(std::span<const double> in, std::span<double> out,
                                const LogOptions& options = {});

}  // namespace twistate

#endif
