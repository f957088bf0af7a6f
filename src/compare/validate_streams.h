// The check that diff and audit make before they search.
#pragma once

#include <string_view>

#include "base/fail.h"
#include "base/names.h"
#include "twistate/snapshot.h"

namespace twistate {

// Throws, naming the stream after `prefix`, if any snapshot is invalid.
inline void validate_streams(const Streams& streams, std::string_view prefix = "") {
  for (const auto& [name, snapshot] : streams) {
    try {
      validate(snapshot);
    } catch (const Error& error) {
      fail(error.code(), prefix, "stream ", quote(name), ": ", error.what());
    }
  }
}

}  // namespace twistate
