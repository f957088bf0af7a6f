// The inside of a Distance.
#pragma once

#include <cstdint>

#include "base/natural.h"
#include "twistate/jump.h"

namespace twistate {

namespace natural {

// 2^19937 - 1.
const Number& period();

// Replaces `a` with a mod period(), and returns the quotient.
Number divide_by_period(Number& a);

}  // namespace natural

struct DistanceAccess {
  static bool is_negative(const Distance& distance) { return distance.negative_; }
  static const natural::Number& magnitude(const Distance& distance) { return distance.magnitude_; }

  // Reduces a huge magnitude, as jump.h describes.
  static Distance make(bool negative, natural::Number magnitude);
};

Distance power(const Distance& base, std::uint64_t exponent);

}  // namespace twistate
