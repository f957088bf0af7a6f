// The stream that draw, crop and batches start from (--seed or --state) and leave behind (--save).
#pragma once

#include <functional>

#include "arguments.h"
#include "output.h"
#include "state_file.h"

namespace twistate::cli {

// Honours --engine, --dialect and --sample-kind. The stream to draw from is the chosen one.
StateFile open_source(const Arguments& arguments);

// Calls `produce`, which writes the results and updates `source`. Saves it only if they all arrive,
// and calls nothing if the save is bound to fail.
void deliver_then_save(const Arguments& arguments, StateFile& source,
                       const std::function<void(Output&)>& produce);

}  // namespace twistate::cli
