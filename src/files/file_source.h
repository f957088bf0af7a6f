// A file's bytes, to read.
#pragma once

#include <string>

#include "files/descriptor.h"
#include "formats/io/parts.h"

namespace twistate {

// A regular file is read as it is needed, and a pipe or a device at once. Errors do not name it.
SharedSource open_source(const std::string& path);
SharedSource source_of(Descriptor file);

}  // namespace twistate
