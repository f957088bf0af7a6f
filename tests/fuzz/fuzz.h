// What every fuzz target demands of a reader, beyond not crashing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "twistate/error.h"
#include "twistate/formats.h"

// Each target defines this.
void fuzz(std::string_view input);

namespace twistate::test {

inline void demand(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", what);
  std::abort();
}

inline void demand_printable(std::string_view text) {
  demand(printable(text) == text, "messages are printable");
}

// False if `call` throws Error. Any other exception escapes, and so is a finding.
template <class Call>
bool succeeds(const Call& call) {
  try {
    call();
    return true;
  } catch (const Error& error) {
    demand_printable(error.what());
    return false;
  }
}

inline void demand_sound(const Contents& contents) {
  const auto demand_valid = [&](const auto& streams) {
    for (const auto& entry : streams) {
      demand(succeeds([&] { validate(entry.second); }), "every stream is valid");
      demand(contents.streams.count(entry.first) + contents.streams64.count(entry.first) == 1,
             "no name is in both maps");
      demand(!contents.lone_state || entry.first == default_stream,
             "a lone state is the stream 'default'");
    }
  };
  demand_valid(contents.streams);
  demand_valid(contents.streams64);
  for (const UnsupportedEntry& entry : contents.unsupported) demand_printable(entry.reason);
  for (const std::string& warning : contents.warnings) demand_printable(warning);
  demand(!contents.lone_state || contents.streams.size() + contents.streams64.size() == 1,
         "a lone state is one stream");
}

}  // namespace twistate::test
