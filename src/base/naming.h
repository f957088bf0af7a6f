// Saying where an Error happened.
#pragma once

#include <string_view>

#include "base/fail.h"
#include "base/names.h"

namespace twistate {

// Calls `call`, and starts the message of any Error with `prefix`.
template <class Call>
decltype(auto) naming(std::string_view prefix, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    fail(error.code(), prefix, error.what());
  }
}

template <class Call>
decltype(auto) naming_stream(std::string_view name, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    fail(error.code(), "stream ", quote(name), ": ", error.what());
  }
}

}  // namespace twistate
