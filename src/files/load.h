// What every load shares.
#pragma once

#include <string>

#include "formats/read.h"

namespace twistate {

// Errors name the file; warnings do not yet.
Contents read_file(const std::string& path, const LoadOptions& options, Warnings warnings);

}  // namespace twistate
