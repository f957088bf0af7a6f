// From a seed as it was typed to a fresh state.
#pragma once

#include <string>

#include "arguments.h"
#include "state_file.h"

namespace twistate::cli {

// Follows the seeding rule of --engine and --dialect. Notes on standard error which seed "random"
// came to, and when another seed gives the same stream.
StateFile seeded_file(const std::string& seed, const Arguments& arguments);

// Whether --engine is mt19937_64.
bool wants_mt19937_64(const Arguments& arguments);

// Applies --sample-kind, which only the r dialect takes.
void apply_sample_kind(StateFile& file, const Arguments& arguments);

}  // namespace twistate::cli
