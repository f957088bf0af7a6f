#pragma once

#include "engine/words.h"

namespace twistate::test {

// (k + 1/2) / 2^52 from the top 52 of 64 bits: never 0 or 1.
double draw_open_uniform(auto& rng) noexcept {
  return (static_cast<double>(static_cast<std::int64_t>(draw_64_bits(rng) >> 12)) + 0.5) * 0x1p-52;
}

}  // namespace twistate::test
