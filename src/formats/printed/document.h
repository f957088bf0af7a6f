// Text that holds nested values: JSON, or what Python and R print, alone or in a log.
#pragma once

#include "formats/findings.h"
#include "formats/input.h"

namespace twistate {

// Whether `text` is such, rather than a flat list of numbers. Looks only at its start.
bool looks_like_document(const ByteSource& text);

// One of our checkpoints, or every state by its key path.
Findings read_document(Input& input);

using OtherStates = decltype(Findings::kept);

// Those that a JSON checkpoint with this user data would have.
OtherStates states_in_user_data(const std::string& json, Budget& budget);

}  // namespace twistate
