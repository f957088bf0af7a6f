// decode and pick_stream, for the layer that opens files.
#pragma once

#include <string_view>

#include "formats/io/source.h"
#include "twistate/formats.h"

namespace twistate {

Contents decode(const ByteSource& source, const LoadOptions& options);

// Throws Error (not_found), listing the streams, if there is none of that name.
const Snapshot& find_stream(const Streams& streams, std::string_view name);

}  // namespace twistate
