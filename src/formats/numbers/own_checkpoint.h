// A program's own checkpoint: any text in which `<<` has left engines among other data.
#pragma once

#include <optional>

#include "formats/findings.h"
#include "formats/input.h"

namespace twistate {

// Empty unless some engine's words are proven. A warning tells how each was read.
std::optional<Findings> read_own_checkpoint(Input& input);

}  // namespace twistate
