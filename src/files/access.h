// Gives a new file the access rights of the one that it will replace.
#pragma once

#include <sys/stat.h>

#include <string>

namespace twistate {

// `file` must be open to its owner alone, and `old` describes the file at `old_path`. No step lets
// anyone do more than the old file did: a right that cannot be carried over is dropped.
void copy_access(int file, const std::string& old_path, const struct stat& old);

}  // namespace twistate
