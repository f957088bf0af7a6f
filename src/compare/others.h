// Where other generators stand in their sequences.
#pragma once

#include <optional>
#include <string>

#include "base/unsigned128.h"
#include "twistate/formats.h"

namespace twistate {

struct Place {
  std::string sequence;  // equal for two states if one leads to the other
  Unsigned128 steps;     // from an origin of that sequence
};

// Known for a GPU's seed and offset, and for PCG64.
std::optional<Place> place_of(const OtherState& state);

}  // namespace twistate
