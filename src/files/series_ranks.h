// Work that all ranks do together, so that none waits for one that has failed.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <vector>

#include "twistate/series.h"

namespace twistate {

void check_ranks(const Ranks& ranks);

// Runs `work` on each rank, and gives all of them every rank's result. A rank whose work throws
// passes that on, and the others throw an Error with the first such rank's message.
std::vector<nlohmann::json> on_every_rank(const Ranks& ranks,
                                          const std::function<nlohmann::json()>& work);

// The same for work that only rank 0 does.
nlohmann::json on_first_rank(const Ranks& ranks, const std::function<nlohmann::json()>& work);

}  // namespace twistate
