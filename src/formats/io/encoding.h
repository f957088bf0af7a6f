// Bytes to UTF-8 text.
#pragma once

#include "formats/io/parts.h"

namespace twistate {

// Null if `source`, which starts with `head`, is not text. Must not outlive `source`.
SharedSource as_utf8(const ByteSource& source, std::string_view head);

}  // namespace twistate
