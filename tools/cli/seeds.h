// From a seed as it was typed to a fresh state.
#pragma once

#include <string>

#include "arguments.h"
#include "twistate/snapshot.h"

namespace twistate::cli {

// Follows the dialect's seeding rule. Notes on standard error which seed "random" came to, and when
// another seed gives the same stream.
Snapshot seeded_snapshot(const std::string& seed, Dialect dialect);

// Applies --sample-kind, which only the r dialect takes.
void apply_sample_kind(Snapshot& snapshot, const Arguments& arguments);

}  // namespace twistate::cli
