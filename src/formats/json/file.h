// twistate's own JSON, for callers that need not see nlohmann_json. docs/json.md defines it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/io/source.h"
#include "formats/tree/value.h"
#include "twistate/formats.h"

namespace twistate {

// Reads UTF-8 piece by piece. Empty if the text is someone else's, or is a lone state that is not
// strictly JSON.
std::optional<Contents> read_json(const ByteSource& source);

// A state object that the Python reader met.
bool is_state_object(const python::Dict& dict);
Snapshot read_state_object(const python::Dict& dict, std::vector<std::string>& warnings);

std::string write_json(const Snapshot& snapshot);
void write_json(const Streams& streams, std::string_view user_json, const ByteSink& sink);

}  // namespace twistate
