// Whether a part of a file can be searched without costing the file its other states.
#pragma once

#include "formats/io/budget.h"

namespace twistate {

// Bytes of an archive are paid for when they are checked, read and decoded, and the rest of the
// file needs its share too.
inline bool can_afford(Budget trial, std::uint64_t bytes) {
  constexpr std::uint64_t passes = 3, reserve = 16 << 20;
  try {
    trial.spend(passes * bytes + reserve);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace twistate
