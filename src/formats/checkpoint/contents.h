// A binary checkpoint as one format among the others.
#pragma once

#include "twistate/formats.h"

namespace twistate::checkpoint {

// Adds to its streams those of its arrays that `load` left in the file.
void list_all_streams(Contents& contents);

}  // namespace twistate::checkpoint
