// Compressed data that is wrong, as opposed to cut short. The two have one ErrorCode.
#pragma once

#include <string_view>
#include <typeinfo>

#include "twistate/error.h"

namespace twistate {

struct DamagedData : Error {
  using Error::Error;
};

// The shared library hides the type, so under libc++ a `catch` would miss it.
inline bool is_damaged_data(const Error& error) {
  return std::string_view(typeid(error).name()) == typeid(DamagedData).name();
}

}  // namespace twistate
