// std::mt19937 as text. libstdc++ writes its block and a position. The standard, libc++ and Boost
// write the 624 words that came last, so the two differ only by one number at the end.
#pragma once

#include <string>
#include <vector>

#include "formats/numbers/number_list.h"
#include "twistate/snapshot.h"

namespace twistate {

Snapshot read_libstdcxx(const NumberList& list);
Snapshot read_std(const NumberList& list);

// For 624 numbers that nobody declared to be the standard's form. Throws if they are more likely a
// damaged file, and warns if they could be.
void question_std(const NumberList& list, const State& state, std::vector<std::string>& warnings);

std::string write_libstdcxx(const Snapshot& snapshot);
std::string write_std(const Snapshot& snapshot);

}  // namespace twistate
