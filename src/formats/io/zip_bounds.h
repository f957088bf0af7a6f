// Where ZIP archives lie in a file that may hold several in a row. libzip would see just one.
#pragma once

#include <vector>

#include "formats/io/parts.h"

namespace twistate {

struct ZipPiece {
  SharedSource bytes;
  bool is_archive;  // or else what lies between two
};

// Covers all of `source`, in order.
std::vector<ZipPiece> split_archives(const SharedSource& source);

}  // namespace twistate
