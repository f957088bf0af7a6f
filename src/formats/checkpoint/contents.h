// A binary checkpoint as one format among the others.
#pragma once

#include "twistate/formats.h"

namespace twistate::checkpoint {

// Throws if there are none, or the caller has changed the array's type or shape so that they do not
// fit.
const detail::ArrayBytes& bytes_of(const std::string& name, const StoredArray& array);

// Adds to its streams those of its arrays that `load` left in the file.
void list_all_streams(Contents& contents);

}  // namespace twistate::checkpoint
