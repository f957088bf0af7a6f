// What gsl_rng_fwrite writes for gsl_rng_mt19937: 624 unsigned longs and an int, with no header.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "twistate/snapshot.h"

namespace twistate {

inline constexpr std::size_t gsl_state_bytes = 5000;
// Where a long has 32 bits, as on Windows. Read only.
inline constexpr std::size_t narrow_gsl_state_bytes = 2500;

Snapshot read_gsl(std::string_view bytes);
std::string write_gsl(const Snapshot& snapshot);

}  // namespace twistate
