// The check that diff and audit make before they search.
#pragma once

#include <string_view>

#include "base/naming.h"
#include "formats/engines.h"

namespace twistate {

// Throws, naming the stream after `prefix`, if any snapshot is invalid or any name is used twice.
inline void validate_streams(const AllStreams& all, std::string_view prefix = "") {
  naming(prefix, [&] {
    all.for_each([](const std::string& name, const auto& snapshot) {
      naming_stream(name, [&] { validate(snapshot); });
    });
  });
}

}  // namespace twistate
