// What every load shares.
#pragma once

#include <string>

#include "formats/read.h"

namespace twistate {

// Errors and warnings name the file.
Contents read_file(const std::string& path, const LoadOptions& options, Warnings warnings);

}  // namespace twistate
