// The check that diff and audit make before they search.
#pragma once

#include <string_view>

#include "base/naming.h"
#include "twistate/snapshot.h"

namespace twistate {

// Throws, naming the stream after `prefix`, if any snapshot is invalid.
inline void validate_streams(const Streams& streams, std::string_view prefix = "") {
  naming(prefix, [&] {
    for (const auto& entry : streams) naming_stream(entry.first, [&] { validate(entry.second); });
  });
}

}  // namespace twistate
