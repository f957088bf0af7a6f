// One array as np.save writes it.
#pragma once

#include <string_view>

#include "formats/io/parts.h"
#include "formats/tree/value.h"

namespace twistate::tree {

struct NpyArray {
  Value value;
  std::uint64_t file_bytes;  // with its header
};

// `front` has the same bytes as `file`, and is asked only for the size and the header. Numbers stay
// in the file, and an array of objects is a pickle. `digest` is as for read_elements.
NpyArray read_npy(const ByteSource& front, const SharedSource& file, Heap& heap, Budget& budget,
                  const std::string& digest = {});

}  // namespace twistate::tree
