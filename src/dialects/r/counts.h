// Counts are computed as doubles, as in R, and stored as doubles or as 64-bit integers.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/fail.h"
#include "engine/words.h"
#include "twistate/engine.h"

namespace twistate::r {

template <class Count>
void require_room(std::string_view parameter, double value) {
  require(std::is_floating_point_v<Count> || value <= 0x1p62, parameter,
          " must be at most 2^62 for integer results, not ", value, "; ask for doubles");
}

// R's normal is infinite once in 2^54 draws, which makes a count infinite or NaN.
template <class Count>
Count to_count(double value) {
  if constexpr (std::is_integral_v<Count>) value = std::min(0x1.fffffffffffffp62, value);
  return static_cast<Count>(value);
}

template <class Count, class Draw>
void fill_counts(Engine& rng, std::span<Count> out, const Draw& draw) {
  // A short stride, since a quantile of a huge binomial is slow.
  for (Count& count : Watched(rng, out, nullptr, 1024)) count = to_count<Count>(draw());
}

}  // namespace twistate::r
