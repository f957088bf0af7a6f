#pragma once

#include <string_view>

#include "twistate/export.h"

namespace twistate {

// The release of the library that is running, such as "1.1.0".
TWISTATE_API std::string_view version() noexcept;

}  // namespace twistate
