// R's .Random.seed: a code for the kinds of generator, a position and 624 signed words.
#pragma once

#include <string>
#include <vector>

#include "formats/numbers/number_list.h"
#include "twistate/snapshot.h"

namespace twistate {

bool looks_like_r_seed(const NumberList& list);

Snapshot read_r_seed(const NumberList& list, std::vector<std::string>& warnings);

// One line that scan(file, integer()) reads.
std::string write_r_seed(const Snapshot& snapshot);

}  // namespace twistate
