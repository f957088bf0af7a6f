// Compressed data that is wrong and data that is cut short have one ErrorCode, and the library
// exports no other type of error. So the command tells them apart by this start of a message.
#pragma once

#include "base/fail.h"

namespace twistate {

inline std::string damaged_data(std::string_view codec) {
  return concat("the ", codec, " data is damaged: ");
}

}  // namespace twistate
